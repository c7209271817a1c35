/* SPDX-License-Identifier: GPL-2.0 */
/* The sum of some cells, and how far it can be trusted. */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H

#include "model/bounds.h"

/* What lost or unseen events did to a file's figures. */
struct inexact {
	u32 fields;		/* FIELD_BIT()s */
	const char *reason;	/* NULL if there are none */
};

struct figures {
	u64 values[NR_FIELDS];
	u64 lost[NR_FIELDS];	/* is under [lost], and may belong to these cells */
	struct inexact inexact;	/* of any of their files */
};

/* Adds a cell.  @lost must have had it, if it is under [lost]. */
void figures_add(struct figures *figures, const struct model *model, const struct model_cell *cell,
		 const struct inexact *inexact);
void values_add(u64 sum[NR_FIELDS], const u64 values[NR_FIELDS]);

struct bounds figures_bounds(const struct figures *figures, const struct model *model,
			     const struct metric *metric);
/*
 * Why that figure is not exact, or NULL.  The pages that are maybe-used in any
 * recording, as through fault-around, widen the bounds and are no such reason.
 */
const char *figures_inexact(const struct figures *figures, const struct model *model,
			    const struct metric *metric);

/* A metric of that field alone. */
struct metric field_metric(enum field field);
/* The pages that @metric leaves out and may include: maybe-used for unused.  It may have none. */
struct metric metric_maybe(const struct metric *metric);

#endif
