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

/* Makes room for @size more bytes and returns their address; the size stays. */
u8 *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_uint(struct buffer *buffer, u64 value, size_t size);
void buffer_uleb128(struct buffer *buffer, u64 value);
void buffer_free(struct buffer *buffer);

#endif
