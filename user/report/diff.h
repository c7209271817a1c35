/* SPDX-License-Identifier: GPL-2.0 */
/* Compares two models by name. */
#ifndef REPORT_DIFF_H
#define REPORT_DIFF_H

#include "report/report.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES
};

/*
 * The two sides' models have the very same files, libraries, functions, stacks
 * and threads, one for each name, so an id means the same in both.  Each keeps
 * its own cells, losses, caveats and description of the run.  Devices, inodes,
 * addresses, thread ids, reasons for truncation, time slices, spans, evictions,
 * memory, sharers, crashes and findings are gone.
 */
struct diff {
	struct selection sides[NR_SIDES];	/* of one metric, which both have */
	const char *labels[NR_SIDES];		/* the recordings' file names */
	struct model models[NR_SIDES];
	struct model names;			/* owns what the two share */
};

struct diff_row {
	struct row sides[NR_SIDES];	/* both have the key, id and name */
	s64 delta;			/* of the weight */
};

struct diff_rows {
	VECTOR(struct diff_row) list;
};

/* As report_settle(), for a metric that both have. */
int diff_settle(struct report_options *options, const struct model *const models[NR_SIDES],
		const char *const labels[NR_SIDES]);
/* @models and @options, which are settled, must outlive it. */
int diff_init(struct diff *diff, const struct model *const models[NR_SIDES],
	      const char *const labels[NR_SIDES], const struct report_options *options);
void diff_free(struct diff *diff);

/* The largest change comes first, whichever its sign. */
struct diff_rows diff_group(const struct diff *diff, enum grouping by);
void diff_rows_free(struct diff_rows *rows);

bool diff_has_format(enum report_format format);
int diff_write(FILE *out, const struct diff *diff, const struct report_options *options);

#endif
