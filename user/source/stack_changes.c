// SPDX-License-Identifier: GPL-2.0
#include "source/stack_changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* What SSE2 and NEON take at once.  Comparing is most of a stack's cost, and memcmp() takes twice as long. */
typedef u64 lane __attribute__((vector_size(16), may_alias));

static bool is_same_block(const u8 *kept, const u8 *block)
{
	lane differences = {};

#pragma GCC unroll 16
	for (size_t at = 0; at < STACK_BLOCK; at += sizeof(lane)) {
		lane part;

		memcpy(&part, block + at, sizeof(part));
		differences |= part ^ *(const lane *)(kept + at);
	}
	return !(differences[0] | differences[1]);
}

/* How many bytes, in whole blocks, are the same before the first that differs.  Inlined, it runs out of registers. */
static __attribute__((noinline)) size_t same_size(const u8 *kept, const u8 *blocks, size_t size)
{
	const u8 *block = blocks;

	for (; block < blocks + size && is_same_block(kept, block); block += STACK_BLOCK)
		kept += STACK_BLOCK;
	return block - blocks;
}

static void make_room(struct stack_slot *slot, size_t size)
{
	if (size <= slot->capacity)
		return;
	free(slot->memory);
	*slot = (struct stack_slot){ .capacity = STACK_BLOCK };
	while (slot->capacity < size)
		slot->capacity *= 2;
	slot->memory = xreallocarray(NULL, slot->capacity, 1);
}

void stack_changes_find(struct stack_changes *changes, u64 address, struct bytes memory,
			struct record_user_stack *stack)
{
	struct stack_slot *slot = &changes->slots[stack->slot % NR_STACK_SLOTS], old;
	size_t lead = address % STACK_BLOCK, count = (lead + memory.size) / STACK_BLOCK;
	size_t bitmap_size = DIV_ROUND_UP(count, 8);
	u8 *changed = memset(buffer_reserve(&changes->changed, bitmap_size), 0, bitmap_size);
	u8 first[STACK_BLOCK];
	u64 base = address - lead;

	make_room(slot, count * STACK_BLOCK);
	old = *slot;
	changes->blocks.size = 0;
	memset(first, 0, lead);
	if (count)
		memcpy(first + lead, memory.data, STACK_BLOCK - lead);
	for (size_t at = 0, step; at < count * STACK_BLOCK; at += step) {
		size_t place = (base + at) & (old.capacity - 1);
		size_t left = min(at ? count * STACK_BLOCK - at : STACK_BLOCK, old.capacity - place);
		const u8 *block = at ? memory.data + at - lead : first;
		u64 offset = base + at - old.base;
		u8 *kept = old.memory + place;

		step = offset < old.size ? same_size(kept, block, min(left, old.size - offset)) : 0;
		if (step)
			continue;
		step = STACK_BLOCK;
		changed[at / STACK_BLOCK / 8] |= 1U << at / STACK_BLOCK % 8;
		buffer_append(&changes->blocks, block, STACK_BLOCK);
		memcpy(kept, block, STACK_BLOCK);
	}
	slot->base = base;
	slot->size = count * STACK_BLOCK;
	stack->base = base;
	stack->nr_blocks = count;
	stack->changed = (struct bytes){ changed, bitmap_size };
	stack->blocks = (struct bytes){ changes->blocks.data, changes->blocks.size };
}

void stack_changes_deinit(struct stack_changes *changes)
{
	for (size_t i = 0; i < NR_STACK_SLOTS; i++)
		free(changes->slots[i].memory);
	buffer_free(&changes->blocks);
	buffer_free(&changes->changed);
}
