// SPDX-License-Identifier: GPL-2.0
/* sched_process_exit gained an argument in 6.16. */
#include <linux/sched.h>
#include <trace/events/sched.h>

void probe(void (*callback)(void *data, struct task_struct *task, bool group_dead));
void probe(void (*callback)(void *data, struct task_struct *task, bool group_dead))
{
	check_trace_callback_type_sched_process_exit(callback);
}
