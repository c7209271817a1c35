// SPDX-License-Identifier: GPL-2.0
#include "model/metric.h"

#include <string.h>

#include "recording/record.h"

const struct field_info fields[NR_FIELDS] = {
	[FIELD_LOADED] = { "loaded_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = SEEN_PAGE_CACHE },
	[FIELD_EVICTED] = { "evicted_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = SEEN_PAGE_CACHE },
	[FIELD_RESIDENT] = { "resident_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = SEEN_PAGE_CACHE,
			     .can_fall = true },
	[FIELD_RELOADED] = { "reloaded_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = SEEN_PAGE_CACHE,
			     .maybe = FIELD_BIT(FIELD_LOST_LOADED) },
	[FIELD_USED] = { "used_bytes", UNIT_BYTES, SCOPE_REGULAR_FILE, .seen = SEEN_PAGE_CACHE,
			 .maybe = FIELD_BIT(FIELD_MAYBE_USED) },
	[FIELD_MAYBE_USED] = { "maybe_used_bytes", UNIT_BYTES, SCOPE_REGULAR_FILE,
			       .seen = SEEN_PAGE_CACHE, .can_fall = true },
	[FIELD_UNUSED] = { "unused_bytes", UNIT_BYTES, SCOPE_REGULAR_FILE, .seen = SEEN_PAGE_CACHE,
			   .maybe = FIELD_BIT(FIELD_MAYBE_USED), .can_fall = true },
	[FIELD_ALREADY_CACHED] = { "already_cached_bytes", UNIT_BYTES, SCOPE_REGULAR_FILE,
				   .seen = SEEN_PAGE_CACHE,
				   .maybe = FIELD_BIT(FIELD_MAYBE_ALREADY_CACHED) },
	[FIELD_MAYBE_ALREADY_CACHED] = { "maybe_already_cached_bytes", UNIT_BYTES,
					 SCOPE_REGULAR_FILE, .seen = SEEN_PAGE_CACHE },
	[FIELD_MAJOR_FAULTS] = { "major_faults", UNIT_COUNT, SCOPE_ANY_FILE, .seen = SEEN_FAULTS },
	[FIELD_MINOR_FAULTS] = { "minor_faults", UNIT_COUNT, SCOPE_ANY_FILE, .seen = SEEN_FAULTS },
	[FIELD_FAULT_WAIT] = { "fault_wait_ns", UNIT_NANOSECONDS, SCOPE_ANY_FILE,
			       .seen = SEEN_FAULT_WAIT },
	[FIELD_ANON] = { "anon_bytes", UNIT_BYTES, SCOPE_NO_FILE, .seen = SEEN_ANON },
	[FIELD_ANON_RESIDENT] = { "anon_resident_bytes", UNIT_BYTES, SCOPE_NO_FILE,
				  .seen = SEEN_ANON, .can_fall = true },
	[FIELD_CPU] = { "cpu_events", UNIT_COUNT, SCOPE_NO_FILE, .seen = SEEN_CPU },
	[FIELD_SAMPLES] = { "cpu_samples", UNIT_COUNT, SCOPE_NO_FILE, .seen = SEEN_CPU },
	/* A recording has it only if there are such pages. */
	[FIELD_PAST_END] = { "past_end_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = 0 },
	[FIELD_HEAP_LIVE] = { "heap_live_bytes", UNIT_BYTES, SCOPE_NO_FILE, .seen = SEEN_HEAP,
			      .can_fall = true, .variance = FIELD_HEAP_LIVE_VARIANCE,
			      .variance_shift = 6 },
	[FIELD_HEAP_LIVE_BLOCKS] = { "heap_live_blocks", UNIT_COUNT, SCOPE_NO_FILE, .seen = SEEN_HEAP,
				     .can_fall = true, .variance = FIELD_HEAP_LIVE_BLOCKS_VARIANCE },
	[FIELD_HEAP_ALLOCATED] = { "heap_allocated_bytes", UNIT_BYTES, SCOPE_NO_FILE, .seen = SEEN_HEAP,
				   .variance = FIELD_HEAP_ALLOCATED_VARIANCE, .variance_shift = 10 },
	[FIELD_HEAP_ALLOCATED_BLOCKS] = { "heap_allocated_blocks", UNIT_COUNT, SCOPE_NO_FILE,
					  .seen = SEEN_HEAP,
					  .variance = FIELD_HEAP_ALLOCATED_BLOCKS_VARIANCE },
	[FIELD_READ_WAIT] = { "read_wait_ns", UNIT_NANOSECONDS, SCOPE_ANY_FILE, .seen = SEEN_READ_WAIT },
	/* A recording has these two if it began with the target running. */
	[FIELD_INITIAL] = { "cached_at_start_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = 0 },
	[FIELD_INITIAL_EVICTED] = { "start_evicted_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = 0 },
	[FIELD_LOST_LOADED] = { "lost_loaded_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = 0 },
	[FIELD_LOST_EVICTED] = { "lost_evicted_bytes", UNIT_BYTES, SCOPE_ANY_FILE, .seen = 0 },
	[FIELD_HEAP_LIVE_VARIANCE] = { "heap_live_bytes_variance", UNIT_COUNT, SCOPE_NO_FILE, .seen = 0 },
	[FIELD_HEAP_LIVE_BLOCKS_VARIANCE] = { "heap_live_blocks_variance", UNIT_COUNT, SCOPE_NO_FILE,
					      .seen = 0 },
	[FIELD_HEAP_ALLOCATED_VARIANCE] = { "heap_allocated_bytes_variance", UNIT_COUNT, SCOPE_NO_FILE,
					    .seen = 0 },
	[FIELD_HEAP_ALLOCATED_BLOCKS_VARIANCE] = { "heap_allocated_blocks_variance", UNIT_COUNT,
						   SCOPE_NO_FILE, .seen = 0 },
};

const struct metric metrics[] = {
	{ "loaded", "added to the page cache by the target",
	  UNIT_BYTES, FIELD_BIT(FIELD_LOADED) },
	{ "evicted", "loaded, and removed again by anyone",
	  UNIT_BYTES, FIELD_BIT(FIELD_EVICTED) },
	{ "resident", "loaded by the target, and still in memory at the end",
	  UNIT_BYTES, FIELD_BIT(FIELD_RESIDENT) },
	{ "reloaded", "loaded again after an eviction",
	  UNIT_BYTES, FIELD_BIT(FIELD_RELOADED) },
	{ "used", "loaded, and then faulted on, read or written",
	  UNIT_BYTES, FIELD_BIT(FIELD_USED) },
	{ "maybe-used", "loaded, and perhaps used: pagetrail cannot tell",
	  UNIT_BYTES, FIELD_BIT(FIELD_MAYBE_USED) },
	{ "unused", "loaded, and never touched",
	  UNIT_BYTES, FIELD_BIT(FIELD_UNUSED) },
	{ "already-cached", "used, but loaded by someone else",
	  UNIT_BYTES, FIELD_BIT(FIELD_ALREADY_CACHED) },
	{ "cached-at-start", "in memory on attaching, of the files that the target mapped or had open",
	  UNIT_BYTES, FIELD_BIT(FIELD_INITIAL) },
	{ "start-evicted", "cached at the start, and removed since",
	  UNIT_BYTES, FIELD_BIT(FIELD_INITIAL_EVICTED) },
	{ "past-end", "added past the end of a file by its filesystem, and dropped at once",
	  UNIT_BYTES, FIELD_BIT(FIELD_PAST_END) },
	{ "faults", "major and minor faults on mapped files",
	  UNIT_COUNT, FIELD_BIT(FIELD_MAJOR_FAULTS) | FIELD_BIT(FIELD_MINOR_FAULTS) },
	{ "wait", "time spent in faults on mapped files",
	  UNIT_NANOSECONDS, FIELD_BIT(FIELD_FAULT_WAIT) },
	{ "read-wait", "time blocked on storage in reads and lookups",
	  UNIT_NANOSECONDS, FIELD_BIT(FIELD_READ_WAIT) },
	{ "anon", "anonymous memory first touched",
	  UNIT_BYTES, FIELD_BIT(FIELD_ANON) },
	{ "anon-resident", "anonymous memory first touched, and still there at the end",
	  UNIT_BYTES, FIELD_BIT(FIELD_ANON_RESIDENT) },
	{ "heap-live", "allocated, and not freed when the process or the recording ended",
	  UNIT_BYTES, FIELD_BIT(FIELD_HEAP_LIVE) },
	{ "heap-allocated", "allocated with malloc, new or an anonymous mmap",
	  UNIT_BYTES, FIELD_BIT(FIELD_HEAP_ALLOCATED) },
	{ "heap-live-blocks", "the number of blocks in heap-live",
	  UNIT_COUNT, FIELD_BIT(FIELD_HEAP_LIVE_BLOCKS) },
	{ "heap-allocated-blocks", "the number of blocks in heap-allocated",
	  UNIT_COUNT, FIELD_BIT(FIELD_HEAP_ALLOCATED_BLOCKS) },
	{ "cpu", "the sum of the CPU samples' periods",
	  UNIT_COUNT, FIELD_BIT(FIELD_CPU) },
	{ "samples", "CPU samples taken",
	  UNIT_COUNT, FIELD_BIT(FIELD_SAMPLES) },
	{}
};

const struct metric *metric_find(const char *name)
{
	for (const struct metric *metric = metrics; metric->name; metric++)
		if (!strcmp(metric->name, name))
			return metric;
	return NULL;
}

u64 metric_value(const struct metric *metric, const u64 values[NR_FIELDS])
{
	u64 sum = 0;

	for (int field = 0; field < NR_FIELDS; field++)
		if (metric->fields & FIELD_BIT(field))
			sum += values[field];
	return sum;
}
