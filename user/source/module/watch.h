/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's main loop. */
#ifndef SOURCE_MODULE_WATCH_H
#define SOURCE_MODULE_WATCH_H

#include "source/module/capture.h"
#include "source/target.h"

/* Keeps the rings drained until a process has the name, if that is what the target is. */
int watch_for_target(struct capture *capture, const struct target *target, int signals);

/* Captures until the target exits, a signal comes, or @limit_ns (0: never) have passed. */
int watch(struct capture *capture, struct child *child, int signals, u64 limit_ns,
	  enum end_reason *reason);

#endif
