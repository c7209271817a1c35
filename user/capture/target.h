/* SPDX-License-Identifier: GPL-2.0 */
/* The process to record: one that is running, or a command that we start. */
#ifndef CAPTURE_TARGET_H
#define CAPTURE_TARGET_H

#include <signal.h>

#include "base/types.h"

struct child {
	pid_t pid;		/* 0 if there is none */
	const char *name;
	int socket;		/* holds it back, then brings the errno of a failed exec */
	bool exited;
	int status;		/* as a shell would give it, once it has exited */
};

/* The child waits just short of its exec, so that a session can start first. */
int child_fork(struct child *child, char **argv);
/* Lets it exec.  If that fails, the child has exited. */
int child_release(struct child *child);
/* Returns whether it has exited, after waiting @timeout_ms at most.  SIGCHLD must be blocked. */
bool child_wait(struct child *child, int timeout_ms);
/* Ends a child that was never released, and sends SIGTERM to one that still runs. */
void child_terminate(struct child *child);

/* Command lines for people to read, which the caller frees. */
char *describe_arguments(char **argv);
char *describe_process(pid_t pid);

#endif
