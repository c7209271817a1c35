// SPDX-License-Identifier: GPL-2.0
#include "source/perf/queue.h"

static bool precedes(const struct perf_queued *a, const struct perf_queued *b)
{
	return (compare(a->time_ns, b->time_ns) ?: compare(a->arrival, b->arrival)) < 0;
}

void perf_queue_add(struct perf_queue *queue, const struct perf_record *record)
{
	struct perf_queued new = { .time_ns = record->time_ns, .arrival = queue->arrivals++ };
	size_t at = queue->heap.count;
	struct perf_queued *heap;

	new.record = perf_record_copy(record, &new.size);
	queue->size += new.size + sizeof(new);
	vector_grow(&queue->heap, at + 1);
	heap = queue->heap.items;
	for (; at && precedes(&new, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = new;
}

const struct perf_record *perf_queue_peek(const struct perf_queue *queue)
{
	return queue->heap.count ? queue->heap.items[0].record : NULL;
}

struct perf_record *perf_queue_take(struct perf_queue *queue, u64 latest_ns)
{
	struct perf_queued *heap = queue->heap.items;
	struct perf_record *earliest;
	size_t at = 0, last;

	if (!queue->heap.count || heap[0].time_ns > latest_ns)
		return NULL;
	earliest = heap[0].record;
	queue->size -= heap[0].size + sizeof(*heap);
	last = --queue->heap.count;
	for (size_t child = 1; child < last; child = 2 * at + 1) {
		child += child + 1 < last && precedes(&heap[child + 1], &heap[child]);
		if (precedes(&heap[last], &heap[child]))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = heap[last];
	return earliest;
}

void perf_queue_free(struct perf_queue *queue)
{
	vector_for_each(queued, &queue->heap)
		free(queued->record);
	vector_free(&queue->heap);
	queue->size = 0;
}
