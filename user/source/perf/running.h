/* SPDX-License-Identifier: GPL-2.0 */
/* What perf's records do not tell of a process that was running before them, from /proc. */
#ifndef SOURCE_PERF_RUNNING_H
#define SOURCE_PERF_RUNNING_H

#include <dirent.h>

#include "source/perf/translate.h"

struct threads {
	DIR *folder;
};

/* A process that has gone has none. */
struct threads threads_of(pid_t pid);
/* Returns 0 after the last. */
pid_t threads_next(struct threads *threads);
void threads_close(struct threads *threads);

/* For perf_translator.read_command. */
char *perf_read_command(struct perf_translator *translator, struct perf_thread *leader);
int perf_read_thread_name(struct perf_translator *translator, pid_t pid, pid_t tid);
/* Gives the translator the process's names and mappings, unless it knows the process. */
int perf_read_process(struct perf_translator *translator, pid_t pid);

#endif
