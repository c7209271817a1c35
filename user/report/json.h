/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of JSON that several formats share.  Each returns a new reference. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>

#include "report/selection.h"

/* Any bytes as a string: those that are not UTF-8 are spelled \xNN. */
json_t *json_text(const char *text);
/* A figure.  One too large for JSON's integers, which only damage makes, saturates. */
json_t *json_figure(u64 value);

/*
 * The JSON report without its rows: format, page_size, metric, filters, recording,
 * lost, inexact, unavailable, totals, stack_coverage, findings, crashes, evictions.
 */
json_t *json_overview(const struct selection *selection);

#endif
