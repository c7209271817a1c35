/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From perf's records to a raw recording's, for the sampler and for imports.  It
 * follows every process that it is told of, and writes down only those with events.
 */
#ifndef SOURCE_PERF_TRANSLATE_H
#define SOURCE_PERF_TRANSLATE_H

#include "source/perf/areas.h"
#include "source/perf/files.h"
#include "source/perf/stacks.h"

struct perf_process {
	u32 pid;
	VECTOR(struct record_mapping) mappings;	/* a later one replaces what it overlaps */
	size_t nr_written;
	struct areas areas;
	struct perf_first_stack first_stack;
	bool known;
	bool is_new;		/* the recording may have another's mappings under this pid */
	bool in_exec;		/* its registers are still the old program's */
	bool asked;		/* /proc was asked for its mappings */
	bool described;		/* the recording has its command, if that can be had */
	bool gone;
};

struct perf_thread {
	u32 tid;
	u32 pid;
	const char *name;	/* or NULL */
	bool written;
	bool gone;
	u64 loading_pc;		/* of the fault that it is in, once that has loaded a page; or 0 */

	/* Only in a main thread, as they outlast the process's mappings. */
	u32 parent;
	bool process_written;
};

struct perf_translator {
	struct record_sink *sink;
	struct perf_files files;
	struct perf_stacks stacks;
	bool has_areas;		/* it is told of data mappings too */
	/* For a live source: the caller frees it, or it is NULL.  It adds what @leader lacks. */
	char *(*read_command)(struct perf_translator *translator, struct perf_thread *leader);
	struct lookup pids;
	VECTOR(struct perf_process) processes;
	struct lookup tids;
	VECTOR(struct perf_thread) threads;
	struct perf_process *latest_process;	/* those that were last asked for, or NULL */
	struct perf_thread *latest_thread;
	u64 nr_mappings;	/* that processes have made or inherited */
	u64 time_ns;		/* which never goes back */
};

/* The caller then sets what else it knows in @files and @stacks. */
void perf_translator_init(struct perf_translator *translator, struct record_sink *sink,
			  const struct perf_names *names, const char *machine);
void perf_translator_deinit(struct perf_translator *translator);

/* Takes note of a mapping, a name or a fork, and ignores the rest. */
int perf_translate_change(struct perf_translator *translator, const struct perf_record *record);
/* The same for a process whose mappings do not matter. */
int perf_translate_name(struct perf_translator *translator, const struct perf_record *record);
/* Puts the process's mappings at once if the latest is of a new file, while that can be opened. */
int perf_translate_new_code(struct perf_translator *translator, u32 pid);
/* Puts the process with its command, while that can be read. */
int perf_translate_process(struct perf_translator *translator, u32 pid);
/* Puts the file, unless the recording has it as it is now. */
int perf_translate_file(struct perf_translator *translator, u32 id);
/* Gives @event the sample's time, thread and stacks, and puts it after all that it needs. */
int perf_translate_event(struct perf_translator *translator, const struct perf_record *sample,
			 struct record *event);
/* The same for a sample of the CPU. */
int perf_translate_sample(struct perf_translator *translator, const struct perf_record *sample);

/* These pointers last until the next process or thread is seen. */
struct perf_process *perf_translator_process(struct perf_translator *translator, u32 pid);
struct perf_thread *perf_translator_thread(struct perf_translator *translator, u32 pid, u32 tid);
struct area perf_translator_area(struct perf_translator *translator, u32 pid, u64 address);
bool perf_translator_knows(struct perf_translator *translator, u32 pid);
/* Frees what is held for a process that has ended. */
void perf_translator_forget(struct perf_translator *translator, u32 pid);
/* Removes the processes and threads that are marked as gone. */
void perf_translator_drop_gone(struct perf_translator *translator);

#endif
