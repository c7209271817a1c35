/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a figure changed between two sets of runs, judged by ranks (Mann and Whitney's test,
 * with Hodges and Lehmann's estimate).  Times have outliers and no bell curve.
 */
#ifndef REPORT_SPREAD_H
#define REPORT_SPREAD_H

#include "base/vector.h"

/* The fewest on each side that can show a change at 95%. */
#define FEWEST_RUNS 4

struct series {
	VECTOR(s64) values;
};

struct spread {
	s64 low;
	s64 median;
	s64 high;
};

/* The least, the median and the greatest of one or more values. */
struct spread spread_of(const struct series *series);

/* Whether sets of these sizes can show a change at all. */
bool spread_has_enough(size_t nr_before, size_t nr_after);
/*
 * The median of all differences between a run after and one before, and the interval that has
 * the true change with a confidence of 95%.  With too few runs that is all the differences.
 */
struct spread spread_of_change(const struct series *before, const struct series *after);
/* The same, given each of the differences. */
struct spread spread_of_differences(const struct series *differences, size_t nr_before,
				    size_t nr_after);

#endif
