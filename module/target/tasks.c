// SPDX-License-Identifier: GPL-2.0
/*
 * Which tasks are the target's.  No reference to a task is held: a pid and a
 * start time identify it, also across an exec from a thread and pid reuse.
 */
#include <linux/ktime.h>
#include <linux/log2.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/syscalls.h"
#include "target/tasks.h"

#define WAYS			TRAIL_SET_SIZE
#define MIN_THREADS		2048UL
#define MAX_THREADS		16384UL
/* A wide session has a slot for a thread for each this much RAM. */
#define BYTES_PER_THREAD	SZ_256K

static void set_key(pid_t *keys, u8 *sets, unsigned int slot, pid_t key)
{
	WRITE_ONCE(sets[slot / WAYS], sets[slot / WAYS] + !!key - !!keys[slot]);
	/* Pairs with next_slot() and unread_mm_of(): the slot is filled in before its key shows. */
	smp_store_release(&keys[slot], key);
}

/* Returns the first slot from @slot on that has a key, or @nr_slots.  @sets is aligned to a word. */
static unsigned int next_slot(const pid_t *keys, const u8 *sets, unsigned int nr_slots, unsigned int slot)
{
	const unsigned int slots_per_word = WAYS * sizeof(long);
	const unsigned long *words = (const unsigned long *)sets;
	unsigned long word;

	for (word = slot / slots_per_word; word < nr_slots / slots_per_word; word++) {
		if (!READ_ONCE(words[word]))
			continue;
		for (slot = max_t(unsigned int, slot, word * slots_per_word); slot / slots_per_word == word; slot++) {
			if (!READ_ONCE(sets[slot / WAYS]))
				slot |= WAYS - 1;
			/* Pairs with set_key(). */
			else if (smp_load_acquire(&keys[slot]))
				return slot;
		}
	}
	return nr_slots;
}

#define for_each_slot(slot, keys, sets, nr_slots) \
	for (slot = 0; (slot = next_slot(keys, sets, nr_slots, slot)) < (nr_slots); slot++)
#define for_each_process_slot(slot, tasks) \
	for_each_slot(slot, (tasks)->process_keys, (tasks)->process_sets, TRAIL_MAX_PROCESSES)
#define for_each_thread_slot(slot, tasks) \
	for_each_slot(slot, (tasks)->thread_keys, (tasks)->thread_sets, (tasks)->max_threads)

struct trail_process *trail_tasks_find(struct trail_tasks *tasks, const struct task_struct *task)
{
	int slot = trail_find_slot(tasks->process_keys, TRAIL_MAX_PROCESSES, task->tgid, task->tgid);

	if (slot < 0 || !task->tgid)
		return NULL;
	if (READ_ONCE(tasks->processes[slot].start_time) != READ_ONCE(task->group_leader)->start_time)
		return NULL;
	/* Pairs with init_process(), which a slot may go through with no change of its key. */
	smp_rmb();
	return &tasks->processes[slot];
}

static bool mark_exited(struct trail_tasks *tasks, struct trail_process *process)
{
	if (process->exited)
		return false;
	process->exited = true;
	if (process->is_candidate)
		return false;
	WRITE_ONCE(tasks->nr_alive, tasks->nr_alive - 1);
	return !tasks->nr_alive;
}

/* An exited process keeps its slot while it can: it may still read as it closes its files. */
static int slot_for_process(struct trail_tasks *tasks, pid_t tgid)
{
	unsigned int first = trail_first_slot(tgid, TRAIL_MAX_PROCESSES), way;
	int slot = trail_find_slot(tasks->process_keys, TRAIL_MAX_PROCESSES, tgid, tgid);

	if (slot >= 0) {
		mark_exited(tasks, &tasks->processes[slot]);
		return slot;
	}
	slot = trail_find_slot(tasks->process_keys, TRAIL_MAX_PROCESSES, tgid, 0);
	for (way = 0; slot < 0 && way < WAYS; way++)
		if (tasks->processes[first + way].exited)
			slot = first + way;
	return slot;
}

static void init_process(struct trail_process *process, struct task_struct *task, u32 owner,
			 bool is_candidate)
{
	/* Those who find the slot by its old key compare the start time, which is 0 meanwhile. */
	data_race(memset(process, 0, sizeof(*process)));
	WRITE_ONCE(process->owner, owner);
	WRITE_ONCE(process->is_candidate, is_candidate);
	/* Pairs with trail_tasks_find(). */
	smp_wmb();
	WRITE_ONCE(process->start_time, READ_ONCE(task->group_leader)->start_time);
}

