/* SPDX-License-Identifier: GPL-2.0 */
/* A buffer for each CPU, which all our perf events there write to.  A zeroed set is empty. */
#ifndef SOURCE_PERF_RINGS_H
#define SOURCE_PERF_RINGS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/vector.h"
#include "source/perf/decode.h"

struct perf_ring {
	int fd;
	int cpu;
	struct perf_event_mmap_page *control;
	u64 head;		/* as of this drain */
	u64 tail;
	struct perf_record next;
	size_t next_size;	/* 0 if there is none */
	struct buffer whole;	/* for a record that wraps around */
};

struct perf_rings {
	VECTOR(struct perf_ring) rings;
	size_t size;		/* of each */
};

/* The system call. */
int perf_event_open(const struct perf_event_attr *attr, pid_t pid, int cpu);

/* For events like @attr.  @size is a power of two.  On failure, sets errno. */
int perf_rings_open(struct perf_rings *rings, const struct perf_event_attr *attr, size_t size);
/* Hands over the records so far in the order of time, until @take fails. */
int perf_rings_drain(struct perf_rings *rings, const struct perf_event_attr *attr,
		     int (*take)(void *context, const struct perf_record *record, int cpu),
		     void *context);
/* A ring tells of its losses only along with its next record, so this gives each one. */
void perf_rings_flush(const struct perf_rings *rings);
void perf_rings_close(struct perf_rings *rings);

#endif
