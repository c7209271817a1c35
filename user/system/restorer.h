/* SPDX-License-Identifier: GPL-2.0 */
/* A process that puts a system setting back when we end, even by SIGKILL. */
#ifndef SYSTEM_RESTORER_H
#define SYSTEM_RESTORER_H

#include <sys/types.h>

#include "system/setting.h"

struct restorer {
	pid_t pid;	/* 0 if nothing was changed */
	int trigger;	/* a pipe; it acts when this is closed */
};

/*
 * Has @undo called at restorer_run(), in a copy of this process that has no
 * open file and blocks every signal.  On failure, sets errno.
 */
int restorer_start(struct restorer *restorer, void (*undo)(const void *context), const void *context);
/* Writes @value to @path until restorer_run().  On failure, sets errno. */
int restorer_change(struct restorer *restorer, const char *path, const char *value);
void restorer_run(struct restorer *restorer);
/* For when there is nothing left to undo.  SIGPIPE must be ignored. */
void restorer_cancel(struct restorer *restorer);

#endif
