/* SPDX-License-Identifier: GPL-2.0 */
/* Compares two models by name. */
#ifndef REPORT_DIFF_H
#define REPORT_DIFF_H

#include "report/conditions.h"
#include "report/merge.h"
#include "report/options.h"

/*
 * The two sides' models have the very same files, libraries, functions, stacks
 * and threads, one for each name, so an id means the same in both.  Each keeps
 * its own cells, losses, caveats and description of the run.  Devices, inodes,
 * addresses, thread ids, reasons for truncation and all that has a time are gone.
 */
struct diff {
	struct selection sides[NR_SIDES];	/* of one metric, which both have */
	const char *labels[NR_SIDES];		/* the recordings' file names */
	struct model models[NR_SIDES];
	const struct model *originals[NR_SIDES];	/* have all the rest, but no cells or files */
	struct model names;			/* owns what the two share */
	struct differences differences;		/* in how they were recorded */
	const struct trials *trials;		/* of the sets whose middle runs these are, or NULL */
};

/* The same row on both sides.  One that a side lacks has its key, id and name, and no cells. */
struct diff_row {
	struct row sides[NR_SIDES];
};

struct diff_rows {
	VECTOR(struct diff_row) list;
	struct rows sides[NR_SIDES];	/* for row_figures(); their lists are empty */
};

/* As report_resolve(), for a metric that both have. */
int diff_resolve(struct report_options *options, const struct model models[NR_SIDES],
		 const char *const labels[NR_SIDES]);
/* Takes the cells and files out of @models.  They and @options, which are resolved, must outlive it. */
int diff_init(struct diff *diff, struct model models[NR_SIDES], const char *const labels[NR_SIDES],
	      const struct report_options *options);
void diff_free(struct diff *diff);

/* The largest change comes first, whichever its sign. */
struct diff_rows diff_group(const struct diff *diff, enum grouping by);
void diff_rows_free(struct diff_rows *rows);

#endif
