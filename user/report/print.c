// SPDX-License-Identifier: GPL-2.0
#include "report/print.h"

#include <stdarg.h>
#include <time.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "report/warnings.h"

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
	char date[48] = "";
	struct tm parts;

	if (model->wall_ns && gmtime_r(&start, &parts))
		strftime(date, sizeof(date), " %Y-%m-%d %H:%M:%S UTC,", &parts);
	print_line(out, "%spid %u on Linux %s %s,%s for %s (%s)", indent, model->pid,
		   model->kernel, model->machine, date, format_duration(model->duration_ns).text,
		   end_reason_names[model->end_reason]);
	if (*model->event)
		print_line(out, "%sevent: %s", indent, model->event);
}

void print_filter(FILE *out, const struct filter *filter)
{
	vector_for_each(term, &filter->terms)
		print_line(out, "filter: %s %s", filter_options[term->kind], term->text);
}

void print_losses(FILE *out, const struct model *model, const char *prefix)
{
	struct warnings warnings = warnings_collect(model);

	vector_for_each(line, &warnings.lines)
		print_line(out, "%s%s", prefix, *line);
	warnings_free(&warnings);
}
