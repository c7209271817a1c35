/* SPDX-License-Identifier: GPL-2.0 */
/* Include this last: it may rename a type. */
#ifndef TRAIL_COMPAT_TRACEPOINTS_H
#define TRAIL_COMPAT_TRACEPOINTS_H

#include <trace/events/filemap.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/task.h>

#include "compat/folio.h"

#ifdef HAVE_EXIT_GROUP_DEAD
#define TRAIL_EXIT_ARGUMENTS struct task_struct *task, bool group_dead
#else
#define TRAIL_EXIT_ARGUMENTS struct task_struct *task
#endif

#endif
