/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON that is safe inside a script element, and keeps none of it: a
 * page has millions of figures, and is made on devices with little memory.
 */
#ifndef REPORT_HTML_STREAM_H
#define REPORT_HTML_STREAM_H

#include <stdio.h>

#include "base/types.h"

struct html_stream {
	FILE *out;
	bool follows;		/* the next value needs a comma */
};

/* @key is the member's name within an object, and NULL elsewhere. */

/* @bracket is '{' or '[' for the first, and its partner for the second. */
void html_open(struct html_stream *stream, const char *key, char bracket);
void html_close(struct html_stream *stream, char bracket);
void html_number(struct html_stream *stream, const char *key, u64 value);
void html_signed(struct html_stream *stream, const char *key, s64 value);
/* NO_ID becomes -1. */
void html_id(struct html_stream *stream, const char *key, u32 id);
/* A member that is 1, or no member. */
void html_flag(struct html_stream *stream, const char *key, bool set);
/* Any bytes, spelled as text_print() spells them. */
void html_text(struct html_stream *stream, const char *key, const char *text);

/*
 * One column of a long table.  Its figures are divided by their common factor, and
 * repeats are counted; unpackColumn() in page/data.js undoes that.
 */
struct html_column {
	struct html_stream *stream;
	u64 count;
	u64 scale;
	u64 last;
	u64 repeats;
};

/* @each is a loop's head.  It runs twice, as the factor has to be known first. */
#define HTML_COLUMN_FROM(to, key, base, each, value)		\
	do {							\
		struct html_column column_ = { .stream = (to) }; \
								\
		each						\
			html_column_measure(&column_, value);	\
		html_column_open(&column_, key, base);		\
		each						\
			html_column_add(&column_, value);	\
		html_column_close(&column_);			\
	} while (0)

#define HTML_COLUMN(stream, key, each, value) HTML_COLUMN_FROM(stream, key, 0, each, value)
/* NO_ID becomes -1. */
#define HTML_ID_COLUMN(stream, key, each, id) HTML_COLUMN_FROM(stream, key, -1, each, (u32)((id) + 1))

void html_column_measure(struct html_column *column, u64 value);
void html_column_open(struct html_column *column, const char *key, int base);
void html_column_add(struct html_column *column, u64 value);
void html_column_close(struct html_column *column);

#endif
