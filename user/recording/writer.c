// SPDX-License-Identifier: GPL-2.0
#include "recording/writer.h"

#include <errno.h>
#include <zlib.h>

#include "base/file.h"
#include "recording/chunk.h"

/* Chunks start small and grow, so that a cut costs a short recording little. */
#define FIRST_CHUNK_SIZE	512U
#define FAST_CHUNK_SIZE		(64U << 10)
#define SMALL_CHUNK_SIZE	(128U << 10)

#define FAST_LEVEL		-100
#define SMALL_LEVEL		3	/* the tool and the reader are linked without the higher ones */
/* Differences hardly shrink, so a chunk is only stored unless this much of it is not. */
#define WHOLE_PERCENT		75
/* Compressing costs more than it saves unless it halves a chunk.  If it did not, this many are stored. */
#define CHUNKS_BETWEEN_TRIES	7

static int put(struct record_sink *sink, const struct record *record)
{
	return writer_put(container_of(sink, struct writer, sink), record);
}

void writer_init(struct writer *writer, int fd, enum writer_effort effort)
{
	*writer = (struct writer){
		.sink.put = put,
		.fd = fd,
		.chunk_size = FIRST_CHUNK_SIZE,
		.effort = effort,
		.compressor = ZSTD_createCCtx(),
	};
	if (!writer->compressor)
		writer->error = ENOMEM;
}

static int compression_level(const struct writer *writer)
{
	if (writer->effort == WRITE_SMALL)
		return SMALL_LEVEL;
	if (!writer->chunks_to_store && writer->whole_size * 100 >= writer->records.size * WHOLE_PERCENT)
		return FAST_LEVEL;
	return ZSTD_minCLevel();
}

/* Appends the waiting records to writer->chunk.  Returns 0 or an errno. */
static int pack_chunk(struct writer *writer)
{
	struct buffer *records = &writer->records, *chunk = &writer->chunk;
	size_t bound = ZSTD_compressBound(records->size), start = chunk->size, stored;
	u8 *header = buffer_reserve(chunk, CHUNK_HEADER_SIZE + bound);
	int level = compression_level(writer);
	u32 checksum;

	if (bound > CHUNK_MAX_SIZE)
		return EMSGSIZE;
	stored = ZSTD_compressCCtx(writer->compressor, header + CHUNK_HEADER_SIZE, bound,
				   records->data, records->size, level);
	if (ZSTD_isError(stored))
		return ENOMEM;
	if (level == FAST_LEVEL && stored > records->size / 2)
		writer->chunks_to_store = CHUNKS_BETWEEN_TRIES;
	else if (writer->chunks_to_store)
		writer->chunks_to_store--;

	chunk->size += CHUNK_CHECKSUM_SIZE;
	buffer_uint(chunk, stored, 4);
	buffer_uint(chunk, records->size, 4);
	buffer_uint(chunk, writer->latest_ns, 8);
	checksum = crc32(0, header + CHUNK_CHECKSUM_SIZE,
			 CHUNK_HEADER_SIZE - CHUNK_CHECKSUM_SIZE + stored);
	chunk->size = start;
	buffer_uint(chunk, checksum, CHUNK_CHECKSUM_SIZE);
	chunk->size = start + CHUNK_HEADER_SIZE + stored;
	return 0;
}

int writer_flush(struct writer *writer)
{
	struct buffer *chunk = &writer->chunk;

	if (writer->error)
		return -1;
	if (!writer->records.size)
		return 0;

	chunk->size = 0;
	if (!writer->written) {
		buffer_append(chunk, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
		buffer_uint(chunk, RECORDING_FORMAT, 4);
	}
	writer->error = pack_chunk(writer);
	if (!writer->error && write_all(writer->fd, chunk->data, chunk->size))
		writer->error = errno;
	if (writer->error)
		return -1;

	writer->written += chunk->size;
	writer->chunk_size = min(writer->chunk_size * 3 / 2,
				 writer->effort == WRITE_FAST ? FAST_CHUNK_SIZE : SMALL_CHUNK_SIZE);
	writer->records.size = 0;
	writer->whole_size = 0;
	writer->state = (struct codec_state){};
	return 0;
}

static NOINLINE void put_whole(struct writer *writer, const struct record *record)
{
	size_t start = writer->records.size;

	record_encode(&writer->state, &writer->records, record);
	writer->whole_size += writer->records.size - start;
}

int writer_put(struct writer *writer, const struct record *record)
{
	if (writer->error)
		return -1;
	if (writer->effort == WRITE_SMALL ||
	    !record_encode_difference(&writer->state, &writer->records, record))
		put_whole(writer, record);
	writer->latest_ns = max(writer->latest_ns, record->time_ns);
	/* INFO has a chunk to itself, so that almost any cut leaves it whole. */
	if (writer->records.size >= writer->chunk_size || record->type == RECORD_INFO)
		return writer_flush(writer);
	return 0;
}

void writer_deinit(struct writer *writer)
{
	ZSTD_freeCCtx(writer->compressor);
	buffer_free(&writer->records);
	buffer_free(&writer->chunk);
	*writer = (struct writer){};
}
