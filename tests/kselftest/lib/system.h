/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What this system has.  None of it is asked of pagetrail, so a broken feature
 * cannot skip its own test.  A need_*() skips the case when its need is unmet.
 */
#ifndef LIB_SYSTEM_H
#define LIB_SYSTEM_H

#include <stdbool.h>

bool has_tracepoints(void);
bool has_kallsyms(void);
bool scratch_is_fat(void);
bool is_stress_run(void);
/* How much to do of something: the second only under 'make stress'. */
long sized(long quick, long full);
bool kernel_is_at_least(int major, int minor);

/* The file read_ahead_kb for the case's folder, or NULL if that is not on a whole disk. */
const char *readahead_setting(void);

void need_tracepoints(void);
void need_fadvise(void);
/* Otherwise faults cannot be timed. */
bool sees_faults_begin(void);
/* With ARM's own unwinder, a tracepoint's call chain has false frames. */
bool perf_gives_kernel_stacks(void);
/* The recorder needs open_tree() to keep a binary open without keeping its mount busy. */
bool has_open_tree(void);
void need_open_tree(void);
void need_memory(long long bytes);
void need_filesystem(const char *type);
const char *need_program(const char *name);	/* returns its path */
/* For one that needs a C library or an instruction set that may be absent. */
const char *need_workload(const char *name);

/* Returns the name of a loop device, which lasts as long as the case. */
const char *attach_loop(const char *image);
void mount_image(const char *type, const char *image, const char *folder);
/* Makes an empty filesystem and mounts it on a new folder. */
void mount_new(const char *type, long long size, const char *folder);

#endif
