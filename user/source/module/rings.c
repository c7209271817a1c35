// SPDX-License-Identifier: GPL-2.0
#include "source/module/rings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/message.h"

struct ring {
	struct pagetrail_ring *shared;
	u32 head;
	u32 tail;
	const struct pagetrail_record *next;	/* NULL if none is due */
};

int rings_map(struct rings *rings, const struct device *device)
{
	const struct pagetrail_info *info = &device->info;
	size_t length = (size_t)info->page_size + info->ring_size;

	*rings = (struct rings){
		.rings = xcalloc(info->nr_rings, sizeof(*rings->rings)),
		.size = info->ring_size,
		.page_size = info->page_size,
	};
	for (; rings->count < info->nr_rings; rings->count++) {
		struct ring *ring = &rings->rings[rings->count];

		ring->shared = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, device->fd,
				    (off_t)rings->count * (off_t)length);
		if (ring->shared == MAP_FAILED)
			return fail("cannot map the module's buffers: %s: lower --buffer-size",
				    strerror(errno));
		ring->tail = ring->shared->tail;
	}
	return 0;
}

void rings_unmap(struct rings *rings)
{
	for (u32 i = 0; i < rings->count; i++)
		munmap(rings->rings[i].shared, (size_t)rings->page_size + rings->size);
	free(rings->rings);
	*rings = (struct rings){};
}

static void consume(struct ring *ring, u32 size)
{
	ring->tail += size;
	/* Pairs with the module's acquire: we have finished with what lies before. */
	__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
}

static int fail_damaged(void)
{
	return fail("an earlier reader has damaged the module's buffers: reload the module");
}

/* The tail is aligned, and at most a ring behind the head. */
static inline int find_next(const struct rings *rings, struct ring *ring, u64 complete_ns)
{
	const u8 *records = (const u8 *)ring->shared + rings->page_size;

	ring->next = NULL;
	while (ring->tail != ring->head) {
		u32 offset = ring->tail & (rings->size - 1), used = ring->head - ring->tail;
		const struct pagetrail_record *record = (const void *)(records + offset);

		if (record->size % 8 || record->size > min(used, rings->size - offset))
			return fail_damaged();
		if (record->type != PAGETRAIL_RECORD_PADDING && record->size >= sizeof(*record)) {
			ring->next = record->time_ns < complete_ns ? record : NULL;
			break;
		}
		if (record->type != PAGETRAIL_RECORD_PADDING || !record->size)
			return fail_damaged();
		consume(ring, record->size);
	}
	return 0;
}

/* Sets @until_ns to the time up to which no other ring has a record. */
static struct ring *earliest(struct rings *rings, u64 *until_ns)
{
	struct ring *best = NULL;

	*until_ns = UINT64_MAX;
	for (struct ring *ring = rings->rings; ring < rings->rings + rings->count; ring++) {
		struct ring *later = ring;

		if (ring->next && (!best || ring->next->time_ns < best->next->time_ns)) {
			later = best;
			best = ring;
		}
		if (later && later->next)
			*until_ns = min(*until_ns, later->next->time_ns);
	}
	return best;
}

int rings_drain(struct rings *rings, u64 complete_ns,
		int (*take)(void *context, u32 ring, const struct pagetrail_record *record),
		void *context)
{
	struct ring *ring;
	u64 until_ns;

	for (ring = rings->rings; ring < rings->rings + rings->count; ring++) {
		/* Pairs with the module's release: the records before it are whole. */
		ring->head = __atomic_load_n(&ring->shared->head, __ATOMIC_ACQUIRE);
		if (ring->tail != ring->head && (ring->tail % 8 || ring->head - ring->tail > rings->size))
			return fail_damaged();
		if (find_next(rings, ring, complete_ns))
			return -1;
	}
	while ((ring = earliest(rings, &until_ns))) {
		u32 number = ring - rings->rings;

		do {
			if (take(context, number, ring->next))
				return -1;
			consume(ring, ring->next->size);
			if (find_next(rings, ring, complete_ns))
				return -1;
		} while (ring->next && ring->next->time_ns < until_ns);
	}
	return 0;
}
