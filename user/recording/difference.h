/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frequent records as differences from the previous one of their type.  That
 * costs the target a fraction of what compressing them would.
 */
#ifndef RECORDING_DIFFERENCE_H
#define RECORDING_DIFFERENCE_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "recording/record.h"

/* Added to the type of such a record. */
#define DIFFERENCE_TYPES	64
#define DIFFERENCE_REGISTERS	33
/* Only a stack's innermost blocks, which one byte of its bitmap covers, may differ. */
#define DIFFERENCE_BLOCKS	8
#define DIFFERENCE_WORDS	(DIFFERENCE_BLOCKS * STACK_BLOCK / sizeof(u64))
#define DIFFERENCE_MAX_SIZE	((DIFFERENCE_REGISTERS + 1 + DIFFERENCE_WORDS) * (2 + ULEB128_MAX_SIZE))
/* Enough for a stack of 1 MiB. */
#define DIFFERENCE_BITMAP_SIZE	512

/* The records that differences are from.  A zeroed one starts a chunk. */
struct precedents {
	struct record_event events[RECORD_SIGNAL - RECORD_ADD + 1];
	struct record_user_stack stack;	/* with no registers if there is none */
	u64 registers[DIFFERENCE_REGISTERS];	/* little-endian, as the words are */
	u64 words[DIFFERENCE_WORDS];		/* of each block, when it last changed */

	/* What a decoded stack points at. */
	u8 changed[DIFFERENCE_BITMAP_SIZE];
	u8 blocks[DIFFERENCE_BLOCKS * STACK_BLOCK];
};

/* Folded, so that small steps either way are small numbers. */
static inline u64 step_between(u64 from, u64 to)
{
	u64 step = to - from;

	return step << 1 ^ -(step >> 63);
}

static inline u64 step_from(u64 from, u64 folded)
{
	return from + (folded >> 1 ^ -(folded & 1));
}

static inline bool has_differences(u64 type)
{
	return type == RECORD_USER_STACK || (type >= RECORD_ADD && type <= RECORD_SIGNAL);
}

/* For each stack that is written or read whole. */
void precedents_note_stack(struct precedents *precedents, const struct record_user_stack *stack);

u8 *difference_encode_event(struct record_event *last, u8 *out, const struct record_event *event);
u8 *difference_encode_stack(struct precedents *precedents, u8 *out, const struct record_user_stack *stack);

/* Writes the fields and returns their end, or NULL if the record has to go whole. */
static inline u8 *difference_encode(struct precedents *precedents, u8 *out, const struct record *record)
{
	if (record->type == RECORD_USER_STACK)
		return difference_encode_stack(precedents, out, &record->user_stack);
	if (!has_differences(record->type))
		return NULL;
	return difference_encode_event(&precedents->events[record->type - RECORD_ADD], out, &record->event);
}

/* Reads the fields of a record whose type is set.  Returns false if they are damaged. */
bool difference_decode(struct precedents *precedents, struct cursor *in, struct record *record);

#endif
