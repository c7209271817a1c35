// SPDX-License-Identifier: GPL-2.0
#include "system/threads.h"

#include <sched.h>
#include <sys/resource.h>

#define RAISED_NICE -10

int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *argument), void *argument)
{
	pthread_attr_t attributes;
	int error;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_size);
	error = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	return error;
}

void priority_raise(struct priority *before)
{
	int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;

	if (policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE)
		return;
	*before = (struct priority){ true, policy, getpriority(PRIO_PROCESS, 0) };
	setpriority(PRIO_PROCESS, 0, min(before->nice, RAISED_NICE));
}

/* The lowest priority yields to audio and display.  A cgroup or a security policy may refuse it. */
void priority_make_real_time(const struct priority *before)
{
	if (before->raised)
		sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ .sched_priority = 1 });
}

void priority_restore(struct priority *before)
{
	if (!before->raised)
		return;
	sched_setscheduler(0, before->policy, &(struct sched_param){});
	setpriority(PRIO_PROCESS, 0, before->nice);
	before->raised = false;
}
