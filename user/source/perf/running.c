// SPDX-License-Identifier: GPL-2.0
#include "source/perf/running.h"

#include <string.h>

#include "base/memory.h"
#include "base/text_file.h"
#include "system/maps.h"
#include "system/process.h"

struct threads threads_of(pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);

	return (struct threads){ opendir(path) };
}

pid_t threads_next(struct threads *threads)
{
	for (struct dirent *entry; threads->folder && (entry = readdir(threads->folder));)
		if (*entry->d_name != '.')
			return (pid_t)strtol(entry->d_name, NULL, 10);
	return 0;
}

void threads_close(struct threads *threads)
{
	if (threads->folder)
		closedir(threads->folder);
}

/* Returns NULL if the thread has gone. */
static char *read_proc(pid_t tid, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", tid, name);

	return text_file_read(path, SIZE_MAX, text) ? NULL : (char *)text->data;
}

char *perf_read_command(struct perf_translator *translator, struct perf_thread *leader)
{
	struct process process;

	process_read(&process, (pid_t)leader->pid);
	perf_translator_process(translator, leader->pid)->first_stack =
		(struct perf_first_stack){ process.first_sp, process.arguments, process.arguments_end };
	leader->parent = leader->parent ?: (u32)process.parent;
	if (!leader->name && *process.comm)
		leader->name = index_intern(&translator->files.strings, process.comm);
	/* Under another name it has gone on to a program that we have yet to hear of. */
	if (!*process.argument || !leader->name || strcmp(leader->name, process.comm) != 0)
		return NULL;
	return describe_process(process.pid);
}

int perf_read_thread_name(struct perf_translator *translator, pid_t pid, pid_t tid)
{
	CLEANUP(buffer_free) struct buffer text = {};
	char *name = read_proc(tid, "comm", &text);

	if (!name || !text.size)
		return 0;
	name[text.size - 1] = '\0';
	return perf_translate_change(translator, &(struct perf_record){
		.type = PERF_KIND_COMM, .pid = pid, .tid = tid, .comm = name,
	});
}

static int read_mappings(struct perf_translator *translator, pid_t pid, pid_t tid)
{
	struct perf_record record = {
		.type = PERF_KIND_MMAP, .misc = PERF_MISC_USER, .pid = pid, .tid = tid,
	};
	struct maps_entry entry;
	struct maps maps;
	int error = 0;

	maps_open(&maps, tid, false);
	while (!error && maps_next(&maps, &entry)) {
		record.mapping = (struct perf_mapping){
			.start = entry.start,
			.size = entry.size,
			.offset = entry.offset,
			.prot = entry.executable ? PERF_PROT_EXEC : 0,
			.inode = { entry.major, entry.minor, entry.inode },
			.path = entry.name,
		};
		error = perf_translate_change(translator, &record);
	}
	maps_close(&maps);
	return error;
}

int perf_read_process(struct perf_translator *translator, pid_t pid)
{
	CLEANUP(threads_close) struct threads threads = {};

	if (perf_translator_knows(translator, pid))
		return 0;
	perf_translator_process(translator, pid)->asked = true;
	threads = threads_of(pid);
	for (pid_t tid; (tid = threads_next(&threads));) {
		if (perf_read_thread_name(translator, pid, tid))
			return -1;
		/* A main thread that has exited has none. */
		if (!perf_translator_knows(translator, pid) && read_mappings(translator, pid, tid))
			return -1;
	}
	return 0;
}
