// SPDX-License-Identifier: GPL-2.0
/*
 * How a process ends, and the signals by which it may crash.  A handler may recover,
 * raise the signal again or abort, so each is recorded and the tool decides.
 */
#include <linux/signal.h>

#include "probes/deaths.h"
#include "target/memory.h"

#define FAULT_SIGNALS \
	(sigmask(SIGSEGV) | sigmask(SIGBUS) | sigmask(SIGILL) | sigmask(SIGFPE) | sigmask(SIGTRAP))

static bool is_oom_victim(void)
{
	return READ_ONCE(current->signal->oom_mm);
}

bool trail_signal_matters(int signal, const struct kernel_siginfo *info)
{
	if (signal == SIGKILL)
		return is_oom_victim();
	/* @info can be one of the small constants SEND_SIG_*. */
	if ((unsigned long)info < PAGE_SIZE || signal <= 0 || signal >= SIGRTMIN ||
	    !(sigmask(signal) & (FAULT_SIGNALS | sigmask(SIGABRT))))
		return false;
	return SI_FROMKERNEL(info) || info->si_pid == task_tgid_vnr(current);
}

static void describe_oom_kill(const struct trail_context *context, struct pagetrail_signal *record)
{
	const struct trail_fault *fault = &context->thread->fault;

	record->header.flags = PAGETRAIL_EVENT_OUT_OF_MEMORY | PAGETRAIL_EVENT_FATAL;
	if (context->call == TRAIL_CALL_NONE && trail_context_is_at(context, &fault->key)) {
		record->header.flags |= PAGETRAIL_EVENT_FROM_FAULT;
		record->address = fault->address;
	}
}

static void describe_signal(const struct trail_context *context, const struct kernel_siginfo *info,
			    const struct k_sigaction *action, struct pagetrail_signal *record)
{
	if (SI_FROMKERNEL(info) && sigmask(record->signal) & FAULT_SIGNALS) {
		record->header.flags |= PAGETRAIL_EVENT_FROM_FAULT;
		record->address = (unsigned long)info->si_addr;
	}
	if (action->sa.sa_handler == SIG_DFL)
		record->header.flags |= PAGETRAIL_EVENT_FATAL;
	if (on_sig_stack(context->key.sp) || sigtestsetmask(&current->blocked, FAULT_SIGNALS))
		record->header.flags |= PAGETRAIL_EVENT_IN_HANDLER;
}

/* Context: The thread that takes the signal, under siglock. */
void trail_signal_record(struct trail_context *context, int signal, const struct kernel_siginfo *info,
			 const struct k_sigaction *action)
{
	struct pagetrail_signal record = { .header.type = PAGETRAIL_RECORD_SIGNAL, .signal = signal };
	struct trail_writer *writer = &context->writer;
	struct pagetrail_event event = {};

	if (!context->has_user_stack || action->sa.sa_handler == SIG_IGN)
		return;
	if (signal == SIGKILL)
		describe_oom_kill(context, &record);
	else
		describe_signal(context, info, action, &record);

	/* A fault that failed never ends, and the handler may be anywhere. */
	context->thread->fault.pending = false;
	context->under_irq_lock = true;
	trail_memory_record_current(&context->probes->target->tasks, &writer->cpu->events);
	event.header = record.header;
	if (trail_context_describe(context, &event, false)) {
		record.header.flags = event.header.flags | trail_owner_flags(writer->owner);
		if (trail_write(writer, &record.header, sizeof(record), NULL))
			return;
	}
	trail_put(writer, &event, 0, false);
}

/* Context: A thread that is exiting.  Several may find that all have begun to. */
void trail_exit_record(struct trail_context *context)
{
	const struct signal_struct *group = current->signal;
	struct pagetrail_event event = { .header.type = PAGETRAIL_RECORD_EXIT };

	if (atomic_read(&group->live) || xchg(&context->process->exit_recorded, true))
		return;
	event.index = group->flags & SIGNAL_GROUP_EXIT ? group->group_exit_code : current->exit_code;
	/* The OOM killer also marks a process that is ending anyway. */
	if (event.index == SIGKILL && is_oom_victim())
		event.header.flags = PAGETRAIL_EVENT_OUT_OF_MEMORY;
	trail_put(&context->writer, &event, 0, true);
}
