/* SPDX-License-Identifier: GPL-2.0 */
/* The main figures of each run in two sets, and what they say together. */
#ifndef REPORT_TRIALS_H
#define REPORT_TRIALS_H

#include <jansson.h>
#include <stdio.h>

#include "report/diff.h"
#include "report/spread.h"

enum trial_figure {
	TRIAL_ELAPSED,
	TRIAL_WAIT,
	TRIAL_READ_WAIT,
	TRIAL_TOTAL_WAIT,
	TRIAL_MAJOR_FAULTS,
	TRIAL_LOADED,
	TRIAL_METRIC,		/* the chosen one, if it is none of those */
	NR_TRIAL_FIGURES
};

/* A zeroed one is empty.  A figure counts only if every run has it. */
struct trials {
	size_t nr_runs[NR_SIDES];
	const struct metric *metric;
	struct series series[NR_TRIAL_FIGURES][NR_SIDES];
	bool inexact[NR_TRIAL_FIGURES];
};

/* A change can move waiting between faults and reads, so diff also has their sum. */
extern const struct metric *const total_wait_metric;

/* From the target's first event to its exit.  False if it did not exit. */
bool trial_elapsed(const struct model *model, u64 *elapsed_ns);

void trials_add(struct trials *trials, const struct diff *diff, enum side side);
/* The position of the run in the middle: by @figure, if all runs have that. */
size_t trials_median(const struct trials *trials, enum side side, enum trial_figure figure);
void trials_print(FILE *out, const struct trials *trials);
json_t *trials_json(const struct trials *trials);
void trials_free(struct trials *trials);

#endif
