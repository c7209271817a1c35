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

/* Turns a little-endian number into this machine's order, or back. */
static inline u64 little_endian(u64 value)
{
	return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .data = data ?: "", .size = size };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return cursor->failed ? 0 : cursor->size - cursor->position;
}

/* Steps over @size bytes and returns their address, or NULL. */
static inline const u8 *cursor_take(struct cursor *cursor, u64 size)
{
	if (size > cursor_left(cursor))
		cursor->failed = true;
	if (cursor->failed)
		return NULL;
	cursor->position += size;
	return cursor->data + cursor->position - size;
}

u64 cursor_long_uleb128(struct cursor *cursor);

/* Most numbers take one byte. */
static inline u64 cursor_uleb128(struct cursor *cursor)
{
	if (cursor_left(cursor) && cursor->data[cursor->position] < 0x80)
		return cursor->data[cursor->position++];
	return cursor_long_uleb128(cursor);
}

void cursor_seek(struct cursor *cursor, u64 position);
/* An unsigned number of @size bytes, 8 at most. */
u64 cursor_uint(struct cursor *cursor, size_t size);
/* Text that ends in a NUL; "" on failure. */
const char *cursor_string(struct cursor *cursor);

#endif
