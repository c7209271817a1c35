/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the process that takes a name, among the records of the whole system.  It
 * can be sure of one only some time after it starts, so it holds the records back.
 */
#ifndef SOURCE_PERF_MATCHER_H
#define SOURCE_PERF_MATCHER_H

#include "base/index.h"
#include "recording/record.h"
#include "source/perf/queue.h"
#include "source/target.h"

struct name_candidate {
	u32 pid;
	u64 since_ns;		/* from when it would count; 0 if it could not */
	u64 exec_ns;		/* of the first load of the exec that it is in; or 0 */
	enum found found;
	bool has_parent;	/* the wanted one forked it */
	bool is_descendant;	/* of one that could count */
	bool awaits_program;	/* the first mapping after an exec */
	char comm[COMM_SIZE];
	u64 nr_dropped;		/* of its samples, because there was no room */
};

/* Set the first two, and zero the rest. */
struct matcher {
	const struct target *target;
	size_t limit;		/* of what is held */

	struct perf_queue held;
	struct index pids;
	VECTOR(struct name_candidate) candidates;
	VECTOR(u32) to_check;	/* pids whose comm could be a part of the name */
	u32 match;		/* a pid, or 0 */
	bool by_comm_alone;	/* it had exited before its whole name could be read */
};

/* Holds the record, unless it is a sample that cannot come to count. */
void matcher_note(struct matcher *matcher, const struct perf_record *record);
/* A record that need not or cannot be held, for the caller to free; or NULL.  Never a sample. */
struct perf_record *matcher_release(struct matcher *matcher);
/* Checks the candidates against /proc.  Returns the match, or NULL. */
const struct name_candidate *matcher_find(struct matcher *matcher);
void matcher_deinit(struct matcher *matcher);

#endif
