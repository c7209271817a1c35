// SPDX-License-Identifier: GPL-2.0
#include "source/perf/translate.h"

#include <string.h>

#include "base/memory.h"

/* A program that maps code over and over mostly does so in the same places. */
#define MAPPINGS_TO_COMPARE	64

void perf_translator_init(struct perf_translator *translator, struct record_sink *sink,
			  const struct perf_names *names, const char *machine)
{
	*translator = (struct perf_translator){
		.sink = sink,
		.files.names = names,
		.stacks = { .sink = sink, .names = names, .family = perf_family_of(machine) },
	};
}

static void clear_process(struct perf_process *process)
{
	vector_free(&process->mappings);
	areas_free(&process->areas);
	*process = (struct perf_process){ .pid = process->pid };
}

void perf_translator_deinit(struct perf_translator *translator)
{
	vector_for_each(process, &translator->processes)
		clear_process(process);
	vector_free(&translator->processes);
	lookup_free(&translator->pids);
	vector_free(&translator->threads);
	lookup_free(&translator->tids);
	perf_stacks_deinit(&translator->stacks);
	perf_files_deinit(&translator->files);
}

static NOINLINE struct perf_process *look_up_process(struct perf_translator *translator, u32 pid)
{
	u32 place = lookup_add(&translator->pids, &translator->processes,
			       &(struct perf_process){ .pid = pid }, sizeof(pid));

	translator->latest_process = &translator->processes.items[place];
	return translator->latest_process;
}

struct perf_process *perf_translator_process(struct perf_translator *translator, u32 pid)
{
	struct perf_process *latest = translator->latest_process;

	return latest && latest->pid == pid ? latest : look_up_process(translator, pid);
}

static NOINLINE struct perf_thread *look_up_thread(struct perf_translator *translator, u32 pid, u32 tid)
{
	u32 place = lookup_add(&translator->tids, &translator->threads,
			       &(struct perf_thread){ .tid = tid }, sizeof(tid));
	struct perf_thread *thread = &translator->threads.items[place];

	if (thread->pid != pid)
		*thread = (struct perf_thread){ .tid = tid, .pid = pid };
	translator->latest_thread = thread;
	return thread;
}

struct perf_thread *perf_translator_thread(struct perf_translator *translator, u32 pid, u32 tid)
{
	struct perf_thread *latest = translator->latest_thread;

	return latest && latest->tid == tid && latest->pid == pid ? latest : look_up_thread(translator, pid, tid);
}

struct area perf_translator_area(struct perf_translator *translator, u32 pid, u64 address)
{
	return areas_find(&perf_translator_process(translator, pid)->areas, address);
}

bool perf_translator_knows(struct perf_translator *translator, u32 pid)
{
	return perf_translator_process(translator, pid)->known;
}

void perf_translator_forget(struct perf_translator *translator, u32 pid)
{
	clear_process(perf_translator_process(translator, pid));
}

void perf_translator_drop_gone(struct perf_translator *translator)
{
	size_t nr_processes = 0, nr_threads = 0;

	vector_for_each(process, &translator->processes) {
		if (process->gone)
			clear_process(process);
		else
			translator->processes.items[nr_processes++] = *process;
	}
	vector_for_each(thread, &translator->threads)
		if (!thread->gone)
			translator->threads.items[nr_threads++] = *thread;
	translator->processes.count = nr_processes;
	translator->threads.count = nr_threads;
	/* The next look-up makes them anew. */
	translator->latest_process = NULL;
	translator->latest_thread = NULL;
	lookup_free(&translator->pids);
	lookup_free(&translator->tids);
}

static struct perf_process *renew_process(struct perf_translator *translator, u32 pid)
{
	struct perf_process *process = perf_translator_process(translator, pid);

	clear_process(process);
	process->known = true;
	process->is_new = true;
	return process;
}

static void drop_replaced(struct perf_process *process, const struct record_mapping *new)
{
	size_t count = process->mappings.count;

	for (size_t i = count - min(count, MAPPINGS_TO_COMPARE); i < count; i++) {
		struct record_mapping *old = &process->mappings.items[i];

		if (old->start < new->start || old->end > new->end)
			continue;
		memmove(old, old + 1, (--process->mappings.count - i) * sizeof(*old));
		process->nr_written -= i < process->nr_written;
		return;
	}
}

