/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bounds-checked reading of little-endian binary data.  A read past the end
 * yields zeros and sets @failed for good, with @position left at the fault, so
 * a parser needs to check only once.
 */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include "base/types.h"

struct cursor {
	const u8 *data;
	size_t size;
	size_t position;
	bool failed;
};

struct cursor cursor_over(const void *data, size_t size);
size_t cursor_left(const struct cursor *cursor);
void cursor_seek(struct cursor *cursor, u64 position);

/* Steps over @size bytes and returns their address, or NULL. */
const u8 *cursor_take(struct cursor *cursor, u64 size);
/* An unsigned number of @size bytes, 8 at most. */
u64 cursor_uint(struct cursor *cursor, size_t size);
u64 cursor_uleb128(struct cursor *cursor);
/* Text that ends in a NUL; "" on failure. */
const char *cursor_string(struct cursor *cursor);

#endif
