/* SPDX-License-Identifier: GPL-2.0 */
/* A sum for each field, in little memory while they are few and small.  A zeroed one has only zeros. */
#ifndef MODEL_SUMS_H
#define MODEL_SUMS_H

#include "model/metric.h"

#define FEW_SUMS 8

struct field_sums {
	u8 fields[FEW_SUMS];		/* of @few, plus one; the unused ones are last */
	union {
		u32 few[FEW_SUMS];
		u64 *all;		/* by field, once @few is not enough */
	};
};

u64 sums_get(const struct field_sums *sums, enum field field);
/* To take away, add the negative. */
void sums_add(struct field_sums *sums, enum field field, u64 amount);
/* Adds each to @sum. */
void sums_add_to(const struct field_sums *sums, u64 sum[NR_FIELDS]);
/* The sum of those in a set of FIELD_BIT()s. */
u64 sums_total(const struct field_sums *sums, u32 which);
void sums_free(struct field_sums *sums);

#endif
