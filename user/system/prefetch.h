/* SPDX-License-Identifier: GPL-2.0 */
/* Carries a plan out. */
#ifndef SYSTEM_PREFETCH_H
#define SYSTEM_PREFETCH_H

#include "report/plan.h"

#define MAX_PENDING_READS 64

struct prefetch {
	const struct plan *plan;
	u64 bytes;
	u32 nr_files;
	u32 nr_skipped;
	const char *first_skipped;	/* a path of the plan's... */
	const char *reason;		/* ...and why */

	u8 *states;			/* by file */
	size_t asked;			/* the plan's reads before this one are with the kernel... */
	size_t done;			/* ...and those before this one need no waiting for */
	u64 pending_bytes;
	int fds[MAX_PENDING_READS];	/* of the reads between, by their numbers; -1 if skipped */
};

void prefetch_init(struct prefetch *prefetch, const struct plan *plan);
/* Asks for the first reads, as many as may be pending. */
void prefetch_begin(struct prefetch *prefetch);
/*
 * Asks for the others; with @paced, only as fast as the storage serves them.  The last may
 * end after it has returned.
 */
void prefetch_finish(struct prefetch *prefetch, bool paced);
void prefetch_deinit(struct prefetch *prefetch);

#endif
