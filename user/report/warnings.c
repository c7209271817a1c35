// SPDX-License-Identifier: GPL-2.0
#include "report/warnings.h"

#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "report/names.h"

/* Takes the caveats from @first on that share its reason, and returns the next. */
static size_t collect_inexact(struct warnings *warnings, const struct model *model, size_t first)
{
	const struct model_caveat *caveats = model->inexact.items;
	struct string_stream stream;
	FILE *line = string_open(&stream);
	size_t next = first + 1;

	fprintf(line, "inexact %s", caveats[first].field);
	while (next < model->inexact.count && !strcmp(caveats[next].reason, caveats[first].reason))
		fprintf(line, ", %s", caveats[next++].field);
	fprintf(line, ": %s", caveats[first].reason);
	*vector_push(&warnings->lines) = string_close(&stream);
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

void warnings_announce(const struct model *model, const char *label)
{
	struct warnings warnings = warnings_collect(model);

	vector_for_each(line, &warnings.lines)
		notice("%s%s%s", label ?: "", label ? ": " : "", *line);
	warnings_free(&warnings);
}
