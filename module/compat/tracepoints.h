/* SPDX-License-Identifier: GPL-2.0 */
/* Include this last: it may rename a type. */
#ifndef TRAIL_COMPAT_TRACEPOINTS_H
#define TRAIL_COMPAT_TRACEPOINTS_H

#include <trace/events/filemap.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/task.h>

#include "compat/compat.h"

/* Under CFI a probe must have the very type that the tracepoint names. */
#ifndef HAVE_FOLIO_TRACEPOINTS
#define folio page
#define folio_nr_pages(page) (1UL << compound_order(page))
#define folio_test_uptodate(page) PageUptodate(page)
#endif

#ifdef HAVE_EXIT_GROUP_DEAD
#define TRAIL_EXIT_ARGUMENTS struct task_struct *task, bool group_dead
#else
#define TRAIL_EXIT_ARGUMENTS struct task_struct *task
#endif

#endif
