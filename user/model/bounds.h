/* SPDX-License-Identifier: GPL-2.0 */
/* Between which limits the true value of a figure lies. */
#ifndef MODEL_BOUNDS_H
#define MODEL_BOUNDS_H

#include "model/model.h"

#define STANDARD_ERRORS 3

struct bounds {
	u64 low;
	u64 high;		/* or UNBOUNDED */
	const char *reason;	/* why they differ; NULL if the figure is exact */
};

/*
 * @values is the cell_sum() of any set of cells.  If the set has whole files, pass
 * NULL for @lost.  If it was chosen by stack, function, library, thread, entry or
 * time, lost events may belong to it: then @lost is the cell_sum() of the cells that
 * are cell_is_lost(), of the files that pass the filter, and not in the set.
 *
 * The bounds of an estimate are STANDARD_ERRORS away from it.
 */
struct bounds model_bounds(const struct model *model, const struct metric *metric,
			   const u64 values[NR_FIELDS], const u64 lost[NR_FIELDS]);

#endif
