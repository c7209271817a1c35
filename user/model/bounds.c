// SPDX-License-Identifier: GPL-2.0
#include "model/bounds.h"

#include <math.h>

static void widen(struct bounds *bounds, u64 less, u64 more, const char *reason)
{
	const struct bounds before = *bounds;

	bounds->low -= min(bounds->low, less);
	bounds->high += min(UNBOUNDED - bounds->high, more);
	if (!before.reason && (bounds->low != before.low || bounds->high != before.high))
		bounds->reason = reason;
}

static u64 sum_of(u32 which, const u64 values[NR_FIELDS])
{
	return metric_value(&(struct metric){ .fields = which }, values);
}

static void widen_for_losses(struct bounds *bounds, enum field field, const u64 values[NR_FIELDS],
			     const u64 lost[NR_FIELDS])
{
	static const char reason[] = "some events or their stacks were lost";
	u64 evicted = values[FIELD_LOST_EVICTED] + (lost ? lost[FIELD_LOST_EVICTED] : 0);

	/* After a lost eviction, a use may have been of a copy that someone else loaded. */
	if (field == FIELD_USED)
		widen(bounds, evicted, 0, reason);
	if (field == FIELD_UNUSED || field == FIELD_ALREADY_CACHED)
		widen(bounds, 0, evicted, reason);
	if (field == FIELD_RELOADED)
		widen(bounds, 0, values[FIELD_LOST_LOADED], reason);
	if (lost)
		widen(bounds, field == FIELD_RESIDENT ? evicted : 0,
		      lost[field] + sum_of(fields[field].maybe, lost), reason);
}

static void widen_for_field(struct bounds *bounds, enum field field, const u64 values[NR_FIELDS])
{
	const struct field_info *info = &fields[field];

	if (info->maybe & FIELD_BIT(FIELD_MAYBE_USED))
		widen(bounds, 0, values[FIELD_MAYBE_USED],
		      "pagetrail cannot tell whether the maybe-used pages were used");
	if (info->maybe & FIELD_BIT(FIELD_MAYBE_ALREADY_CACHED))
		widen(bounds, 0, values[FIELD_MAYBE_ALREADY_CACHED],
		      "pagetrail cannot tell whether some more cached pages were used");
	if (info->variance) {
		u64 error = STANDARD_ERRORS * (u64)ceil(sqrt((double)values[info->variance])) <<
			    info->variance_shift;

		widen(bounds, error, error, "it is estimated from samples");
	}
}

struct bounds model_bounds(const struct model *model, const struct metric *metric,
			   const u64 values[NR_FIELDS], const u64 lost[NR_FIELDS])
{
	u64 value = metric_value(metric, values);
	struct bounds bounds = { value, value, NULL };
	struct model_gap widest = {};

	for (int field = 0; field < NR_FIELDS; field++) {
		if (!(metric->fields & FIELD_BIT(field)))
			continue;
		widen_for_losses(&bounds, field, values, lost);
		widen_for_field(&bounds, field, values);
		/* One unknown fault is major or minor, and not both. */
		if (model->gaps[field].reason && model->gaps[field].more >= widest.more)
			widest = model->gaps[field];
	}
	if (!(metric->fields & ~USE_FIELDS) && !lost && bounds.high > value)
		bounds.high = min(bounds.high, sum_of(USE_FIELDS, values));
	widen(&bounds, widest.less, widest.more, NULL);
	bounds.reason = bounds.low == bounds.high ? NULL : widest.reason ?: bounds.reason;
	return bounds;
}
