/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Child processes.  A command line is split at spaces outside single quotes;
 * there is no shell.  PATH includes the workloads.
 */
#ifndef LIB_PROCESS_H
#define LIB_PROCESS_H

#include <sys/types.h>

#include "lib/check.h"
#include "workloads/pause.h"

#define NOBODY 65534

struct process {
	pid_t pid;
	const char *command;
	/* Once it has finished: */
	int status;		/* as a shell gives it */
	char *output;
	char *errors;

	int socket_fd, output_fd, errors_fd;
	struct process *next;
};

struct process *start(const char *format, ...) PRINTF(1);
/* The child calls @prepare just before it executes the command. */
struct process *start_prepared(void (*prepare)(void), const char *format, ...) PRINTF(2);
/* Starts a workload with these steps, held before the first. */
struct process *start_paused(const char *format, ...) PRINTF(1);

/* These also reach a workload that the process started. */
struct pause_message await_pause(struct process *process);
void resume(struct process *process);
struct pause_message advance(struct process *process);	/* to its next pause */
void complete(struct process *process);			/* to a successful exit */

struct process *finish(struct process *process);
struct process *succeed(struct process *process);
struct process *kill_and_finish(struct process *process, int signal);
void kill_all_started(void);

#define try(...) finish(start(__VA_ARGS__))
#define run(...) succeed(start(__VA_ARGS__))

/* Requires that status, no output, and one line of error that contains @words. */
void refused(struct process *process, int status, const char *words);

char process_state(pid_t pid);		/* as ps prints it */
void suspend(struct process *process);
void become_nobody(void);

/* Returns NULL if it is not on PATH. */
const char *find_program(const char *name);

/* Whether it has a descriptor of a regular file of that size. */
bool has_open(const struct process *process, long long size);

#endif
