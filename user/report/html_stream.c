// SPDX-License-Identifier: GPL-2.0
#include "report/html_stream.h"

#include <inttypes.h>

#include "base/memory.h"
#include "report/names.h"

static void start_value(struct html_stream *stream, const char *key)
{
	if (stream->follows)
		putc(',', stream->out);
	if (key)
		fprintf(stream->out, "\"%s\":", key);
	stream->follows = true;
}

void html_open(struct html_stream *stream, const char *key, char bracket)
{
	start_value(stream, key);
	putc(bracket, stream->out);
	stream->follows = false;
}

void html_close(struct html_stream *stream, char bracket)
{
	putc(bracket, stream->out);
	stream->follows = true;
}

void html_number(struct html_stream *stream, const char *key, u64 value)
{
	start_value(stream, key);
	/* Most figures are one digit, and printf() is slow on a small board. */
	if (value < 10)
		putc('0' + (int)value, stream->out);
	else
		fprintf(stream->out, "%" PRIu64, value);
}

void html_signed(struct html_stream *stream, const char *key, s64 value)
{
	start_value(stream, key);
	fprintf(stream->out, "%" PRId64, value);
}

void html_id(struct html_stream *stream, const char *key, u32 id)
{
	if (id == NO_ID)
		html_signed(stream, key, -1);
	else
		html_number(stream, key, id);
}

void html_flag(struct html_stream *stream, const char *key, bool set)
{
	if (set)
		html_number(stream, key, 1);
}

void html_text(struct html_stream *stream, const char *key, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	start_value(stream, key);
	putc('"', stream->out);
	/* With no '<', the text can neither end its element nor open a comment in it. */
	for (const char *at = printable; *at; at++) {
		if (*at == '"' || *at == '\\' || *at == '<')
			fprintf(stream->out, "\\u%04x", *at);
		else
			putc(*at, stream->out);
	}
	putc('"', stream->out);
}

void html_column_measure(struct html_column *column, u64 value)
{
	column->count++;
	/* Euclid's algorithm. */
	while (value && column->scale != 1) {
		u64 rest = column->scale % value;

		column->scale = value;
		value = rest;
	}
}

void html_column_open(struct html_column *column, const char *key, int base)
{
	column->scale = max(column->scale, 1);
	html_open(column->stream, key, '{');
	html_number(column->stream, "count", column->count);
	html_signed(column->stream, "base", base);
	html_number(column->stream, "scale", column->scale);
	html_open(column->stream, "runs", '[');
}

static void write_repeats(struct html_column *column)
{
	if (column->repeats)
		html_signed(column->stream, NULL, -(s64)column->repeats);
	column->repeats = 0;
}

void html_column_add(struct html_column *column, u64 value)
{
	if (column->stream->follows && value == column->last) {
		column->repeats++;
		return;
	}
	write_repeats(column);
	html_number(column->stream, NULL, value / column->scale);
	column->last = value;
}

void html_column_close(struct html_column *column)
{
	write_repeats(column);
	html_close(column->stream, ']');
	html_close(column->stream, '}');
}
