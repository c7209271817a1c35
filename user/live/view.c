// SPDX-License-Identifier: GPL-2.0
#include "live/view.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "live/gaps.h"
#include "report/names.h"
#include "report/print.h"
#include "system/string_stream.h"

#define MIN_NAME_WIDTH	22
#define PROCESS_WIDTH	(2 * FIGURE_WIDTH)
#define ELLIPSIS	"..."
/* No character below it is drawn two columns wide. */
#define FIRST_WIDE	0x1100

static const struct {
	const char *name;
	enum unit unit;
	u32 needs;
} columns[NR_COLUMNS] = {
	[COLUMN_LOADED] = { "loaded", UNIT_BYTES, PAGETRAIL_FEATURE_PAGE_CACHE },
	[COLUMN_LOADED_RATE] = { "loaded/s", UNIT_BYTES, PAGETRAIL_FEATURE_PAGE_CACHE },
	[COLUMN_EVICTED] = { "evicted", UNIT_BYTES, PAGETRAIL_FEATURE_PAGE_CACHE },
	[COLUMN_EVICTED_RATE] = { "evicted/s", UNIT_BYTES, PAGETRAIL_FEATURE_PAGE_CACHE },
	[COLUMN_RESIDENT] = { "resident", UNIT_BYTES, PAGETRAIL_FEATURE_PAGE_CACHE },
	[COLUMN_CACHED] = { "cached", UNIT_BYTES, 0 },
	[COLUMN_FAULTS] = { "faults", UNIT_COUNT, 0 },
	[COLUMN_FAULT_RATE] = { "faults/s", UNIT_COUNT, 0 },
	[COLUMN_MAJOR] = { "major", UNIT_COUNT, 0 },
	[COLUMN_WAIT] = { "wait", UNIT_NANOSECONDS, PAGETRAIL_FEATURE_FAULT_WAIT },
	[COLUMN_READ_WAIT] = { "read-wait", UNIT_NANOSECONDS, PAGETRAIL_FEATURE_READ_WAIT },
	[COLUMN_INITIAL] = { "at-start", UNIT_BYTES, PAGETRAIL_FEATURE_INITIAL },
	[COLUMN_INITIAL_EVICTED] = { "start-gone", UNIT_BYTES, PAGETRAIL_FEATURE_INITIAL },
	[COLUMN_INITIAL_RELOADED] = { "start-back", UNIT_BYTES, PAGETRAIL_FEATURE_INITIAL },
	[COLUMN_PROCESS] = { "process", UNIT_COUNT, PAGETRAIL_FEATURE_LOADERS },
	[COLUMN_FILE] = { "file", UNIT_COUNT, 0 },
};

/* A narrow screen has the first of these. */
static const enum column by_worth[COLUMN_FILE] = {
	COLUMN_LOADED, COLUMN_LOADED_RATE, COLUMN_PROCESS, COLUMN_INITIAL, COLUMN_FAULTS, COLUMN_RESIDENT,
	COLUMN_FAULT_RATE, COLUMN_EVICTED, COLUMN_EVICTED_RATE, COLUMN_INITIAL_EVICTED, COLUMN_MAJOR,
	COLUMN_WAIT, COLUMN_READ_WAIT, COLUMN_INITIAL_RELOADED, COLUMN_CACHED,
};

int view_parse_column(const char *option, const char *name, enum column *column)
{
	AUTO_FREE char *names = NULL;
	struct string_stream stream;

	for (*column = 0; *column < NR_COLUMNS; ++*column)
		if (!strcmp(name, columns[*column].name))
			return 0;
	string_open(&stream);
	for (int i = 0; i < NR_COLUMNS; i++)
		fprintf(stream.file, "%s%s", i ? ", " : "", columns[i].name);
	names = string_close(&stream);
	return fail("%s: '%s' is not a column: choose from %s", option, name, names);
}

const char *view_column_name(enum column column)
{
	return columns[column].name;
}

bool view_has_column(const struct view *view, enum column column)
{
	return !(columns[column].needs & ~view->features);
}

/* Steps over a character of printable text.  Without a locale, its width is an upper bound. */
static size_t take_character(const char **text)
{
	u32 c = 0;

	*text += utf8_decode(*text, &c) ?: 1;
	return c < FIRST_WIDE ? 1 : 2;
}

static size_t width_of(const char *text)
{
	size_t width = 0;

	while (*text)
		width += take_character(&text);
	return width;
}

void print_tail(FILE *out, const char *text, size_t width)
{
	AUTO_FREE char *printable = text_printable(text);
	const char *tail = printable;
	size_t left = width_of(tail);

	if (left > width && width >= strlen(ELLIPSIS)) {
		fputs(ELLIPSIS, out);
		width -= strlen(ELLIPSIS);
	}
	while (left > width)
		left -= take_character(&tail);
	fputs(tail, out);
}

void print_head(FILE *out, const char *text, size_t width)
{
	AUTO_FREE char *printable = text_printable(text);
	const char *end = printable, *next = printable;

	for (size_t used = 0; *next && (used += take_character(&next)) <= width;)
		end = next;
	fwrite(printable, 1, end - printable, out);
}

static bool shows(const struct view *view, const struct table_row *row)
{
	if (!row->figures[COLUMN_LOADED] && !row->figures[COLUMN_FAULTS] &&
	    !row->figures[COLUMN_INITIAL])
		return false;
	return strstr(row->name, view->filter) || !fnmatch(view->filter, row->name, 0) ||
	       !fnmatch(view->filter, path_name(row->name), 0);
}