static struct trail_process *add_process(struct trail_tasks *tasks, struct task_struct *task,
					 u32 owner, bool is_candidate)
{
	struct trail_process *process;
	unsigned long flags;
	int slot;

	raw_spin_lock_irqsave(&tasks->lock, flags);
	process = trail_tasks_find(tasks, task);
	if (process)
		goto unlock;
	slot = slot_for_process(tasks, task->tgid);
	if (slot < 0) {
		WRITE_ONCE(tasks->nr_untracked,
			   tasks->nr_untracked + (!is_candidate && !tasks->spare_processes));
		goto unlock;
	}
	process = &tasks->processes[slot];
	if (tasks->process_keys[slot] && READ_ONCE(process->unread_mm) && !process->is_candidate)
		WRITE_ONCE(tasks->lost_unread_mm, true);
	/* Pairs with trail_touches_finish(): that is seen before unread_mm is cleared. */
	smp_wmb();
	init_process(process, task, owner, is_candidate);
	set_key(tasks->process_keys, tasks->process_sets, slot, task->tgid);
	WRITE_ONCE(tasks->nr_alive, tasks->nr_alive + !is_candidate);
unlock:
	raw_spin_unlock_irqrestore(&tasks->lock, flags);
	return process;
}

/* With no slot, it gets a spare one: only its first mappings are listed, but nothing is miscounted. */
struct trail_process *trail_tasks_add_current(struct trail_tasks *tasks)
{
	struct trail_process *process = trail_tasks_find(tasks, current);

	if (likely(process) || !current->tgid)
		return process;
	process = add_process(tasks, current, 0, false);
	if (!process) {
		process = &tasks->spare_processes[smp_processor_id()];
		init_process(process, current, 0, false);
		process->epoch = UINT_MAX;
	}
	return process;
}

static struct trail_process *add_child(struct trail_tasks *tasks, const struct trail_process *parent,
				       struct task_struct *child)
{
	if (!parent || READ_ONCE(parent->is_candidate))
		return NULL;
	return add_process(tasks, child, parent->owner, false);
}

bool trail_tasks_have_unread(struct trail_tasks *tasks)
{
	unsigned int slot;

	for_each_process_slot(slot, tasks)
		if (READ_ONCE(tasks->processes[slot].unread_mm) && !READ_ONCE(tasks->processes[slot].is_candidate))
			return true;
	return false;
}

pid_t trail_tasks_next_unlisted(struct trail_tasks *tasks, unsigned int *slot)
{
	while ((*slot = next_slot(tasks->process_keys, tasks->process_sets, TRAIL_MAX_PROCESSES, *slot)) <
	       TRAIL_MAX_PROCESSES) {
		pid_t tgid = READ_ONCE(tasks->process_keys[*slot]);

		/* The slot may be changing hands, and the caller looks the process up again. */
		if (data_race(tasks->processes[(*slot)++].code.resume) && tgid)
			return tgid;
	}
	return 0;
}

bool trail_tasks_add_candidate(struct trail_tasks *tasks, struct task_struct *task, u32 owner)
{
	return add_process(tasks, task, owner, true);
}

static int candidate_slot(struct trail_tasks *tasks, pid_t tgid, u32 owner)
{
	int slot = trail_find_slot(tasks->process_keys, TRAIL_MAX_PROCESSES, tgid, tgid);

	return slot >= 0 && tasks->processes[slot].owner == owner ? slot : -1;
}

/* Context: Interrupts are off. */
void trail_tasks_drop_candidate(struct trail_tasks *tasks, pid_t tgid, u32 owner)
{
	int slot;

	raw_spin_lock(&tasks->lock);
	slot = candidate_slot(tasks, tgid, owner);
	if (slot >= 0)
		set_key(tasks->process_keys, tasks->process_sets, slot, 0);
	raw_spin_unlock(&tasks->lock);
}

/* Makes it the target, which may be gone by now.  Context: Interrupts are off. */
void trail_tasks_promote_candidate(struct trail_tasks *tasks, pid_t tgid, u32 owner,
				   unsigned int nr_children)
{
	int slot;

	raw_spin_lock(&tasks->lock);
	WRITE_ONCE(tasks->nr_untracked, nr_children);
	slot = candidate_slot(tasks, tgid, owner);
	if (slot >= 0)
		WRITE_ONCE(tasks->processes[slot].is_candidate, false);
	WRITE_ONCE(tasks->nr_alive, slot >= 0 && !tasks->processes[slot].exited);
	raw_spin_unlock(&tasks->lock);
}

