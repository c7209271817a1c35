/* SPDX-License-Identifier: GPL-2.0 */
/* Carries a plan out. */
#ifndef SYSTEM_PREFETCH_H
#define SYSTEM_PREFETCH_H

#include "report/plan.h"

struct prefetch_result {
	u64 bytes;
	u32 nr_files;
	u32 nr_skipped;
	const char *first_skipped;	/* a path of the plan's... */
	const char *reason;		/* ...and why */
};

/* Returns once the kernel has all the requests, which may be before the last one is read. */
struct prefetch_result prefetch_run(const struct plan *plan);

#endif
