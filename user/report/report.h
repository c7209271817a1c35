/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a model in one of the formats that docs/reports.md describes. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <stdio.h>

#include "report/diff.h"

/* How a model must be loaded for @format. */
struct model_options report_needs(enum report_format format);

/* Errors of @out are left in it, for whoever closes it. */
int report_write(FILE *out, const struct model *model, const struct report_options *options);

/* A few lines: the totals, the largest files, any crash, and what was lost. */
void report_summary(FILE *out, const struct model *model);

bool report_can_diff(enum report_format format);
int report_write_diff(FILE *out, const struct diff *diff, const struct report_options *options);

#endif