static unsigned int threads_for_ram(void)
{
	struct sysinfo memory;

	si_meminfo(&memory);
	return rounddown_pow_of_two(clamp(memory.totalram / (BYTES_PER_THREAD / PAGE_SIZE), MIN_THREADS,
					  MAX_THREADS));
}

int trail_tasks_init(struct trail_tasks *tasks, u32 start_flags, bool wide, struct trail_reserve *reserve)
{
	raw_spin_lock_init(&tasks->lock);
	tasks->starter = get_pid(task_tgid(current));
	tasks->namespace = task_active_pid_ns(current);
	tasks->follow_children = !wide && !(start_flags & PAGETRAIL_START_NO_CHILDREN);
	tasks->follow_older_children = tasks->follow_children &&
		!(start_flags & (PAGETRAIL_START_NEW_CHILDREN | PAGETRAIL_START_ON_EXEC));
	tasks->start_ns = ktime_get_ns();

	tasks->max_threads = wide ? threads_for_ram() : MIN_THREADS;
	tasks->reserve = reserve;
	tasks->threads = vzalloc(tasks->max_threads * sizeof(*tasks->threads));
	tasks->spare_threads = kcalloc(nr_cpu_ids, sizeof(*tasks->spare_threads), GFP_KERNEL);
	tasks->thread_keys = vzalloc(tasks->max_threads * sizeof(*tasks->thread_keys));
	tasks->thread_sets = kzalloc(tasks->max_threads / WAYS, GFP_KERNEL);
	if (wide)
		tasks->spare_processes = kcalloc(nr_cpu_ids, sizeof(*tasks->spare_processes), GFP_KERNEL);
	return tasks->threads && tasks->spare_threads && tasks->thread_keys && tasks->thread_sets &&
	       (!wide || tasks->spare_processes) ? 0 : -ENOMEM;
}

void trail_tasks_destroy(struct trail_tasks *tasks)
{
	kfree(tasks->spare_processes);
	kfree(tasks->thread_sets);
	vfree(tasks->thread_keys);
	kfree(tasks->spare_threads);
	vfree(tasks->threads);
	put_pid(tasks->starter);
}

static bool is_live_program(struct task_struct *task)
{
	return !(READ_ONCE(task->flags) & PF_KTHREAD) && atomic_read(&task->signal->live);
}

/*
 * Adds the process that has the thread @pid in the caller's namespace, before any
 * hook is attached.  Returns the process's own pid there, or 0 if there is none.
 */
pid_t trail_tasks_add_target(struct trail_tasks *tasks, pid_t pid, bool from_exec)
{
	struct trail_process *process = NULL;
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task && is_live_program(task))
		process = add_process(tasks, task, 0, false);
	if (process) {
		process->waiting = from_exec;
		process->waiting_exec_id = task->self_exec_id;
	}
	pid = process ? task_tgid_nr_ns(task, tasks->namespace) : 0;
	rcu_read_unlock();
	return pid;
}

/*
 * Adds the descendants that the fork hook, which is attached by now, came too late for.
 * One pass is enough: a parent comes before its children in the list of processes.
 */
void trail_tasks_add_descendants(struct trail_tasks *tasks)
{
	struct task_struct *task;

	if (!tasks->follow_older_children)
		return;
	rcu_read_lock();
	for_each_process(task)
		if (is_live_program(task) && pid_alive(task) && task_tgid(task) != tasks->starter)
			add_child(tasks, trail_tasks_find(tasks, rcu_dereference(task->real_parent)), task);
	rcu_read_unlock();
}

/*
 * With no fork tracepoint, a child is found at the first fault after the fork.
 * Its own, or its parent's, comes at once, because their stack is copy-on-write.
 */
static struct trail_process *adopt_current(struct trail_tasks *tasks)
{
	struct trail_process *process;

	if (!tasks->follow_children || current->group_leader->start_time < tasks->start_ns)
		return NULL;
	rcu_read_lock();
	process = add_child(tasks, trail_tasks_find(tasks, rcu_dereference(current->real_parent)), current);
	rcu_read_unlock();
	return process;
}

