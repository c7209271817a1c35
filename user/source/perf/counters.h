/* SPDX-License-Identifier: GPL-2.0 */
/* A set of perf events, opened for each CPU and for each thread of the target. */
#ifndef SOURCE_PERF_COUNTERS_H
#define SOURCE_PERF_COUNTERS_H

#include "base/index.h"
#include "source/perf/rings.h"
#include "source/source.h"
#include "source/target.h"

#define PERF_EVERY_PROCESS	(-1)

struct perf_counter {
	struct perf_event_attr attr;
	enum perf_ring_kind ring;	/* with PERF_RING_STACKS, it serves the one before it */
	bool of_anyone;			/* it watches the whole system, whatever the target */
	const char *filter;		/* for a tracepoint, or NULL */
};

/* A zeroed one is empty. */
struct perf_counters {
	VECTOR(struct perf_counter) list;	/* by perf_record.event */
	struct perf_rings rings;
	size_t default_size;	/* of the largest ring, where there is the memory; or 0 */
	size_t buffer_size;	/* of the largest ring */
	VECTOR(int) fds;
	bool of_cgroup;		/* a folder's descriptor stands in the place of a thread */
	bool may_overlap;	/* a thread may have inherited events as well as its own */
	struct index streams;	/* a thread's samples of one counter on one CPU */
	VECTOR(u64) chosen;	/* for each of those, the id that counts, or 0 */
};

/* The pointer is valid until the next call. */
struct perf_counter *perf_counters_add(struct perf_counters *counters, u32 type, u64 config,
				       u64 sample_type);
/* Has its samples copy the user stack.  perf_counter_try() must follow. */
void perf_counter_copy_stack(struct perf_counter *counter, const struct source_options *options);
/* Whether it opens for @pid, with registers that suit this kernel.  If not, sets errno. */
bool perf_counter_try(struct perf_counter *counter, pid_t pid);
/* Fails, explaining errno. */
int perf_cannot_record(pid_t pid);

/* Starts them for the target that has @pid and what it starts, or for every process or a cgroup's. */
int perf_counters_start(struct perf_counters *counters, const struct source_options *options,
			pid_t pid);
/* To be asked of every record: whether another event reports the same work. */
bool perf_counters_is_repeat(struct perf_counters *counters, const struct perf_record *record,
			     int cpu);
void perf_counters_stop(const struct perf_counters *counters);
void perf_counters_close(struct perf_counters *counters);

#endif
