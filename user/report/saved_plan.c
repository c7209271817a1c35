// SPDX-License-Identifier: GPL-2.0
/*
 * After the magic come ULEB128 numbers: the version; the count of files, and for each its
 * path with a NUL, flags, size and time; the count of reads, and for each its file, offset,
 * size and time of need.  A CRC-32 of all that ends it.
 */
#include "report/saved_plan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"

#define MAGIC		"pagetrail plan\n"
#define VERSION		1
#define CHECKSUM_SIZE	4

int plan_save(const struct plan *plan, const char *path)
{
	CLEANUP(buffer_free) struct buffer out = {};
	CLEANUP(new_file_close) struct new_file saved;

	if (new_file_open(&saved, path, 0666))
		return -1;
	buffer_append(&out, MAGIC, sizeof(MAGIC));
	buffer_uleb128(&out, VERSION);
	buffer_uleb128(&out, plan->files.count);
	vector_for_each(file, &plan->files) {
		buffer_append(&out, file->path, strlen(file->path) + 1);
		buffer_uleb128(&out, file->flags);
		buffer_uleb128(&out, file->size);
		buffer_uleb128(&out, file->mtime_ns);
	}
	buffer_uleb128(&out, plan->reads.count);
	vector_for_each(read, &plan->reads) {
		buffer_uleb128(&out, read->file);
		buffer_uleb128(&out, read->offset);
		buffer_uleb128(&out, read->size);
		buffer_uleb128(&out, read->need_ns);
	}
	buffer_uint(&out, crc32_z(0, out.data, out.size), CHECKSUM_SIZE);
	if (write_all(saved.fd, out.data, out.size))
		return fail("cannot write %s: %s: %s", path, strerror(errno), write_error_remedy(errno));
	return new_file_commit(&saved);
}

static bool parse(struct plan *plan, struct cursor *in)
{
	VECTOR(u32) numbers = {};

	for (u64 left = cursor_uleb128(in); left && !in->failed; left--) {
		struct plan_file file = { .path = cursor_string(in) };

		file.flags = cursor_uleb128(in);
		file.size = cursor_uleb128(in);
		file.mtime_ns = cursor_uleb128(in);
		in->failed |= *file.path != '/';
		*vector_push(&numbers) = plan_add_file(plan, &file);
	}
	for (u64 left = cursor_uleb128(in); left && !in->failed; left--) {
		u64 file = cursor_uleb128(in);
		struct plan_read read = { .offset = cursor_uleb128(in) };

		read.size = cursor_uleb128(in);
		read.need_ns = cursor_uleb128(in);
		in->failed |= file >= numbers.count || read.offset > (u64)INT64_MAX - MAX_READ_SIZE ||
			      !read.size || read.size > MAX_READ_SIZE;
		if (!in->failed) {
			read.file = numbers.items[file];
			*vector_push(&plan->reads) = read;
		}
	}
	vector_free(&numbers);
	return !in->failed && !cursor_left(in);
}

static int add_contents(struct plan *plan, const struct buffer *contents, const char *path)
{
	struct cursor in = cursor_over(contents->data, contents->size - CHECKSUM_SIZE);
	struct cursor checksum = cursor_over(in.data + in.size, CHECKSUM_SIZE);
	size_t nr_reads = plan->reads.count;

	cursor_take(&in, sizeof(MAGIC));
	if (cursor_uint(&checksum, CHECKSUM_SIZE) == crc32_z(0, in.data, in.size) &&
	    cursor_uleb128(&in) == VERSION && parse(plan, &in))
		return 0;
	plan->reads.count = nr_reads;
	return fail("%s is damaged, or from a later pagetrail: make it again with 'pagetrail prefetch -o'",
		    path);
}

int plan_load(struct plan *plan, const char *path)
{
	CLEANUP(buffer_free) struct buffer contents = {};
	struct stat status;
	int fd = open_regular(path, &status), result;

	if (fd < 0)
		return NOT_A_PLAN;
	if (read(fd, buffer_reserve(&contents, sizeof(MAGIC)), sizeof(MAGIC)) == sizeof(MAGIC))
		contents.size = sizeof(MAGIC);
	if (!contents.size || memcmp(contents.data, MAGIC, sizeof(MAGIC)) != 0)
		result = NOT_A_PLAN;
	else if (read_rest(fd, &contents))
		result = fail("cannot read %s: %s: make it again", path, strerror(errno));
	else
		result = add_contents(plan, &contents, path);
	close(fd);
	return result;
}