/* The list cannot be walked without tasklist_lock, but RCU keeps its last task alive. */
static void adopt_youngest_child(struct trail_tasks *tasks, const struct trail_process *parent)
{
	struct task_struct *child;
	struct list_head *last;

	rcu_read_lock();
	last = READ_ONCE(current->children.prev);
	child = last == &current->children ? NULL : list_entry(last, struct task_struct, sibling);
	if (child && child->start_time >= tasks->start_ns && !trail_tasks_find(tasks, child))
		add_child(tasks, parent, child);
	rcu_read_unlock();
}

/* The filter that every add and fault in the system passes.  NULL for a bystander. */
struct trail_process *trail_tasks_current(struct trail_tasks *tasks)
{
	struct trail_process *process = trail_tasks_find(tasks, current);

	if (!process)
		return IS_ENABLED(CONFIG_TRACEPOINTS) ? NULL : adopt_current(tasks);
	if (unlikely(READ_ONCE(process->waiting))) {
		if ((u32)current->self_exec_id != process->waiting_exec_id)
			WRITE_ONCE(process->waiting, false);
		else if (!current->in_execve && trail_syscall_current() != TRAIL_CALL_EXEC)
			return NULL;
	}
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) && tasks->follow_children)
		adopt_youngest_child(tasks, process);
	return process;
}

static void init_thread(struct trail_tasks *tasks, struct trail_thread *thread, u32 owner, bool is_spare)
{
	*thread = (struct trail_thread){
		.start_time = current->start_time,
		.owner = owner,
		.pid = task_tgid_nr_ns(current, tasks->namespace),
		.tid = task_pid_nr_ns(current, tasks->namespace),
		.first = !is_spare,
		.is_spare = is_spare,
	};
	raw_spin_lock_init(&thread->access.lock);
}

static struct trail_thread *claim_thread_slot(struct trail_tasks *tasks, u32 owner)
{
	struct trail_thread *thread = NULL;
	unsigned long flags;
	int slot;

	raw_spin_lock_irqsave(&tasks->lock, flags);
	slot = trail_find_slot(tasks->thread_keys, tasks->max_threads, current->pid, current->pid);
	if (slot < 0)
		slot = trail_find_slot(tasks->thread_keys, tasks->max_threads, current->pid, 0);
	if (slot >= 0 && !tasks->threads[slot])
		tasks->threads[slot] = trail_reserve_take(tasks->reserve, sizeof(*thread), false);
	if (slot >= 0 && tasks->threads[slot]) {
		thread = tasks->threads[slot];
		init_thread(tasks, thread, owner, false);
		set_key(tasks->thread_keys, tasks->thread_sets, slot, current->pid);
	}
	raw_spin_unlock_irqrestore(&tasks->lock, flags);
	return thread;
}

static struct trail_thread *new_thread(struct trail_tasks *tasks, u32 owner)
{
	struct trail_thread *thread = current->flags & PF_EXITING ? NULL :
								    claim_thread_slot(tasks, owner);

	if (!thread) {
		thread = &tasks->spare_threads[smp_processor_id()];
		init_thread(tasks, thread, owner, true);
	}
	return thread;
}

/*
 * Returns the current thread's state.  When the table is full that is a spare one:
 * nothing is shared between events, but nothing is miscounted.
 */
struct trail_thread *trail_tasks_thread(struct trail_tasks *tasks, u32 owner)
{
	struct trail_thread *thread = trail_tasks_find_thread(tasks, current);

	return thread && thread->owner == owner ? thread : new_thread(tasks, owner);
}

static void free_current_thread(struct trail_tasks *tasks)
{
	int slot = trail_find_slot(tasks->thread_keys, tasks->max_threads, current->pid, current->pid);

	if (slot >= 0)
		set_key(tasks->thread_keys, tasks->thread_sets, slot, 0);
}

/* Context: Interrupts are off. */
void trail_tasks_drop_current_thread(struct trail_tasks *tasks)
{
	raw_spin_lock(&tasks->lock);
	free_current_thread(tasks);
	raw_spin_unlock(&tasks->lock);
}

/* @numbers has a bit for each candidate that was dropped, and that no probe follows any more. */
void trail_tasks_drop_threads(struct trail_tasks *tasks, const unsigned long *numbers)
{
	unsigned int slot;

	for (slot = 0; slot < tasks->max_threads; slot++) {
		if (!READ_ONCE(tasks->thread_keys[slot]))
			continue;
		raw_spin_lock_irq(&tasks->lock);
		if (test_bit(trail_owner_number(tasks->threads[slot]->owner), numbers))
			set_key(tasks->thread_keys, tasks->thread_sets, slot, 0);
		raw_spin_unlock_irq(&tasks->lock);
	}
}

