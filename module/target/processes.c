// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

#include "target/processes.h"

#define LOCK_TRIES 500

struct task_struct *trail_process_get(pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

struct mm_struct *trail_process_mm(struct task_struct *leader)
{
	struct mm_struct *mm = NULL;
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(leader, thread) {
		mm = get_task_mm(thread);
		if (mm)
			break;
	}
	rcu_read_unlock();
	return mm;
}

bool trail_process_lock_mm(struct mm_struct *mm)
{
	unsigned int tries;

	for (tries = 0; tries < LOCK_TRIES; tries++) {
		if (trail_mmap_trylock(mm))
			return true;
		usleep_range(USEC_PER_MSEC / 2, USEC_PER_MSEC);
	}
	return false;
}

/* Returns how many there are, which may be more than @room. */
static unsigned int list_processes(pid_t *pids, unsigned int room)
{
	struct task_struct *task;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_process(task) {
		if (count < room)
			pids[count] = task->tgid;
		count++;
	}
	rcu_read_unlock();
	return count;
}

int trail_processes_visit(bool (*visit)(struct task_struct *leader, void *data), void *data)
{
	unsigned int room = list_processes(NULL, 0), count, i;
	pid_t *pids = vmalloc(room * sizeof(*pids));
	bool more = true;

	if (!pids)
		return -ENOMEM;
	count = min(list_processes(pids, room), room);
	for (i = 0; i < count && more; i++) {
		struct task_struct *task = trail_process_get(pids[i]);

		if (task) {
			more = visit(task, data);
			put_task_struct(task);
		}
	}
	vfree(pids);
	return 0;
}
