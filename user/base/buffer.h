/* SPDX-License-Identifier: GPL-2.0 */
/* Builds little-endian binary data: the cursor's counterpart.  A zeroed one is empty. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/types.h"

struct buffer {
	u8 *data;
	size_t size;
	size_t capacity;
};

#define ULEB128_MAX_SIZE 10

void buffer_grow(struct buffer *buffer, size_t size);

/* Makes room for @size more bytes and returns their address; the size stays. */
static inline u8 *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (!buffer->data || size > buffer->capacity - buffer->size)
		buffer_grow(buffer, size);
	return buffer->data + buffer->size;
}

/* Into room that has been reserved.  Returns the number's end. */
static inline u8 *store_uleb128(u8 *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_uint(struct buffer *buffer, u64 value, size_t size);
void buffer_uleb128(struct buffer *buffer, u64 value);
void buffer_free(struct buffer *buffer);

#endif
