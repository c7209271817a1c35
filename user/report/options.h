/* SPDX-License-Identifier: GPL-2.0 */
/* What a report or a diff is asked to show. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include "report/group.h"

enum report_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_FOLDED,
	FORMAT_HTML,
	FORMAT_PPROF,
	FORMAT_TRACE,
	FORMAT_RANGES,
	FORMAT_PACK,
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

/* Replaces the defaults in @options with what suits @model, and checks the rest. */
int report_resolve(struct report_options *options, const struct model *model);

#endif
