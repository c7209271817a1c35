/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that cannot fail: it ends the program instead. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/types.h"

void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* AUTO_FREE char *name = ...; is freed at the end of its scope. */
#define AUTO_FREE CLEANUP(free_indirect)
void free_indirect(void *variable);

#endif
