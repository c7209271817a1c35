/* SPDX-License-Identifier: GPL-2.0 */
/* Figures as people read them. */
#ifndef REPORT_SPELL_H
#define REPORT_SPELL_H

#include "base/units.h"
#include "report/figures.h"

/* Stands before a figure that is not exact. */
#define INEXACT_MARK "~"

struct phrase {
	char text[3 * sizeof(struct figure)];
};

struct figure format_value(enum unit unit, u64 value);
/* Reads 0% or 100% only when it is. */
struct figure format_share(u64 part, u64 whole);
/* Puts the mark in front, if it is @inexact. */
struct figure format_marked(struct figure figure, bool inexact);
/* The metric of @figures, marked if it is not exact. */
struct figure format_figure(const struct figures *figures, const struct model *model,
			    const struct metric *metric);
/* Such as "may be up to 4.0 MiB", or "" if @value is the only one within @bounds. */
struct phrase format_bounds(enum unit unit, u64 value, struct bounds bounds);

#endif
