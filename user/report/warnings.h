/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording lost, and what that made inexact, a sentence each. */
#ifndef REPORT_WARNINGS_H
#define REPORT_WARNINGS_H

#include "model/model.h"

struct warnings {
	VECTOR(char *) lines;
};

struct warnings warnings_collect(const struct model *model);
void warnings_free(struct warnings *warnings);

/* Prints them on standard error, for a format with no place for them.  @label may be NULL. */
void warnings_announce(const struct model *model, const char *label);

#endif
