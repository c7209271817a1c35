/* SPDX-License-Identifier: GPL-2.0 */
/* The search for a target by its name.  It ends when it has chosen the store's owner. */
#ifndef TRAIL_SEARCH_H
#define TRAIL_SEARCH_H

#include "target/tasks.h"

struct trail_search;

/* Returns an error pointer on failure. */
struct trail_search *trail_search_create(const struct pagetrail_start *start,
					 struct trail_store *store, struct trail_tasks *tasks);
void trail_search_destroy(struct trail_search *search);

/* Both may sleep. */
int trail_search_start(struct trail_search *search);
void trail_search_stop(struct trail_search *search);

/* Fills in the name, and the target if it has been found. */
void trail_search_describe(struct trail_search *search, struct pagetrail_info *info);
/* Empties the rings, which must have no reader, if all their records are of dropped candidates. */
void trail_search_discard_records(struct trail_search *search);

/* From probes, with preemption off, while the search goes on. */
struct trail_process *trail_search_current(struct trail_search *search);
void trail_search_fork(struct trail_search *search, struct task_struct *child);
void trail_search_exec(struct trail_search *search, const char *program);
void trail_search_rename(struct trail_search *search, struct task_struct *task, const char *comm);
void trail_search_exit(struct trail_search *search);

#endif
