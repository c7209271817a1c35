// SPDX-License-Identifier: GPL-2.0
#include "recording/reader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/message.h"
#include "recording/chunk.h"

struct chunk {
	u8 header[CHUNK_HEADER_SIZE];
	u32 checksum;
	u32 stored_size;
	u32 expanded_size;
	u64 latest_ns;
};

static bool read_at(const struct reader *reader, u64 offset, void *data, size_t size)
{
	return pread(reader->fd, data, size, (off_t)offset) == (ssize_t)size;
}

static bool read_header(const struct reader *reader, u64 offset, struct chunk *chunk)
{
	struct cursor in = cursor_over(chunk->header, sizeof(chunk->header));

	if (!read_at(reader, offset, chunk->header, sizeof(chunk->header)))
		return false;
	chunk->checksum = cursor_uint(&in, 4);
	chunk->stored_size = cursor_uint(&in, 4);
	chunk->expanded_size = cursor_uint(&in, 4);
	chunk->latest_ns = cursor_uint(&in, 8);
	return chunk->stored_size && chunk->stored_size <= CHUNK_MAX_SIZE &&
	       chunk->expanded_size && chunk->expanded_size <= CHUNK_MAX_SIZE;
}

static bool read_chunk(struct reader *reader)
{
	struct chunk chunk;
	u8 *stored, *records;
	u32 checksum;

	if (!read_header(reader, reader->offset, &chunk))
		return false;
	stored = buffer_reserve(&reader->stored, chunk.stored_size);
	if (!read_at(reader, reader->offset + CHUNK_HEADER_SIZE, stored, chunk.stored_size))
		return false;
	checksum = crc32(0, chunk.header + CHUNK_CHECKSUM_SIZE,
			 CHUNK_HEADER_SIZE - CHUNK_CHECKSUM_SIZE);
	if (crc32(checksum, stored, chunk.stored_size) != chunk.checksum)
		return false;

	records = buffer_reserve(&reader->records, chunk.expanded_size);
	if (ZSTD_decompressDCtx(reader->decompressor, records, chunk.expanded_size,
				stored, chunk.stored_size) != chunk.expanded_size)
		return false;
	reader->cursor = cursor_over(records, chunk.expanded_size);
	reader->state = (struct codec_state){};
	reader->offset += CHUNK_HEADER_SIZE + chunk.stored_size;
	reader->latest_ns = chunk.latest_ns;
	return true;
}

bool reader_next(struct reader *reader, struct record *record)
{
	while (!reader->exhausted && !reader->ended) {
		if ((!cursor_left(&reader->cursor) && !read_chunk(reader)) ||
		    !record_decode(&reader->state, &reader->cursor, record)) {
			reader->exhausted = true;
		} else if (record->type != NR_RECORD_TYPES) {
			reader->ended = record->type == RECORD_END;
			return true;
		}
	}
	return false;
}

void reader_rewind(struct reader *reader)
{
	reader->offset = RECORDING_HEADER_SIZE;
	reader->cursor = cursor_over(NULL, 0);
	reader->exhausted = false;
	reader->ended = false;
}

u64 reader_scan_latest(const struct reader *reader)
{
	u64 offset = RECORDING_HEADER_SIZE, latest_ns = 0;
	struct chunk chunk;
	u8 last;

	while (read_header(reader, offset, &chunk)) {
		offset += CHUNK_HEADER_SIZE + chunk.stored_size;
		if (!read_at(reader, offset - 1, &last, 1))
			break;
		latest_ns = max(latest_ns, chunk.latest_ns);
	}
	return latest_ns;
}

static bool sound_page_size(u32 size)
{
	return size >= 1024 && size <= 1U << 20 && !(size & (size - 1));
}

static int check_start(struct reader *reader)
{
	u8 header[RECORDING_HEADER_SIZE];
	ssize_t got = pread(reader->fd, header, sizeof(header), 0);
	struct cursor in = cursor_over(header, max(got, 0));
	struct record first;
	u32 format;

	if (got < 0)
		return fail("cannot read %s: %s: check the disk", reader->path, strerror(errno));
	if (memcmp(header, RECORDING_MAGIC, min(in.size, RECORDING_MAGIC_SIZE)) != 0)
		return fail("%s is not a pagetrail recording: make one with 'pagetrail record'",
			    reader->path);
	cursor_seek(&in, RECORDING_MAGIC_SIZE);
	format = cursor_uint(&in, 4);
	if (!in.failed && format != RECORDING_FORMAT)
		return fail("%s has format %u, and this pagetrail reads format %u: use a newer one",
			    reader->path, format, RECORDING_FORMAT);

	reader_rewind(reader);
	if (!reader_next(reader, &first) || first.type != RECORD_INFO ||
	    !sound_page_size(first.info.page_size))
		return fail("%s is cut or damaged before its first record: copy or record it again",
			    reader->path);
	reader->raw = first.info.raw;
	reader_rewind(reader);
	return 0;
}

int reader_open(struct reader *reader, const char *path)
{
	struct stat status;
	int fd = open_regular(path, &status);

	*reader = (struct reader){};
	if (fd < 0)
		return fail("cannot open %s: %s: check the name, or make a recording with 'pagetrail record'",
			    path, errno == EINVAL ? "Not a regular file" : strerror(errno));

	*reader = (struct reader){ .path = path, .fd = fd, .decompressor = ZSTD_createDCtx() };
	if (!reader->decompressor)
		die("out of memory: free some, then try again");
	if (check_start(reader)) {
		reader_close(reader);
		return -1;
	}
	return 0;
}

void reader_close(struct reader *reader)
{
	if (!reader->path)
		return;
	close(reader->fd);
	ZSTD_freeDCtx(reader->decompressor);
	buffer_free(&reader->stored);
	buffer_free(&reader->records);
	*reader = (struct reader){};
}
