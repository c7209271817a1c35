// SPDX-License-Identifier: GPL-2.0
/* Which system call the current task is in. */
#include <linux/compat.h>
#include <linux/unistd.h>

#include "core/syscalls.h"

#define NO_NUMBER	-1
#define NR_NUMBERS	512U
#define PROCESS_MADVISE	440	/* in every ABI, and not in older headers */

/* No header gives a module the numbers of the 32-bit ABI, which never change. */
#if defined(CONFIG_X86_64)
#define NUMBERS(name, i386, arm) { __NR_##name, i386 }
#elif defined(CONFIG_ARM64)
#define NUMBERS(name, i386, arm) { __NR_##name, arm }
#else
#define NUMBERS(name, i386, arm) { arm, arm }
#endif

static const struct {
	short numbers[2];	/* native, compat */
	u8 call;
} calls[] = {
	{ NUMBERS(read, 3, 3),			TRAIL_CALL_READ },
	{ NUMBERS(pread64, 180, 180),		TRAIL_CALL_READ },
	{ NUMBERS(write, 4, 4),			TRAIL_CALL_WRITE },
	{ NUMBERS(pwrite64, 181, 181),		TRAIL_CALL_WRITE },
	{ NUMBERS(readv, 145, 145),		TRAIL_CALL_READ },
	{ NUMBERS(preadv, 333, 361),		TRAIL_CALL_READ },
	{ NUMBERS(preadv2, 378, 392),		TRAIL_CALL_READ },
	{ NUMBERS(writev, 146, 146),		TRAIL_CALL_WRITE },
	{ NUMBERS(pwritev, 334, 362),		TRAIL_CALL_WRITE },
	{ NUMBERS(pwritev2, 379, 393),		TRAIL_CALL_WRITE },
	{ NUMBERS(madvise, 219, 220),		TRAIL_CALL_ADVICE },
	{ NUMBERS(readahead, 225, 225),		TRAIL_CALL_ADVICE },
	{ NUMBERS(fadvise64, 250, 270),		TRAIL_CALL_ADVICE },
	{ NUMBERS(fadvise64, 272, 270),		TRAIL_CALL_ADVICE },
	{ NUMBERS(sendfile, 187, 187),		TRAIL_CALL_TRANSFER },
	{ NUMBERS(sendfile, 239, 239),		TRAIL_CALL_TRANSFER },
	{ NUMBERS(splice, 313, 340),		TRAIL_CALL_TRANSFER },
	{ NUMBERS(copy_file_range, 377, 391),	TRAIL_CALL_TRANSFER },
	{ NUMBERS(execve, 11, 11),		TRAIL_CALL_EXEC },
	{ NUMBERS(execveat, 358, 387),		TRAIL_CALL_EXEC },
	{ NUMBERS(fallocate, 324, 352),		TRAIL_CALL_FALLOCATE },
	{ NUMBERS(mmap, 192, 192),		TRAIL_CALL_MAP },
	{ { PROCESS_MADVISE, PROCESS_MADVISE },	TRAIL_CALL_ADVICE },
};

/* The same by ABI and number, as every event needs it. */
static u8 call_of[2][NR_NUMBERS] __read_mostly;

void __init trail_syscalls_init(void)
{
	unsigned int i;

	memset(call_of, TRAIL_CALL_OTHER, sizeof(call_of));
	for (i = 0; i < ARRAY_SIZE(calls); i++) {
		call_of[false][calls[i].numbers[false]] = calls[i].call;
		call_of[true][calls[i].numbers[true]] = calls[i].call;
	}
}

#if defined(CONFIG_X86_64)

static int syscall_number(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

#elif defined(CONFIG_ARM64)

static int syscall_number(const struct pt_regs *regs)
{
	return regs->syscallno;
}

#else

#define ARM_SVC		0xef000000
#define THUMB_SVC	0xdf00

/* Nothing records how the task entered, so look at the instruction before pc. */
static int syscall_number(const struct pt_regs *regs)
{
	size_t size = thumb_mode(regs) ? 2 : 4;
	u32 instruction = 0;

	if (!trail_read_user(&instruction, regs->ARM_pc - size, size) ||
	    instruction != (thumb_mode(regs) ? THUMB_SVC : ARM_SVC))
		return NO_NUMBER;
	return regs->ARM_r7;
}

#endif

/* Only with a user context. */
enum trail_call trail_syscall_of(const struct pt_regs *regs)
{
	int number = syscall_number(regs);
	u8 call;

	if (number < 0)
		return TRAIL_CALL_NONE;
	/* The number is the user's, so not even a mispredicted branch may let it out of bounds. */
	call = READ_ONCE(call_of[!!in_compat_syscall()][number % NR_NUMBERS]);
	return number < NR_NUMBERS ? call : TRAIL_CALL_OTHER;
}

enum trail_call trail_syscall_current(void)
{
	return trail_has_user_context() ? trail_syscall_of(task_pt_regs(current)) : TRAIL_CALL_NONE;
}
