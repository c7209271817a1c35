/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes and times as people type and read them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/types.h"

/* Each fails with a message that names @option. */

/* 4096, 64K, 64m, 64MB, 64 MiB, 1.5G: always powers of 1024. */
int parse_size(const char *option, const char *text, u64 *bytes);
/* 10, 10s, 0.5, 500ms, 2m, 2min, 1h. */
int parse_duration(const char *option, const char *text, u64 *ns);
/* A whole number from 1 to @most. */
int parse_count(const char *option, const char *text, u64 most, u64 *count);

/* Returned by value, for use as printf("%s", format_size(n).text). */
struct figure {
	char text[32];
};

struct figure format_size(u64 bytes);		/* 812 B, 4.0 KiB, 41.3 MiB */
struct figure format_duration(u64 ns);		/* 310 us, 12.5 ms, 3.20 s */
struct figure format_count(u64 count);		/* 1,234,567 */

u64 monotonic_ns(void);

#endif
