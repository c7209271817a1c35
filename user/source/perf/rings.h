/* SPDX-License-Identifier: GPL-2.0 */
/* The buffers of each CPU, which our perf events there write to.  A zeroed set is empty. */
#ifndef SOURCE_PERF_RINGS_H
#define SOURCE_PERF_RINGS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/vector.h"
#include "source/perf/decode.h"

/* A CPU's rings are next to each other, in this order. */
enum perf_ring_kind {
	PERF_RING_MAIN,
	PERF_RING_CHANGES,	/* new code and processes; each record wakes us */
	PERF_RING_STACKS,	/* optional: user stacks, kept apart so that they cannot fill the main ring */
	NR_PERF_RING_KINDS
};

struct perf_ring {
	int fd;
	int cpu;
	enum perf_ring_kind kind;
	size_t size;
	struct perf_event_mmap_page *control;
	const u8 *data;
	u64 head;		/* as of this drain */
	u64 tail;
	u64 old_tail;		/* before this drain */
	struct perf_record next;
	size_t next_size;	/* 0 if there is none */
	struct buffer whole;	/* for a record that wraps around */
};

struct perf_layout {
	struct perf_attr attr;
	bool has_stack_apart;	/* in PERF_RING_STACKS, written just before each sample */
};

struct perf_rings {
	VECTOR(struct perf_ring) rings;
	VECTOR(struct perf_layout) layouts;	/* by perf_record.event */
	u32 stacks_event;	/* the only one that writes samples to PERF_RING_STACKS, so they need no id */
	u64 first_id;		/* the kernel counts ids up, so ours are close together */
	VECTOR(u8) event_of_id;	/* from that one on */
};

/* The system call. */
int perf_event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group, unsigned long flags);
/* What all the events that share these rings have in common.  It is disabled. */
struct perf_event_attr perf_rings_attr(u32 type, u64 config);

/* Each size is a power of two, or 0 for no such ring.  On failure, sets errno. */
int perf_rings_open(struct perf_rings *rings, const size_t sizes[NR_PERF_RING_KINDS]);
/* Has @fd, which is of layout number @event, write to @ring.  On failure, sets errno. */
int perf_rings_connect(struct perf_rings *rings, const struct perf_ring *ring, int fd, u32 event);
/* Hands over the records so far in the order of time, until @take fails. */
int perf_rings_drain(struct perf_rings *rings,
		     int (*take)(void *context, struct perf_record *record, int cpu), void *context);
/* A ring tells of its losses only along with its next record, so this gives each one. */
void perf_rings_flush(const struct perf_rings *rings);
void perf_rings_close(struct perf_rings *rings);

#endif
