/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_USER_STACK_H
#define TRAIL_USER_STACK_H

#include "stacks/links.h"
#include "stacks/mappings.h"

#define TRAIL_MAX_STACK_BLOCKS (PAGETRAIL_MAX_STACK_SIZE / PAGETRAIL_STACK_BLOCK)

/* What is kept for each CPU. */
struct trail_user_stack {
	struct trail_stack_copy copy;
	const struct trail_thread_stack *thread;	/* whose that is */
	struct trail_registers present_registers;	/* scratch space */
	u64 changed[TRAIL_MAX_STACK_BLOCKS / 64];	/* likewise */
	struct trail_links links;
};

/* What is kept for each thread.  It starts as zeros. */
struct trail_thread_stack {
	const struct trail_user_stack *cpu;	/* whose ring has its latest stack, or NULL */
	unsigned int code_changes;		/* its process's, at that time */
	unsigned long vma_start;		/* as last looked up */
	unsigned long vma_end;
};

/* The current thread, whose stack is wanted. */
struct trail_stack_request {
	const struct trail_writer *writer;
	struct trail_user_stack *cpu;
	struct trail_thread_stack *thread;
	struct trail_code *code;
	struct trail_code_map *map;
	unsigned long pc;
	unsigned long sp;
	bool in_syscall;
	bool under_irq_lock;	/* of the kernel's, inside which i_lock may not nest */
};

void trail_user_stack_set_vma(struct trail_thread_stack *thread, unsigned long sp,
			      const struct vm_area_struct *vma);
bool trail_user_stack_record(const struct trail_stack_request *request);
void trail_user_stack_forget(struct trail_user_stack *stack);

#endif
