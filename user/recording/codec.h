/* SPDX-License-Identifier: GPL-2.0 */
/* Records to bytes and back. */
#ifndef RECORDING_CODEC_H
#define RECORDING_CODEC_H

#include "recording/difference.h"

/* What records are relative to.  It is zero at the start of each chunk. */
struct codec_state {
	u64 time_ns;
	u64 index;
	struct precedents precedents;
};

void record_encode(struct codec_state *state, struct buffer *out, const struct record *record);
/* The same as a difference from an earlier record, if it can be.  Returns false if not. */
bool record_encode_difference(struct codec_state *state, struct buffer *out,
			      const struct record *record);

/*
 * Returns false for bytes that are no record.  A record of a later release has
 * a type of NR_RECORD_TYPES.
 */
bool record_decode(struct codec_state *state, struct cursor *in, struct record *record);

#endif
