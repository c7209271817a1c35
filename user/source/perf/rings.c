// SPDX-License-Identifier: GPL-2.0
#include "source/perf/rings.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"

/* We are woken when one part in this many is full. */
#define WAKE_SHARE	4
/* More than any record of a change takes, even with a long path. */
#define MAX_CHANGE_SIZE	(8U << 10)

int perf_event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group, unsigned long flags)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group, flags | PERF_FLAG_FD_CLOEXEC);
}

struct perf_event_attr perf_rings_attr(u32 type, u64 config)
{
	return (struct perf_event_attr){
		.type = type,
		.size = PERF_ATTR_SIZE_VER3,
		.config = config,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.disabled = 1,
		.exclude_callchain_user = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

/* An event of our own holds each ring, which so outlives any thread of the target. */
static int open_ring(struct perf_rings *rings, int cpu, enum perf_ring_kind kind, size_t size)
{
	struct perf_event_attr owner = perf_rings_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	size_t page_size = sysconf(_SC_PAGESIZE);
	int error, fd;
	void *memory;

	owner.disabled = 0;
	owner.exclude_kernel = 1;
	owner.comm = 1;
	owner.watermark = 1;
	owner.wakeup_watermark = kind == PERF_RING_CHANGES ? 1 : size / WAKE_SHARE;
	fd = perf_event_open(&owner, 0, cpu, -1, 0);
	/* Older kernels take no event for a CPU that is offline. */
	if (fd < 0)
		return errno == ENODEV && kind == PERF_RING_MAIN ? 1 : -1;
	/* A fault for each page would slow the first drains. */
	memory = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (memory == MAP_FAILED) {
		error = errno;
		close(fd);
		errno = error;
		return -1;
	}
	*vector_push(&rings->rings) = (struct perf_ring){
		.fd = fd, .cpu = cpu, .kind = kind, .size = size, .control = memory, .data = (u8 *)memory + page_size,
	};
	return 0;
}

int perf_rings_open(struct perf_rings *rings, const size_t sizes[NR_PERF_RING_KINDS])
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int error, result = 0;

		for (int kind = 0; !result && kind < NR_PERF_RING_KINDS && sizes[kind]; kind++)
			result = open_ring(rings, cpu, kind, sizes[kind]);
		if (result >= 0)
			continue;
		error = errno;
		perf_rings_close(rings);
		errno = error;
		return -1;
	}
	return 0;
}

int perf_rings_connect(struct perf_rings *rings, const struct perf_ring *ring, int fd, u32 event)
{
	u64 id;

	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return -1;
	rings->first_id = rings->first_id ?: id;
	*vector_at(&rings->event_of_id, id - rings->first_id) = event;
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd);
}

