/* SPDX-License-Identifier: GPL-2.0 */
/* A set of runs: a folder with the recordings run-1.data, run-2.data and so on. */
#ifndef COMMANDS_RUNS_H
#define COMMANDS_RUNS_H

#include "base/vector.h"

#define MAX_RUNS	100
#define RUN_PREFIX	"run"

struct run_paths {
	VECTOR(char *) list;
	bool is_set;
};

/* FOLDER/PREFIX-NUMBER.data.  The caller frees it. */
char *run_path(const char *folder, const char *prefix, unsigned int number);
/* The recordings of a set, or else @path itself. */
int run_paths_find(struct run_paths *runs, const char *path);
void run_paths_free(struct run_paths *runs);

#endif
