/* SPDX-License-Identifier: GPL-2.0 */
/* Follows mappings and stack copies, and knows each thread's latest frames. */
#ifndef SYMBOLIZE_USER_STACKS_H
#define SYMBOLIZE_USER_STACKS_H

#include "symbolize/catalog.h"
#include "symbolize/slots.h"
#include "symbolize/tree.h"
#include "symbolize/unwind/chain.h"

struct user_stack_level {
	u32 frame;
	u32 stack;
};

/* What the latest walk was made from. */
struct walked {
	u32 stack;		/* its result; 0 if it was lost, or a mapping has changed since */
	struct record_user_stack record;	/* but for its bytes */
	u64 registers[MAX_REGISTERS];
};

/* Zeroed but for the first three members, it is ready. */
struct user_stacks {
	struct tree *tree;
	struct catalog *catalog;
	u64 pointer_auth_mask;

	u32 nr_refused;		/* binaries that were needed, but missing or changed */
	struct index without_tables;	/* the names of binaries */
	struct slots slots;
	struct index pids;
	VECTOR(struct space) spaces;
	struct index threads;
	VECTOR(u32) latest;	/* each thread's stack; 0 if it is lost */
	u32 of_heap;		/* the same for the next HEAP record */
	VECTOR(u32) frames;	/* of the sites; a site's label counts its first from 1 */
	struct walk walk;
	struct walked walked;
	VECTOR(struct user_stack_level) previous;	/* the last stack, from its root */
};

void user_stacks_map(struct user_stacks *stacks, const struct record_mapping *mapping);
void user_stacks_add(struct user_stacks *stacks, const struct record_user_stack *record);
/* For one that no event will use: the next in its slot still builds on it. */
void user_stacks_skip(struct user_stacks *stacks, const struct record_user_stack *record);
void user_stacks_add_chain(struct user_stacks *stacks, const struct record_call_chain *chain);
/* Frees the mappings of a process that has ended. */
void user_stacks_exit(struct user_stacks *stacks, u32 pid);
u32 user_stacks_for_heap(struct user_stacks *stacks);
/* The stack that the event's kernel frames hang from. */
u32 user_stacks_for_event(struct user_stacks *stacks, const struct record_event *event);
/* Says which binaries lacked unwind tables, if any did. */
void user_stacks_advise(const struct user_stacks *stacks);
void user_stacks_deinit(struct user_stacks *stacks);

#endif
