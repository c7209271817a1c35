/* SPDX-License-Identifier: GPL-2.0 */
/* Goes through the machine's processes, in a context that may sleep. */
#ifndef TRAIL_PROCESSES_H
#define TRAIL_PROCESSES_H

#include "compat/compat.h"

/* Takes a global pid.  Returns a reference, or NULL. */
struct task_struct *trail_process_get(pid_t pid);
/* A reference to the memory of any of its threads, as the first may have exited; or NULL. */
struct mm_struct *trail_process_mm(struct task_struct *leader);

/* Takes the mmap lock for reading, unless it stays busy for long, as in a process that hangs. */
bool trail_process_lock_mm(struct mm_struct *mm);

/* Oldest first, until @visit returns false.  It may miss those that start meanwhile. */
int trail_processes_visit(bool (*visit)(struct task_struct *leader, void *data), void *data);

#endif
