// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/audit.h"

#define POLL_MS 20

struct audit {
	int fd;
	struct pagetrail_info info;
	struct pagetrail_ring **rings;
	pthread_t reader;
	atomic_bool ending;
	bool misframed;
	struct audit_counts received;
	/* With a name, only the end tells which events were the target's. */
	bool by_name;
	struct pagetrail_event *kept;
	size_t nr_kept;
};

static void receive(struct audit_counts *counts, const struct pagetrail_record *record)
{
	const struct pagetrail_event *event = (const void *)record;

	if (record->type == PAGETRAIL_RECORD_ADD)
		counts->added += event->pages;
	else if (record->type == PAGETRAIL_RECORD_DELETE)
		counts->deleted += event->pages;
	else if (record->type == PAGETRAIL_RECORD_FAULT)
		counts->faults++;
}

static void keep(struct audit *audit, const struct pagetrail_record *record)
{
	if (record->type != PAGETRAIL_RECORD_ADD && record->type != PAGETRAIL_RECORD_DELETE &&
	    record->type != PAGETRAIL_RECORD_FAULT)
		return;
	audit->kept = reallocarray(audit->kept, audit->nr_kept + 1, sizeof(*audit->kept));
	if (!audit->kept)
		abort();
	audit->kept[audit->nr_kept++] = *(const struct pagetrail_event *)record;
}

static void receive_kept(struct audit *audit)
{
	struct pagetrail_info info = device_info();

	for (size_t i = 0; i < audit->nr_kept; i++) {
		const struct pagetrail_record *record = &audit->kept[i].header;

		if (record->flags >> PAGETRAIL_CANDIDATE_SHIFT == info.candidate &&
		    record->time_ns >= info.start_ns)
			receive(&audit->received, record);
	}
}

static void drain(struct audit *audit)
{
	for (unsigned int cpu = 0; cpu < audit->info.nr_rings; cpu++) {
		struct pagetrail_ring *ring = audit->rings[cpu];
		const char *data = (const char *)ring + audit->info.page_size;
		__u32 head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE), tail = ring->tail;

		while (tail != head && !audit->misframed) {
			const struct pagetrail_record *record =
				(const void *)(data + tail % audit->info.ring_size);

			audit->misframed = !record->size || record->size > head - tail;
			if (audit->by_name)
				keep(audit, record);
			else
				receive(&audit->received, record);
			tail += record->size;
		}
		__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	}
}

static void *read_on(void *data)
{
	struct audit *audit = data;
	struct pollfd device = { .fd = audit->fd, .events = POLLIN };

	while (!atomic_load(&audit->ending)) {
		if (poll(&device, 1, POLL_MS) > 0 && !(device.revents & POLLIN))
			poll(NULL, 0, POLL_MS);
		drain(audit);
	}
	return NULL;
}

struct audit *audit_begin(struct pagetrail_start start)
{
	struct audit *audit = calloc(1, sizeof(*audit));

	must(audit);
	audit->by_name = *start.name;
	audit->fd = session_start(start);
	audit->info = device_info();
	audit->rings = calloc(audit->info.nr_rings, sizeof(void *));
	must(audit->rings);
	for (unsigned int cpu = 0; cpu < audit->info.nr_rings; cpu++)
		audit->rings[cpu] = ring_map(audit->fd, cpu);
	must(!pthread_create(&audit->reader, NULL, read_on, audit));
	return audit;
}

int audit_fd(const struct audit *audit)
{
	return audit->fd;
}

static void balance(const char *what, long long counted, long long received, long long lost)
{
	if (counted != received + lost)
		fail("%lld %s were counted, but %lld received and %lld lost", counted, what,
		     received, lost);
}

struct audit_counts audit_end(struct audit *audit)
{
	struct pagetrail_status status;
	struct audit_counts counted = {};

	must(!ioctl(audit->fd, PAGETRAIL_IOC_STOP));
	atomic_store(&audit->ending, true);
	must(!pthread_join(audit->reader, NULL));
	drain(audit);
	receive_kept(audit);
	if (audit->misframed)
		fail("a record has a senseless size");
	for (unsigned int cpu = 0; cpu < audit->info.nr_rings; cpu++)
		ring_unmap(audit->rings[cpu], &audit->info);

	status = session_status(audit->fd);
	for (unsigned int id = 0; id < status.nr_files; id++) {
		struct pagetrail_file file = session_file(audit->fd, id);

		counted.added += (long long)file.loaded_pages;
		counted.deleted += (long long)file.evicted_pages;
		counted.faults += (long long)(file.major_faults + file.minor_faults);
	}
	balance("added pages", counted.added, audit->received.added, status.lost_added_pages);
	balance("deleted pages", counted.deleted, audit->received.deleted, status.lost_deleted_pages);
	balance("faults", counted.faults, audit->received.faults, status.lost_faults);
	return counted;
}
