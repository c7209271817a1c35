/* SPDX-License-Identifier: GPL-2.0 */
/* The perf events that take the samples: the best that this kernel and user can have. */
#ifndef SOURCE_PERF_COUNTERS_H
#define SOURCE_PERF_COUNTERS_H

#include "base/index.h"
#include "source/perf/rings.h"
#include "source/source.h"
#include "source/target.h"

#define PERF_EVERY_PROCESS	(-1)

/* A zeroed one is closed. */
struct perf_counters {
	struct perf_event_attr attr;
	struct perf_rings rings;
	VECTOR(int) events;
	bool may_overlap;	/* a thread may have inherited events as well as its own */
	struct index thread_cpus;
	VECTOR(u64) chosen;	/* for each of those, the event that counts, or 0 */
};

/* Starts sampling the target that has @pid and what it starts, or PERF_EVERY_PROCESS. */
int perf_counters_open(struct perf_counters *counters, const struct source_options *options,
		       pid_t pid);
const char *perf_counters_event(const struct perf_counters *counters);
/* To be asked of every record: whether another event reports the same work. */
bool perf_counters_is_repeat(struct perf_counters *counters, const struct perf_record *record,
			     int cpu);
void perf_counters_stop(const struct perf_counters *counters);
void perf_counters_close(struct perf_counters *counters);

#endif
