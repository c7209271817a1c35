// SPDX-License-Identifier: GPL-2.0
#include "system/string_stream.h"

#include "base/message.h"

FILE *string_open(struct string_stream *stream)
{
	stream->file = open_memstream(&stream->text, &stream->size);
	if (!stream->file)
		die("out of memory");
	return stream->file;
}

char *string_close(struct string_stream *stream)
{
	if (ferror(stream->file) || fclose(stream->file))
		die("out of memory");
	return stream->text;
}
