// SPDX-License-Identifier: GPL-2.0
#include "symbolize/symbols/zip.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bisect.h"
#include "base/cursor.h"
#include "base/memory.h"

#define END_MAGIC		0x06054b50
#define END_SIZE		22
#define MAX_COMMENT_SIZE	65535
#define LOCATOR_MAGIC		0x07064b50
#define LOCATOR_SIZE		20
#define END64_MAGIC		0x06064b50
#define END64_SIZE		56
#define ENTRY_MAGIC		0x02014b50
#define EXTRA_ZIP64		1
#define LOCAL_MAGIC		0x04034b50
#define LOCAL_SIZE		30
#define MAX_DIRECTORY_SIZE	(32U << 20)
#define METHOD_STORED		0

/* The cursor lasts until @room's next use.  It is empty if the file lacks those bytes. */
static struct cursor read_part(int fd, u64 offset, size_t size, struct buffer *room)
{
	u8 *data = buffer_reserve(room, size);

	return cursor_over(data, pread(fd, data, size, (off_t)offset) == (ssize_t)size ? size : 0);
}

static bool find_end(int fd, u64 file_size, size_t tail_size, struct buffer *room, u64 *end)
{
	struct cursor tail;

	tail_size = min(tail_size, file_size);
	tail = read_part(fd, file_size - tail_size, tail_size, room);
	for (size_t back = END_SIZE; back <= tail.size; back++) {
		struct cursor in = cursor_over(tail.data + tail.size - back, back);

		if (cursor_uint(&in, 4) != END_MAGIC)
			continue;
		cursor_seek(&in, END_SIZE - 2);
		*end = file_size - back;
		if (cursor_uint(&in, 2) <= back - END_SIZE)
			return true;
	}
	return false;
}

static bool find_directory(int fd, u64 file_size, struct buffer *room, u64 *offset, u64 *size)
{
	struct cursor in;
	u64 end;

	/* Few archives have a comment, and what we read we bring into the cache. */
	if (!find_end(fd, file_size, END_SIZE, room, &end) &&
	    !find_end(fd, file_size, END_SIZE + MAX_COMMENT_SIZE, room, &end))
		return false;
	in = read_part(fd, end, END_SIZE, room);
	cursor_seek(&in, 12);
	*size = cursor_uint(&in, 4);
	*offset = cursor_uint(&in, 4);

	in = read_part(fd, end - LOCATOR_SIZE, LOCATOR_SIZE, room);
	if (cursor_uint(&in, 4) != LOCATOR_MAGIC)
		return true;
	cursor_take(&in, 4);	/* disk */
	in = read_part(fd, cursor_uint(&in, 8), END64_SIZE, room);
	if (cursor_uint(&in, 4) == END64_MAGIC) {
		cursor_seek(&in, END64_SIZE - 16);
		*size = cursor_uint(&in, 8);
		*offset = cursor_uint(&in, 8);
	}
	return true;
}

/* Those of the numbers that are all ones are given in full there, in this order. */
static void read_zip64(struct cursor extras, u64 *numbers[3])
{
	while (cursor_left(&extras)) {
		u64 kind = cursor_uint(&extras, 2), size = cursor_uint(&extras, 2);
		const u8 *data = cursor_take(&extras, size);
		struct cursor in = cursor_over(data, data ? size : 0);

		for (int i = 0; kind == EXTRA_ZIP64 && i < 3; i++)
			if (*numbers[i] == UINT32_MAX)
				*numbers[i] = cursor_uint(&in, 8);
	}
}

static void read_entry(struct zip *zip, struct cursor *in)
{
	struct zip_entry entry = { .name = zip->names.size };
	u64 expanded, name_size, extra_size, comment_size;
	const u8 *name, *extras;

	cursor_take(in, 6);	/* versions, flags */
	entry.stored = cursor_uint(in, 2) == METHOD_STORED;
	cursor_take(in, 8);	/* time, checksum */
	entry.size = cursor_uint(in, 4);
	expanded = cursor_uint(in, 4);
	name_size = cursor_uint(in, 2);
	extra_size = cursor_uint(in, 2);
	comment_size = cursor_uint(in, 2);
	cursor_take(in, 8);	/* disk, attributes */
	entry.header = cursor_uint(in, 4);
	name = cursor_take(in, name_size);
	extras = cursor_take(in, extra_size);
	cursor_take(in, comment_size);
	if (in->failed)
		return;
	read_zip64(cursor_over(extras, extra_size), (u64 *[]){ &expanded, &entry.size, &entry.header });
	if (!entry.size || !name_size || entry.header >= zip->end)
		return;
	buffer_append(&zip->names, name, name_size);
	buffer_uint(&zip->names, 0, 1);
	*vector_push(&zip->entries) = entry;
}

