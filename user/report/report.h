/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a model in one of the formats that docs/reports.md describes. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <stdio.h>

#include "report/group.h"

enum report_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_FOLDED,
	FORMAT_HTML,
	FORMAT_PPROF,
	FORMAT_TRACE,
	NR_FORMATS
};

extern const char *const format_names[NR_FORMATS];

/* Zeroed, they ask for the whole text report. */
struct report_options {
	enum report_format format;
	const struct metric *metric;	/* NULL for the model's default */
	enum grouping by;
	bool by_given;			/* the text is all those rows, not an overview */
	struct filter filter;
	bool counters_only;		/* no events were read: say nothing of stacks */
};

/* How a model must be loaded for @format. */
struct model_options report_needs(enum report_format format);

/* Replaces the defaults in @options with what suits @model, and checks the rest. */
int report_settle(struct report_options *options, const struct model *model);

/* Errors of @out are left in it, for whoever closes it. */
int report_write(FILE *out, const struct model *model, const struct report_options *options);

/* A few lines: the totals, the largest files, any crash, and what was lost. */
void report_summary(FILE *out, const struct model *model);

#endif
