// SPDX-License-Identifier: GPL-2.0
/* Which system call the current task is in. */
#include <linux/compat.h>
#include <linux/unistd.h>

#include "syscalls.h"

#define NO_NUMBER		-1
#define PROCESS_MADVISE		440	/* in every ABI, and not in older headers */
#define SENDFILE64		239
#define I386_OLD_FADVISE	250

/* No header gives a module the numbers of the 32-bit ABIs, which never change. */
#define FOR_EACH_CALL(CALL)				\
	/*   name		i386	arm */		\
	CALL(read,		3,	3,	READ)	\
	CALL(readv,		145,	145,	READ)	\
	CALL(pread64,		180,	180,	READ)	\
	CALL(preadv,		333,	361,	READ)	\
	CALL(preadv2,		378,	392,	READ)	\
	CALL(write,		4,	4,	WRITE)	\
	CALL(writev,		146,	146,	WRITE)	\
	CALL(pwrite64,		181,	181,	WRITE)	\
	CALL(pwritev,		334,	362,	WRITE)	\
	CALL(pwritev2,		379,	393,	WRITE)	\
	CALL(madvise,		219,	220,	ADVICE)	\
	CALL(readahead,		225,	225,	ADVICE)	\
	CALL(fadvise64,		272,	270,	ADVICE)	\
	CALL(sendfile,		187,	187,	TRANSFER) \
	CALL(splice,		313,	340,	TRANSFER) \
	CALL(copy_file_range,	377,	391,	TRANSFER) \
	CALL(execve,		11,	11,	EXEC)	\
	CALL(execveat,		358,	387,	EXEC)	\
	CALL(fallocate,		324,	352,	FALLOCATE)

#define CASE_64(name, i386, arm, call)	case __NR_##name: return TRAIL_CALL_##call;
#ifdef CONFIG_X86_64
#define CASE_32(name, i386, arm, call)	case i386: return TRAIL_CALL_##call;
#else
#define CASE_32(name, i386, arm, call)	case arm: return TRAIL_CALL_##call;
#endif

static enum trail_call call_64(int number)
{
	switch (number) {
#ifdef CONFIG_64BIT
	FOR_EACH_CALL(CASE_64)
#endif
	case PROCESS_MADVISE:
		return TRAIL_CALL_ADVICE;
	default:
		return TRAIL_CALL_OTHER;
	}
}

static enum trail_call call_32(int number)
{
	switch (number) {
	FOR_EACH_CALL(CASE_32)
	case SENDFILE64:
		return TRAIL_CALL_TRANSFER;
#ifdef CONFIG_X86_64
	case I386_OLD_FADVISE:
#endif
	case PROCESS_MADVISE:
		return TRAIL_CALL_ADVICE;
	default:
		return TRAIL_CALL_OTHER;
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

	if (number < 0)
		return TRAIL_CALL_NONE;
	return BITS_PER_LONG == 32 || in_compat_syscall() ? call_32(number) : call_64(number);
}

enum trail_call trail_syscall_current(void)
{
	return trail_has_user_context() ? trail_syscall_of(task_pt_regs(current)) : TRAIL_CALL_NONE;
}
