/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool prints.  A file is named by its path, or from the case's folder. */
#ifndef LIB_REPORT_H
#define LIB_REPORT_H

#include <jansson.h>

#include "lib/process.h"

json_t *json_of(const struct process *process);

/* Both check that the rows sum to the totals. */
json_t *report(const char *options);
json_t *dump(const char *options);

/* Each of these fails the case unless what it looks for is there, once. */
long long figure(const json_t *object, const char *field);
const char *string(const json_t *object, const char *field);
json_t *row_with(const json_t *rows, const char *field, const char *value);
json_t *file_row(const json_t *report, const char *path);
long long total(const json_t *report, const char *field);
long long loaded(const json_t *report, const char *path);
long long faults(const json_t *report, const char *path);

bool has_row(const json_t *report, const char *path);

/*
 * Requires that a workload's "touch" or "nest" of this cold file was counted
 * exactly, in all the figures that this kernel can give.
 */
void check_touched(const json_t *report, const char *path, long long size);

/* The folded stacks of one file. */
char *folded(const char *path, const char *options);
/* The sum of the lines whose frames match a shell pattern. */
long long weight(const char *stacks, const char *pattern);
/* Requires that there are stacks, and that all of them match. */
void check_stacks(const char *stacks, const char *pattern);

/* How the workloads' "nest" looks. */
#define NEST "run_step;step_nest;outer;middle;inner;touch_page"
#define FROM_MAIN "_start;*;main;run_steps;"
#define TRUNCATED "\\[truncated\\];*"

/* Waits until the spool of a running recorder tells of all the pages of a file. */
void await_spooled(const char *spool, const char *path);

#endif
