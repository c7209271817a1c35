// SPDX-License-Identifier: GPL-2.0
/*
 * The signals by which a program crashes.  A handler may recover, raise the
 * signal again or abort, so each is recorded and the tool decides.
 */
#include <linux/signal.h>

#include "memory.h"
#include "signals.h"

#define FAULT_SIGNALS \
	(sigmask(SIGSEGV) | sigmask(SIGBUS) | sigmask(SIGILL) | sigmask(SIGFPE) | sigmask(SIGTRAP))

bool trail_signal_matters(int signal, const struct kernel_siginfo *info)
{
	/* @info can be one of the small constants SEND_SIG_*. */
	if ((unsigned long)info < PAGE_SIZE || signal <= 0 || signal >= SIGRTMIN ||
	    !(sigmask(signal) & (FAULT_SIGNALS | sigmask(SIGABRT))))
		return false;
	return SI_FROMKERNEL(info) || info->si_pid == task_tgid_vnr(current);
}

void trail_signal_record(struct trail_entry *entry, int signal, const struct kernel_siginfo *info,
			 const struct k_sigaction *action)
{
	bool from_fault = SI_FROMKERNEL(info) && sigmask(signal) & FAULT_SIGNALS;
	struct pagetrail_event event = { .header.type = PAGETRAIL_RECORD_SIGNAL };
	struct pagetrail_signal record = {
		.address = from_fault ? (unsigned long)info->si_addr : 0,
		.signal = signal,
	};

	if (!entry->has_user_stack || action->sa.sa_handler == SIG_IGN)
		return;
	if (from_fault)
		event.header.flags |= PAGETRAIL_EVENT_FROM_FAULT;
	if (action->sa.sa_handler == SIG_DFL)
		event.header.flags |= PAGETRAIL_EVENT_FATAL;
	if (on_sig_stack(entry->key.sp) || sigtestsetmask(&current->blocked, FAULT_SIGNALS))
		event.header.flags |= PAGETRAIL_EVENT_IN_HANDLER;

	/* A fault that failed never ends, and the handler may be anywhere. */
	entry->thread->fault.pending = false;
	entry->under_irq_lock = true;
	trail_memory_record_current(entry);
	if (trail_entry_describe(entry, &event, false)) {
		record.header = event.header;
		if (trail_entry_write(entry, &record.header, sizeof(record), NULL))
			return;
	}
	trail_events_lose(&entry->cpu->events, &event);
}
