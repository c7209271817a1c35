// SPDX-License-Identifier: GPL-2.0
#include "model/builder.h"

static struct signalled_process *process_of(struct builder *builder, u32 pid)
{
	u32 id = index_add(&builder->crashes.pids, &pid, sizeof(pid), NULL);

	return vector_at(&builder->crashes.processes, id);
}

void crashes_put_memory(struct builder *builder, const struct record *record)
{
	process_of(builder, record->memory.pid)->memory = growth_sample(builder, record);
}

static bool passes_through(const struct model *model, u32 stack, u32 outer)
{
	while (stack != NO_ID && stack > outer)
		stack = model->stacks.items[stack].parent;
	return stack == outer;
}

/* Whether the fatal signal is what the handler made of an earlier fault. */
static bool follows_from(const struct model *model, const struct model_crash *handled,
			 const struct model_crash *fatal, u32 flags)
{
	bool in_handler = handled->tid == fatal->tid &&
			  (flags & EVENT_IN_HANDLER ||
			   passes_through(model, fatal->stack, handled->stack));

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
	struct model *model = builder->model;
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
		if (event->flags & EVENT_FROM_FAULT)
			process->handled = crash;
		return;
	}
	if (follows_from(model, &process->handled, &crash, event->flags))
		crash = process->handled;
	else if (!(event->flags & EVENT_FROM_FAULT))
		return;

	process->handled.signal = 0;
	/* Several threads can fault before the first has killed them all. */
	if (!model->crashes.count || model->crashes.items[model->crashes.count - 1].pid != crash.pid)
		*vector_push(&model->crashes) = crash;
}

void crashes_deinit(struct crashes *crashes)
{
	index_free(&crashes->pids);
	vector_free(&crashes->processes);
}
