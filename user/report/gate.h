/* SPDX-License-Identifier: GPL-2.0 */
/* --fail-above: whether a metric grew by more than a limit.  docs/reports.md has the rules. */
#ifndef REPORT_GATE_H
#define REPORT_GATE_H

#include "report/trials.h"

/* The models need this many steps of time, to show whether a target had finished loading. */
#define GATE_STEPS 5

enum verdict {
	VERDICT_PASSED,
	VERDICT_UNDECIDED,
	VERDICT_GREW,
};

/* What one run says of the metric. */
struct evidence {
	s64 low;
	s64 high;
	s64 usual;	/* the part of high - low that any run has, such as fault-around's */
	char *reason;	/* for the rest of it; else NULL */
};

/* Zeroed but for the first two members, it is ready. */
struct gate {
	u64 limit;
	enum trial_figure figure;	/* what it judges: TRIAL_METRIC, or one of the whole run */

	const char *name;
	enum unit unit;
	VECTOR(struct evidence) runs[NR_SIDES];
	char *mismatch;			/* conditions that differ, or NULL */
	char *head_starts[NR_SIDES];	/* how that side found more in the cache, or NULL */
};

/* Takes in one side of a diff.  Call it for each run of each side. */
void gate_add(struct gate *gate, const struct diff *diff, enum side side);
/* Explains any verdict but the first on standard error. */
enum verdict gate_judge(const struct gate *gate);
void gate_free(struct gate *gate);

#endif
