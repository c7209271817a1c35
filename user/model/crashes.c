// SPDX-License-Identifier: GPL-2.0
#include "model/crashes.h"

#include <string.h>

/* Linux's numbers, whatever system reads the recording. */
#define LINUX_SIGHUP	1
#define LINUX_SIGINT	2
#define LINUX_SIGABRT	6
#define LINUX_SIGKILL	9
#define LINUX_SIGPIPE	13
#define LINUX_SIGTERM	15
#define STATUS_SIGNAL	0x7f

/* Other threads can fault before the first has killed them.  Later, the pid is a new process's. */
#define DYING_NS	NSEC_PER_SEC
/* How long a handler may work before it sends the fault's signal to the whole process. */
#define HANDLER_NS	(10 * NSEC_PER_SEC)
/* Beyond these, only the first process of the target is listed. */
#define MAX_DEATHS	1000

static struct signalled_process *process_of(struct crashes *crashes, u32 pid)
{
	u32 id = index_add(&crashes->pids, &pid, sizeof(pid), NULL);

	return vector_at(&crashes->processes, id);
}

void crashes_put_memory(struct crashes *crashes, u32 pid, struct model_memory memory)
{
	process_of(crashes, pid)->memory = memory;
}

static const char *name_at(const struct model *model, u32 stack)
{
	return model->functions.items[model->stacks.items[stack].function].name;
}

/* The code that a handler returns to. */
static bool is_trampoline(const char *name)
{
	return strstr(name, "__restore") || strstr(name, "sa_restorer") || strstr(name, "sigreturn");
}

/*
 * The flag comes from the signal mask, and abort() blocks signals as a handler does.
 * So it counts only where the stack shows a handler too, or is too short to tell.
 */
static bool is_in_handler(const struct model *model, u32 stack, u32 interrupted, u32 flags)
{
	enum frame_kind root = model->functions.items[model->stacks.items[stack].root].kind;
	bool has_trampoline = false;

	for (; stack != NO_ID; stack = model->stacks.items[stack].parent) {
		const char *name = name_at(model, stack);

		has_trampoline |= is_trampoline(name);
		/* In a stripped library the trampoline has no name. */
		if (model->stacks.items[stack].parent == interrupted &&
		    (is_trampoline(name) || strstr(name, "+0x")))
			return true;
	}
	return flags & EVENT_IN_HANDLER && (has_trampoline || root != FRAME_USER);
}

static bool is_sent_again(const struct model_crash *handled, const struct model_crash *fatal)
{
	return handled->signal && fatal->signal == handled->signal &&
	       (fatal->stack == handled->stack || fatal->time_ns - handled->time_ns < HANDLER_NS);
}

/* Whether the fatal signal is what the handler made of the same thread's fault. */
static bool follows_from(const struct model *model, const struct model_crash *handled,
			 const struct model_crash *fatal, u32 flags)
{
	bool in_handler;

	if (!handled->signal)
		return false;
	in_handler = is_in_handler(model, fatal->stack, handled->stack, flags);
	/* Android's handler queues the signal again with the fault's own details. */
	if (flags & EVENT_FROM_FAULT)
		return in_handler && fatal->address == handled->address;
	return in_handler || is_sent_again(handled, fatal);
}

static enum death kind_of(u32 signal, u32 flags)
{
	if (flags & EVENT_OUT_OF_MEMORY)
		return DEATH_OUT_OF_MEMORY;
	if (flags & EVENT_FROM_FAULT)
		return DEATH_FAULT;
	return signal == LINUX_SIGABRT ? DEATH_ABORT : DEATH_SIGNAL;
}

/* Returns its place plus one, or 0. */
static u32 add_death(struct model *model, const struct model_crash *death)
{
	if (model->crashes.count >= MAX_DEATHS && death->pid != model->pid)
		return 0;
	*vector_push(&model->crashes) = *death;
	return model->crashes.count;
}

