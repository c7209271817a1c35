// SPDX-License-Identifier: GPL-2.0
/* linux/sched.h was split in 4.11. */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
