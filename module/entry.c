// SPDX-License-Identifier: GPL-2.0
/* What the target's thread is doing in the kernel, and the stacks that brought it there. */
#include "entry.h"

/* Faults, reads and writes each bump a counter of the task's as they end. */
static unsigned long entries_counted(void)
{
	unsigned long count = current->min_flt + current->maj_flt;

#ifdef CONFIG_TASK_XACCT
	count += current->ioac.syscr + current->ioac.syscw;
#endif
	return count;
}

static bool keys_equal(const struct trail_entry_key *a, const struct trail_entry_key *b)
{
	return a->count == b->count && a->pc == b->pc && a->sp == b->sp;
}

static struct trail_entry_key current_key(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return (struct trail_entry_key){
		instruction_pointer(regs), user_stack_pointer(regs), entries_counted()
	};
}

bool __trail_entry_begin(struct trail_entry *entry, struct trail_session *session)
{
	bool user_context;

	if (!READ_ONCE(session->counting))
		return false;
	if (likely(!trail_candidates_are_open(&session->arming.candidates)))
		entry->process = trail_tasks_current(&session->tasks);
	else if (in_task())
		entry->process = trail_arming_current(session);
	if (!entry->process || !in_task())
		return false;

	user_context = trail_has_user_context();
	entry->session = session;
	entry->ticket = entry->process->ticket;
	entry->cpu = &session->cpus[smp_processor_id()];
	entry->thread = trail_tasks_thread(&session->tasks, entry->ticket, &entry->cpu->spare_thread);
	entry->epoch = READ_ONCE(session->epoch);
	if (current->in_execve)
		entry->call = TRAIL_CALL_EXEC;
	else
		entry->call = user_context ? trail_syscall_of(task_pt_regs(current)) : TRAIL_CALL_NONE;
	/* During an exec the registers are the old program's, and the memory the new one's. */
	entry->has_user_stack = user_context && entry->call != TRAIL_CALL_EXEC;
	entry->under_irq_lock = false;
	entry->key = current_key();

	if (unlikely(entry->cpu->epoch != entry->epoch)) {
		trail_user_stack_forget(&entry->cpu->user_stack);
		trail_kernel_stacks_forget(&entry->cpu->kernel_stacks);
		entry->cpu->epoch = entry->epoch;
	}
	return true;
}

bool trail_entry_is_in_fault(const struct trail_entry *entry)
{
	const struct trail_fault *fault = &entry->thread->fault;

	return TRAIL_FAULTS_REPORTED_FIRST && fault->pending && keys_equal(&fault->key, &entry->key);
}

/* trail_events_write(), in the thread's name. */
bool trail_entry_write(struct trail_entry *entry, struct pagetrail_record *record, size_t size,
		       const struct trail_tail *tail)
{
	record->pid = entry->thread->pid;
	record->tid = entry->thread->tid;
	return trail_events_write(&entry->cpu->events, record, size, tail);
}

/* memcmp() would be a call, at every event. */
static bool thread_is_announced(const struct trail_entry *entry)
{
	u64 known[2], now[2];

	BUILD_BUG_ON(sizeof(now) != TASK_COMM_LEN);
	memcpy(known, entry->thread->comm, sizeof(known));
	memcpy(now, current->comm, sizeof(now));
	return entry->thread->epoch == entry->epoch && known[0] == now[0] && known[1] == now[1];
}

static noinline bool announce_thread(struct trail_entry *entry)
{
	struct pagetrail_thread record = { .header.type = PAGETRAIL_RECORD_THREAD };
	struct trail_thread *thread = entry->thread;
	char comm[TASK_COMM_LEN];

	memcpy(comm, current->comm, sizeof(comm));
	record.header.flags = thread->first ? PAGETRAIL_THREAD_FIRST : 0;
	trail_copy_comm(record.comm, comm);
	if (!trail_entry_write(entry, &record.header, sizeof(record), NULL))
		return false;

	memcpy(thread->comm, comm, sizeof(comm));
	thread->epoch = entry->epoch;
	thread->first = false;
	thread->stack_key_valid = false;
	thread->stack_cpu = NULL;
	return true;
}

