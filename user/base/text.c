// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

#include <string.h>
#include <unistr.h>

size_t utf8_decode(const char *text, u32 *code_point)
{
	/* The library gives no length for a NUL, which is a character here. */
	int length = u8_strmbtouc(code_point, (const u8 *)text);

	return length < 0 ? 0 : max(length, 1);
}

bool utf8_valid(const char *text)
{
	return !u8_check((const u8 *)text, strlen(text));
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

bool path_strip_deleted(char *path)
{
	static const char mark[] = " (deleted)";
	size_t length = strlen(path);

	if (length <= strlen(mark) || strcmp(path + length - strlen(mark), mark) != 0)
		return false;
	path[length - strlen(mark)] = '\0';
	return true;
}
