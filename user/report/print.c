// SPDX-License-Identifier: GPL-2.0
#include "report/print.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"

struct figure format_value(enum unit unit, u64 value)
{
	if (unit == UNIT_BYTES)
		return format_size(value);
	return unit == UNIT_COUNT ? format_count(value) : format_duration(value);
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

void print_line(FILE *out, const char *format, ...)
{
	AUTO_FREE char *line = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&line, format, args) < 0)
		die("out of memory");
	va_end(args);
	text_print(out, line);
	fputc('\n', out);
}

void print_run(FILE *out, const struct model *model, const char *indent)
{
	time_t start = (time_t)(model->wall_ns / NSEC_PER_SEC);
	char date[40] = "";
	struct tm parts;

	if (gmtime_r(&start, &parts))
		strftime(date, sizeof(date), "%Y-%m-%d %H:%M:%S UTC", &parts);
	print_line(out, "%spid %u on Linux %s %s, %s, for %s (%s)", indent, model->pid,
		   model->kernel, model->machine, date, format_duration(model->duration_ns).text,
		   end_reason_names[model->end_reason]);
}

void print_filter(FILE *out, const struct filter *filter)
{
	vector_for_each(term, &filter->terms)
		print_line(out, "filter: %s %s", filter_options[term->kind], term->text);
}

static bool same_reason(const struct model_caveat *a, const struct model_caveat *b)
{
	return !strcmp(a->reason, b->reason);
}

/* Fields in a row that share a reason share a line. */
static void print_inexact(FILE *out, const struct model *model, const char *prefix)
{
	const struct model_caveat *caveats = model->inexact.items;
	size_t count = model->inexact.count;

	for (size_t i = 0; i < count; i++) {
		if (i && same_reason(&caveats[i - 1], &caveats[i]))
			fprintf(out, ", %s", caveats[i].field);
		else
			fprintf(out, "%sinexact %s", prefix, caveats[i].field);
		if (i + 1 == count || !same_reason(&caveats[i], &caveats[i + 1]))
			print_line(out, ": %s", caveats[i].reason);
	}
}

void print_losses(FILE *out, const struct model *model, const char *prefix)
{
	vector_for_each(loss, &model->losses)
		print_line(out, "%s%s", prefix, loss->sentence);
	print_inexact(out, model, prefix);
}
