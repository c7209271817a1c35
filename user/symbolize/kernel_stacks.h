/* SPDX-License-Identifier: GPL-2.0 */
/* Names kernel stacks, and takes our own frames off them. */
#ifndef SYMBOLIZE_KERNEL_STACKS_H
#define SYMBOLIZE_KERNEL_STACKS_H

#include "symbolize/symbols/kernel_map.h"
#include "symbolize/tree.h"

/* Starts the name of a frame that has no symbol. */
#define UNNAMED_KERNEL_FRAME "[kernel]+"

struct kernel_address {
	const char *name;	/* or NULL */
	bool recorded;		/* the name is not the map's */
	bool tracing;
	u32 frame;		/* or 0, until it is needed */
};

struct kernel_slot {
	VECTOR(u32) frames;	/* outermost first */
	u32 last_parent;
	u32 last_stack;
};

/* Zeroed but for the first two members, it is ready. */
struct kernel_stacks {
	struct tree *tree;
	const struct kernel_map *map;

	struct index names;
	struct index address_keys;
	VECTOR(struct kernel_address) addresses;
	struct index slot_keys;
	VECTOR(struct kernel_slot) slots;
};

void kernel_stacks_name(struct kernel_stacks *stacks, const struct record_kernel_symbol *symbol);
void kernel_stacks_add(struct kernel_stacks *stacks, const struct record_kernel_stack *record);
/* The stack @parent followed by the frames in @slot, if that has any. */
u32 kernel_stacks_append(struct kernel_stacks *stacks, u32 parent, u32 slot);
void kernel_stacks_deinit(struct kernel_stacks *stacks);

/* Whether the function is on a stack only because we trace. */
bool is_tracing_function(const char *name);

#endif
