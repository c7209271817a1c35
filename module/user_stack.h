/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_USER_STACK_H
#define TRAIL_USER_STACK_H

#include "links.h"

#define TRAIL_MAX_STACK_BLOCKS (PAGETRAIL_MAX_STACK_SIZE / PAGETRAIL_STACK_BLOCK)

/* The latest user stack in one CPU's ring, which the next is compared with. */
struct trail_user_stack {
	u8 *shadow;		/* each byte lies at its address modulo stack_size */
	unsigned long base;
	unsigned long end;
	unsigned long pc;
	unsigned long sp;
	u16 flags;
	const struct trail_thread *owner;
	struct trail_registers registers;
	struct trail_registers present_registers;	/* a scratch copy */
	u64 changed[TRAIL_MAX_STACK_BLOCKS / 64];
	struct trail_links links;
};

struct trail_entry;

void trail_user_stack_locate(struct trail_entry *entry);
bool trail_user_stack_record(struct trail_entry *entry);
void trail_user_stack_forget(struct trail_user_stack *stack);

#endif
