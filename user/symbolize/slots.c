// SPDX-License-Identifier: GPL-2.0
#include "symbolize/slots.h"

#include <string.h>

#include "base/cursor.h"

/* Far above what any source copies; it bounds what a damaged record can ask for. */
#define MAX_BLOCKS ((4U << 20) / STACK_BLOCK)

static const u8 *old_block(const struct slot *slot, u64 address)
{
	u64 offset = address - slot->base, number = offset / STACK_BLOCK;

	if (offset % STACK_BLOCK || number >= slot->present.size || !slot->present.data[number])
		return NULL;
	return slot->memory.data + offset;
}

/* Blocks that did arrive are kept even so: later stacks may need only those. */
static bool merge(const struct slot *old, const struct record_user_stack *record, struct slot *new)
{
	struct cursor blocks = cursor_over(record->blocks.data, record->blocks.size);
	size_t count = record->nr_blocks;
	bool whole = true;

	new->base = record->base;
	new->memory.size = 0;
	new->present.size = 0;
	if (count > MAX_BLOCKS || record->changed.size < DIV_ROUND_UP(count, 8))
		return false;
	buffer_reserve(&new->memory, count * STACK_BLOCK);
	buffer_reserve(&new->present, count);
	new->memory.size = count * STACK_BLOCK;
	new->present.size = count;

	for (size_t i = 0; i < count; i++) {
		const u8 *block = record->changed.data[i / 8] >> i % 8 & 1 ?
				  cursor_take(&blocks, STACK_BLOCK) :
				  old_block(old, record->base + i * STACK_BLOCK);

		new->present.data[i] = !!block;
		if (block)
			memcpy(new->memory.data + i * STACK_BLOCK, block, STACK_BLOCK);
		else
			whole = false;
	}
	return whole;
}

bool slots_rebuild(struct slots *slots, const struct record_user_stack *record,
		   struct stack_copy *copy)
{
	struct cursor registers = cursor_over(record->registers.data, record->registers.size);
	u32 number = index_add(&slots->numbers, &record->slot, sizeof(record->slot), NULL);
	struct slot *slot = vector_at(&slots->slots, number), old = *slot;
	bool whole = merge(&old, record, &slots->spare);

	*slot = slots->spare;
	slots->spare = old;
	if (!whole || record->abi >= NR_ABIS)
		return false;

	*copy = (struct stack_copy){
		.abi = record->abi,
		.flags = record->flags,
		.base = slot->base,
		.memory = { slot->memory.data, slot->memory.size },
	};
	for (size_t i = 0; i < abi_layouts[copy->abi].nr_registers; i++)
		copy->registers[i] = cursor_uint(&registers, 8);
	return !registers.failed;
}

static void slot_free(struct slot *slot)
{
	buffer_free(&slot->memory);
	buffer_free(&slot->present);
}

void slots_deinit(struct slots *slots)
{
	vector_for_each(slot, &slots->slots)
		slot_free(slot);
	slot_free(&slots->spare);
	vector_free(&slots->slots);
	index_free(&slots->numbers);
}
