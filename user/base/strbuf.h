/* SPDX-License-Identifier: GPL-2.0 */
/* A string that grows.  A zeroed one is empty. */
#ifndef BASE_STRBUF_H
#define BASE_STRBUF_H

#include <stdarg.h>

#include "base/buffer.h"

struct strbuf {
	struct buffer bytes;
};

void strbuf_add(struct strbuf *string, const char *text, size_t length);
void strbuf_printf(struct strbuf *string, const char *format, ...) PRINTF_LIKE(2, 3);
void strbuf_vprintf(struct strbuf *string, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* Adds @separator unless the string is empty, and then @text. */
void strbuf_join(struct strbuf *string, const char *separator, const char *text);
/* Leaves it empty.  The caller frees the result. */
char *strbuf_take(struct strbuf *string);

#endif
