/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_CONTEXT_H
#define TRAIL_CONTEXT_H

#include "core/syscalls.h"
#include "stacks/stacks.h"
#include "target/target.h"

/* What every probe is given. */
struct trail_probes {
	struct trail_target *target;
	struct trail_store *store;
	struct trail_stacks *stacks;
	bool counting;		/* hooks come and go one by one, and this all at once */
	bool reads_touches;	/* from before counting until after it, unless a flag was cleared */
	bool touches_complete;
	u32 fault_around_pages;	/* where no hook measures it */
	u32 anon_interval;
};

/* A thread of the target, inside one of our probes, with preemption off. */
struct trail_context {
	struct trail_probes *probes;
	struct trail_process *process;
	struct trail_thread *thread;
	struct trail_cpu_stacks *stacks;	/* once it has been described */
	struct trail_writer writer;
	struct trail_call_key key;
	enum trail_call call;
	unsigned int nr_probes;	/* the thread's, with this one */
	bool has_user_stack;
	bool under_irq_lock;	/* of the kernel's, inside which i_lock may not nest */
};

/*
 * Returns false for a task that is not the target's.  It also does for one that is, in an
 * interrupt or an NMI, and then context->process is set.  A frequent probe first asks
 * trail_target_ignores_current().
 */
bool trail_context_begin(struct trail_context *context, struct trail_probes *probes);

/* Whether the thread entered the kernel from the same place as when it had @key. */
static inline bool trail_context_is_at(const struct trail_context *context,
				       const struct trail_call_key *key)
{
	return key->pc == context->key.pc && key->sp == context->key.sp;
}

static inline bool trail_keys_equal(const struct trail_call_key *a, const struct trail_call_key *b)
{
	return a->count == b->count && a->pc == b->pc && a->sp == b->sp;
}

static __always_inline bool trail_context_is_in_fault(const struct trail_context *context)
{
	const struct trail_fault *fault = &context->thread->fault;

	return (TRAIL_FAULTS_REPORTED_FIRST || fault->for_gup) && fault->pending &&
	       trail_keys_equal(&fault->key, &context->key);
}

/* Faults, reads and writes each bump a counter of the task's as they end. */
static __always_inline unsigned long trail_current_count(void)
{
	return current->min_flt + current->maj_flt + trail_io_calls(current);
}

/*
 * Whether a context that an earlier probe described still holds in full, given the same CPU
 * and pid, and that its key was proof.  A fault that fails bumps no count, so a system call
 * could have its key; another fault would have passed a probe.
 */
static __always_inline bool trail_context_still_holds(const struct trail_context *context)
{
	const struct trail_probes *probes = context->probes;
	const struct trail_thread *thread = context->thread;
	struct pt_regs *regs = task_pt_regs(current);

	return context->key.count == trail_current_count() && context->key.pc == instruction_pointer(regs) &&
	       context->key.sp == user_stack_pointer(regs) && thread->start_time == current->start_time &&
	       thread->nr_probes == context->nr_probes && READ_ONCE(probes->counting) &&
	       (!context->writer.owner || trail_target_counts(context->process, context->writer.owner)) &&
	       READ_ONCE(probes->store->epoch) == context->writer.epoch &&
	       (context->call != TRAIL_CALL_NONE || trail_syscall_current() == TRAIL_CALL_NONE);
}

/* For one that has just been described: whether its key was proof. */
static inline bool trail_context_can_hold(const struct trail_context *context)
{
	return context->has_user_stack && context->thread->stack_key_valid && !context->thread->is_spare;
}

bool __trail_context_describe(struct trail_context *context);

/*
 * Writes the records that an event will refer to, and fills in the references.
 * Returns false if the ring had no room for them.
 */
static __always_inline bool trail_context_describe(struct trail_context *context,
						   struct pagetrail_event *event, bool with_kernel_stack)
{
	int slot = 0;

	if (context->call == TRAIL_CALL_EXEC)
		event->header.flags |= PAGETRAIL_EVENT_IN_EXEC;
	if (context->has_user_stack)
		event->header.flags |= PAGETRAIL_EVENT_USER_STACK;
	if (!__trail_context_describe(context))
		return false;
	if (with_kernel_stack)
		slot = trail_kernel_stack_record(&context->stacks->kernel, &context->writer);
	event->kernel_stack = max(slot, 0);
	return slot >= 0;
}

#endif
