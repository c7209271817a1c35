/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of what becomes of memory. */
#ifndef LIB_LIFE_H
#define LIB_LIFE_H

#include "lib/report.h"

#define CGROUPS	"/sys/fs/cgroup"
#define CGROUP	CGROUPS "/pagetrail-test"

bool has_kprobes(void);
void need_kprobes(void);
/* Whether the page tables tell which of the pages around a fault were touched. */
bool has_access_flags(void);

/* Makes CGROUP with that much memory, and moves a process into it. */
void create_cgroup(long long limit);
void confine(pid_t pid);
/* For the cgroups below CGROUPS. */
void need_controller(const char *name);

/* The bytes on the first line of @content that starts with @label, as /proc gives them. */
long long proc_bytes(const char *content, const char *label);

/* The elements of an array that the report must have. */
json_t *list(const json_t *report, const char *name);
/* The one finding of that kind. */
json_t *finding(const json_t *report, const char *kind);
/* The "stack" of a finding or a crash, as one folded line of weight 1. */
const char *stack_of(const json_t *object);

#endif
