// SPDX-License-Identifier: GPL-2.0
#include "report/html_stream.h"

#include <inttypes.h>

#include "base/message.h"
#include "base/text.h"

/*
 * text_print() has dealt with control characters.  With no '<' the text can
 * neither end its element nor open a comment in it.
 */
static ssize_t write_quoted(void *out, const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '"' || text[i] == '\\' || text[i] == '<')
			fprintf(out, "\\u%04x", text[i]);
		else
			putc(text[i], out);
	}
	return size;
}

void html_stream_init(struct html_stream *stream, FILE *out)
{
	*stream = (struct html_stream){
		.out = out,
		.quoted = fopencookie(out, "w", (cookie_io_functions_t){ .write = write_quoted }),
	};
	if (!stream->quoted)
		die("out of memory: free some, then try again");
}

void html_stream_deinit(struct html_stream *stream)
{
	fclose(stream->quoted);
}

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

void html_text(struct html_stream *stream, const char *key, const char *text)
{
	start_value(stream, key);
	putc('"', stream->out);
	text_print(stream->quoted, text);
	fflush(stream->quoted);
	putc('"', stream->out);
}
