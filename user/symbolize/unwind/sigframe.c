// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/sigframe.h"

#include <string.h>

#define SIGINFO_SIZE		128
#define NR_SIGNALS		64

/* Where the registers are, from the stack pointer with which the handler returns. */
#define X86_64_RT		40
#define I386_PLAIN		20
#define I386_RT			(12 + SIGINFO_SIZE + 36)
#define ARM64_RT		(SIGINFO_SIZE + 184)
#define ARM_PLAIN		32
#define ARM_RT			(SIGINFO_SIZE + 32)

#define ARM64_FIRST_RECORD	(ARM64_RT + 280)
#define ARM64_FPSIMD_MAGIC	0x46508001
#define ARM_PLAIN_MAGIC		0x5ac3c35a
#define ARM_MODE_MASK		0x1f
#define ARM_MODE_USER		0x10
#define I386_CS			44	/* from the first register */
#define I386_USER_CS		0x73
#define I386_COMPAT_USER_CS	0x23

#define TRAMPOLINE(abi, code, offset) { code, sizeof(code) - 1, abi, offset }

/* Each loads the number of sigreturn or rt_sigreturn, and enters the kernel. */
static const struct trampoline {
	const char *code;
	size_t size;
	enum abi abi;
	s32 offset;
} trampolines[] = {
	TRAMPOLINE(ABI_X86_64, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", X86_64_RT),
	TRAMPOLINE(ABI_X86_64, "\xb8\x0f\0\0\0\x0f\x05", X86_64_RT),
	TRAMPOLINE(ABI_I386, "\x58\xb8\x77\0\0\0\xcd\x80", I386_PLAIN),
	TRAMPOLINE(ABI_I386, "\xb8\xad\0\0\0\xcd\x80", I386_RT),
	TRAMPOLINE(ABI_ARM64, "\x68\x11\x80\xd2\x01\0\0\xd4", ARM64_RT),
	TRAMPOLINE(ABI_ARM, "\x77\x70\xa0\xe3\0\0\0\xef", ARM_PLAIN),
	TRAMPOLINE(ABI_ARM, "\xad\x70\xa0\xe3\0\0\0\xef", ARM_RT),
	TRAMPOLINE(ABI_ARM, "\x77\x27\0\xdf", ARM_PLAIN),
	TRAMPOLINE(ABI_ARM, "\xad\x27\0\xdf", ARM_RT),
	TRAMPOLINE(ABI_ARM, "\x4f\xf0\x77\x07\0\xdf", ARM_PLAIN),
	TRAMPOLINE(ABI_ARM, "\x4f\xf0\xad\x07\0\xdf", ARM_RT),
};

/* The word of struct sigcontext that has each register.  ARM's are in order. */
static const u8 x86_64_slots[] = { 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16 };
static const u8 i386_slots[] = { 7, 6, 5, 4, 3, 2, 1, 0, 10 };

static bool make_rule(enum abi abi, s32 offset, struct rule *rule)
{
	const struct abi_layout *layout = &abi_layouts[abi];

	*rule = (struct rule){ .flags = RULE_SIGNAL };
	for (u8 number = 0; number < layout->nr_registers; number++) {
		s32 slot = number;

		if (abi == ABI_X86_64 && number < ARRAY_SIZE(x86_64_slots))
			slot = x86_64_slots[number];
		if (abi == ABI_I386 && number < ARRAY_SIZE(i386_slots))
			slot = i386_slots[number];
		rule_add(rule, number, place_saved(layout->sp, offset + slot * layout->word_size));
	}
	return true;
}

bool sigframe_rule_for_code(enum abi abi, struct bytes code, struct rule *rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(trampolines); i++) {
		const struct trampoline *known = &trampolines[i];

		if (known->abi == abi && code.size >= known->size &&
		    !memcmp(code.data, known->code, known->size))
			return make_rule(abi, known->offset, rule);
	}
	return false;
}

/* All ones if it is outside the copy, which passes none of the checks. */
static u32 word_at(const struct frame_state *frame, s32 offset)
{
	struct frame_state reader = { .stack = frame->stack };
	u64 sp = frame->registers[abi_layouts[frame->stack->abi].sp], value;

	return frame_read(&reader, sp + offset, 4, &value) ? value : UINT32_MAX;
}

static bool is_arm_context(const struct frame_state *frame, s32 offset)
{
	return (word_at(frame, offset + 4 * ARM_CPSR) & ARM_MODE_MASK) == ARM_MODE_USER;
}

static bool is_i386_context(const struct frame_state *frame, s32 offset)
{
	u16 segment = word_at(frame, offset + I386_CS);

	return segment == I386_USER_CS || segment == I386_COMPAT_USER_CS;
}

bool sigframe_rule_for_stack(const struct frame_state *frame, struct rule *rule)
{
	enum abi abi = frame->stack->abi;
	u32 sp = frame->registers[abi_layouts[abi].sp], first = word_at(frame, 0);
	bool has_signal = first && first <= NR_SIGNALS;

	if (abi == ABI_ARM64 && word_at(frame, ARM64_FIRST_RECORD) == ARM64_FPSIMD_MAGIC)
		return make_rule(abi, ARM64_RT, rule);
	if (abi == ABI_ARM && first == ARM_PLAIN_MAGIC && is_arm_context(frame, ARM_PLAIN))
		return make_rule(abi, ARM_PLAIN, rule);
	/* uc_flags and uc_link follow the siginfo, and are zero. */
	if (abi == ABI_ARM && has_signal && !word_at(frame, SIGINFO_SIZE) &&
	    !word_at(frame, SIGINFO_SIZE + 4) && is_arm_context(frame, ARM_RT))
		return make_rule(abi, ARM_RT, rule);
	/* The handler's second argument points just past its third. */
	if (abi == ABI_I386 && has_signal && word_at(frame, 4) == sp + 12 &&
	    is_i386_context(frame, I386_RT))
		return make_rule(abi, I386_RT, rule);
	if (abi == ABI_I386 && has_signal && is_i386_context(frame, I386_PLAIN))
		return make_rule(abi, I386_PLAIN, rule);
	return false;
}
