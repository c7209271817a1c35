// SPDX-License-Identifier: GPL-2.0
#include "model/sums.h"

#include <stdlib.h>

#include "base/memory.h"

/* In fields[0]. */
#define HAS_ALL UINT8_MAX

static bool has_all(const struct field_sums *sums)
{
	return sums->fields[0] == HAS_ALL;
}

u64 sums_get(const struct field_sums *sums, enum field field)
{
	return has_all(sums) ? sums->all[field] : sums_total(sums, FIELD_BIT(field));
}

static bool add_to_few(struct field_sums *sums, enum field field, u64 amount)
{
	for (int i = 0; i < FEW_SUMS; i++) {
		if (sums->fields[i] && sums->fields[i] != field + 1)
			continue;
		amount += sums->few[i];
		if (amount > UINT32_MAX)
			return false;
		sums->fields[i] = field + 1;
		sums->few[i] = amount;
		return true;
	}
	return false;
}

void sums_add(struct field_sums *sums, enum field field, u64 amount)
{
	u64 *all;

	if (has_all(sums)) {
		sums->all[field] += amount;
	} else if (amount && !add_to_few(sums, field, amount)) {
		all = xcalloc(NR_FIELDS, sizeof(*all));
		sums_add_to(sums, all);
		all[field] += amount;
		*sums = (struct field_sums){ .fields = { HAS_ALL }, .all = all };
	}
}

void sums_add_to(const struct field_sums *sums, u64 sum[NR_FIELDS])
{
	if (has_all(sums))
		for (int field = 0; field < NR_FIELDS; field++)
			sum[field] += sums->all[field];
	else
		for (int i = 0; i < FEW_SUMS && sums->fields[i]; i++)
			sum[sums->fields[i] - 1] += sums->few[i];
}

u64 sums_total(const struct field_sums *sums, u32 which)
{
	u64 total = 0;

	if (has_all(sums))
		for (; which; which &= which - 1)
			total += sums->all[__builtin_ctz(which)];
	else
		for (int i = 0; i < FEW_SUMS && sums->fields[i]; i++)
			total += which & FIELD_BIT(sums->fields[i] - 1) ? sums->few[i] : 0;
	return total;
}

void sums_free(struct field_sums *sums)
{
	if (has_all(sums))
		free(sums->all);
	*sums = (struct field_sums){};
}
