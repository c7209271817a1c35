/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_SYSCALLS_H
#define TRAIL_SYSCALLS_H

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

/* Whether task_pt_regs() describes user code that is running in current->mm. */
static inline bool trail_has_user_context(void)
{
	return current->mm && in_task() &&
	       !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER | PF_EXITING)) &&
	       user_mode(task_pt_regs(current));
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

void trail_syscalls_init(void);
enum trail_call trail_syscall_of(const struct pt_regs *regs);
enum trail_call trail_syscall_current(void);

#endif
