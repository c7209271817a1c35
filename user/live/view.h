/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a table's rows and columns show, in what order, as lines of text. */
#ifndef LIVE_VIEW_H
#define LIVE_VIEW_H

#include <stdio.h>

#include "live/table.h"

#define VIEW_FILTER_SIZE	256

struct view {
	u32 features;		/* the module's, which decide what columns there are */
	enum column sort;
	bool reversed;
	bool has_processes;	/* there have been several, so a screen has room for their column */
	char filter[VIEW_FILTER_SIZE];
	size_t first;		/* of the rows that show */
	size_t nr_rows;		/* at most */
	size_t width;		/* 0 for no limit */
};

int view_parse_column(const char *option, const char *name, enum column *column);
const char *view_column_name(enum column column);
bool view_has_column(const struct view *view, enum column column);
/* Whether there is room for it too. */
bool view_shows_column(const struct view *view, enum column column);

/* For a view that shows both. */
#define VIEW_LEGEND "resident: loaded by the target; cached: loaded by anyone"
#define VIEW_INITIAL_LEGEND \
	"at-start: cached on attaching; start-gone: evicted of that; start-back: loaded again of that"

/* The heading and the totals. */
#define VIEW_HEAD_LINES	2

/*
 * Prints those lines and then the rows, and pulls @view->first back if it is past
 * the last page.  Returns how many rows pass the filter.
 */
size_t view_print(FILE *out, struct view *view, const struct table *table);

/* Prints other people's text in at most @width columns, leaving out its start or its end. */
void print_tail(FILE *out, const char *text, size_t width);
void print_head(FILE *out, const char *text, size_t width);

#endif
