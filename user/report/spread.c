// SPDX-License-Identifier: GPL-2.0
#include "report/spread.h"

#include "base/memory.h"

static int ascending(const void *a, const void *b)
{
	return compare(*(const s64 *)a, *(const s64 *)b);
}

/* Without the @outer smallest and the @outer greatest. */
static struct spread trimmed(const struct series *series, size_t outer)
{
	size_t count = series->values.count;
	AUTO_FREE s64 *sorted = xcalloc(count, sizeof(*sorted));
	s64 below;

	for (size_t i = 0; i < count; i++)
		sorted[i] = series->values.items[i];
	qsort(sorted, count, sizeof(*sorted), ascending);
	below = sorted[(count - 1) / 2];
	return (struct spread){
		sorted[outer], below + (sorted[count / 2] - below) / 2, sorted[count - 1 - outer],
	};
}

struct spread spread_of(const struct series *series)
{
	return trimmed(series, 0);
}

/*
 * Whether a U of at most @u is rarer than 2.5%: 1.96 standard deviations below its mean,
 * n * m / 2, with the half step for continuity.  Its variance is n * m * (n + m + 1) / 12.
 */
static bool is_rare(u64 u, u64 n, u64 m)
{
	u64 twice = n * m - min(n * m, 2 * u + 1);

	return twice * twice * 30000 >= 38416 * n * m * (n + m + 1);
}

bool spread_has_enough(size_t nr_before, size_t nr_after)
{
	return is_rare(0, nr_before, nr_after);
}

struct spread spread_of_differences(const struct series *differences, size_t nr_before,
				    size_t nr_after)
{
	size_t outer = 0;

	while (is_rare(outer + 1, nr_before, nr_after))
		outer++;
	return trimmed(differences, outer);
}

struct spread spread_of_change(const struct series *before, const struct series *after)
{
	struct series differences = {};
	struct spread spread;

	vector_for_each(old, &before->values)
		vector_for_each(new, &after->values)
			*vector_push(&differences.values) = *new - *old;
	spread = spread_of_differences(&differences, before->values.count, after->values.count);
	vector_free(&differences.values);
	return spread;
}
