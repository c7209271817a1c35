// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"

static void *checked(void *memory)
{
	if (!memory)
		die("out of memory: free some, or report on a larger machine");
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	size_t bytes;

	return checked(__builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(old, bytes ?: 1));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

void free_indirect(void *variable)
{
	free(*(void **)variable);
}
