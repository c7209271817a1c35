/* SPDX-License-Identifier: GPL-2.0 */
/* Gives threads and processes their rows.  Past a limit, several share one. */
#ifndef MODEL_TASKS_H
#define MODEL_TASKS_H

#include "model/model.h"

/* Set the first two, and zero the rest. */
struct tasks {
	struct model *model;
	u32 limit;		/* on the threads, and on the processes, that have rows of their own */

	u32 nr_threads;
	u32 nr_processes;
	bool threads_share;
	bool processes_share;
	struct index tids;
	VECTOR(u32) tid_threads;	/* the latest holder of each */
	struct index pids;
	VECTOR(u32) pid_processes;
	VECTOR(u32) shared_threads;	/* by process: the row for the rest of its threads, plus one */
	struct index shared_names;
	VECTOR(u32) name_processes;	/* the row for the later processes of each name */
	VECTOR(struct recent_pid { u32 pid; u32 process; }) recent;	/* which of those a pid has */
};

void tasks_put_process(struct tasks *tasks, const struct record_process *process);
void tasks_put_thread(struct tasks *tasks, const struct record_thread *thread);
u32 tasks_thread(struct tasks *tasks, u32 pid, u32 tid);
/* A thread that is no task's, such as "[lost]", in a process of that name. */
u32 tasks_add_marker(struct tasks *tasks, const char *name);
/* Only the counts and the flags remain. */
void tasks_free(struct tasks *tasks);

#endif