static int by_place(const void *left, const void *right)
{
	const struct zip_entry *a = left, *b = right;

	return compare(a->header, b->header) ?: compare(a->name, b->name);
}

/* Only a hostile archive has entries that share their bytes. */
static void drop_overlaps(struct zip *zip)
{
	size_t kept = 0;
	u64 free_from = 0;

	vector_for_each(entry, &zip->entries) {
		if (entry->header < free_from || entry->size > zip->end - entry->header)
			continue;
		free_from = entry->header + LOCAL_SIZE + entry->size;
		zip->entries.items[kept++] = *entry;
	}
	zip->entries.count = kept;
}

bool zip_init(struct zip *zip, int fd, u64 file_size)
{
	CLEANUP(buffer_free) struct buffer room = {};
	struct cursor in;
	u64 size;

	*zip = (struct zip){ .fd = fd };
	if (!find_directory(fd, file_size, &room, &zip->end, &size) || size > MAX_DIRECTORY_SIZE ||
	    zip->end > file_size)
		return false;
	in = read_part(fd, zip->end, size, &room);
	zip->checksum = crc32(0, in.data, in.size);
	while (cursor_uint(&in, 4) == ENTRY_MAGIC)
		read_entry(zip, &in);
	vector_sort(&zip->entries, by_place);
	drop_overlaps(zip);
	return zip->entries.count;
}

void zip_deinit(struct zip *zip)
{
	vector_free(&zip->entries);
	buffer_free(&zip->names);
}

size_t zip_first_from(const struct zip *zip, u64 offset)
{
	size_t count = vector_bisect(entry, &zip->entries, entry->header <= offset);

	return count ? count - 1 : 0;
}

/* The padding that aligns an entry is only in its local header. */
struct zip_entry *zip_locate(struct zip *zip, size_t number)
{
	struct zip_entry *entry = &zip->entries.items[number];
	u64 limit = number + 1 < zip->entries.count ? entry[1].header : zip->end;
	CLEANUP(buffer_free) struct buffer room = {};
	struct cursor in;
	bool sound;

	if (entry->start)
		return entry;
	in = read_part(zip->fd, entry->header, LOCAL_SIZE, &room);
	sound = cursor_uint(&in, 4) == LOCAL_MAGIC;
	cursor_seek(&in, LOCAL_SIZE - 4);
	entry->start = entry->header + LOCAL_SIZE + cursor_uint(&in, 2);
	entry->start += cursor_uint(&in, 2);
	if (!sound || entry->start + entry->size > limit)
		entry->size = 0;
	return entry;
}

struct zip_entry *zip_entry_at(struct zip *zip, u64 offset)
{
	struct zip_entry *entry;

	if (!zip->entries.count)
		return NULL;
	entry = zip_locate(zip, zip_first_from(zip, offset));
	return offset - entry->start < entry->size ? entry : NULL;
}

struct zip_entry *zip_entry_named(struct zip *zip, const char *name)
{
	for (size_t i = 0; i < zip->entries.count; i++)
		if (!strcmp(zip_name(zip, &zip->entries.items[i]), name))
			return zip_locate(zip, i);
	return NULL;
}

bool is_named_as_archive(const char *path)
{
	static const char *const extensions[] = {
		".apk", ".apex", ".capex", ".jar", ".aar", ".obb", ".zip", ".whl", ".egg", ".pyz",
	};
	const char *extension = strrchr(path, '.');

	for (size_t i = 0; extension && i < ARRAY_SIZE(extensions); i++)
		if (!strcasecmp(extension, extensions[i]))
			return true;
	return false;
}
