// SPDX-License-Identifier: GPL-2.0
#include "live/screen.h"

#include <string.h>

#include "base/memory.h"
#include "report/names.h"
#include "system/string_stream.h"

/* The title and the footer. */
#define OWN_LINES	2
#define CONTROL(letter)	((letter) & 0x1f)
#define KEY_DELETE	0x7f

static void print_footer(FILE *out, const struct screen *screen, size_t count)
{
	const struct view *view = screen->view;
	const char *legend = view_shows_column(view, COLUMN_RESIDENT) &&
			     view_shows_column(view, COLUMN_CACHED) ? "    " VIEW_LEGEND : "";
	AUTO_FREE char *place = NULL, *line = NULL;

	if (screen->editing) {
		line = xasprintf("filter (Enter keeps, Esc clears): %s_", view->filter);
		print_tail(out, line, view->width);
		return;
	}
	place = count > view->nr_rows ? xasprintf("  up/down: %zu-%zu of %zu", view->first + 1,
						  view->first + view->nr_rows, count) : xstrdup("");
	line = xasprintf("q quit  < > sort  r reverse%s  / filter%s%s", place,
			 *view->filter ? ": " : legend, view->filter);
	print_head(out, line, view->width);
}

void screen_draw(struct screen *screen, const struct table *table, const char *title)
{
	size_t height = screen->terminal.height, count;
	struct view *view = screen->view;
	AUTO_FREE char *lines = NULL;
	struct string_stream stream;
	FILE *out = string_open(&stream);

	view->width = screen->terminal.width;
	view->nr_rows = height - min(height, OWN_LINES + VIEW_HEAD_LINES);
	print_head(out, title, view->width);
	fputs("\n" TERMINAL_REVERSE, out);
	count = view_print(out, view, table);
	for (size_t row = count; row < view->nr_rows; row++)
		fputc('\n', out);
	print_footer(out, screen, count);
	lines = string_close(&stream);
	terminal_show(&screen->terminal, lines);
}

static void edit_filter(struct screen *screen, int key)
{
	char *filter = screen->view->filter;
	size_t length = strlen(filter);

	if (key == KEY_DELETE || key == '\b') {
		/* With all the bytes of its last character. */
		while (length && (filter[--length] & 0xc0) == 0x80)
			continue;
	} else if (key == KEY_ESCAPE || key == CONTROL('U')) {
		length = 0;
	} else if (key >= ' ' && key <= UINT8_MAX && length + 1 < VIEW_FILTER_SIZE) {
		filter[length++] = (char)key;
	}
	filter[length] = '\0';
	screen->editing = key != '\n' && key != '\r' && key != KEY_ESCAPE;
	screen->view->first = 0;
}

static void move_sort(struct view *view, int step)
{
	do
		view->sort = (view->sort + NR_COLUMNS + step) % NR_COLUMNS;
	while (!view_has_column(view, view->sort));
	view->first = 0;
}

/* Drawing pulls it back from beyond the end. */
static void scroll(struct view *view, int key)
{
	if (key == KEY_UP || key == 'k')
		view->first -= min(view->first, 1);
	else if (key == KEY_DOWN || key == 'j')
		view->first++;
	else if (key == KEY_PAGE_UP || key == 'b')
		view->first -= min(view->first, view->nr_rows);
	else if (key == KEY_PAGE_DOWN || key == ' ')
		view->first += view->nr_rows;
	else if (key == KEY_HOME || key == 'g')
		view->first = 0;
	else if (key == KEY_END || key == 'G')
		view->first = SIZE_MAX / 2;
}

bool screen_take_key(struct screen *screen, int key)
{
	struct view *view = screen->view;

	if (key == KEY_HANG_UP || (key == 'q' && !screen->editing))
		return false;
	if (key == CONTROL('L'))
		terminal_refresh(&screen->terminal);
	else if (screen->editing || key == KEY_ESCAPE)
		edit_filter(screen, key);
	else if (key == '/')
		screen->editing = true;
	else if (key == '<' || key == KEY_LEFT)
		move_sort(view, -1);
	else if (key == '>' || key == KEY_RIGHT || key == 's')
		move_sort(view, 1);
	else if (key == 'r')
		view->reversed = !view->reversed;
	else
		scroll(view, key);
	return true;
}
