/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of processes and their names. */
#ifndef SYSTEM_PROCESS_H
#define SYSTEM_PROCESS_H

#include <dirent.h>
#include <limits.h>
#include <sys/types.h>

#include "base/arguments.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "system/name.h"

struct process {
	pid_t pid;
	pid_t parent;
	u64 first_sp;		/* as the exec left it; like the next two, 0 if it is hidden from us */
	u64 arguments;		/* the address of their text */
	u64 arguments_end;
	char comm[COMM_SIZE];
	char argument[PATH_MAX];	/* the first */
};

/* Returns where a symbolic link leads, or NULL.  The caller frees it. */
char *read_link(int folder, const char *link);
/* Appends /proc/PID/NAME to @text, with a NUL after it. */
bool process_read_file(pid_t pid, const char *name, struct buffer *text);
/* False for a kernel thread, and for a process that has exited. */
bool process_read(struct process *process, pid_t pid);
/* As its first argument, with or without the directory, or as its main thread's name. */
bool process_has_name(const struct process *process, const char *name);
/* The one that ps shows. */
const char *process_name(const struct process *process);

/* The process that has this thread, or 0. */
pid_t process_with_thread(pid_t tid);

/* Every process but this one, in the order of pids.  A zeroed one is at the start. */
struct processes {
	DIR *folder;
};

bool processes_next(struct processes *all, struct process *process);
/* Also kernel threads.  Returns 0 after the last. */
pid_t processes_next_pid(struct processes *all);
void processes_close(struct processes *all);

/* A zeroed one is empty. */
struct pid_list {
	VECTOR(pid_t) pids;
};

/* Does nothing if it is there already. */
void pid_list_add(struct pid_list *list, pid_t pid);
/* Leaves out this process and its own descendants. */
void pid_list_add_descendants(struct pid_list *list);
void pid_list_free(struct pid_list *list);

/* Its command line, as describe_arguments() gives it. */
char *describe_process(pid_t pid);

#endif
