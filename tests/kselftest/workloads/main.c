// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define EXIT_BROKEN 99

static const struct step {
	const char *name;
	char **(*run)(char **args);
} steps[] = {
	{ "read", step_read },			/* FILE: all of it */
	{ "read-once", step_read_once },	/* FILE: in one system call */
	{ "touch", step_touch },		/* FILE: one fault on each page */
	{ "touch-page", step_touch_page },	/* INDEX FILE */
	{ "scatter", step_scatter },		/* FILE: each page, out of order */
	{ "append", step_append },		/* PAGES FILE */
	{ "remove", step_remove },		/* FILE */
	{ "list", step_list },			/* FOLDER */
	{ "anonymous", step_anonymous },	/* PAGES */
	{ "stress", step_stress },		/* FILE: load and evict it until killed */

	{ "nest", step_nest },			/* FILE: touch it from outer, middle, inner */
	{ "paths", step_paths },		/* FILE: each page by another call path */
	{ "twins", step_twins },		/* FILE: pages in turn from two callers */
	{ "relay", step_relay },		/* FILE: 16 pages in turn from two callers */
	{ "recurse", step_recurse },		/* KIB STEP: under that much stack */
	{ "hollow", step_hollow },		/* STEP: under stack that was never touched */
	{ "page-out", step_page_out },		/* STEP: under stack that is swapped out */
	{ "signal", step_signal },		/* STEP: in a signal handler */
	{ "vdso", step_vdso },			/* FILE: fault on it inside the vDSO */

	{ "stride", step_stride },		/* normal|random FILE: a byte in each MiB */
	{ "sample", step_sample },		/* read|map COUNT FILE: scattered pages */
	{ "sweep", step_sweep },		/* TIMES FILE: each page, and keep it mapped */
	{ "prefetch", step_prefetch },		/* fadvise|madvise|readahead FILE */
	{ "populate", step_populate },		/* mmap|mlock|madvise FILE */
	{ "use", step_use },			/* CALL FIRST_PAGE PAGES FILE */
	{ "stuck-read", step_stuck_read },	/* FILE: in a thread, and it never returns */

	{ "hold", step_hold },			/* private|shared KIB */
	{ "leak-large", step_leak_large },	/* until a 32-bit address space is full */
	{ "leak-small", step_leak_small },
	{ "leak-in-own-heap", step_leak_in_own_heap },
	{ "leak-fast", step_leak_fast },	/* with no pause, and then be killed */
	{ "crash", step_crash },		/* HANDLER */
	{ "abort", step_abort },
	{ "masked-abort", step_masked_abort },

	{ "threads", step_threads },		/* FILE: each page from a thread, all at once */
	{ "forks", step_forks },		/* FILE: each page from a child */
	{ "touch-each", step_touch_each },	/* COUNT FOLDER: of files that are numbered */
	{ "map-code", step_map_code },		/* COUNT FILE: map pages as code, and touch each */
	{ "persist", step_persist },		/* FILE: use whatever has that name, until killed */
	{ "hog", step_hog },			/* FILE: touch it, and take memory until killed */

	{ "pause", step_pause },
	{ "fidget", step_fidget },		/* fault until the test lets it go on */
	{ "thread", step_thread },		/* STEP: in a new thread */
	{ "contend", step_contend },		/* STEP: beside a thread that maps and unmaps */
	{ "child", step_child },		/* STEP... end: in a child process */
	{ "orphan", step_orphan },		/* the rest, once its parent has exited */
	{ "leader-exits", step_leader_exits },	/* the rest, once the main thread has exited */
	{ "exec", step_exec },			/* PROGRAM ARGUMENT... */
	{ "exit", step_exit },			/* STATUS */
};

long page_size;

void check(bool ok, const char *what)
{
	if (!ok)
		err(EXIT_BROKEN, "%s", what);
}

FRAME char **run_step(char **args)
{
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++)
		if (!strcmp(*args, steps[i].name))
			return steps[i].run(args + 1);
	errx(EXIT_BROKEN, "%s: no such step", *args);
}

FRAME void run_steps(char **args)
{
	while (*args)
		args = run_step(args);
}

int main(int argc, char **argv)
{
	page_size = sysconf(_SC_PAGESIZE);
	if (argc > 1)
		run_steps(argv + 1);
	return 0;
}
