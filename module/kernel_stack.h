/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_KERNEL_STACK_H
#define TRAIL_KERNEL_STACK_H

#include "uapi/pagetrail.h"

#define TRAIL_MAX_WITNESSES 64

struct trail_kernel_stack {
	unsigned int nr_frames;		/* 0 in a free slot */
	unsigned long frames[PAGETRAIL_MAX_KERNEL_FRAMES];

	/* The words of the stack that held its return addresses, in rising order. */
	unsigned int nr_witnesses;	/* 0 if only a walk can recognise it */
	u16 offsets[TRAIL_MAX_WITNESSES];
	unsigned long values[TRAIL_MAX_WITNESSES];
	unsigned long entry_word;
};

/* What one CPU's ring has been told. */
struct trail_kernel_stacks {
	unsigned int latest;
	unsigned int victim;
	unsigned long walk[PAGETRAIL_MAX_KERNEL_FRAMES];
	struct trail_kernel_stack slots[PAGETRAIL_KERNEL_SLOTS];
};

struct trail_entry;

int trail_kernel_stack_record(struct trail_entry *entry);
void trail_kernel_stacks_forget(struct trail_kernel_stacks *stacks);

#endif
