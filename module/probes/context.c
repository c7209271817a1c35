// SPDX-License-Identifier: GPL-2.0
/* What the target's thread is doing in the kernel, and the stacks that brought it there. */
#include "probes/context.h"
#include "target/name.h"

bool trail_context_begin(struct trail_context *context, struct trail_probes *probes)
{
	struct trail_writer *writer = &context->writer;
	struct trail_thread *thread;
	struct pt_regs *regs;
	bool user_context;

	/* Pairs with attach() in session.c. */
	if (!smp_load_acquire(&probes->counting)) {
		context->process = NULL;
		return false;
	}
	thread = trail_target_thread(probes->target, &context->process);
	if (!thread)
		return false;

	context->probes = probes;
	context->thread = thread;
	context->nr_probes = ++thread->nr_probes;
	writer->owner = thread->owner;
	writer->pid = thread->pid;
	writer->tid = thread->tid;
	writer->cpu = &probes->store->cpus[smp_processor_id()];
	writer->epoch = READ_ONCE(probes->store->epoch);

	regs = task_pt_regs(current);
	user_context = trail_task_runs_user_code(regs);
	if (unlikely(current->in_execve))
		context->call = TRAIL_CALL_EXEC;
	else
		context->call = likely(user_context) ? trail_syscall_of(regs) : TRAIL_CALL_NONE;
	/* During an exec the registers are the old program's, and the memory the new one's. */
	context->has_user_stack = user_context && context->call != TRAIL_CALL_EXEC;
	context->under_irq_lock = false;
	context->key = (struct trail_call_key){
		.pc = instruction_pointer(regs),
		.sp = user_stack_pointer(regs),
		.count = trail_current_count(),
	};
	return true;
}

static bool name_is_recorded(const struct trail_context *context)
{
	return context->thread->epoch == context->writer.epoch &&
	       trail_comms_equal(context->thread->comm, current->comm);
}

static void fill_command(void *out, const void *data)
{
	const struct pagetrail_process *record = data;

	memcpy(out, record->command, ALIGN(record->command_size, 8));
}

/* A race between its threads only repeats the record. */
static noinline bool record_process(struct trail_context *context)
{
	struct pagetrail_process *record = context->writer.cpu->scratch;
	struct trail_tail tail = { .fill = fill_command, .data = record };
	struct trail_process *process = context->process;
	unsigned int epoch = xchg(&process->epoch, context->writer.epoch);

	*record = (struct pagetrail_process){ .header.type = PAGETRAIL_RECORD_PROCESS };
	record->header.flags = epoch ? 0 : PAGETRAIL_PROCESS_FIRST;
	rcu_read_lock();
	trail_copy_comm(record->comm, READ_ONCE(current->group_leader)->comm);
	if (pid_alive(current))
		record->parent = task_tgid_nr_ns(rcu_dereference(current->real_parent),
						 context->probes->target->tasks.namespace);
	rcu_read_unlock();
	if (context->has_user_stack)
		record->command_size = trail_current_arguments(record->command, PAGETRAIL_COMMAND_SIZE);
	tail.size = ALIGN(record->command_size, 8);
	memset(record->command + record->command_size, 0, tail.size - record->command_size);

	if (!trail_write(&context->writer, &record->header, sizeof(*record), &tail)) {
		WRITE_ONCE(process->epoch, epoch);
		return false;
	}
	WRITE_ONCE(process->command_exec_id, context->has_user_stack ? current->self_exec_id + 1 : 0);
	return true;
}

static noinline bool record_name(struct trail_context *context)
{
	struct pagetrail_thread record = { .header.type = PAGETRAIL_RECORD_THREAD };
	struct trail_thread *thread = context->thread;
	char comm[TASK_COMM_LEN];

	if ((current->pid == current->tgid || READ_ONCE(context->process->epoch) != context->writer.epoch) &&
	    !record_process(context))
		return false;
	trail_read_comm(comm, current);
	record.header.flags = thread->first ? PAGETRAIL_THREAD_FIRST : 0;
	trail_copy_comm(record.comm, comm);
	if (!trail_write(&context->writer, &record.header, sizeof(record), NULL))
		return false;

	memcpy(thread->comm, comm, sizeof(comm));
	thread->epoch = context->writer.epoch;
	thread->first = false;
	thread->stack_key_valid = false;
	thread->stack.cpu = NULL;
	return true;
}

/*
 * Equal registers alone prove nothing, as two callers can have them.  They do in a
 * system call or fault that bumps the key's count when it ends.
 */
static __always_inline bool key_is_proof(const struct trail_context *context)
{
	if (context->call == TRAIL_CALL_READ || context->call == TRAIL_CALL_WRITE)
		return IS_ENABLED(CONFIG_TASK_XACCT);
	return context->call == TRAIL_CALL_NONE && trail_context_is_in_fault(context) &&
	       context->thread->fault.from_user;
}

/* On another CPU, an event may still be open that has the thread's earlier stack. */
static __always_inline bool stack_is_recorded(const struct trail_context *context)
{
	const struct trail_thread *thread = context->thread;

	return thread->stack_key_valid && thread->stack.cpu == &context->stacks->user &&
	       trail_keys_equal(&thread->stack_key, &context->key) && key_is_proof(context);
}

static noinline bool record_user_stack(struct trail_context *context)
{
	struct trail_thread *thread = context->thread;
	const struct trail_stack_request request = {
		.writer = &context->writer,
		.cpu = &context->stacks->user,
		.thread = &thread->stack,
		.code = &context->probes->stacks->code,
		.map = &context->process->code,
		.pc = context->key.pc,
		.sp = context->key.sp,
		.in_syscall = context->call != TRAIL_CALL_NONE,
		.under_irq_lock = context->under_irq_lock,
	};

	thread->stack_key_valid = false;
	if (READ_ONCE(context->process->command_exec_id) != (u32)current->self_exec_id + 1 &&
	    !record_process(context))
		return false;
	if (!trail_user_stack_record(&request))
		return false;
	thread->stack_key = context->key;
	thread->stack_key_valid = key_is_proof(context);
	return true;
}

/* Records the thread's name and user stack, unless the ring has them. */
bool __trail_context_describe(struct trail_context *context)
{
	context->stacks = trail_stacks_of(context->probes->stacks, smp_processor_id(), context->writer.epoch);
	return !trail_ring_is_full(&context->writer.cpu->events.ring) &&
	       (name_is_recorded(context) || record_name(context)) &&
	       (!context->has_user_stack || stack_is_recorded(context) || record_user_stack(context));
}
