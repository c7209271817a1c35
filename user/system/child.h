/* SPDX-License-Identifier: GPL-2.0 */
/* A command that we start. */
#ifndef SYSTEM_CHILD_H
#define SYSTEM_CHILD_H

#include <signal.h>

#include "base/types.h"

struct child {
	pid_t pid;		/* 0 if there is none */
	const char *name;
	int go;			/* a pipe that holds it back; -1 once it is released */
	int exec_error;		/* a pipe that brings the errno of a failed exec */
	bool terminated;
	bool exited;
	int status;		/* as a shell would give it, once it has exited */
	int wait_status;	/* as waitpid() gave it */
};

/* The child waits just short of its exec, so that a session can start first. */
int child_fork(struct child *child, char **argv);
/* Lets it exec.  If that fails, the child has exited.  SIGPIPE must be ignored. */
int child_release(struct child *child);
/* Returns whether it has exited, after waiting @timeout_ms at most.  SIGCHLD must be blocked. */
bool child_wait(struct child *child, int timeout_ms);
/* Ends a child that was never released, and sends one SIGTERM to one that still runs. */
void child_terminate(struct child *child);

#endif
