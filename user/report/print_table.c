// SPDX-License-Identifier: GPL-2.0
/* A grouping's rows as text. */
#include <string.h>

#include "base/text.h"
#include "report/frames.h"
#include "report/names.h"
#include "report/print.h"

/* More would push the names off a narrow terminal. */
#define MAX_EXTRA_COLUMNS	4
#define SHOWN_COMMAND		80
#define TOTAL_HEADING		"with callees"
#define TOTAL_WIDTH		(FIGURE_WIDTH + 3)

struct table {
	FILE *out;
	const struct selection *selection;
	struct rows rows;
	const struct metric *extras[MAX_EXTRA_COLUMNS];
	size_t nr_extras;
	bool cached;		/* a column of each file's cached size */
	bool marked;		/* some figure was not exact */
};

static bool has_figures(const struct table *table, const struct metric *metric)
{
	return metric_available(table->selection->model, metric) &&
	       metric_value(metric, table->selection->totals.values);
}

static void add_extra(struct table *table, const struct metric *metric)
{
	for (size_t i = 0; i < table->nr_extras; i++)
		if (table->extras[i] == metric)
			return;
	if (metric != table->selection->metric && table->nr_extras < MAX_EXTRA_COLUMNS)
		table->extras[table->nr_extras++] = metric;
}

/* Beside the chosen metric go those others that have something to say. */
static void choose_extras(struct table *table)
{
	static const char *const wanted[] = {
		"loaded", "cached-at-start", "unused", "evicted", "start-evicted", "faults", "wait", "read-wait",
	};
	const struct metric *maybe_used = metric_find("maybe-used");
	const struct selection *selection = table->selection;
	bool has_maybe_used = has_figures(table, maybe_used);
	enum grouping by = table->rows.by;

	table->cached = by == BY_FILE && model_is_reduced(selection->model);
	if (has_maybe_used && metric_maybe(selection->metric).fields == maybe_used->fields)
		add_extra(table, maybe_used);
	if (!rows_are_files(by) && !rows_are_tasks(by))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		const struct metric *metric = metric_find(wanted[i]);

		/* That many more may be unused, so the two columns come together. */
		if (has_maybe_used && metric_maybe(metric).fields &&
		    metric_available(selection->model, metric)) {
			add_extra(table, metric);
			add_extra(table, maybe_used);
		} else if (has_figures(table, metric)) {
			add_extra(table, metric);
		}
	}
}

static int extra_width(const struct metric *metric)
{
	return max((int)strlen(metric->name) + 1, FIGURE_WIDTH) + 1;
}

static int print_heading(const struct table *table)
{
	FILE *out = table->out;
	int width = fprintf(out, "%*s%*s", FIGURE_WIDTH, table->selection->metric->name,
			    SHARE_WIDTH, "share");

	if (groupings[table->rows.by].inclusive)
		width += fprintf(out, "%*s%*s", TOTAL_WIDTH, TOTAL_HEADING, SHARE_WIDTH, "share");
	for (size_t i = 0; i < table->nr_extras; i++)
		width += fprintf(out, "%*s", extra_width(table->extras[i]), table->extras[i]->name);
	if (table->cached)
		width += fprintf(out, " %*s", FIGURE_WIDTH, "in cache");
	fprintf(out, "  %s\n", groupings[table->rows.by].name);
	return width + 2;
}

static void print_figure(struct table *table, const struct metric *metric, const struct row *row,
			 const struct figures *figures, int width)
{
	const struct model *model = table->selection->model;
	enum field field = __builtin_ctz(metric->fields);
	struct figure figure = { "-" };

	if (row_presence(model, table->rows.by, row, figures->values, field) == VALUE_KNOWN)
		figure = format_figure(figures, model, metric);
	table->marked |= !strncmp(figure.text, INEXACT_MARK, strlen(INEXACT_MARK));
	fprintf(table->out, "%*s", width, figure.text);
}

static void print_weight(struct table *table, const struct row *row, const struct figures *figures,
			 int width)
{
	const struct selection *selection = table->selection;
	u64 weight = metric_value(selection->metric, figures->values);

	print_figure(table, selection->metric, row, figures, width);
	fprintf(table->out, "%*s", SHARE_WIDTH,
		format_share(weight, selection_weight(selection)).text);
}

static void print_total(struct table *table, const struct row *row)
{
	struct figures total = row_total(&table->rows, row);

	print_weight(table, row, &total, TOTAL_WIDTH);
}

static void print_cached(const struct table *table, const struct row *row)
{
	const struct model_file *file = row ? &table->selection->model->files.items[row->id] : NULL;

	fprintf(table->out, " %*s", FIGURE_WIDTH,
		file && file->kind != FILE_OTHER ? format_size(file->cached_bytes).text : "-");
}

/* With no @row, @figures are the sum of several. */
static void print_figures(struct table *table, const struct row *row, const struct figures *figures)
{
	print_weight(table, row, figures, FIGURE_WIDTH);
	if (groupings[table->rows.by].inclusive && row)
		print_total(table, row);
	else if (groupings[table->rows.by].inclusive)
		fprintf(table->out, "%*s", TOTAL_WIDTH + SHARE_WIDTH, "");
	for (size_t i = 0; i < table->nr_extras; i++)
		print_figure(table, table->extras[i], row, figures, extra_width(table->extras[i]));
	if (table->cached)
		print_cached(table, row);
	fputs("  ", table->out);
}

