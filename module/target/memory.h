/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_MEMORY_H
#define TRAIL_MEMORY_H

#include "target/tasks.h"

/* Of all the target's processes.  Context: A task. */
void trail_memory_record_all(struct trail_tasks *tasks, struct trail_events *events);
/* Of the current process, which is about to take a signal. */
void trail_memory_record_current(struct trail_tasks *tasks, struct trail_events *events);

#endif
