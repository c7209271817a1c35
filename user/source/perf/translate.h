/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From perf's records to a raw recording's, for the sampler and for imports.  It
 * follows every process that it is told of, and writes down only those with events.
 */
#ifndef SOURCE_PERF_TRANSLATE_H
#define SOURCE_PERF_TRANSLATE_H

#include "source/perf/files.h"
#include "source/perf/stacks.h"

struct perf_process {
	VECTOR(struct record_mapping) mappings;	/* a later one replaces what it overlaps */
	size_t nr_written;
	bool known;
	bool is_new;		/* the recording may have another's mappings under this pid */
	bool in_exec;		/* its registers are still the old program's */
};

struct perf_thread {
	u32 pid;
	const char *name;	/* or NULL */
	bool written;
};

struct perf_translator {
	struct record_sink *sink;
	struct perf_files files;
	struct perf_stacks stacks;
	struct index pids;
	VECTOR(struct perf_process) processes;
	struct index tids;
	VECTOR(struct perf_thread) threads;
	u64 nr_mappings;	/* that processes have made or inherited */
	u64 time_ns;		/* which never goes back */
};

/* The caller then sets what else it knows in @files and @stacks. */
void perf_translator_init(struct perf_translator *translator, struct record_sink *sink,
			  const struct perf_names *names, const char *machine);
void perf_translator_deinit(struct perf_translator *translator);

/* Takes note of a mapping, a name or a fork, and passes over the rest. */
int perf_translate_change(struct perf_translator *translator, const struct perf_record *record);
/* Gives @event the sample's time, thread and stacks, and puts it after all that it needs. */
int perf_translate_event(struct perf_translator *translator, const struct perf_record *sample,
			 struct record *event);
/* The same for a sample of the CPU. */
int perf_translate_sample(struct perf_translator *translator, const struct perf_record *sample);

bool perf_translator_knows(const struct perf_translator *translator, u32 pid);
/* Frees what is held for a process that has ended. */
void perf_translator_forget(struct perf_translator *translator, u32 pid);

#endif
