// SPDX-License-Identifier: GPL-2.0
#include "base/text_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

#include "base/file.h"
#include "base/memory.h"

#define UTF8_MARK	"\xef\xbb\xbf"

/* UTF-16 starts with its mark, or with the two bytes of an ASCII character. */
static bool starts_utf16(u8 low, u8 high)
{
	return (low == 0xff && high == 0xfe) || (low && low < 0x80 && !high);
}

/* What is not valid UTF-16 stays as it is. */
static void decode_utf16(struct buffer *text, bool big_endian)
{
	size_t count = text->size / 2, size;
	u16 *units = xcalloc(count, sizeof(*units));
	u8 *utf8;

	for (size_t i = 0; i < count; i++)
		units[i] = text->data[2 * i + big_endian] | text->data[2 * i + !big_endian] << 8;
	utf8 = u16_to_u8(units, count, NULL, &size);
	if (utf8) {
		text->size = 0;
		buffer_append(text, utf8, size);
	}
	free(utf8);
	free(units);
}

void text_normalize(struct buffer *text)
{
	size_t kept = 0, at = 0;

	if (text->size >= 2 && starts_utf16(text->data[0], text->data[1]))
		decode_utf16(text, false);
	else if (text->size >= 2 && starts_utf16(text->data[1], text->data[0]))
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
