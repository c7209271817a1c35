// SPDX-License-Identifier: GPL-2.0
#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void buffer_grow(struct buffer *buffer, size_t size)
{
	buffer->capacity = max(buffer->size + size, buffer->capacity * 3 / 2 + 64);
	buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (!size)
		return;
	memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

void buffer_uint(struct buffer *buffer, u64 value, size_t size)
{
	u8 *out = buffer_reserve(buffer, size);

	for (size_t i = 0; i < size; i++, value >>= 8)
		out[i] = value;
	buffer->size += size;
}

void buffer_uleb128(struct buffer *buffer, u64 value)
{
	u8 *out = store_uleb128(buffer_reserve(buffer, ULEB128_MAX_SIZE), value);

	buffer->size = out - buffer->data;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}
