/* SPDX-License-Identifier: GPL-2.0 */
/* The tool's own threads, and when they get to run. */
#ifndef SYSTEM_THREADS_H
#define SYSTEM_THREADS_H

#include <pthread.h>

#include "base/types.h"

/* As pthread_create(), with a stack of that size. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *argument), void *argument);

/* What the calling thread had before.  A zeroed one restores nothing. */
struct priority {
	bool raised;
	int policy;
	int nice;
};

/* Gives the calling thread more of the CPU than an ordinary one. */
void priority_raise(struct priority *before);
/* After that, puts it ahead of any number of those.  For when it has only short work left to do. */
void priority_make_real_time(const struct priority *before);
void priority_restore(struct priority *before);

#endif
