// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/builder.h"

/* Other threads can fault before the first has killed them.  Later, the pid is a new process's. */
#define DYING_NS NSEC_PER_SEC

static struct signalled_process *process_of(struct builder *builder, u32 pid)
{
	u32 id = index_add(&builder->crashes.pids, &pid, sizeof(pid), NULL);

	return vector_at(&builder->crashes.processes, id);
}

void crashes_put_memory(struct builder *builder, const struct record *record)
{
	process_of(builder, record->memory.pid)->memory = growth_sample(builder, record);
}

/* The code that a handler returns to, which in a stripped library has no name. */
static bool may_be_trampoline(const char *name)
{
	return strstr(name, "restore") || strstr(name, "sigreturn") || strstr(name, "+0x");
}

static bool interrupts(const struct model *model, u32 stack, u32 interrupted)
{
	for (; stack != NO_ID; stack = model->stacks.items[stack].parent) {
		const struct model_stack *node = &model->stacks.items[stack];

		if (node->parent == interrupted)
			return may_be_trampoline(model->functions.items[node->function].name);
	}
	return false;
}

/* Whether the fatal signal is what the handler made of the same thread's fault. */
static bool follows_from(const struct model *model, const struct model_crash *handled,
			 const struct model_crash *fatal, u32 flags)
{
	bool in_handler = flags & EVENT_IN_HANDLER || interrupts(model, fatal->stack, handled->stack);

	if (!handled->signal)
		return false;
	/* Android's handler queues the signal again with the fault's own details. */
	if (flags & EVENT_FROM_FAULT)
		return in_handler && fatal->address == handled->address;
	return in_handler || fatal->signal == handled->signal;
}

void crashes_put_signal(struct builder *builder, const struct record *signal)
{
	const struct record_event *event = &signal->event;
	struct signalled_process *process = process_of(builder, event->pid);
	u32 thread = builder_thread(builder, event->pid, event->tid);
	struct model_crash *handled = vector_at(&builder->crashes.handled, thread);
	bool from_fault = event->flags & EVENT_FROM_FAULT;
	struct model_crash crash = {
		.time_ns = signal->time_ns,
		.pid = event->pid,
		.tid = event->tid,
		.signal = event->value,
		.address = event->index,
		.stack = event->stack,
		.memory = process->memory,
	};

	if (!(event->flags & EVENT_FATAL)) {
		if (from_fault)
			process->handled = *handled = crash;
		return;
	}
	if (follows_from(builder->model, handled, &crash, event->flags))
		crash = *handled;
	else if (!from_fault && crash.signal && crash.signal == process->handled.signal)
		crash = process->handled;	/* kill() lets any thread take it */
	else if (!from_fault)
		return;

	process->handled.signal = handled->signal = 0;
	if (signal->time_ns >= process->dying_until_ns)
		*vector_push(&builder->model->crashes) = crash;
	process->dying_until_ns = signal->time_ns + DYING_NS;
}

void crashes_deinit(struct crashes *crashes)
{
	index_free(&crashes->pids);
	vector_free(&crashes->processes);
	vector_free(&crashes->handled);
}
