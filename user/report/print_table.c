// SPDX-License-Identifier: GPL-2.0
/* A grouping's rows as text. */
#include "report/names.h"
#include "report/print.h"

/* More would push the names off a narrow terminal. */
#define MAX_EXTRA_COLUMNS 3

struct table {
	FILE *out;
	const struct selection *selection;
	enum grouping by;
	const struct metric *extras[MAX_EXTRA_COLUMNS];
	size_t nr_extras;
	bool cached;		/* a column of each file's cached size */
};

/* Beside the chosen metric go those others that have something to say. */
static void choose_extras(struct table *table)
{
	static const char *const wanted[] = { "loaded", "unused", "evicted", "faults", "wait" };
	const struct selection *selection = table->selection;

	table->cached = table->by == BY_FILE && model_is_reduced(selection->model);
	if (!rows_are_files(table->by) && table->by != BY_THREAD)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(wanted) && table->nr_extras < MAX_EXTRA_COLUMNS; i++) {
		const struct metric *metric = metric_find(wanted[i]);

		if (metric != selection->metric && metric_available(selection->model, metric) &&
		    metric_value(metric, selection->totals))
			table->extras[table->nr_extras++] = metric;
	}
}

static int print_heading(const struct table *table)
{
	FILE *out = table->out;
	int width = fprintf(out, "%*s%*s", FIGURE_WIDTH, table->selection->metric->name,
			    SHARE_WIDTH, "share");

	if (groupings[table->by].inclusive)
		width += fprintf(out, "%*s%*s", FIGURE_WIDTH, "total", SHARE_WIDTH, "share");
	for (size_t i = 0; i < table->nr_extras; i++)
		width += fprintf(out, "%*s", FIGURE_WIDTH, table->extras[i]->name);
	if (table->cached)
		width += fprintf(out, "%*s", FIGURE_WIDTH, "cached");
	fprintf(out, "  %s\n", groupings[table->by].name);
	return width + 2;
}

static void print_figure(const struct table *table, const struct metric *metric,
			 const struct row *row, const u64 values[NR_FIELDS])
{
	enum field field = __builtin_ctz(metric->fields);
	struct figure figure = { "-" };

	if (row_presence(table->selection->model, table->by, row, field) == VALUE_KNOWN)
		figure = format_value(metric->unit, metric_value(metric, values));
	fprintf(table->out, " %*s", FIGURE_WIDTH - 1, figure.text);
}

static void print_weight(const struct table *table, const struct row *row,
			 const u64 values[NR_FIELDS])
{
	const struct selection *selection = table->selection;
	u64 weight = metric_value(selection->metric, values);

	print_figure(table, selection->metric, row, values);
	fprintf(table->out, "%*s", SHARE_WIDTH,
		format_share(weight, selection_weight(selection)).text);
}

static void print_cached(const struct table *table, const struct row *row)
{
	const struct model_file *file = row ? &table->selection->model->files.items[row->id] : NULL;

	fprintf(table->out, " %*s", FIGURE_WIDTH - 1,
		file && file->kind != FILE_OTHER ? format_size(file->cached_bytes).text : "-");
}

/* With no @row, @values are the sum of several. */
static void print_figures(const struct table *table, const struct row *row,
			  const u64 values[NR_FIELDS])
{
	print_weight(table, row, values);
	if (groupings[table->by].inclusive && row)
		print_weight(table, row, row->total);
	else if (groupings[table->by].inclusive)
		fprintf(table->out, "%*s", FIGURE_WIDTH + SHARE_WIDTH, "");
	for (size_t i = 0; i < table->nr_extras; i++)
		print_figure(table, table->extras[i], row, values);
	if (table->cached)
		print_cached(table, row);
	fputs("  ", table->out);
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
	else if (rows_are_files(by) && (model->files.items[row->id].flags & FILE_DELETED))
		print_line(out, "%s (deleted)", row->name);
	else if (function && function->library != NO_ID && !function_is_unnamed(function))
		print_line(out, "%s (%s)", row->name, base_name(function_library(model, function)));
	else if (thread && thread->tid)
		print_line(out, "%s (pid %u, tid %u)", row->name, thread->pid, thread->tid);
	else
		print_line(out, "%s", row->name);
}

void print_table(FILE *out, const struct selection *selection, enum grouping by, size_t limit)
{
	struct table table = { .out = out, .selection = selection, .by = by };
	struct rows rows = group_rows(selection, by);
	size_t shown = 0, hidden = 0;
	u64 rest[NR_FIELDS] = {};
	int indent;

	choose_extras(&table);
	indent = print_heading(&table);
	vector_for_each(row, &rows.list) {
		/* With no other column, it would be a row of zeros. */
		if (!row->weight && !row->total_weight && !rows_are_files(by) && by != BY_THREAD)
			continue;
		if (shown < limit) {
			print_figures(&table, row, row->values);
			print_row_name(out, selection->model, by, row, indent);
			shown++;
		} else {
			values_add(rest, row->values);
			hidden++;
		}
	}
	if (hidden) {
		print_figures(&table, NULL, rest);
		fprintf(out, "(%s more: --by %s lists all)\n", format_count(hidden).text,
			groupings[by].name);
	}
	rows_free(&rows);
}