/*
 * Equal registers alone prove nothing, as two callers can have them.  They do
 * in an entry that bumps the key's count when it ends.
 */
static __always_inline bool key_is_proof(const struct trail_entry *entry)
{
	if (entry->call == TRAIL_CALL_READ || entry->call == TRAIL_CALL_WRITE)
		return IS_ENABLED(CONFIG_TASK_XACCT);
	return entry->call == TRAIL_CALL_NONE && trail_entry_is_in_fault(entry) &&
	       entry->thread->fault.from_user;
}

/* On another CPU, an event may still be open that has the thread's earlier stack. */
static __always_inline bool stack_is_announced(const struct trail_entry *entry)
{
	const struct trail_thread *thread = entry->thread;

	return thread->stack_key_valid && thread->stack_cpu == entry->cpu &&
	       keys_equal(&thread->stack_key, &entry->key) && key_is_proof(entry);
}

/*
 * Whether an entry that an earlier probe described still holds in full, given
 * that the CPU and the pid are the same.  A fault that fails bumps no count, so a
 * system call could have its key.
 */
bool trail_entry_lasts(const struct trail_entry *entry)
{
	struct trail_entry_key key = current_key();

	return keys_equal(&key, &entry->key) && entry->thread->start_time == current->start_time &&
	       entry->thread != &entry->cpu->spare_thread && stack_is_announced(entry) &&
	       READ_ONCE(entry->session->counting) && !READ_ONCE(entry->process->is_candidate) &&
	       entry->process->ticket == entry->ticket &&
	       READ_ONCE(entry->session->epoch) == entry->epoch &&
	       (entry->call != TRAIL_CALL_NONE || trail_syscall_current() == TRAIL_CALL_NONE);
}

static bool announce_user_stack(struct trail_entry *entry)
{
	struct trail_thread *thread = entry->thread;

	if (stack_is_announced(entry))
		return true;

	thread->stack_key_valid = false;
	if (!trail_user_stack_record(entry))
		return false;
	thread->stack_key = entry->key;
	thread->stack_key_valid = key_is_proof(entry);
	return true;
}

/*
 * Writes the records that an event will refer to, and fills in the references.
 * Returns false if the ring had no room for them.
 */
bool trail_entry_describe(struct trail_entry *entry, struct pagetrail_event *event,
			  bool with_kernel_stack)
{
	int slot = 0;

	event->header.pid = entry->thread->pid;
	event->header.tid = entry->thread->tid;
	event->header.flags |= trail_ticket_flags(entry->ticket);
	if (entry->call == TRAIL_CALL_EXEC)
		event->header.flags |= PAGETRAIL_EVENT_IN_EXEC;
	if (entry->has_user_stack)
		event->header.flags |= PAGETRAIL_EVENT_USER_STACK;

	if (trail_ring_is_jammed(&entry->cpu->events.ring) ||
	    (!thread_is_announced(entry) && !announce_thread(entry)) ||
	    (entry->has_user_stack && !announce_user_stack(entry)))
		return false;
	if (with_kernel_stack)
		slot = trail_kernel_stack_record(entry);
	event->kernel_stack = max(slot, 0);
	return slot >= 0;
}

/* Records an event that needs no stack; see trail_events_put(). */
void trail_entry_put(struct trail_entry *entry, struct pagetrail_event *event, u64 stamp)
{
	event->header.pid = entry->thread->pid;
	event->header.tid = entry->thread->tid;
	event->header.flags |= trail_ticket_flags(entry->ticket);
	trail_events_put(&entry->cpu->events, event, stamp);
}

/* Some pages, of any file, may have been reached unseen. */
void trail_entry_put_unresolved(struct trail_entry *entry)
{
	struct pagetrail_event event = { .header.type = PAGETRAIL_RECORD_UNRESOLVED, .pages = 1 };

	trail_entry_put(entry, &event, 0);
}
