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
	TRIAL_MAIN_WAIT,
	TRIAL_WAIT,
	TRIAL_READ_WAIT,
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

/* The figure that --metric names, if it is one of the whole run; else TRIAL_METRIC. */
enum trial_figure trial_figure_find(const char *name);
/* Not for TRIAL_METRIC. */
const char *trial_figure_name(enum trial_figure figure);

/* From the target's first event to its exit.  False if it did not exit. */
bool trial_elapsed(const struct model *model, u64 *elapsed_ns);
/*
 * The main thread's time in major faults and in reads.  The sums over all threads rise with
 * a prefetcher, which waits beside the program.  False unless both kinds were timed.
 */
bool trial_main_wait(const struct model *model, u64 *wait_ns);

void trials_add(struct trials *trials, const struct diff *diff, enum side side);
/* The position of the run in the middle: by @figure, if all runs have that. */
size_t trials_median(const struct trials *trials, enum side side, enum trial_figure figure);
void trials_print(FILE *out, const struct trials *trials);
json_t *trials_json(const struct trials *trials);
void trials_free(struct trials *trials);

#endif
