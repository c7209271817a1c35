/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that a session needs to record stacks. */
#ifndef TRAIL_STACKS_H
#define TRAIL_STACKS_H

#include "stacks/kernel_stack.h"
#include "stacks/user_stack.h"

/* Only for probes in task context on this CPU, with preemption off. */
struct trail_cpu_stacks {
	unsigned int epoch;
	struct trail_user_stack user;
	struct trail_kernel_stacks kernel;
} ____cacheline_aligned;

struct trail_stacks {
	struct trail_cpu_stacks *cpus;
	u32 size;		/* the most bytes copied from a user stack */
	struct trail_code code;
};

/* @stacks is zeroed.  Destroy it also after a failure. */
int trail_stacks_init(struct trail_stacks *stacks, u32 size);
void trail_stacks_destroy(struct trail_stacks *stacks);

/* In a new epoch, it forgets what the ring's last reader has seen. */
static inline struct trail_cpu_stacks *trail_stacks_of(struct trail_stacks *stacks, unsigned int cpu,
						       unsigned int epoch)
{
	struct trail_cpu_stacks *own = &stacks->cpus[cpu];

	if (unlikely(own->epoch != epoch)) {
		trail_user_stack_forget(&own->user);
		trail_kernel_stacks_forget(&own->kernel);
		own->epoch = epoch;
	}
	return own;
}

#endif
