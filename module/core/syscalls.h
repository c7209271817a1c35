/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_SYSCALLS_H
#define TRAIL_SYSCALLS_H

#include <linux/compat.h>
#include <linux/ptrace.h>

#include "compat/compat.h"

enum trail_call {
	TRAIL_CALL_NONE,	/* the task entered by an exception, or is the kernel's */
	TRAIL_CALL_OTHER,
	TRAIL_CALL_READ,	/* bumps ioac.syscr on its way out */
	TRAIL_CALL_WRITE,	/* bumps ioac.syscw on its way out */
	TRAIL_CALL_TRANSFER,	/* sendfile and its like */
	TRAIL_CALL_ADVICE,
	TRAIL_CALL_EXEC,
	TRAIL_CALL_FALLOCATE,
	TRAIL_CALL_MAP,
};

/* Whether the task's @regs describe user code that is running in current->mm.  Context: A task. */
static __always_inline bool trail_task_runs_user_code(struct pt_regs *regs)
{
	return current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER | PF_EXITING)) &&
	       user_mode(regs);
}

/* Changes at the end of each read or write of the task's, where the kernel counts those. */
static inline unsigned long trail_io_calls(const struct task_struct *task)
{
#ifdef CONFIG_TASK_XACCT
	return READ_ONCE(task->ioac.syscr) + READ_ONCE(task->ioac.syscw);
#else
	return 0;
#endif
}

#define TRAIL_NR_SYSCALLS 512U

extern u8 trail_call_of[2][TRAIL_NR_SYSCALLS];

void trail_syscalls_init(void);

#if defined(CONFIG_X86_64)

static inline int trail_syscall_number(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

#elif defined(CONFIG_ARM64)

static inline int trail_syscall_number(const struct pt_regs *regs)
{
	return regs->syscallno;
}

#else

#define TRAIL_ARM_SVC	0xef000000
#define TRAIL_THUMB_SVC	0xdf00

/* Nothing records how the task entered, so look at the instruction before pc. */
static inline int trail_syscall_number(const struct pt_regs *regs)
{
	size_t size = thumb_mode(regs) ? 2 : 4;
	u32 instruction = 0;

	if (!trail_read_user(&instruction, regs->ARM_pc - size, size) ||
	    instruction != (thumb_mode(regs) ? TRAIL_THUMB_SVC : TRAIL_ARM_SVC))
		return -1;
	return regs->ARM_r7;
}

#endif

/* Only with a user context. */
static __always_inline enum trail_call trail_syscall_of(const struct pt_regs *regs)
{
	int number = trail_syscall_number(regs);
	u8 call;

	if (number < 0)
		return TRAIL_CALL_NONE;
	/* The number is the user's, so not even a mispredicted branch may let it out of bounds. */
	call = READ_ONCE(trail_call_of[!!in_compat_syscall()][number % TRAIL_NR_SYSCALLS]);
	return number < TRAIL_NR_SYSCALLS ? call : TRAIL_CALL_OTHER;
}

static inline enum trail_call trail_syscall_current(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return in_task() && trail_task_runs_user_code(regs) ? trail_syscall_of(regs) : TRAIL_CALL_NONE;
}

#endif