static void release(struct perf_ring *ring, size_t size)
{
	ring->tail += size;
	/* Pairs with the kernel's read of the tail, before it overwrites. */
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

/* Valid until the next call. */
static inline struct bytes at_tail(struct perf_ring *ring, size_t size)
{
	const u8 *data = ring->data;
	size_t at = ring->tail & (ring->size - 1), before_end = ring->size - at;

	if (size <= before_end)
		return (struct bytes){ data + at, size };
	ring->whole.size = 0;
	buffer_append(&ring->whole, data + at, before_end);
	buffer_append(&ring->whole, data, size - before_end);
	return (struct bytes){ ring->whole.data, size };
}

static u64 id_of(const struct perf_rings *rings, u32 type, struct bytes bytes)
{
	u64 id;

	if (type != PERF_RECORD_SAMPLE || bytes.size < PERF_HEADER_SIZE + sizeof(id))
		return perf_decode_id(&rings->layouts.items[0].attr, bytes);
	memcpy(&id, bytes.data + PERF_HEADER_SIZE, sizeof(id));
	return id;
}

static bool decode(const struct perf_rings *rings, struct perf_ring *ring, u32 type, struct bytes bytes)
{
	u32 event = rings->stacks_event;
	bool valid;

	if (ring->kind != PERF_RING_STACKS) {
		u64 number = id_of(rings, type, bytes) - rings->first_id;

		event = number < rings->event_of_id.count ? rings->event_of_id.items[number] : 0;
	} else if (type != PERF_RECORD_SAMPLE) {
		return false;
	}
	valid = perf_decode(&rings->layouts.items[event].attr, bytes, &ring->next);
	ring->next.event = event;
	return valid;
}

static void peek(const struct perf_rings *rings, struct perf_ring *ring)
{
	for (ring->next_size = 0; !ring->next_size && ring->tail != ring->head;) {
		struct perf_event_header header;
		struct bytes record;

		/* After a sample of an odd size, even a header can wrap around. */
		memcpy(&header, at_tail(ring, sizeof(header)).data, sizeof(header));
		record = at_tail(ring, max(header.size, PERF_HEADER_SIZE));
		if (decode(rings, ring, header.type, record))
			ring->next_size = record.size;
		else
			release(ring, record.size);
	}
}

static void advance(const struct perf_rings *rings, struct perf_ring *ring)
{
	release(ring, ring->next_size);
	peek(rings, ring);
}

static struct perf_ring *earliest(const struct perf_rings *rings, u64 complete_ns)
{
	struct perf_ring *best = NULL;

	vector_for_each(ring, &rings->rings)
		if (ring->next_size && ring->kind != PERF_RING_STACKS &&
		    ring->next.time_ns <= (best ? best->next.time_ns : complete_ns))
			best = ring;
	return best;
}

static bool is_same_event(const struct perf_record *a, const struct perf_record *b)
{
	return a->sample.raw.size == b->sample.raw.size &&
	       !memcmp(a->sample.raw.data, b->sample.raw.data, a->sample.raw.size);
}

/* Returns false if the stack found its ring full.  Otherwise it is next in @stacks. */
static bool join_stack(const struct perf_rings *rings, struct perf_ring *stacks, struct perf_record *record)
{
	const struct perf_sample *found = &stacks->next.sample;
	struct perf_sample *sample = &record->sample;

	for (; stacks->next_size && stacks->next.time_ns <= record->time_ns; advance(rings, stacks)) {
		if (!is_same_event(&stacks->next, record))
			continue;
		sample->abi = found->abi;
		sample->register_mask = found->register_mask;
		sample->registers = found->registers;
		sample->stack = found->stack;
		sample->stack_clipped = found->stack_clipped;
		return true;
	}
	sample->stack_lost = true;
	return false;
}

/* The next change, which would tell of the loss, may never come. */
static bool may_have_lost_changes(const struct perf_rings *rings)
{
	vector_for_each(ring, &rings->rings) {
		u32 used = __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) - ring->old_tail;

		if (ring->kind == PERF_RING_CHANGES && used > ring->size - MAX_CHANGE_SIZE)
			return true;
	}
	return false;
}

__attribute__((flatten))
int perf_rings_drain(struct perf_rings *rings,
		     int (*take)(void *context, struct perf_record *record, int cpu), void *context)
{
	/* Whatever a record up to here depends on is in some ring by the time we look. */
	u64 complete_ns = monotonic_ns();
	struct perf_ring *ring;

	vector_for_each(each, &rings->rings) {
		/* Pairs with the kernel's barrier before it stores the head. */
		u64 head = __atomic_load_n(&each->control->data_head, __ATOMIC_ACQUIRE);

		/* A 32-bit kernel's count wraps around. */
		each->head = each->tail + (u32)(head - each->tail);
		each->old_tail = each->tail;
		peek(rings, each);
	}
	while ((ring = earliest(rings, complete_ns))) {
		struct perf_record *record = &ring->next;
		bool joined = record->type == PERF_KIND_SAMPLE &&
			      rings->layouts.items[record->event].has_stack_apart &&
			      join_stack(rings, ring + PERF_RING_STACKS, record);

		if (take(context, record, ring->cpu))
			return -1;
		if (joined)
			advance(rings, ring + PERF_RING_STACKS);
		advance(rings, ring);
	}
	if (may_have_lost_changes(rings))
		perf_rings_flush(rings);
	return 0;
}

void perf_rings_flush(const struct perf_rings *rings)
{
	char name[16];
	cpu_set_t before;

	if (sched_getaffinity(0, sizeof(before), &before) || prctl(PR_GET_NAME, name))
		return;
	vector_for_each(ring, &rings->rings) {
		cpu_set_t one;

		CPU_ZERO(&one);
		CPU_SET(ring->cpu, &one);
		if (!sched_setaffinity(0, sizeof(one), &one))
			prctl(PR_SET_NAME, name);
	}
	sched_setaffinity(0, sizeof(before), &before);
}

void perf_rings_close(struct perf_rings *rings)
{
	vector_for_each(ring, &rings->rings) {
		munmap(ring->control, sysconf(_SC_PAGESIZE) + ring->size);
		close(ring->fd);
		buffer_free(&ring->whole);
	}
	vector_free(&rings->rings);
	vector_free(&rings->layouts);
	vector_free(&rings->event_of_id);
}