/* With EXIT events, a process is dying until its own comes. */
static bool is_dying(const struct crashes *crashes, const struct signalled_process *process,
		     u64 time_ns)
{
	return process->death &&
	       (crashes->tables->seen & SEEN_ENDS || time_ns < process->dying_until_ns);
}

static void put_fatal(struct crashes *crashes, struct signalled_process *process,
		      const struct model_crash *death, const struct record *signal)
{
	struct model *model = crashes->tables->model;
	bool in_fault = signal->event.flags & EVENT_FROM_FAULT;

	if (!is_dying(crashes, process, signal->time_ns)) {
		process->death = add_death(model, death);
		process->death_in_fault = in_fault;
	} else if (death->kind == DEATH_OUT_OF_MEMORY && in_fault && !process->death_in_fault) {
		model->crashes.items[process->death - 1] = *death;
		process->death_in_fault = true;
	}
	process->dying_until_ns = signal->time_ns + DYING_NS;
}

void crashes_put_signal(struct crashes *crashes, const struct record *signal)
{
	const struct record_event *event = &signal->event;
	struct tables *tables = crashes->tables;
	struct signalled_process *process = process_of(crashes, event->pid);
	u32 thread = tasks_thread(&tables->tasks, event->pid, event->tid);
	struct model_crash *handled = vector_at(&crashes->handled, thread);
	enum death kind = kind_of(event->value, event->flags);
	struct model_crash death = {
		.time_ns = signal->time_ns,
		.pid = event->pid,
		.tid = event->tid,
		.kind = kind,
		.signal = event->value,
		.address = kind == DEATH_FAULT ? event->index : 0,
		.stack = event->stack == NO_ID ? tables_lost_stack(tables) : event->stack,
		.memory = process->memory,
	};

	if (kind == DEATH_OUT_OF_MEMORY) {
		put_fatal(crashes, process, &death, signal);
		return;
	}
	if (!(event->flags & EVENT_FATAL)) {
		if (kind == DEATH_FAULT)
			process->handled = *handled = death;
		return;
	}
	if (handled->tid == event->tid && follows_from(tables->model, handled, &death, event->flags))
		death = *handled;
	else if (kind != DEATH_FAULT && is_sent_again(&process->handled, &death))
		death = process->handled;	/* kill() lets any thread take it */
	process->handled.signal = handled->signal = 0;
	put_fatal(crashes, process, &death, signal);
}

/* The ordinary ways to end a child, such as the writer of a pipe that nobody reads. */
static bool is_routine(u32 signal)
{
	return signal == LINUX_SIGHUP || signal == LINUX_SIGINT || signal == LINUX_SIGPIPE ||
	       signal == LINUX_SIGTERM;
}

void crashes_put_exit(struct crashes *crashes, const struct record *exit)
{
	const struct record_event *event = &exit->event;
	struct model *model = crashes->tables->model;
	u32 id = index_find(&crashes->pids, &event->pid, sizeof(event->pid));
	u32 signal = event->value & STATUS_SIGNAL;
	bool listed = false;

	if (event->pid == model->pid && !model->has_exit_status) {
		model->has_exit_status = true;
		model->exit_status = event->value;
	}
	if (id != NO_ID) {
		listed = crashes->processes.items[id].death;
		crashes->processes.items[id] = (struct signalled_process){};
	}
	if (listed || !signal || (event->pid != model->pid && is_routine(signal)))
		return;
	add_death(model, &(struct model_crash){
		.time_ns = exit->time_ns,
		.pid = event->pid,
		.tid = event->pid,
		.kind = kind_of(signal, signal == LINUX_SIGKILL ? event->flags & EVENT_OUT_OF_MEMORY : 0),
		.signal = signal,
		.stack = NO_ID,
	});
}

void crashes_deinit(struct crashes *crashes)
{
	index_free(&crashes->pids);
	vector_free(&crashes->processes);
	vector_free(&crashes->handled);
}
