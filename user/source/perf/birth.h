/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the process that takes a name, among the records of the whole system.  It
 * can be sure of one only some time after its birth, so it holds the records back.
 */
#ifndef SOURCE_PERF_BIRTH_H
#define SOURCE_PERF_BIRTH_H

#include "base/index.h"
#include "recording/record.h"
#include "source/perf/queue.h"
#include "source/target.h"

struct birth_candidate {
	u32 pid;
	u64 since_ns;		/* from when it would count; 0 if it could not */
	enum found found;
	bool has_parent;	/* the wanted one forked it */
	bool is_offspring;	/* of one that could count */
	bool awaits_program;	/* the first mapping after an exec */
	char comm[COMM_SIZE];
	u64 nr_dropped;		/* of its samples, for want of room */
};

/* Set the first two, and zero the rest. */
struct birth {
	const struct target *target;
	size_t limit;		/* of what is held */

	struct perf_queue held;
	struct index pids;
	VECTOR(struct birth_candidate) candidates;
	VECTOR(u32) suspects;	/* pids whose comm could be a part of the name */
	u32 match;		/* a pid, or 0 */
	bool by_comm_alone;	/* it had exited before its whole name could be read */
};

/* Holds the record, unless it is a sample that cannot come to count. */
void birth_note(struct birth *birth, const struct perf_record *record);
/* A record that need not or cannot be held, for the caller to free; or NULL.  Never a sample. */
struct perf_record *birth_release(struct birth *birth);
/* Looks the suspects up.  Returns the match, or NULL. */
const struct birth_candidate *birth_find(struct birth *birth);
void birth_deinit(struct birth *birth);

#endif
