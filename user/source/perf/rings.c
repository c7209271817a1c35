// SPDX-License-Identifier: GPL-2.0
#include "source/perf/rings.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/units.h"

/* We are woken when one part in this many is full. */
#define WAKE_SHARE	4

int perf_event_open(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static size_t page_size(void)
{
	return sysconf(_SC_PAGESIZE);
}

static int open_ring(struct perf_rings *rings, const struct perf_event_attr *owner, int cpu)
{
	int error, fd = perf_event_open(owner, 0, cpu);
	void *memory;

	/* Older kernels take no event for a CPU that is offline. */
	if (fd < 0)
		return errno == ENODEV ? 0 : -1;
	memory = mmap(NULL, page_size() + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED) {
		error = errno;
		close(fd);
		errno = error;
		return -1;
	}
	*vector_push(&rings->rings) = (struct perf_ring){ .fd = fd, .cpu = cpu, .control = memory };
	return 0;
}

int perf_rings_open(struct perf_rings *rings, const struct perf_event_attr *attr, size_t size)
{
	/* An event of our own holds each ring, which so outlives any thread of the target. */
	const struct perf_event_attr owner = {
		.type = PERF_TYPE_SOFTWARE,
		.size = attr->size,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = attr->sample_type & ~(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
						     PERF_SAMPLE_STACK_USER),
		.exclude_kernel = 1,
		.comm = 1,
		.sample_id_all = 1,
		.watermark = 1,
		.wakeup_watermark = size / WAKE_SHARE,
		.use_clockid = 1,
		.clockid = attr->clockid,
	};
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);

	rings->size = size;
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		if (open_ring(rings, &owner, cpu)) {
			int error = errno;

			perf_rings_close(rings);
			errno = error;
			return -1;
		}
	}
	return 0;
}

static void release(struct perf_ring *ring, size_t size)
{
	ring->tail += size;
	/* Pairs with the kernel's read of the tail, before it overwrites. */
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

/* Valid until the next call. */
static struct bytes at_tail(struct perf_ring *ring, size_t ring_size, size_t size)
{
	const u8 *data = (const u8 *)ring->control + page_size();
	size_t at = ring->tail % ring_size, before_end = ring_size - at;

	if (size <= before_end)
		return (struct bytes){ data + at, size };
	ring->whole.size = 0;
	buffer_append(&ring->whole, data + at, before_end);
	buffer_append(&ring->whole, data, size - before_end);
	return (struct bytes){ ring->whole.data, size };
}

static void peek(struct perf_ring *ring, size_t ring_size, const struct perf_attr *attr)
{
	for (ring->next_size = 0; !ring->next_size && ring->tail != ring->head;) {
		struct perf_event_header header;
		struct bytes record;

		/* After a sample of an odd size, even a header can wrap around. */
		memcpy(&header, at_tail(ring, ring_size, sizeof(header)).data, sizeof(header));
		record = at_tail(ring, ring_size, max(header.size, PERF_HEADER_SIZE));
		if (perf_decode(attr, record, &ring->next))
			ring->next_size = record.size;
		else
			release(ring, record.size);
	}
}

static struct perf_ring *earliest(const struct perf_rings *rings, u64 complete_ns)
{
	struct perf_ring *best = NULL;

	vector_for_each(ring, &rings->rings)
		if (ring->next_size && ring->next.time_ns <= (best ? best->next.time_ns : complete_ns))
			best = ring;
	return best;
}

int perf_rings_drain(struct perf_rings *rings, const struct perf_event_attr *attr,
		     int (*take)(void *context, const struct perf_record *record, int cpu),
		     void *context)
{
	/* Whatever a record up to here depends on is in some ring by the time we look. */
	u64 complete_ns = monotonic_ns();
	struct perf_attr layout = perf_decode_attr((struct bytes){ (const u8 *)attr, sizeof(*attr) });
	struct perf_ring *ring;

	vector_for_each(each, &rings->rings) {
		/* Pairs with the kernel's barrier before it stores the head. */
		u64 head = __atomic_load_n(&each->control->data_head, __ATOMIC_ACQUIRE);

		/* A 32-bit kernel's count wraps around. */
		each->head = each->tail + (u32)(head - each->tail);
		peek(each, rings->size, &layout);
	}
	while ((ring = earliest(rings, complete_ns))) {
		if (take(context, &ring->next, ring->cpu))
			return -1;
		release(ring, ring->next_size);
		peek(ring, rings->size, &layout);
	}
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
		munmap(ring->control, page_size() + rings->size);
		close(ring->fd);
		buffer_free(&ring->whole);
	}
	vector_free(&rings->rings);
}
