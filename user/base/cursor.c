// SPDX-License-Identifier: GPL-2.0
#include "base/cursor.h"

#include <string.h>

void cursor_seek(struct cursor *cursor, u64 position)
{
	if (position > cursor->size)
		cursor->failed = true;
	if (!cursor->failed)
		cursor->position = position;
}

u64 cursor_uint(struct cursor *cursor, size_t size)
{
	const u8 *bytes = cursor_take(cursor, size);
	u64 value = 0;

	if (bytes && size == sizeof(value)) {
		memcpy(&value, bytes, sizeof(value));
		return little_endian(value);
	}
	while (bytes && size--)
		value = value << 8 | bytes[size];
	return value;
}

u64 cursor_long_uleb128(struct cursor *cursor)
{
	size_t limit = min(cursor_left(cursor), 10);
	u64 value = 0;

	for (size_t i = 0; i < limit; i++) {
		u8 byte = cursor->data[cursor->position + i];

		value |= (u64)(byte & 0x7f) << (7 * i);
		if (!(byte & 0x80)) {
			cursor->position += i + 1;
			return value;
		}
	}
	cursor->failed = true;
	return 0;
}

const char *cursor_string(struct cursor *cursor)
{
	const char *text = (const char *)cursor->data + cursor->position;

	return cursor_take(cursor, strnlen(text, cursor_left(cursor)) + 1) ? text : "";
}
