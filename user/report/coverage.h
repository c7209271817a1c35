/* SPDX-License-Identifier: GPL-2.0 */
/* How much of a selection's metric has a stack that explains it. */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include "report/selection.h"

struct truncation {
	const char *reason;
	u64 weight;
};

/* The four parts sum to the selection's weight. */
struct coverage {
	u64 complete;		/* the stack reaches the thread's entry point */
	u64 truncated;
	u64 lost;
	u64 no_user_stack;	/* there was none to take, as under [exec] */
	VECTOR(struct truncation) reasons;	/* the heaviest first */
};

struct coverage coverage_measure(const struct selection *selection);
/* What could have had a complete stack: all but @no_user_stack. */
u64 coverage_expected(const struct coverage *coverage);
void coverage_free(struct coverage *coverage);

#endif
