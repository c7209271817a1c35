// SPDX-License-Identifier: GPL-2.0
/* The kernel has had a siginfo of its own since 4.20. */
#include <linux/sched.h>
#include <linux/signal.h>

int probe(struct kernel_siginfo *info);
int probe(struct kernel_siginfo *info)
{
	return info->si_code;
}
