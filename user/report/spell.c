// SPDX-License-Identifier: GPL-2.0
#include "report/spell.h"

#include <stdio.h>

/* CPU cycles soon outgrow a column. */
static struct figure format_large_count(u64 count)
{
	const char *prefix = "MGTPE";
	double value = (double)count / 1e6;
	struct figure figure;

	if (value < 100)
		return format_count(count);
	for (; value >= 999.95; prefix++)
		value /= 1000;
	snprintf(figure.text, sizeof(figure.text), "%.1f %c", value, *prefix);
	return figure;
}

struct figure format_value(enum unit unit, u64 value)
{
	if (unit == UNIT_BYTES)
		return format_size(value);
	return unit == UNIT_COUNT ? format_large_count(value) : format_duration(value);
}

struct figure format_share(u64 part, u64 whole)
{
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;
	struct figure figure;

	if (part && percent < 0.05)
		return (struct figure){ "<0.1%" };
	if (part < whole && percent > 99.9)
		percent = 99.9;
	snprintf(figure.text, sizeof(figure.text), "%.1f%%", percent);
	return figure;
}

struct figure format_marked(struct figure figure, bool inexact)
{
	struct figure marked;

	snprintf(marked.text, sizeof(marked.text), "%s%.30s", inexact ? INEXACT_MARK : "",
		 figure.text);
	return marked;
}

struct figure format_figure(const struct figures *figures, const struct model *model,
			    const struct metric *metric)
{
	return format_marked(format_value(metric->unit, metric_value(metric, figures->values)),
			     figures_inexact(figures, model, metric));
}

struct phrase format_bounds(enum unit unit, u64 value, struct bounds bounds)
{
	struct figure low = format_value(unit, bounds.low), high = format_value(unit, bounds.high);
	struct phrase phrase = {};

	if (bounds.high == UNBOUNDED)
		snprintf(phrase.text, sizeof(phrase.text), "may be more%s",
			 bounds.low < value ? " or less" : "");
	else if (bounds.low < value)
		snprintf(phrase.text, sizeof(phrase.text), "may be %s to %s", low.text, high.text);
	else if (bounds.high > value)
		snprintf(phrase.text, sizeof(phrase.text), "may be up to %s", high.text);
	return phrase;
}
