// SPDX-License-Identifier: GPL-2.0
#include "system/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define TGID_FIELD		"\nTgid:"
#define PF_KTHREAD		0x00200000

/* The fields of /proc/PID/stat that follow the name. */
enum {
	STAT_STATE,
	STAT_PARENT,
	STAT_FLAGS = 6,
	STAT_THREADS = 17,
	STAT_FIRST_SP = 25,
	STAT_ARGUMENTS = 45,
	STAT_ARGUMENTS_END,
	NR_STAT_FIELDS
};

struct link {
	pid_t pid;
	pid_t parent;
};

char *read_link(int folder, const char *link)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(folder, link, target, sizeof(target));

	return length > 0 ? xasprintf("%.*s", (int)length, target) : NULL;
}

bool process_read_file(pid_t pid, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", pid, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;

	if (fd < 0)
		return false;
	error = read_rest(fd, text);
	close(fd);
	return !error;
}

/* PID (COMM) STATE PARENT ..., where COMM can hold anything. */
static bool read_stat(struct process *process)
{
	CLEANUP(buffer_free) struct buffer text = {};
	char *fields[NR_STAT_FIELDS], *comm, *rest;

	if (!process_read_file(process->pid, "stat", &text))
		return false;
	comm = strchr((char *)text.data, '(');
	rest = strrchr((char *)text.data, ')');
	if (!comm || !rest || !rest[1])
		return false;
	snprintf(process->comm, sizeof(process->comm), "%.*s", (int)(rest - comm - 1), comm + 1);
	rest += 2;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		fields[i] = strsep(&rest, " ");
		if (!rest)
			return false;
	}
	process->parent = (pid_t)strtol(fields[STAT_PARENT], NULL, 10);
	process->first_sp = strtoull(fields[STAT_FIRST_SP], NULL, 10);
	process->arguments = strtoull(fields[STAT_ARGUMENTS], NULL, 10);
	process->arguments_end = strtoull(fields[STAT_ARGUMENTS_END], NULL, 10);
	/* A main thread that has exited is a zombie for as long as the others run. */
	if (strchr("ZX", *fields[STAT_STATE]) && strtol(fields[STAT_THREADS], NULL, 10) <= 1)
		return false;
	return !(strtoul(fields[STAT_FLAGS], NULL, 10) & PF_KTHREAD);
}

bool process_read(struct process *process, pid_t pid)
{
	CLEANUP(buffer_free) struct buffer arguments = {};

	*process = (struct process){ .pid = pid };
	if (!read_stat(process))
		return false;
	if (process_read_file(pid, "cmdline", &arguments))
		snprintf(process->argument, sizeof(process->argument), "%s", (char *)arguments.data);
	return true;
}

bool process_has_name(const struct process *process, const char *name)
{
	if (name_is_path(name, process->argument) || name_is_comm(name, process->comm))
		return true;
	/* A full comm may be only one end of a longer name. */
	return !strcmp(process->comm, name) && !name_fits_comm(basename(process->argument), name);
}

const char *process_name(const struct process *process)
{
	return *process->argument ? process->argument : process->comm;
}

pid_t process_with_thread(pid_t tid)
{
	CLEANUP(buffer_free) struct buffer text = {};
	const char *field = NULL;

	if (process_read_file(tid, "status", &text))
		field = strstr((char *)text.data, TGID_FIELD);
	return field ? (pid_t)strtol(field + strlen(TGID_FIELD), NULL, 10) : 0;
}

pid_t processes_next_pid(struct processes *all)
{
	if (!all->folder)
		all->folder = opendir("/proc");
	for (struct dirent *entry; all->folder && (entry = readdir(all->folder));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != getpid())
			return pid;
	}
	return 0;
}

bool processes_next(struct processes *all, struct process *process)
{
	for (pid_t pid; (pid = processes_next_pid(all));)
		if (process_read(process, pid))
			return true;
	return false;
}

void processes_close(struct processes *all)
{
	if (all->folder)
		closedir(all->folder);
	all->folder = NULL;
}

void pid_list_add(struct pid_list *list, pid_t pid)
{
	vector_for_each(listed, &list->pids)
		if (*listed == pid)
			return;
	*vector_push(&list->pids) = pid;
}

void pid_list_add_descendants(struct pid_list *list)
{
	CLEANUP(processes_close) struct processes all = {};
	VECTOR(struct link) links = {};
	struct process process;

	while ((process.pid = processes_next_pid(&all)))
		if (read_stat(&process))
			*vector_push(&links) = (struct link){ process.pid, process.parent };
	/* The list grows meanwhile, so each child gets its turn as a parent. */
	for (size_t i = 0; i < list->pids.count; i++)
		vector_for_each(link, &links)
			if (link->parent == list->pids.items[i])
				pid_list_add(list, link->pid);
	vector_free(&links);
}

void pid_list_free(struct pid_list *list)
{
	vector_free(&list->pids);
}

char *describe_process(pid_t pid)
{
	CLEANUP(buffer_free) struct buffer text = {};
	AUTO_FREE char *description = NULL;

	process_read_file(pid, "cmdline", &text);
	description = describe_argument_block((char *)text.data, text.size);
	return *description ? xstrdup(description) : xasprintf("pid %d", pid);
}
