/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_COMPAT_SCHED_H
#define TRAIL_COMPAT_SCHED_H

#include <linux/hardirq.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>

#ifdef HAVE_SPLIT_SCHED_HEADERS
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#endif

/* The default queue was renamed in stable releases, to a name that Android does not export. */
#define trail_workqueue system_highpri_wq

#ifdef HAVE_SYNCHRONIZE_SCHED
#define trail_synchronize_probes() synchronize_sched()
#else
#define trail_synchronize_probes() synchronize_rcu()
#endif

#ifndef HAVE_KERNEL_SIGINFO
#define kernel_siginfo siginfo
#endif

/* 4.9 has none, and some later kernels read the count three times. */
#undef in_task
#define in_task() (!(preempt_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)))

#ifndef PF_IO_WORKER
#define PF_IO_WORKER 0
#endif

#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

#ifndef CONFIG_STACKTRACE
#define stack_trace_save(frames, size, skip) 0
#elif !defined(HAVE_STACK_TRACE_SAVE)
static __always_inline unsigned int stack_trace_save(unsigned long *frames, unsigned int size,
						     unsigned int skip)
{
	struct stack_trace trace = { .entries = frames, .max_entries = size, .skip = skip };

	save_stack_trace(&trace);
	if (trace.nr_entries && frames[trace.nr_entries - 1] == ULONG_MAX)
		trace.nr_entries--;
	return trace.nr_entries;
}
#endif

#endif
