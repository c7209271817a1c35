// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

#include <string.h>

size_t utf8_decode(const char *text, u32 *code_point)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	u32 value = bytes[0];
	size_t length;

	if (value < 0x80) {
		*code_point = value;
		return 1;
	}
	if (value < 0xc0 || value >= 0xf8)
		return 0;

	length = 2 + (value >= 0xe0) + (value >= 0xf0);
	value &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
		return 0;
	*code_point = value;
	return length;
}

bool utf8_valid(const char *text)
{
	size_t length;
	u32 c;

	for (; *text; text += length) {
		length = utf8_decode(text, &c);
		if (!length)
			return false;
	}
	return true;
}

bool text_is_control(u32 c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

size_t text_plain_length(const char *text)
{
	size_t plain = 0, length;
	u32 c;

	while ((length = utf8_decode(text + plain, &c)) && !text_is_control(c))
		plain += length;
	return plain;
}

void text_print(FILE *out, const char *text)
{
	for (;;) {
		size_t plain = text_plain_length(text);

		fwrite(text, 1, plain, out);
		if (!text[plain])
			return;
		fprintf(out, "\\x%02x", (u8)text[plain]);
		text += plain + 1;
	}
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
