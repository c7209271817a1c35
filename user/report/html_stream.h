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
	FILE *quoted;		/* escapes what it is given, into @out */
	bool follows;		/* the next value needs a comma */
};

void html_stream_init(struct html_stream *stream, FILE *out);
void html_stream_deinit(struct html_stream *stream);

/* @key is the member's name within an object, and NULL elsewhere. */

/* @bracket is '{' or '[' for the first, and its partner for the second. */
void html_open(struct html_stream *stream, const char *key, char bracket);
void html_close(struct html_stream *stream, char bracket);
void html_number(struct html_stream *stream, const char *key, u64 value);
void html_signed(struct html_stream *stream, const char *key, s64 value);
/* NO_ID becomes -1. */
void html_id(struct html_stream *stream, const char *key, u32 id);
/* Any bytes, spelled as text_print() spells them. */
void html_text(struct html_stream *stream, const char *key, const char *text);

#endif
