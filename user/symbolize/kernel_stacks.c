// SPDX-License-Identifier: GPL-2.0
#include "symbolize/kernel_stacks.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/memory.h"

#define ADDRESS_SIZE 8

static const char *const tracing_functions[] = {
	"pagetrail_*", "* \\[pagetrail]",
	"stack_trace_save*", "save_stack_trace*", "__save_stack_trace*", "arch_stack_walk*",
	"__traceiter_*", "__probestub_*", "trace_mm_filemap_*",
	"perf_swevent_*", "__perf_sw_event*", "___perf_sw_event*", "perf_sw_event*",
	"__perf_event_overflow*", "perf_event_overflow*", "do_perf_sw_event*",
	"perf_trace_*", "perf_tp_event*",
};

bool is_tracing_function(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracing_functions); i++)
		if (!fnmatch(tracing_functions[i], name, 0))
			return true;
	return false;
}

static void set_name(struct kernel_address *known, const char *name)
{
	known->name = name;
	known->tracing = name && is_tracing_function(name);
}

static struct kernel_address *look_up(struct kernel_stacks *stacks, u64 address)
{
	bool added;
	u32 number = index_add(&stacks->address_keys, &address, sizeof(address), &added);

	if (added)
		set_name(vector_push(&stacks->addresses), kernel_map_name(stacks->map, address));
	return &stacks->addresses.items[number];
}

void kernel_stacks_name(struct kernel_stacks *stacks, const struct record_kernel_symbol *symbol)
{
	struct kernel_address *known = look_up(stacks, symbol->address);

	if (*symbol->name) {
		set_name(known, index_intern(&stacks->names, symbol->name));
		known->recorded = true;
	}
}

static u32 add_frame(struct kernel_stacks *stacks, u64 address, const char *name)
{
	AUTO_FREE char *unnamed = xasprintf(UNNAMED_KERNEL_FRAME "0x%" PRIx64, address);

	return tree_frame(stacks->tree, &(struct record_frame){
		.kind = FRAME_KERNEL,
		.library = tree_library(stacks->tree, "[kernel]", (struct bytes){}),
		.address = address,
		.name = name ?: unnamed,
		.reason = "",
	});
}

static u64 address_at(const struct record_kernel_stack *record, size_t i)
{
	struct cursor in = cursor_over(record->frames.data + i * ADDRESS_SIZE, ADDRESS_SIZE);

	return cursor_uint(&in, ADDRESS_SIZE);
}

/* The module's frames may have no names, but the tracing code that called them has. */
static size_t count_tracing_frames(struct kernel_stacks *stacks,
				   const struct record_kernel_stack *record)
{
	size_t count = 0;

	for (size_t i = 0; i < record->frames.size / ADDRESS_SIZE; i++) {
		const struct kernel_address *known = look_up(stacks, address_at(record, i));

		if (known->tracing)
			count = i + 1;
		else if (known->name)
			break;
	}
	return count;
}

/* Kernel frames are return addresses, so an instruction at work counts from one byte on. */
static u64 as_return_address(struct kernel_stacks *stacks, u64 pc)
{
	u32 number = index_find(&stacks->address_keys, &pc, sizeof(pc));
	const struct kernel_address *known = number == NO_ID ? NULL : &stacks->addresses.items[number];
	const char *name = known && known->recorded ? known->name : NULL;

	if (name)
		set_name(look_up(stacks, pc + 1), name);
	return pc + 1;
}

void kernel_stacks_add(struct kernel_stacks *stacks, const struct record_kernel_stack *record)
{
	u32 number = index_add(&stacks->slot_keys, &record->slot, sizeof(record->slot), NULL);
	struct kernel_slot *slot = vector_at(&stacks->slots, number);
	bool sampled = record->flags & STACK_FROM_PC;
	size_t ours = sampled ? 0 : count_tracing_frames(stacks, record);

	slot->frames.count = 0;
	slot->last_parent = 0;
	if (record->flags & STACK_CLIPPED)
		*vector_push(&slot->frames) = add_frame(stacks, 0, "[more kernel frames]");
	for (size_t i = record->frames.size / ADDRESS_SIZE; i-- > ours;) {
		u64 address = address_at(record, i);
		struct kernel_address *known;

		/* Before Linux 5.2, all ones end a stack. */
		if (!address || address == UINT64_MAX || address == UINT32_MAX)
			continue;
		if (sampled && !i)
			address = as_return_address(stacks, address);
		known = look_up(stacks, address);
		if (!known->frame)
			known->frame = add_frame(stacks, address, known->name);
		*vector_push(&slot->frames) = known->frame;
	}
}

u32 kernel_stacks_append(struct kernel_stacks *stacks, u32 parent, u32 slot_id)
{
	u32 number = index_find(&stacks->slot_keys, &slot_id, sizeof(slot_id));
	struct kernel_slot *slot;

	if (!slot_id || number == NO_ID)
		return parent;
	slot = &stacks->slots.items[number];
	if (slot->last_parent != parent) {
		slot->last_parent = parent;
		slot->last_stack = parent;
		vector_for_each(frame, &slot->frames)
			slot->last_stack = tree_stack(stacks->tree, slot->last_stack, *frame);
	}
	return slot->last_stack;
}

void kernel_stacks_deinit(struct kernel_stacks *stacks)
{
	vector_for_each(slot, &stacks->slots)
		vector_free(&slot->frames);
	vector_free(&stacks->slots);
	index_free(&stacks->slot_keys);
	vector_free(&stacks->addresses);
	index_free(&stacks->address_keys);
	index_free(&stacks->names);
}
