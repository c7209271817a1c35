// SPDX-License-Identifier: GPL-2.0
#include <linux/vmalloc.h>

#include "stacks/stacks.h"

int trail_stacks_init(struct trail_stacks *stacks, u32 size)
{
	unsigned int cpu;

	stacks->size = size;
	stacks->cpus = vzalloc(nr_cpu_ids * sizeof(*stacks->cpus));
	if (!stacks->cpus)
		return -ENOMEM;
	for (cpu = 0; cpu < nr_cpu_ids; cpu++) {
		struct trail_stack_copy *copy = &stacks->cpus[cpu].user.copy;

		copy->size = size;
		copy->bytes = vmalloc(size);
		if (!copy->bytes)
			return -ENOMEM;
	}
	return 0;
}

void trail_stacks_destroy(struct trail_stacks *stacks)
{
	unsigned int cpu;

	for (cpu = 0; stacks->cpus && cpu < nr_cpu_ids; cpu++)
		vfree(stacks->cpus[cpu].user.copy.bytes);
	vfree(stacks->cpus);
}