void trail_tasks_fork(struct trail_tasks *tasks, struct task_struct *child)
{
	if (tasks->follow_children && child->tgid != current->tgid)
		add_child(tasks, trail_tasks_current(tasks), child);
}

bool trail_tasks_exit(struct trail_tasks *tasks)
{
	struct trail_process *process = trail_tasks_find(tasks, current);
	unsigned long flags;
	bool last = false;

	/* A candidate that was dropped has lost its own slot, but not yet those of its threads. */
	if (!process && trail_find_slot(tasks->thread_keys, tasks->max_threads, current->pid, current->pid) < 0)
		return false;
	raw_spin_lock_irqsave(&tasks->lock, flags);
	free_current_thread(tasks);
	/* Another of its threads may have let the slot go to a new process. */
	if (process && !atomic_read(&current->signal->live) && process == trail_tasks_find(tasks, current))
		last = mark_exited(tasks, process);
	raw_spin_unlock_irqrestore(&tasks->lock, flags);
	return last;
}

static struct task_struct *task_with_pid(pid_t pid)
{
	return pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
}

void trail_tasks_visit_processes(struct trail_tasks *tasks,
				 void (*visit)(struct task_struct *leader, void *data), void *data)
{
	unsigned int slot;

	for_each_process_slot(slot, tasks) {
		struct trail_process *process = &tasks->processes[slot];
		pid_t tgid = READ_ONCE(tasks->process_keys[slot]);
		struct task_struct *task;

		if (!tgid || READ_ONCE(process->waiting) || READ_ONCE(process->is_candidate))
			continue;
		rcu_read_lock();
		task = task_with_pid(tgid);
		if (task && task->start_time == READ_ONCE(process->start_time))
			visit(task, data);
		rcu_read_unlock();
	}
}

void trail_tasks_visit_accesses(struct trail_tasks *tasks, trail_thread_visitor *visit, void *data)
{
	unsigned int slot;

	for_each_thread_slot(slot, tasks) {
		struct task_struct *task;

		/* The visitor looks again, under the access's lock. */
		if (!data_race(tasks->threads[slot]->access.open))
			continue;
		rcu_read_lock();
		raw_spin_lock_irq(&tasks->lock);
		task = task_with_pid(tasks->thread_keys[slot]);
		if (task && task->start_time == tasks->threads[slot]->start_time)
			visit(tasks->threads[slot], task, data);
		raw_spin_unlock_irq(&tasks->lock);
		rcu_read_unlock();
	}
}

/* The exit probe comes only after the memory is freed, and its records must not be cut off. */
static bool has_exited(struct task_struct *leader)
{
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		return READ_ONCE(leader->exit_state) && thread_group_empty(leader);
	return !atomic_read(&leader->signal->live);
}

static bool reap_process(struct trail_tasks *tasks, unsigned int slot)
{
	struct trail_process *process = &tasks->processes[slot];
	struct task_struct *task = task_with_pid(tasks->process_keys[slot]);

	if (task && task->start_time == process->start_time) {
		if (!has_exited(task))
			return false;
	} else if (!READ_ONCE(process->unread_mm)) {
		set_key(tasks->process_keys, tasks->process_sets, slot, 0);
	}
	return mark_exited(tasks, process);
}

static bool reap_thread(struct trail_tasks *tasks, unsigned int slot)
{
	if (!task_with_pid(tasks->thread_keys[slot]))
		set_key(tasks->thread_keys, tasks->thread_sets, slot, 0);
	return false;
}

static bool reap_table(struct trail_tasks *tasks, const pid_t *keys, const u8 *sets,
		       unsigned int nr_slots,
		       bool (*reap)(struct trail_tasks *tasks, unsigned int slot))
{
	bool last = false;
	unsigned int slot;

	for_each_slot(slot, keys, sets, nr_slots) {
		rcu_read_lock();
		raw_spin_lock_irq(&tasks->lock);
		if (keys[slot] && reap(tasks, slot))
			last = true;
		raw_spin_unlock_irq(&tasks->lock);
		rcu_read_unlock();
	}
	return last;
}

/* Frees the slots of tasks that are gone, and notices the exits that no tracepoint reported. */
bool trail_tasks_reap(struct trail_tasks *tasks)
{
	reap_table(tasks, tasks->thread_keys, tasks->thread_sets, tasks->max_threads, reap_thread);
	return reap_table(tasks, tasks->process_keys, tasks->process_sets, TRAIL_MAX_PROCESSES,
			  reap_process);
}
