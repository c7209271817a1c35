/* SPDX-License-Identifier: GPL-2.0 */
/* A copy of a thread's stack, and the registers of one frame in it. */
#ifndef SYMBOLIZE_UNWIND_FRAME_H
#define SYMBOLIZE_UNWIND_FRAME_H

#include "symbolize/unwind/rule.h"

struct stack_copy {
	enum abi abi;
	u32 flags;		/* STACK_* */
	u64 registers[MAX_REGISTERS];
	u64 base;
	struct bytes memory;
	u64 pointer_auth_mask;
	u64 time_ns;
};

struct frame_state {
	const struct stack_copy *stack;
	u64 registers[MAX_REGISTERS + 1];
	u64 known;		/* a bit for each of those */
	u64 *consulted;		/* gets a bit for each that is read, unless it is NULL */
	bool left_copy;		/* something was wanted from outside the copy */
};

/* Cuts @value to the ABI's size, and takes off a pointer tag. */
u64 stack_address(const struct stack_copy *stack, u64 value);

bool frame_register(const struct frame_state *frame, u64 number, u64 *value);
bool frame_read(struct frame_state *frame, u64 address, size_t size, u64 *value);

#endif
