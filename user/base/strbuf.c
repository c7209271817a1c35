// SPDX-License-Identifier: GPL-2.0
#include "base/strbuf.h"

#include <stdio.h>

void strbuf_add(struct strbuf *string, const char *text, size_t length)
{
	buffer_append(&string->bytes, text, length);
}

void strbuf_vprintf(struct strbuf *string, const char *format, va_list args)
{
	va_list again;
	int length;

	va_copy(again, args);
	length = vsnprintf(NULL, 0, format, again);
	va_end(again);
	if (length <= 0)
		return;
	vsnprintf((char *)buffer_reserve(&string->bytes, length + 1U), length + 1U, format, args);
	string->bytes.size += length;
}

void strbuf_printf(struct strbuf *string, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strbuf_vprintf(string, format, args);
	va_end(args);
}

void strbuf_join(struct strbuf *string, const char *separator, const char *text)
{
	strbuf_printf(string, "%s%s", string->bytes.size ? separator : "", text);
}

char *strbuf_take(struct strbuf *string)
{
	char *text;

	strbuf_add(string, "", 1);
	text = (char *)string->bytes.data;
	*string = (struct strbuf){};
	return text;
}
