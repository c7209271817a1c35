/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings whose figures can be worked out by reading samples.c. */
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

#include "script.h"

#define PAGES(count)	((count) * (s64)SCRIPT_PAGE)

/* A cold start that loads 68 pages, 63 of them of /data/app.db, and loses the stack of 5. */
void sample_start(const char *path, u32 seen);
/* Four samples of 10,000 cycles in all, one of them in the kernel.  Two more were lost. */
void sample_cpu(const char *path);

/*
 * One page for each of these, which names a file under /data, a thread and a
 * function at once.
 */
extern const char *const awkward_names[];	/* the last is NULL */
void sample_awkward(const char *path);

#endif
