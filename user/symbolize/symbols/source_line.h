/* SPDX-License-Identifier: GPL-2.0 */
/* Where in the source an address is: in a function, and in each that was inlined there. */
#ifndef SYMBOLIZE_SYMBOLS_SOURCE_LINE_H
#define SYMBOLIZE_SYMBOLS_SOURCE_LINE_H

#include "base/vector.h"

struct source_line {
	const char *inlined;	/* the function's name, not demangled; NULL for the first */
	char *file;		/* the caller frees it; NULL if it is unknown */
	u32 line;
};

struct source_lines {
	VECTOR(struct source_line) list;	/* the outermost first */
};

#endif
