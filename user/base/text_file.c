// SPDX-License-Identifier: GPL-2.0
#include "base/text_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define UTF8_MARK	"\xef\xbb\xbf"
#define HIGH_SURROGATE	0xd800
#define LOW_SURROGATE	0xdc00
#define SURROGATE_BITS	10
#define REPLACEMENT	0xfffd

static void append_utf8(struct buffer *out, u32 c)
{
	static const u8 leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);

	buffer_uint(out, leads[more] | c >> 6 * more, 1);
	while (more--)
		buffer_uint(out, 0x80 | (c >> 6 * more & 0x3f), 1);
}

static u32 unit_at(const struct buffer *text, size_t at, bool big_endian)
{
	return at + 2 > text->size ? 0 : text->data[at + big_endian] | text->data[at + !big_endian] << 8;
}

static bool is_surrogate(u32 unit, u32 first)
{
	return unit - first < 1U << SURROGATE_BITS;
}

static void decode_utf16(struct buffer *text, bool big_endian)
{
	struct buffer out = {};

	for (size_t at = 0; at + 2 <= text->size; at += 2) {
		u32 c = unit_at(text, at, big_endian), next = unit_at(text, at + 2, big_endian);

		if (is_surrogate(c, HIGH_SURROGATE) && is_surrogate(next, LOW_SURROGATE)) {
			c = 0x10000 + ((c - HIGH_SURROGATE) << SURROGATE_BITS) + next - LOW_SURROGATE;
			at += 2;
		} else if (is_surrogate(c, HIGH_SURROGATE) || is_surrogate(c, LOW_SURROGATE)) {
			c = REPLACEMENT;
		}
		append_utf8(&out, c);
	}
	buffer_free(text);
	*text = out;
}

/* With no mark, UTF-16 shows in the zero half of a first character that is ASCII. */
static bool is_utf16(const struct buffer *text, bool big_endian)
{
	u32 first = unit_at(text, 0, big_endian);

	return first == 0xfeff || (first && first < 0x80);
}

void text_normalize(struct buffer *text)
{
	size_t kept = 0, at = 0;

	if (is_utf16(text, false))
		decode_utf16(text, false);
	else if (is_utf16(text, true))
		decode_utf16(text, true);
	*buffer_reserve(text, 1) = '\0';

	while (!strncmp((char *)text->data + at, UTF8_MARK, strlen(UTF8_MARK)))
		at += strlen(UTF8_MARK);
	for (; at < text->size; at++)
		if (text->data[at] != '\r')
			text->data[kept++] = text->data[at];
		else if (text->data[at + 1] != '\n' && text->data[at + 1] != '\r')
			text->data[kept++] = '\n';
	text->data[kept] = '\0';
	text->size = kept;
}

int text_file_read(const char *path, size_t limit, struct buffer *text)
{
	struct stat status;
	int error = 0, fd = open_regular(path, &status);

	if (fd < 0)
		return -1;
	if ((u64)status.st_size > limit)
		error = EFBIG;
	else if (read_rest(fd, text))
		error = errno;
	close(fd);
	if (error) {
		errno = error;
		return -1;
	}
	text_normalize(text);
	return 0;
}
