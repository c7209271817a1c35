/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording lost, and what that made inexact, a sentence each. */
#ifndef REPORT_WARNINGS_H
#define REPORT_WARNINGS_H

#include "report/selection.h"

struct warnings {
	VECTOR(char *) lines;
};

struct warnings warnings_collect(const struct model *model);
void warnings_free(struct warnings *warnings);

/* How far off the total of @metric may be, or NULL if it is exact.  The caller frees it. */
char *warning_of_bounds(const struct selection *selection, const struct metric *metric);

/* Prints both on standard error, for a format with no place for them.  @label may be NULL. */
void warnings_announce(const struct selection *selection, const char *label);

#endif
