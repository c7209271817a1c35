/* SPDX-License-Identifier: GPL-2.0 */
/* --fail-above: whether a metric grew by more than a limit.  docs/reports.md has the rules. */
#ifndef REPORT_GATE_H
#define REPORT_GATE_H

#include "report/diff.h"

/* The models need this many steps of time, to show whether a target had finished loading. */
#define GATE_STEPS 5

enum verdict {
	VERDICT_PASSED,
	VERDICT_UNDECIDED,
	VERDICT_GREW,
};

/* Explains any verdict but the first on standard error. */
enum verdict gate_judge(const struct diff *diff, u64 limit);

#endif
