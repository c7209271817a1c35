/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a program's messages to records.  A sample is held back for a moment, to
 * see whether its block is freed at once.  Most are, and ever fewer of those are
 * kept, so that busy scratch memory cannot fill the disk in a run of hours.
 */
#ifndef SOURCE_HEAP_BLOCKS_H
#define SOURCE_HEAP_BLOCKS_H

#include "base/vector.h"
#include "source/heap/preload/shared.h"
#include "source/stack_changes.h"

struct slot_owner {
	u32 program;
	u32 tid;
	char name[sizeof(((struct heap_sample *)NULL)->name)];
};

/* What all programs share.  Set the first three, and zero the rest. */
struct heap_output {
	struct record_sink *sink;
	u32 interval;
	u32 page_size;

	u64 nr_samples;
	u64 nr_short_lived;	/* that were kept */
	struct stack_changes stacks;
	struct slot_owner owners[NR_STACK_SLOTS];
};

/* Set the first four, and zero the rest. */
struct heap_blocks {
	struct heap_output *output;
	u32 program;
	u32 pid;
	u32 abi;

	VECTOR(struct heap_sample *) held;	/* the oldest first */
	size_t held_size;
	bool has_mappings;
};

/* Takes over a message from ring_next(). */
int heap_blocks_take(struct heap_blocks *blocks, struct heap_message *message);
/* Puts the samples from before @time_ns. */
int heap_blocks_flush(struct heap_blocks *blocks, u64 time_ns);
/* Drops the samples that are held.  It may be repeated. */
void heap_blocks_deinit(struct heap_blocks *blocks);

#endif
