/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_KERNEL_STACK_H
#define TRAIL_KERNEL_STACK_H

#include "core/store.h"

#define TRAIL_MAX_RETURN_WORDS 64

struct trail_kernel_stack {
	unsigned int nr_frames;		/* 0 in a free slot */
	unsigned long frames[PAGETRAIL_MAX_KERNEL_FRAMES];

	/* The words of the stack that held its return addresses, in rising order. */
	unsigned int nr_words;		/* 0 if only a walk can recognise it */
	unsigned int last_offset;	/* and then UINT_MAX */
	unsigned long entry_word;
	struct trail_return_word {
		unsigned long offset;
		unsigned long value;
	} words[TRAIL_MAX_RETURN_WORDS];
};

/* The stacks that one CPU's ring has. */
struct trail_kernel_stacks {
	const struct trail_kernel_stack *latest;
	unsigned int latest_slot;
	unsigned int nr_written;
	unsigned long walk[PAGETRAIL_MAX_KERNEL_FRAMES];
	struct trail_kernel_stack slots[PAGETRAIL_KERNEL_SLOTS];
};

int trail_kernel_stack_record(struct trail_kernel_stacks *stacks, const struct trail_writer *writer);
/* Also before the first. */
void trail_kernel_stacks_forget(struct trail_kernel_stacks *stacks);

#endif
