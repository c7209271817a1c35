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
	struct trail_cpu_stacks *stacks;
	struct trail_writer writer;
	struct trail_call_key key;
	enum trail_call call;
	bool has_user_stack;
	bool under_irq_lock;	/* of the kernel's, inside which i_lock may not nest */
};

bool __trail_context_begin(struct trail_context *context, struct trail_probes *probes);

/*
 * Returns false, quickly, for a task that is not the target's.  It also does for one
 * that is, in an interrupt or an NMI, and then context->process is set.
 */
static inline bool trail_context_begin(struct trail_context *context, struct trail_probes *probes)
{
	context->process = NULL;
	return !trail_target_ignores_current(probes->target) && __trail_context_begin(context, probes);
}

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

bool trail_context_still_holds(const struct trail_context *context);
bool trail_context_describe(struct trail_context *context, struct pagetrail_event *event,
			    bool with_kernel_stack);

#endif
