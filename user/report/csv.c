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
 * An apostrophe disarms a formula.  Where the list separator is a semicolon,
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
	AUTO_FREE char *frames = NULL;
	struct string_stream stream;

	stack_print_folded(string_open(&stream), model, id);
	frames = string_close(&stream);
	print_text(out, frames);
	if (by_name)
		return;
	fputc(',', out);
	print_text(out, stack_root(model, id)->reason);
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
	       row_presence(model, by, NULL, field) != VALUE_ABSENT;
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
	fputs("\r\n", out);
}

/* Leaves the cell empty for a null, and then returns NULL. */
static const u64 *print_figure(FILE *out, const struct model *model, enum grouping by,
			       const struct row *row, struct column column)
{
	const u64 *value = &(column.inclusive ? row->total : row->values)[column.field];

	fputc(',', out);
	if (row_presence(model, by, row, column.field) != VALUE_KNOWN)
		return NULL;
	fprintf(out, "%" PRIu64, *value);
	return value;
}

int csv_write(FILE *out, const struct selection *selection, enum grouping by)
{
	const struct model *model = selection->model;
	struct rows rows = group_rows(selection, by);
	struct table table = { .by = by };

	choose_columns(&table, model, model);
	print_heading(out, &table, false);
	vector_for_each(row, &rows.list) {
		print_names(out, model, by, row, false);
		for (size_t i = 0; i < table.nr_columns; i++)
			print_figure(out, model, by, row, table.columns[i]);
		fputs("\r\n", out);
	}
	rows_free(&rows);
	return 0;
}

static void print_change(FILE *out, const struct diff *diff, enum grouping by,
			 const struct diff_row *row, struct column column)
{
	const u64 *values[NR_SIDES];

	for (int side = 0; side < NR_SIDES; side++)
		values[side] = print_figure(out, &diff->models[side], by, &row->sides[side],
					    column);
	fputc(',', out);
	if (values[BEFORE] && values[AFTER])
		fprintf(out, "%" PRId64, (s64)(*values[AFTER] - *values[BEFORE]));
}

int csv_write_diff(FILE *out, const struct diff *diff, enum grouping by)
{
	struct diff_rows rows = diff_group(diff, by);
	struct table table = { .by = by };

	choose_columns(&table, &diff->models[BEFORE], &diff->models[AFTER]);
	print_heading(out, &table, true);
	vector_for_each(row, &rows.list) {
		print_names(out, &diff->models[AFTER], by, &row->sides[AFTER], true);
		for (size_t i = 0; i < table.nr_columns; i++)
			print_change(out, diff, by, row, table.columns[i]);
		fputs("\r\n", out);
	}
	diff_rows_free(&rows);
	return 0;
}
