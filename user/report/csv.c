// SPDX-License-Identifier: GPL-2.0
/* One table in RFC 4180's form, for a spreadsheet. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "report/formats.h"
#include "report/names.h"

/* Without it, Excel reads the file in the system's code page. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The second list is for a diff, which knows things by name alone. */
static const char *const name_columns[NR_GROUPINGS][2] = {
	[BY_FILE] = { "path,kind,dev_inode,deleted", "path,kind" },
	[BY_FUNCTION] = { "name,kind,library,address", "name,kind,library" },
	[BY_LIBRARY] = { "name,build_id", "name" },
	[BY_PROCESS] = { "name,pid,parent,command", "name" },
	[BY_THREAD] = { "name,pid,tid", "name" },
	[BY_STACK] = { "frames,truncated", "frames" },
	[BY_ENTRY] = { "path,kind,dev_inode,deleted", "path,kind" },
};

static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

/*
 * An apostrophe makes a formula text.  Where the list separator is a semicolon,
 * Excel starts a cell after each one, whatever the quotes say.
 */
static void print_text(FILE *out, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	fputc('"', out);
	for (const char *c = printable; *c; c++) {
		if ((c == printable || c[-1] == ';') && starts_formula(c))
			fputc('\'', out);
		if (*c == '"')
			fputc('"', out);
		fputc(*c, out);
	}
	fputc('"', out);
}

static void print_file(FILE *out, const struct model_file *file, bool by_name)
{
	fprintf(out, ",%s", file_kind_names[file->kind]);
	if (by_name)
		return;
	/* Apart, a spreadsheet would take 254:12 for a time and round a long inode. */
	fputc(',', out);
	if ((file->flags & FILE_HAS_DEVICE) && (file->flags & FILE_HAS_INODE))
		fprintf(out, "%u:%u_%" PRIu64, file->major, file->minor, file->inode);
	fputs(file->flags & FILE_DELETED ? ",true" : ",false", out);
}

static void print_function(FILE *out, const struct model *model, u32 id, bool by_name)
{
	const struct model_function *function = &model->functions.items[id];

	fprintf(out, ",%s,", frame_kind_names[function->kind]);
	print_text(out, function_library(model, function));
	if (by_name)
		return;
	fputc(',', out);
	if (function->library != NO_ID)
		fprintf(out, "0x%" PRIx64, function->address);
}

static void print_stack(FILE *out, const struct model *model, u32 id, bool by_name)
{
	AUTO_FREE char *frames = stack_folded(model, id);

	print_text(out, frames);
	if (by_name)
		return;
	fputc(',', out);
	print_text(out, stack_root(model, id)->reason);
}

static void print_process(FILE *out, const struct model_process *process)
{
	fputc(',', out);
	if (process->pid)
		fprintf(out, "%u", process->pid);
	fputc(',', out);
	if (process->parent != NO_ID)
		fprintf(out, "%u", process->parent);
	fputc(',', out);
	print_text(out, process->command ?: "");
}

static void print_names(FILE *out, const struct model *model, enum grouping by,
			const struct row *row, bool by_name)
{
	if (by == BY_STACK)
		print_stack(out, model, row->id, by_name);
	else
		print_text(out, row->name);

	if (rows_are_files(by))
		print_file(out, &model->files.items[row->id], by_name);
	if (by == BY_FUNCTION)
		print_function(out, model, row->id, by_name);
	if (by == BY_LIBRARY && !by_name) {
		fputc(',', out);
		print_text(out, row->id == NO_ID ? "" : model->libraries.items[row->id].build_id);
	}
	if (by == BY_PROCESS && !by_name)
		print_process(out, &model->processes.items[row->id]);
	if (by == BY_THREAD && !by_name)
		fprintf(out, ",%u,%u", model->threads.items[row->id].pid,
			model->threads.items[row->id].tid);
}

/* A figure in each row; in a diff, its before, after and delta. */
struct column {
	enum field field;
	bool inclusive;
};

struct table {
	enum grouping by;
	struct column columns[2 * NR_FIELDS];
	size_t nr_columns;
};

static bool has_column(const struct model *model, enum grouping by, enum field field)
{
	return shown_fields(model) & FIELD_BIT(field) &&
	       row_presence(model, by, NULL, NULL, field) != VALUE_ABSENT;
}

