/* SPDX-License-Identifier: GPL-2.0 */
/* A stream whose bytes become a string. */
#ifndef SYSTEM_STRING_STREAM_H
#define SYSTEM_STRING_STREAM_H

#include <stdio.h>

struct string_stream {
	FILE *file;
	char *text;
	size_t size;
};

FILE *string_open(struct string_stream *stream);
/* The caller frees the result. */
char *string_close(struct string_stream *stream);

#endif
