// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that finds no row shares one with the other late threads of its process.  A
 * process that finds none shares one with those of its name, so a build still shows
 * what all its compilers loaded.
 */
#include "model/tasks.h"

#include <string.h>

#define UNNAMED		"[unnamed]"
#define OTHER_PROCESSES	"[other processes]"
#define MOST_NAMES	256
#define RECENT_PIDS	65536

static u32 add_process(struct tasks *tasks, u32 pid, const char *name)
{
	*vector_push(&tasks->model->processes) = (struct model_process){ name, NULL, pid, NO_ID };
	return tasks->model->processes.count - 1;
}

static u32 add_thread(struct tasks *tasks, u32 process, u32 tid, const char *name)
{
	struct model *model = tasks->model;

	*vector_push(&model->threads) =
		(struct model_thread){ name, model->processes.items[process].pid, tid, process, 0 };
	return model->threads.count - 1;
}

u32 tasks_add_marker(struct tasks *tasks, const char *name)
{
	return add_thread(tasks, add_process(tasks, 0, name), 0, name);
}

static u32 shared_process(struct tasks *tasks, const char *name)
{
	bool added;
	u32 *row;

	if (tasks->shared_names.keys.count >= MOST_NAMES &&
	    index_find(&tasks->shared_names, name, strlen(name)) == NO_ID)
		name = OTHER_PROCESSES;
	row = vector_at(&tasks->name_processes, index_add(&tasks->shared_names, name, strlen(name), &added));
	if (added)
		*row = add_process(tasks, 0, model_keep(tasks->model, name));
	tasks->processes_share = true;
	return *row;
}

static u32 *own_row(struct tasks *tasks, u32 pid)
{
	u32 number = index_find(&tasks->pids, &pid, sizeof(pid));

	return number == NO_ID || tasks->pid_processes.items[number] == NO_ID ? NULL :
	       &tasks->pid_processes.items[number];
}

/* Returns NO_ID if there is no room for another. */
static u32 new_process(struct tasks *tasks, u32 pid)
{
	if (tasks->nr_processes >= tasks->limit)
		return NO_ID;
	tasks->nr_processes++;
	return *vector_at(&tasks->pid_processes, index_add(&tasks->pids, &pid, sizeof(pid), NULL)) =
		add_process(tasks, pid, UNNAMED);
}

static u32 find_process(struct tasks *tasks, u32 pid)
{
	const u32 *own = own_row(tasks, pid);
	u32 id = own ? *own : new_process(tasks, pid);
	const struct recent_pid *recent;

	if (id != NO_ID)
		return id;
	recent = vector_at(&tasks->recent, pid % RECENT_PIDS);
	return pid && recent->pid == pid ? recent->process : shared_process(tasks, OTHER_PROCESSES);
}

void tasks_put_process(struct tasks *tasks, const struct record_process *process)
{
	struct model *model = tasks->model;
	u32 *own = own_row(tasks, process->pid), id;
	struct model_process *row;

	/* One that has only evicted so far has a row, but has not been described. */
	if (own && process->flags & PROCESS_FIRST && model->processes.items[*own].parent != NO_ID)
		*own = NO_ID;
	id = own && *own != NO_ID ? *own : new_process(tasks, process->pid);
	if (id == NO_ID) {
		id = shared_process(tasks, process->name);
		*vector_at(&tasks->recent, process->pid % RECENT_PIDS) =
			(struct recent_pid){ process->pid, id };
		return;
	}
	row = &model->processes.items[id];
	row->name = model_keep(model, process->name);
	/* One that is left an orphan keeps the parent that started it. */
	if (row->parent == NO_ID)
		row->parent = process->parent;
	if (*process->command)
		row->command = model_keep(model, process->command);
}

static u32 shared_thread(struct tasks *tasks, u32 process)
{
	u32 *row = vector_at(&tasks->shared_threads, process);

	if (!*row)
		*row = add_thread(tasks, process, 0, "[other threads]") + 1;
	tasks->threads_share = true;
	return *row - 1;
}

static u32 find_thread(struct tasks *tasks, u32 pid, u32 tid, bool first)
{
	u32 number = index_find(&tasks->tids, &tid, sizeof(tid)), process;
	u32 id = number == NO_ID ? NO_ID : tasks->tid_threads.items[number];

	if (id != NO_ID && !first && tasks->model->threads.items[id].pid == pid)
		return id;
	process = find_process(tasks, pid);
	if (tasks->nr_threads >= tasks->limit || tasks->model->processes.items[process].pid != pid) {
		if (number != NO_ID)
			tasks->tid_threads.items[number] = NO_ID;
		return shared_thread(tasks, process);
	}
	tasks->nr_threads++;
	return *vector_at(&tasks->tid_threads, index_add(&tasks->tids, &tid, sizeof(tid), NULL)) =
		add_thread(tasks, process, tid, UNNAMED);
}

u32 tasks_thread(struct tasks *tasks, u32 pid, u32 tid)
{
	return find_thread(tasks, pid, tid, false);
}

void tasks_put_thread(struct tasks *tasks, const struct record_thread *thread)
{
	u32 id = find_thread(tasks, thread->pid, thread->tid, thread->flags & THREAD_FIRST);
	struct model *model = tasks->model;
	struct model_thread *row = &model->threads.items[id];
	struct model_process *process = &model->processes.items[row->process];

	if (row->tid == thread->tid)
		row->name = model_keep(model, thread->name);
	if (process->pid == thread->pid && (thread->tid == thread->pid || !strcmp(process->name, UNNAMED)))
		process->name = model_keep(model, thread->name);
}

void tasks_free(struct tasks *tasks)
{
	index_free(&tasks->tids);
	vector_free(&tasks->tid_threads);
	index_free(&tasks->pids);
	vector_free(&tasks->pid_processes);
	vector_free(&tasks->shared_threads);
	index_free(&tasks->shared_names);
	vector_free(&tasks->name_processes);
	vector_free(&tasks->recent);
}
