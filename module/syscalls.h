/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_SYSCALLS_H
#define TRAIL_SYSCALLS_H

enum trail_call {
	TRAIL_CALL_NONE,	/* the task entered by an exception, or is the kernel's */
	TRAIL_CALL_OTHER,
	TRAIL_CALL_READ,	/* bumps ioac.syscr on its way out */
	TRAIL_CALL_WRITE,	/* bumps ioac.syscw on its way out */
	TRAIL_CALL_TRANSFER,	/* sendfile and its like */
	TRAIL_CALL_ADVICE,
	TRAIL_CALL_EXEC,
	TRAIL_CALL_FALLOCATE,
};

struct pt_regs;

bool trail_has_user_context(void);
enum trail_call trail_syscall_of(const struct pt_regs *regs);
enum trail_call trail_syscall_current(void);

#endif