static void choose_columns(struct table *table, const struct model *first,
			   const struct model *second)
{
	for (int inclusive = 0; inclusive <= groupings[table->by].inclusive; inclusive++)
		for (int field = 0; field < NR_FIELDS; field++)
			if (has_column(first, table->by, field) || has_column(second, table->by, field))
				table->columns[table->nr_columns++] =
					(struct column){ field, inclusive };
}

static void print_heading(FILE *out, const struct table *table, bool is_diff)
{
	static const char *const suffixes[][4] = { { "" }, { "_before", "_after", "_delta" } };

	fprintf(out, BYTE_ORDER_MARK "%s", name_columns[table->by][is_diff]);
	for (size_t i = 0; i < table->nr_columns; i++)
		for (const char *const *suffix = suffixes[is_diff]; *suffix; suffix++)
			fprintf(out, ",%s%s%s", table->columns[i].inclusive ? "total_" : "",
				fields[table->columns[i].field].name, *suffix);
	fputs(",inexact\r\n", out);
}

/* One side of a row. */
struct line {
	const struct model *model;
	const struct row *row;
	struct figures figures[2];	/* its own, and its total */
};

static struct line read_line(const struct rows *rows, const struct row *row)
{
	return (struct line){
		rows->selection->model, row, { row_figures(rows, row), row_total(rows, row) },
	};
}

/* Returns NULL for a null. */
static const u64 *find_figure(const struct table *table, const struct line *line,
			      struct column column)
{
	const u64 *values = line->figures[column.inclusive].values;

	if (row_presence(line->model, table->by, line->row, values, column.field) != VALUE_KNOWN)
		return NULL;
	return &values[column.field];
}

static void print_figure(FILE *out, const u64 *value)
{
	fputc(',', out);
	if (value)
		fprintf(out, "%" PRIu64, *value);
}

/* The last cell names the columns that are not exact in this row. */
static void print_inexact(FILE *out, const struct table *table, const struct line *lines,
			  size_t nr_lines)
{
	const char *separator = "";

	fputc(',', out);
	for (const struct column *column = table->columns;
	     column < table->columns + table->nr_columns; column++) {
		struct metric metric = field_metric(column->field);
		bool inexact = false;

		for (const struct line *line = lines; line < lines + nr_lines; line++)
			inexact |= find_figure(table, line, *column) &&
				   figures_inexact(&line->figures[column->inclusive], line->model,
						   &metric);
		if (!inexact)
			continue;
		fprintf(out, "%s%s%s", separator, column->inclusive ? "total_" : "", metric.name);
		separator = " ";
	}
	fputs("\r\n", out);
}

int csv_write(FILE *out, const struct selection *selection, enum grouping by)
{
	const struct model *model = selection->model;
	struct rows rows = group_rows(selection, by);
	struct table table = { .by = by };

	choose_columns(&table, model, model);
	print_heading(out, &table, false);
	vector_for_each(row, &rows.list) {
		struct line line = read_line(&rows, row);

		print_names(out, model, by, row, false);
		for (size_t i = 0; i < table.nr_columns; i++)
			print_figure(out, find_figure(&table, &line, table.columns[i]));
		print_inexact(out, &table, &line, 1);
	}
	rows_free(&rows);
	return 0;
}

static void print_change(FILE *out, const u64 *before, const u64 *after)
{
	print_figure(out, before);
	print_figure(out, after);
	fputc(',', out);
	if (before && after)
		fprintf(out, "%" PRId64, (s64)(*after - *before));
}

int csv_write_diff(FILE *out, const struct diff *diff, enum grouping by)
{
	struct diff_rows rows = diff_group(diff, by);
	struct table table = { .by = by };

	choose_columns(&table, &diff->models[BEFORE], &diff->models[AFTER]);
	print_heading(out, &table, true);
	vector_for_each(row, &rows.list) {
		const struct line lines[] = {
			read_line(&rows.sides[BEFORE], &row->sides[BEFORE]),
			read_line(&rows.sides[AFTER], &row->sides[AFTER]),
		};

		print_names(out, &diff->models[AFTER], by, &row->sides[AFTER], true);
		for (size_t i = 0; i < table.nr_columns; i++)
			print_change(out, find_figure(&table, &lines[BEFORE], table.columns[i]),
				     find_figure(&table, &lines[AFTER], table.columns[i]));
		print_inexact(out, &table, lines, NR_SIDES);
	}
	diff_rows_free(&rows);
	return 0;
}
