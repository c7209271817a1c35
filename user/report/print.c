// SPDX-License-Identifier: GPL-2.0
#include "report/print.h"

#include <stdarg.h>
#include <time.h>

#include "base/memory.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "report/conditions.h"
#include "report/warnings.h"

void print_line(FILE *out, const char *format, ...)
{
	AUTO_FREE char *line = NULL;
	struct strbuf text = {};
	va_list args;

	va_start(args, format);
	strbuf_vprintf(&text, format, args);
	va_end(args);
	line = strbuf_take(&text);
	text_print(out, line);
	fputc('\n', out);
}

void print_run(FILE *out, const struct model *model, const char *indent)
{
	time_t start = (time_t)(model->wall_ns / NSEC_PER_SEC);
	const struct tm *parts = model->wall_ns ? gmtime(&start) : NULL;
	AUTO_FREE char *options = conditions_join(model, false);
	AUTO_FREE char *system = conditions_join(model, true);
	char date[48] = "";

	if (parts)
		strftime(date, sizeof(date), " %Y-%m-%d %H:%M:%S UTC,", parts);
	fputs(indent, out);
	if (model->pid || !model_is_wide(model))
		fprintf(out, "pid %u ", model->pid);
	print_line(out, "on Linux %s %s,%s for %s (%s)",
		   model->kernel, model->machine, date, format_duration(model->duration_ns).text,
		   end_reason_names[model->end_reason]);
	if (*model->event)
		print_line(out, "%sevent: %s", indent, model->event);
	print_line(out, "%soptions: %s", indent, options);
	print_line(out, "%ssystem: %s", indent, system);
}

void print_filter(FILE *out, const struct filter *filter)
{
	vector_for_each(term, &filter->terms)
		print_line(out, "filter: %s %s", filter_options[term->kind], term->text);
}

bool has_losses(const struct model *model)
{
	return model->losses.count || model->inexact.count;
}

void print_losses_heading(FILE *out, bool any)
{
	fputs(any ? "\nLost or inexact\n" : "\nNo event was dropped.\n", out);
}

void print_losses(FILE *out, const struct model *model, const char *prefix)
{
	struct warnings warnings = warnings_collect(model);

	vector_for_each(line, &warnings.lines)
		print_line(out, "%s%s", prefix, *line);
	warnings_free(&warnings);
}
