/* SPDX-License-Identifier: GPL-2.0 */
/* The writers behind report_write() and report_write_diff(). */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include <stdio.h>

#include "report/diff.h"

/* How finely the page, and the JSON's resident_series, divide the time. */
#define TIMELINE_SLICES	240
#define SERIES_STEPS	20
/* About how many ranges the page's maps of files have in all. */
#define PAGE_RANGES	30000

int text_write(FILE *out, const struct selection *selection, const struct report_options *options);
void text_write_summary(FILE *out, const struct selection *selection, enum grouping by);
int json_write(FILE *out, const struct selection *selection, const struct report_options *options);
int csv_write(FILE *out, const struct selection *selection, enum grouping by);
int folded_write(FILE *out, const struct selection *selection);
int pprof_write(FILE *out, const struct selection *selection);
int trace_write(FILE *out, const struct selection *selection);
/* The models of these two have exact ranges. */
int ranges_write(FILE *out, const struct selection *selection);
int pack_write(FILE *out, const struct selection *selection);
/* Its model has time slices and ranges. */
int html_write(FILE *out, const struct selection *selection);

int text_write_diff(FILE *out, const struct diff *diff, const struct report_options *options);
int json_write_diff(FILE *out, const struct diff *diff, enum grouping by);
int csv_write_diff(FILE *out, const struct diff *diff, enum grouping by);
int html_write_diff(FILE *out, const struct diff *diff);

#endif
