/* SPDX-License-Identifier: GPL-2.0 */
/* Holds copies of perf's records, and gives them back by time.  A zeroed one is empty. */
#ifndef SOURCE_PERF_QUEUE_H
#define SOURCE_PERF_QUEUE_H

#include "base/vector.h"
#include "source/perf/decode.h"

struct perf_queued {
	u64 time_ns;
	u64 arrival;		/* orders those of one time */
	size_t size;
	struct perf_record *record;
};

struct perf_queue {
	VECTOR(struct perf_queued) heap;
	u64 arrivals;
	size_t size;		/* of the memory that it holds */
};

void perf_queue_add(struct perf_queue *queue, const struct perf_record *record);
/* The earliest record, or NULL. */
const struct perf_record *perf_queue_peek(const struct perf_queue *queue);
/* The same, for the caller to free; NULL if there is none up to @latest_ns. */
struct perf_record *perf_queue_take(struct perf_queue *queue, u64 latest_ns);
void perf_queue_free(struct perf_queue *queue);

#endif