static bool is_device(const char *path)
{
	return !strncmp(path, "/dev/", strlen("/dev/")) && strncmp(path, "/dev/shm/", strlen("/dev/shm/"));
}

static void note_area(struct perf_translator *translator, u32 pid, const struct perf_mapping *in)
{
	struct area area = { in->start, in->start + in->size, in->offset, AREA_ANONYMOUS };

	if (in->prot & PERF_PROT_UNKNOWN) {
		area.file = AREA_UNKNOWN;
	} else if (in->inode.number && !perf_is_anonymous(in->path) && !is_device(in->path)) {
		struct perf_file *file = perf_files_loaded(&translator->files, &in->inode);

		if (!file->record.path)
			perf_files_name(&translator->files, file, in->path);
		area.file = file->record.id;
	}
	areas_map(&perf_translator_process(translator, pid)->areas, area);
}

static void note_mapping(struct perf_translator *translator, const struct perf_record *record)
{
	struct record_mapping mapping;
	struct perf_process *process;

	if (translator->has_areas)
		note_area(translator, record->pid, &record->mapping);
	if (!perf_in_user_mode(record) ||
	    !perf_files_map(&translator->files, &record->mapping, &mapping))
		return;
	process = perf_translator_process(translator, record->pid);
	process->known = true;
	drop_replaced(process, &mapping);
	*vector_push(&process->mappings) = mapping;
	translator->nr_mappings++;
}

static int put(struct perf_translator *translator, struct record *record)
{
	record->time_ns = translator->time_ns;
	return translator->sink->put(translator->sink, record);
}

static NOINLINE int put_thread(struct perf_translator *translator, struct perf_thread *thread, u32 tid)
{
	u32 flags = thread->written ? 0 : THREAD_FIRST;

	thread->written = true;
	return put(translator, &(struct record){
		.type = RECORD_THREAD,
		.thread = { thread->pid, tid, flags, thread->name ?: (tid ? "" : "swapper") },
	});
}

/* Unless @renamed, a command that can no longer be read does not replace the one that was put. */
static int put_process(struct perf_translator *translator, u32 pid, bool renamed)
{
	struct perf_thread *leader = perf_translator_thread(translator, pid, pid);
	AUTO_FREE char *command = translator->read_command(translator, leader);
	u32 flags = leader->process_written ? 0 : PROCESS_FIRST;

	if (!flags && !command && !renamed)
		return 0;
	leader->process_written = true;
	return put(translator, &(struct record){
		.type = RECORD_PROCESS,
		.process = { pid, leader->parent, flags, leader->name ?: (pid ? "" : "swapper"), command ?: "" },
	});
}

/* The arguments come after the name, both in an exec and on Android, so they are read once more. */
int perf_translate_process(struct perf_translator *translator, u32 pid)
{
	struct perf_process *process = perf_translator_process(translator, pid);
	bool was_described = process->described;

	process->described = !process->in_exec;
	if (!translator->read_command ||
	    (was_described && perf_translator_thread(translator, pid, pid)->process_written))
		return 0;
	return put_process(translator, pid, false);
}

static int note_name(struct perf_translator *translator, const struct perf_record *record)
{
	struct perf_thread *thread = perf_translator_thread(translator, record->pid, record->tid);
	const char *name = index_intern(&translator->files.strings, record->comm);

	if (name == thread->name && !perf_is_exec(record))
		return 0;
	thread->name = name;
	if (thread->process_written) {
		perf_translator_process(translator, record->pid)->described = false;
		if (put_process(translator, record->pid, true))
			return -1;
	}
	return thread->written ? put_thread(translator, thread, record->tid) : 0;
}

int perf_translate_name(struct perf_translator *translator, const struct perf_record *record)
{
	const char *name;

	if (record->type == PERF_KIND_COMM)
		return note_name(translator, record);
	if (record->type == PERF_KIND_FORK) {
		name = perf_translator_thread(translator, record->parent.pid, record->parent.tid)->name;
		*perf_translator_thread(translator, record->pid, record->tid) = (struct perf_thread){
			.tid = record->tid, .pid = record->pid, .name = name, .parent = record->parent.pid,
		};
	}
	return 0;
}

