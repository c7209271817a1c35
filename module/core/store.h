/* SPDX-License-Identifier: GPL-2.0 */
/* Where a session keeps its counters and its records. */
#ifndef TRAIL_STORE_H
#define TRAIL_STORE_H

#include "core/events.h"

/* Holds a path, a command line, or a piece of a user stack that lies within one page. */
#define TRAIL_SCRATCH_SIZE 4096UL

struct trail_cpu {
	struct trail_events events;
	/* These two are for probes in task context, with preemption off. */
	void *scratch;
	struct trail_file *latest_file;
} ____cacheline_aligned;

struct trail_store {
	struct trail_owners owners;
	struct trail_cpu *cpus;
	u32 ring_size;
	u32 features;		/* PAGETRAIL_FEATURE_*, of the hooks that are attached */
	/* Changes when the rings get a reader who has seen none of their earlier records. */
	unsigned int epoch;

	struct trail_files files;
	struct trail_reserve reserve;
	struct irq_work call_worker;	/* for what probes leave to a task */
	struct trail_wakeup wakeup;
	atomic_t nr_late_cpus;
	atomic_long_t nr_missed_accesses;
	unsigned int nr_initial_missed;
	bool initial_noted;
};

/* A thread of the target that writes to its CPU's ring, with preemption off. */
struct trail_writer {
	struct trail_cpu *cpu;
	u32 owner;
	unsigned int epoch;
	pid_t pid;
	pid_t tid;
};

/* @store is zeroed but for its two irq_works and its reserve.  Destroy it also after a failure. */
int trail_store_init(struct trail_store *store, u32 ring_size, unsigned int max_files);
void trail_store_destroy(struct trail_store *store);
/* Adds the totals to @status, and sets the time up to which the rings are complete. */
void trail_store_flush(struct trail_store *store, struct pagetrail_status *status);
void trail_store_begin_epoch(struct trail_store *store);

/* For these, interrupts are off, and the callers serialise themselves. */
void trail_store_defer_owner(struct trail_store *store);
void trail_store_add_owner(struct trail_store *store, u32 owner);
void trail_store_drop_owner(struct trail_store *store, u32 owner);
void trail_store_choose_owner(struct trail_store *store, u32 owner);
/* Empties the rings, which must have no reader. */
void trail_store_discard_records(struct trail_store *store);

/* trail_events_write(), in the thread's name. */
static inline bool trail_write(const struct trail_writer *writer, struct pagetrail_record *record,
			       size_t size, const struct trail_tail *tail)
{
	record->pid = writer->pid;
	record->tid = writer->tid;
	return trail_events_write(&writer->cpu->events, record, size, tail);
}

/* trail_events_put(), likewise. */
static inline void trail_put(const struct trail_writer *writer, struct pagetrail_event *event,
			     u64 stamp, bool described)
{
	event->header.pid = writer->pid;
	event->header.tid = writer->tid;
	trail_events_put(&writer->cpu->events, event, writer->owner, stamp, described);
}

static __always_inline void trail_put_irqs_off(const struct trail_writer *writer,
					       struct pagetrail_event *event, u64 stamp, bool described)
{
	event->header.pid = writer->pid;
	event->header.tid = writer->tid;
	trail_events_put_irqs_off(&writer->cpu->events, event, writer->owner, stamp, described);
}

static inline void trail_count(const struct trail_writer *writer, enum trail_total total, u64 amount)
{
	trail_events_count(&writer->cpu->events, writer->owner, total, amount);
}

/* trail_files_get(), for the thread's owner. */
static inline struct trail_file *trail_file_of(const struct trail_writer *writer,
					       struct inode *inode, enum trail_file_use use)
{
	struct trail_cpu *cpu = writer->cpu;

	if (!trail_file_is(cpu->latest_file, inode, writer->owner))
		cpu->latest_file = trail_files_get(cpu->events.files, inode, writer->owner, use, cpu->scratch);
	return cpu->latest_file;
}

#endif
