// SPDX-License-Identifier: GPL-2.0
#include "symbols/zip.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/memory.h"

#define END_MAGIC		"PK\5\6"
#define END_SIZE		22
#define MAX_COMMENT_SIZE	65535
#define ENTRY_MAGIC		0x02014b50
#define LOCAL_MAGIC		0x04034b50
#define LOCAL_SIZE		30
#define MAX_DIRECTORY_SIZE	(32U << 20)
#define METHOD_STORED		0

static u8 *read_part(int fd, u64 offset, size_t size)
{
	u8 *data = xcalloc(size + 1, 1);

	if (pread(fd, data, size, (off_t)offset) == (ssize_t)size)
		return data;
	free(data);
	return NULL;
}

static u8 *read_directory(int fd, u64 file_size, size_t *size)
{
	size_t tail_size = min(file_size, END_SIZE + MAX_COMMENT_SIZE);
	AUTO_FREE u8 *tail = read_part(fd, file_size - tail_size, tail_size);

	for (size_t back = END_SIZE; tail && back <= tail_size; back++) {
		struct cursor in = cursor_over(tail + tail_size - back, back);

		if (memcmp(in.data, END_MAGIC, 4) != 0)
			continue;
		cursor_seek(&in, 12);
		*size = cursor_uint(&in, 4);
		if (*size <= MAX_DIRECTORY_SIZE)
			return read_part(fd, cursor_uint(&in, 4), *size);
	}
	return NULL;
}

/* The padding that aligns a member is only in its local header. */
static bool find_contents(int fd, u64 header, u64 *start)
{
	AUTO_FREE u8 *local = read_part(fd, header, LOCAL_SIZE);
	struct cursor in = cursor_over(local, local ? LOCAL_SIZE : 0);

	if (cursor_uint(&in, 4) != LOCAL_MAGIC)
		return false;
	cursor_seek(&in, LOCAL_SIZE - 4);
	*start = header + LOCAL_SIZE + cursor_uint(&in, 2);
	*start += cursor_uint(&in, 2);
	return true;
}

bool zip_find(int fd, u64 file_size, u64 offset, struct zip_member *member)
{
	size_t directory_size = 0;
	AUTO_FREE u8 *directory = read_directory(fd, file_size, &directory_size);
	struct cursor in = cursor_over(directory, directory ? directory_size : 0);
	struct bytes nearest_name = {};
	u64 nearest = 0, nearest_size = 0;

	while (cursor_uint(&in, 4) == ENTRY_MAGIC) {
		u64 method, size, name_size, rest, header;
		const u8 *name;

		cursor_take(&in, 6);	/* versions, flags */
		method = cursor_uint(&in, 2);
		cursor_take(&in, 12);	/* time, checksum, compressed size */
		size = cursor_uint(&in, 4);
		name_size = cursor_uint(&in, 2);
		rest = cursor_uint(&in, 2);
		rest += cursor_uint(&in, 2);
		cursor_take(&in, 8);	/* disk, attributes */
		header = cursor_uint(&in, 4);
		name = cursor_take(&in, name_size);
		cursor_take(&in, rest);
		if (name && method == METHOD_STORED && header <= offset && header >= nearest) {
			nearest = header;
			nearest_size = size;
			nearest_name = (struct bytes){ name, name_size };
		}
	}
	if (!nearest_size || !find_contents(fd, nearest, &member->start) ||
	    offset - member->start >= nearest_size)
		return false;
	member->size = nearest_size;
	member->name = xasprintf("%.*s", (int)nearest_name.size, nearest_name.data);
	return true;
}
