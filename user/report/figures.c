// SPDX-License-Identifier: GPL-2.0
#include "report/figures.h"

#define MAYBE_FIELDS (FIELD_BIT(FIELD_MAYBE_USED) | FIELD_BIT(FIELD_MAYBE_ALREADY_CACHED))

void figures_add(struct figures *figures, const struct model *model, const struct model_cell *cell,
		 const struct inexact *inexact)
{
	cell_sum(cell, figures->values);
	if (cell_is_lost(model, cell))
		for (int field = 0; field < NR_FIELDS; field++)
			figures->lost[field] -= min(figures->lost[field], cell_value(cell, field));
	figures->inexact.fields |= inexact->fields;
	figures->inexact.reason = figures->inexact.reason ?: inexact->reason;
}

void values_add(u64 sum[NR_FIELDS], const u64 values[NR_FIELDS])
{
	for (int field = 0; field < NR_FIELDS; field++)
		sum[field] += values[field];
}

struct bounds figures_bounds(const struct figures *figures, const struct model *model,
			     const struct metric *metric)
{
	return model_bounds(model, metric, figures->values, figures->lost);
}

const char *figures_inexact(const struct figures *figures, const struct model *model,
			    const struct metric *metric)
{
	u32 maybe = metric_maybe(metric).fields;
	struct figures certain = *figures;

	if (figures->inexact.fields & metric->fields)
		return figures->inexact.reason;
	for (int field = 0; field < NR_FIELDS; field++)
		if (maybe & FIELD_BIT(field))
			certain.values[field] = 0;
	return figures_bounds(&certain, model, metric).reason;
}

struct metric field_metric(enum field field)
{
	return (struct metric){
		.name = fields[field].name, .unit = fields[field].unit, .fields = FIELD_BIT(field),
	};
}

struct metric metric_maybe(const struct metric *metric)
{
	struct metric maybe = { .unit = metric->unit };

	for (int field = 0; field < NR_FIELDS; field++)
		if (metric->fields & FIELD_BIT(field))
			maybe.fields |= fields[field].maybe & MAYBE_FIELDS;
	return maybe;
}