static void note_new_process(struct perf_translator *translator, const struct perf_record *record)
{
	const struct perf_process *parent = perf_translator_process(translator, record->parent.pid);
	size_t place = parent - translator->processes.items;
	struct perf_process *child = renew_process(translator, record->pid);

	parent = &translator->processes.items[place];
	vector_for_each(mapping, &parent->mappings)
		*vector_push(&child->mappings) = *mapping;
	areas_copy(&child->areas, &parent->areas);
	translator->nr_mappings += child->mappings.count;
}

int perf_translate_change(struct perf_translator *translator, const struct perf_record *record)
{
	/* perf synthesized it, for a process that was running already. */
	if (record->type == PERF_KIND_FORK && record->misc & PERF_MISC_EXEC)
		return 0;
	if (record->type == PERF_KIND_MMAP)
		note_mapping(translator, record);
	else if (perf_is_exec(record))
		renew_process(translator, record->pid)->in_exec = true;
	else if (perf_is_new_process(record))
		note_new_process(translator, record);
	return perf_translate_name(translator, record);
}

int perf_translate_file(struct perf_translator *translator, u32 id)
{
	return perf_files_write(&translator->files, id, translator->sink, translator->time_ns);
}

static NOINLINE int put_mappings(struct perf_translator *translator, struct perf_process *process, u32 pid)
{
	for (; process->nr_written < process->mappings.count; process->nr_written++) {
		struct record record = {
			.type = RECORD_MAPPING,
			.mapping = process->mappings.items[process->nr_written],
		};

		record.mapping.pid = pid;
		record.mapping.flags |= process->is_new ? MAPPING_FIRST : 0;
		process->is_new = false;
		translator->stacks.latest_copy.tid = 0;
		if (!(record.mapping.flags & MAPPING_ANONYMOUS) &&
		    perf_translate_file(translator, record.mapping.file))
			return -1;
		if (put(translator, &record))
			return -1;
	}
	return 0;
}

int perf_translate_new_code(struct perf_translator *translator, u32 pid)
{
	struct perf_process *process = perf_translator_process(translator, pid);
	const struct record_mapping *latest;

	if (process->nr_written == process->mappings.count)
		return 0;
	latest = &process->mappings.items[process->mappings.count - 1];
	if (latest->flags & MAPPING_ANONYMOUS || translator->files.files.items[latest->file].written)
		return 0;
	return put_mappings(translator, process, pid);
}

static bool is_in_exec(struct perf_translator *translator, struct perf_process *process,
		       const struct perf_record *sample)
{
	u64 pc;

	if (!process->in_exec)
		return !process->known && sample->sample.cause == CAUSE_EXEC;
	pc = perf_stacks_user_pc(&translator->stacks, sample);
	vector_for_each(mapping, &process->mappings)
		if (pc >= mapping->start && pc < mapping->end)
			process->in_exec = false;
	if (perf_in_user_mode(sample))
		process->in_exec = false;
	return process->in_exec && pc;
}

int perf_translate_event(struct perf_translator *translator, const struct perf_record *sample,
			 struct record *event)
{
	struct perf_thread *thread = perf_translator_thread(translator, sample->pid, sample->tid);
	struct perf_process *process = perf_translator_process(translator, sample->pid);

	translator->time_ns = max(translator->time_ns, sample->time_ns);
	event->time_ns = translator->time_ns;
	event->event.pid = sample->pid;
	event->event.tid = sample->tid;
	if (!thread->written || (!process->described && !process->in_exec)) {
		if (perf_translate_process(translator, sample->pid))
			return -1;
		thread = perf_translator_thread(translator, sample->pid, sample->tid);
	}
	if (!thread->written && put_thread(translator, thread, sample->tid))
		return -1;
	if (event->type == RECORD_DELETE || event->event.flags & EVENT_USER_STACK)
		return put(translator, event);
	if (is_in_exec(translator, process, sample))
		event->event.flags |= EVENT_IN_EXEC;
	else if ((process->nr_written < process->mappings.count && put_mappings(translator, process, sample->pid)) ||
		 perf_stacks_put_user(&translator->stacks, sample, thread - translator->threads.items,
				      &process->first_stack, event))
		return -1;
	return perf_stacks_put_kernel(&translator->stacks, sample, event) ?: put(translator, event);
}

int perf_translate_sample(struct perf_translator *translator, const struct perf_record *sample)
{
	struct record event = { .type = RECORD_SAMPLE, .event.value = sample->sample.period };

	return perf_translate_event(translator, sample, &event);
}
