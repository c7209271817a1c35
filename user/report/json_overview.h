/* SPDX-License-Identifier: GPL-2.0 */
/* All of the JSON report that is not a row. */
#ifndef REPORT_JSON_OVERVIEW_H
#define REPORT_JSON_OVERVIEW_H

#include "report/json.h"
#include "report/selection.h"

/* "format" and the members that follow it, in a report or a diff. */
json_t *json_preamble(const struct selection *selection);
/* Those, and recording, lost, inexact, unavailable, totals, stack_coverage, findings, crashes. */
json_t *json_overview(const struct selection *selection);
json_t *json_recording(const struct model *model);
json_t *json_crashes(const struct model *model);
/* Prints the member "evictions", which can be as long as the list of files. */
void json_print_evictions(FILE *out, const struct selection *selection);

/* Adds "bounds" to @object, if any of the figures that it has is not exact. */
void json_add_bounds(json_t *object, const struct model *model, const struct figures *figures);

#endif
