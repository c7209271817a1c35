// SPDX-License-Identifier: GPL-2.0
#include "report/warnings.h"

#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/strbuf.h"
#include "report/spell.h"

/* Takes the caveats from @first on that share its reason, and returns the next. */
static size_t collect_inexact(struct warnings *warnings, const struct model *model, size_t first)
{
	const struct model_caveat *caveats = model->inexact.items;
	struct strbuf line = {};
	size_t next = first + 1;

	strbuf_printf(&line, "inexact %s", caveats[first].field);
	while (next < model->inexact.count && !strcmp(caveats[next].reason, caveats[first].reason))
		strbuf_printf(&line, ", %s", caveats[next++].field);
	strbuf_printf(&line, ": %s", caveats[first].reason);
	*vector_push(&warnings->lines) = strbuf_take(&line);
	return next;
}

struct warnings warnings_collect(const struct model *model)
{
	struct warnings warnings = {};

	vector_for_each(loss, &model->losses)
		*vector_push(&warnings.lines) = xstrdup(loss->sentence);
	for (size_t i = 0; i < model->inexact.count;)
		i = collect_inexact(&warnings, model, i);
	return warnings;
}

void warnings_free(struct warnings *warnings)
{
	vector_for_each(line, &warnings->lines)
		free(*line);
	vector_free(&warnings->lines);
}

char *warning_of_bounds(const struct selection *selection, const struct metric *metric)
{
	struct bounds bounds = figures_bounds(&selection->totals, selection->model, metric);
	u64 value = metric_value(metric, selection->totals.values);

	if (!bounds.reason)
		return NULL;
	return xasprintf("%s is %s (%s): %s", metric->name, format_value(metric->unit, value).text,
			 format_bounds(metric->unit, value, bounds).text, bounds.reason);
}

static void announce(const char *label, const char *line)
{
	notice("%s%s%s", label ?: "", label ? ": " : "", line);
}

void warnings_announce(const struct selection *selection, const char *label)
{
	struct warnings warnings = warnings_collect(selection->model);
	AUTO_FREE char *bounds = warning_of_bounds(selection, selection->metric);

	vector_for_each(line, &warnings.lines)
		announce(label, *line);
	if (bounds)
		announce(label, bounds);
	warnings_free(&warnings);
}
