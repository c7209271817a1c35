/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_KERNEL_STACK_H
#define TRAIL_KERNEL_STACK_H

#include "uapi/pagetrail.h"

#define TRAIL_MAX_WITNESSES 64

/* A word of the stack that held one of its return addresses. */
struct trail_witness {
	u16 offset;
	u16 frame;
};

struct trail_kernel_stack {
	unsigned int nr_frames;		/* 0 in a free slot */
	unsigned int nr_witnesses;	/* 0 if only a walk can recognise it */
	unsigned long frames[PAGETRAIL_MAX_KERNEL_FRAMES];
	struct trail_witness witnesses[TRAIL_MAX_WITNESSES];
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
