/* SPDX-License-Identifier: GPL-2.0 */
/* Appends records to a file, in compressed and checksummed chunks. */
#ifndef RECORDING_WRITER_H
#define RECORDING_WRITER_H

#include <zstd.h>

#include "recording/codec.h"

enum writer_effort {
	WRITE_FAST,		/* while the target runs */
	WRITE_SMALL,
};

struct writer {
	struct record_sink sink;
	int fd;
	enum writer_effort effort;
	int error;		/* the errno that ended all writing, or 0 */
	u64 written;		/* bytes in the file */
	u64 latest_ns;
	size_t chunk_size;	/* at which the waiting records are written */
	struct codec_state state;
	struct buffer records;	/* not yet written */
	size_t whole_size;	/* the part of those that is not differences */
	unsigned int chunks_to_store;	/* before another is compressed */
	struct buffer chunk;
	ZSTD_CCtx *compressor;
};

/* The descriptor stays the caller's. */
void writer_init(struct writer *writer, int fd, enum writer_effort effort);
/*
 * These two print nothing, since only the caller knows what survives a failure:
 * they return -1 from the first one on, which @error explains.
 */
int writer_put(struct writer *writer, const struct record *record);
int writer_flush(struct writer *writer);
void writer_deinit(struct writer *writer);

#endif
