/* SPDX-License-Identifier: GPL-2.0 */
/* In the place of suite.h, for a test program that records with perf events. */
#ifndef PERF_SUITE_H
#define PERF_SUITE_H

#include "suite.h"

/*
 * One 32-bit process in some hundreds has its stack so near the end of the address
 * space that a sample of it makes the kernel warn; see docs/cpu.md.  A large
 * environment moves this process's stack away from there, and its children's.
 */
static __attribute__((constructor)) void lower_the_stack(int argc, char **argv)
{
	(void)argc;
	if (getenv("STACK_PADDING"))
		return;
	setenv("STACK_PADDING", text("%*s", (int)KiB(60), ""), 1);
	execv(realpath("/proc/self/exe", NULL), argv);
	abort();
}

static inline void await_words(const struct process *process, const char *words)
{
	await(strstr(read_descriptor(process->errors_fd), words));
}

static inline bool has_perf_cgroups(void)
{
	return exists("/proc/cgroups") && strstr(read_text("/proc/cgroups"), "perf_event");
}

#endif
