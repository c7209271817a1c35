/* SPDX-License-Identifier: GPL-2.0 */
/* Shrinks a copy of a stack to the blocks that differ from the previous one in its slot. */
#ifndef SOURCE_STACK_CHANGES_H
#define SOURCE_STACK_CHANGES_H

#include "base/buffer.h"
#include "recording/record.h"

#define NR_STACK_SLOTS 64

struct stack_slot {
	u64 base;
	size_t size;
	size_t capacity;	/* a power of two */
	u8 *memory;		/* each byte is at its address, modulo the capacity, so none ever moves */
};

/* A zeroed one is ready. */
struct stack_changes {
	struct stack_slot slots[NR_STACK_SLOTS];
	struct buffer blocks;
	struct buffer changed;
};

/*
 * @memory is what lay at @address.  It is led by zeros to a whole block, and a last
 * part of a block is left out.  Sets @stack's base and blocks, which last until the
 * next call.  Its slot counts modulo NR_STACK_SLOTS.
 */
void stack_changes_find(struct stack_changes *changes, u64 address, struct bytes memory,
			struct record_user_stack *stack);
void stack_changes_deinit(struct stack_changes *changes);

#endif
