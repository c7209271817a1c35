// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/frame.h"

#include <string.h>

#include "base/cursor.h"

#define ARM64_TAG_MASK (0xffULL << 56)

u64 stack_address(const struct stack_copy *stack, u64 value)
{
	if (stack->abi == ABI_ARM64)
		return value & ~ARM64_TAG_MASK;
	return stack->abi == ABI_X86_64 ? value : (u32)value;
}

bool frame_register(const struct frame_state *frame, u64 number, u64 *value)
{
	if (number > REGISTER_CFA || !(frame->known >> number & 1))
		return false;
	if (frame->consulted)
		*frame->consulted |= 1ULL << number;
	*value = frame->registers[number];
	return true;
}

bool frame_read(struct frame_state *frame, u64 address, size_t size, u64 *value)
{
	const struct stack_copy *stack = frame->stack;
	u64 offset = stack_address(stack, address) - stack->base, bytes = 0;

	if (offset >= stack->memory.size || size > stack->memory.size - offset) {
		frame->left_copy = true;
		return false;
	}
	/* The usual size gets a copy that the compiler can make one load. */
	if (size == sizeof(bytes))
		memcpy(&bytes, stack->memory.data + offset, sizeof(bytes));
	else
		memcpy(&bytes, stack->memory.data + offset, min(size, sizeof(bytes)));
	*value = little_endian(bytes);
	return true;
}
