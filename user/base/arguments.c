// SPDX-License-Identifier: GPL-2.0
#include "base/arguments.h"

#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/vector.h"

#define MAX_DESCRIPTION		4096

static void append_quoted(struct buffer *line, const char *word)
{
	bool quote = !*word || strpbrk(word, " \t\n\"'\\$`;&|<>()*?#~");

	buffer_append(line, "'", quote);
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append(line, "'\\'", 3);
		buffer_append(line, word, 1);
	}
	buffer_append(line, "'", quote);
}

char *describe_arguments(char **argv)
{
	CLEANUP(buffer_free) struct buffer line = {};

	for (; *argv; argv++) {
		buffer_append(&line, " ", !!line.size);
		append_quoted(&line, *argv);
	}
	return xasprintf("%.*s%s", (int)min(line.size, MAX_DESCRIPTION), (char *)line.data,
			 line.size > MAX_DESCRIPTION ? "..." : "");
}

char *describe_argument_block(const char *block, size_t size)
{
	CLEANUP(buffer_free) struct buffer text = {};
	VECTOR(char *) words = {};
	char *description;

	/* A process that has renamed itself pads its command line with NULs. */
	while (size && !block[size - 1])
		size--;
	buffer_append(&text, block, size);
	buffer_append(&text, "", 1);
	for (size_t at = 0; at < size; at += strlen((char *)text.data + at) + 1)
		*vector_push(&words) = (char *)text.data + at;
	*vector_push(&words) = NULL;
	description = size ? describe_arguments(words.items) : xstrdup("");
	vector_free(&words);
	return description;
}