/* Idle files, whose rates are all the same, stay in the order of their size. */
static int compare_rows(const void *left, const void *right, void *data)
{
	const struct table_row *a = *(const struct table_row *const *)left;
	const struct table_row *b = *(const struct table_row *const *)right;
	const struct view *view = data;
	int order = view->sort == COLUMN_FILE ? strcmp(a->name, b->name) :
		    view->sort == COLUMN_PROCESS ? !*a->process - !*b->process ?: strcmp(a->process, b->process) :
		    compare(b->figures[view->sort], a->figures[view->sort]);

	order = order ?: compare(b->figures[COLUMN_LOADED], a->figures[COLUMN_LOADED]);
	order = order ?: compare(b->figures[COLUMN_INITIAL], a->figures[COLUMN_INITIAL]);
	order = order ?: compare(b->figures[COLUMN_FAULTS], a->figures[COLUMN_FAULTS]);
	order = order ?: compare(a, b);
	return view->reversed ? -order : order;
}

static size_t width_of_columns(u32 chosen)
{
	return __builtin_popcount(chosen) * FIGURE_WIDTH +
	       (chosen & 1U << COLUMN_PROCESS ? PROCESS_WIDTH - FIGURE_WIDTH : 0);
}

static bool is_worth_showing(const struct view *view, enum column column)
{
	return view_has_column(view, column) && (column != COLUMN_PROCESS || !view->width || view->has_processes);
}

/* Returns a bit for each column before the file's that there is room for. */
static u32 choose_columns(const struct view *view)
{
	size_t room = view->width ? view->width - min(view->width, MIN_NAME_WIDTH + 2) : SIZE_MAX;
	u32 chosen = view->sort == COLUMN_FILE ? 0 : 1U << view->sort;

	for (size_t i = 0; i < ARRAY_SIZE(by_worth); i++)
		if (is_worth_showing(view, by_worth[i]) && width_of_columns(chosen | 1U << by_worth[i]) <= room)
			chosen |= 1U << by_worth[i];
	return chosen;
}

bool view_shows_column(const struct view *view, enum column column)
{
	return choose_columns(view) & 1U << column;
}

/* Returns a bit for each of the @figures that may be wrong. */
static u32 find_inexact(const struct gaps *gaps, const u64 *figures)
{
	u32 inexact = 0;

	/* A page whose eviction is not seen counts as resident, so only such rows can have one. */
	for (size_t i = 0; i < gaps->count; i++)
		if (figures[COLUMN_RESIDENT] || gaps->items[i].columns & 1U << COLUMN_FAULTS)
			inexact |= gaps->items[i].columns;
	return inexact;
}

static size_t print_process(FILE *out, const char *process)
{
	AUTO_FREE char *printable = text_printable(process);
	size_t width = min(width_of(printable), PROCESS_WIDTH - 2);

	fputs("  ", out);
	print_head(out, process, width);
	fprintf(out, "%*s", (int)(PROCESS_WIDTH - 2 - width), "");
	return PROCESS_WIDTH;
}

/* With no @figures it is the heading, in which a star marks the order. */
static void print_row(FILE *out, const struct view *view, const u64 *figures, u32 inexact,
		      const char *process, const char *name)
{
	u32 chosen = choose_columns(view);
	size_t used = 2;

	for (enum column column = 0; column < NR_FIGURES; column++) {
		struct figure figure;

		if (!(chosen & 1U << column))
			continue;
		if (figures)
			figure = format_marked(format_value(columns[column].unit, figures[column]),
					       inexact & 1U << column);
		else
			snprintf(figure.text, sizeof(figure.text), "%s%s",
				 column == view->sort ? "*" : "", columns[column].name);
		used += fprintf(out, " %*s", FIGURE_WIDTH - 1, figure.text);
	}
	if (chosen & 1U << COLUMN_PROCESS)
		used += print_process(out, process);
	fputs("  ", out);
	print_tail(out, name, view->width ? view->width - min(view->width, used) : SIZE_MAX);
	fputc('\n', out);
}

size_t view_print(FILE *out, struct view *view, const struct table *table)
{
	AUTO_FREE const struct table_row **rows = xcalloc(table->rows.count + 1, sizeof(void *));
	const struct gaps gaps = gaps_find(&table->status);
	u64 totals[NR_FIGURES] = {};
	AUTO_FREE char *label = NULL;
	size_t count = 0;

	view->has_processes |= table->info.target_pid == PAGETRAIL_WIDE_PID || table->status.nr_processes > 1;
	vector_for_each(row, &table->rows) {
		if (!shows(view, row))
			continue;
		rows[count++] = row;
		for (int column = 0; column < NR_FIGURES; column++)
			totals[column] += row->figures[column];
	}
	qsort_r(rows, count, sizeof(void *), compare_rows, view);
	view->first = min(view->first, count - min(count, view->nr_rows));

	label = xasprintf("total of %s file%s", format_count(count).text, count == 1 ? "" : "s");
	print_row(out, view, NULL, 0, view->sort == COLUMN_PROCESS ? "*process" : "process",
		  view->sort == COLUMN_FILE ? "*file" : "file");
	print_row(out, view, totals, find_inexact(&gaps, totals), "", label);
	for (size_t i = view->first; i < count && i - view->first < view->nr_rows; i++)
		print_row(out, view, rows[i]->figures, find_inexact(&gaps, rows[i]->figures),
			  *rows[i]->process ? rows[i]->process : "-", rows[i]->name);
	return count;
}