void print_process_name(FILE *out, const struct model_process *process)
{
	text_print(out, process->name);
	if (process->pid)
		fprintf(out, " (pid %u)", process->pid);
	else if (*process->name != '[')
		fputs(" (several)", out);
}

static void print_process(FILE *out, const struct model_process *process)
{
	const char *command = process->command ?: "";
	int length = (int)strnlen(command, SHOWN_COMMAND);

	/* Not within a character. */
	while (length && (command[length] & 0xc0) == 0x80)
		length--;
	print_process_name(out, process);
	print_line(out, "%s%.*s%s", *command ? ": " : "", length, command, command[length] ? "..." : "");
}

void print_row_name(FILE *out, const struct model *model, enum grouping by, const struct row *row,
		    int indent)
{
	const struct model_function *function = NULL;
	const struct model_thread *thread = NULL;

	if (by == BY_FUNCTION)
		function = &model->functions.items[row->id];
	if (by == BY_THREAD)
		thread = &model->threads.items[row->id];

	if (by == BY_STACK)
		print_stack(out, model, row->id, indent);
	else if (by == BY_PROCESS)
		print_process(out, &model->processes.items[row->id]);
	else if (rows_are_files(by) && (model->files.items[row->id].flags & FILE_DELETED))
		print_line(out, "%s (deleted)", row->name);
	else if (function && function->library != NO_ID && !function_is_unnamed(function))
		print_line(out, "%s (%s)", row->name, path_name(function_library(model, function)));
	else if (thread && thread->tid)
		print_line(out, "%s (pid %u, tid %u)", row->name, thread->pid, thread->tid);
	else
		print_line(out, "%s", row->name);
}

/* Whether it would be more than a row of zeros.  Files and threads have other columns. */
static bool is_shown(const struct table *table, const struct row *row)
{
	struct figures figures;

	if (row->weight || rows_are_files(table->rows.by) || rows_are_tasks(table->rows.by))
		return true;
	figures = row_figures(&table->rows, row);
	return table->nr_extras && metric_value(table->extras[0], figures.values);
}

/* The kernel's path to the page cache and the C library's to main() are the same every time. */
static bool is_caller(const struct table *table, const struct row *row)
{
	const struct model *model = table->selection->model;
	const struct model_function *function;

	if (!row->total_weight || is_shown(table, row))
		return false;
	if (table->rows.by != BY_FUNCTION)
		return true;
	function = &model->functions.items[row->id];
	return !function_is_startup(model, function) &&
	       (function->kind != FRAME_KERNEL || model_is_sampled(model) ||
		filter_limits_libraries(table->selection->filter));
}

static void print_callers(struct table *table)
{
	enum grouping by = table->rows.by;
	bool first = true;

	vector_for_each(row, &table->rows.list) {
		struct figures total;

		if (!is_caller(table, row))
			continue;
		if (first) {
			fprintf(table->out, "\nCallers, with nothing of their own\n%*s%*s",
				TOTAL_WIDTH, TOTAL_HEADING, SHARE_WIDTH, "share");
			if (table->nr_extras)
				fprintf(table->out, " %*s", FIGURE_WIDTH, table->extras[0]->name);
			fprintf(table->out, "  %s\n", groupings[by].name);
		}
		first = false;
		print_total(table, row);
		total = row_total(&table->rows, row);
		if (table->nr_extras)
			print_figure(table, table->extras[0], row, &total, FIGURE_WIDTH + 1);
		fputs("  ", table->out);
		print_row_name(table->out, table->selection->model, by, row, 0);
	}
}

void print_table(FILE *out, const struct selection *selection, enum grouping by, size_t limit)
{
	struct table table = { .out = out, .selection = selection, .rows = group_rows(selection, by) };
	struct figures rest = rows_rest(&table.rows);
	size_t shown = 0, hidden = 0;
	int indent;

	choose_extras(&table);
	indent = print_heading(&table);
	vector_for_each(row, &table.rows.list) {
		if (!is_shown(&table, row))
			continue;
		if (shown < limit) {
			struct figures figures = row_figures(&table.rows, row);

			print_figures(&table, row, &figures);
			print_row_name(out, selection->model, by, row, indent);
			shown++;
		} else {
			rows_add_to_rest(&table.rows, &rest, row);
			hidden++;
		}
	}
	if (hidden) {
		print_figures(&table, NULL, &rest);
		fprintf(out, "(%s more: --by %s lists all)\n", format_count(hidden).text,
			groupings[by].name);
	}
	if (limit == ALL_ROWS && groupings[by].inclusive)
		print_callers(&table);
	if (table.cached)
		fputs("in cache: how much of the file was in the page cache at its latest fault, whoever loaded it\n",
		      out);
	if (table.marked)
		fputs(INEXACT_MARK ": not exact; the JSON has each figure's bounds\n", out);
	rows_free(&table.rows);
}
