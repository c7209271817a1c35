/* SPDX-License-Identifier: GPL-2.0 */
/* Rebuilds stack memory from the blocks that changed.  A zeroed set is empty. */
#ifndef SYMBOLIZE_SLOTS_H
#define SYMBOLIZE_SLOTS_H

#include "base/buffer.h"
#include "base/index.h"
#include "symbolize/unwind/frame.h"

struct slot {
	u64 base;
	struct buffer memory;
	struct buffer present;	/* a byte for each block */
};

struct slots {
	struct index numbers;
	VECTOR(struct slot) slots;
	struct slot spare;
};

/* Returns false if the stack is lost.  The copy lasts until the next call. */
bool slots_rebuild(struct slots *slots, const struct record_user_stack *record,
		   struct stack_copy *copy);
void slots_deinit(struct slots *slots);

#endif
