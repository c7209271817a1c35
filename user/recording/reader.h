/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording's records in order, up to the first damage. */
#ifndef RECORDING_READER_H
#define RECORDING_READER_H

#include <zstd.h>

#include "recording/codec.h"

struct reader {
	const char *path;
	bool raw;		/* a spool, which needs finishing */
	bool ended;		/* END was read; if never, the recording is cut */
	u64 latest_ns;		/* the latest time in the chunks read so far */

	int fd;
	u64 offset;
	bool exhausted;
	struct codec_state state;
	struct cursor cursor;
	struct buffer stored;
	struct buffer records;
	ZSTD_DCtx *decompressor;
};

/* Fails unless it is a recording that starts with a sound INFO. */
int reader_open(struct reader *reader, const char *path);
/*
 * Returns false at the end, or at a cut.  Only the encoding has been checked:
 * ids and enumerations are for the caller to check.
 */
bool reader_next(struct reader *reader, struct record *record);
void reader_rewind(struct reader *reader);
/* The latest time in the recording, from the chunk headers alone. */
u64 reader_scan_latest(const struct reader *reader);
void reader_close(struct reader *reader);

#endif
