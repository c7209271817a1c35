// SPDX-License-Identifier: GPL-2.0
#include "source/stack_changes.h"

#include <string.h>

void stack_changes_find(struct stack_changes *changes, struct bytes memory,
			struct record_user_stack *stack)
{
	struct stack_slot *old = &changes->slots[stack->slot % NR_STACK_SLOTS];

	stack->nr_blocks = memory.size / STACK_BLOCK;
	changes->blocks.size = 0;
	changes->changed.size = 0;
	for (size_t i = 0; i < stack->nr_blocks; i++) {
		const u8 *block = memory.data + i * STACK_BLOCK;
		u64 at = stack->base + i * STACK_BLOCK - old->base;

		if (!(i % 8))
			buffer_uint(&changes->changed, 0, 1);
		if (at < old->memory.size && !memcmp(block, old->memory.data + at, STACK_BLOCK))
			continue;
		changes->changed.data[i / 8] |= 1U << i % 8;
		buffer_append(&changes->blocks, block, STACK_BLOCK);
	}
	stack->changed = (struct bytes){ changes->changed.data, changes->changed.size };
	stack->blocks = (struct bytes){ changes->blocks.data, changes->blocks.size };

	old->base = stack->base;
	old->memory.size = 0;
	buffer_append(&old->memory, memory.data, stack->nr_blocks * STACK_BLOCK);
}

void stack_changes_deinit(struct stack_changes *changes)
{
	for (size_t i = 0; i < NR_STACK_SLOTS; i++)
		buffer_free(&changes->slots[i].memory);
	buffer_free(&changes->blocks);
	buffer_free(&changes->changed);
}
