// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading while the target keeps every hook busy. */
#include "lib/report.h"
#include "suite.h"

/* Each load patches the kernel's text many times, which is slow to emulate. */
CASE(loads_under_load)
{
	long loads = strtol(getenv("PAGETRAIL_LOADS") ?: "100", NULL, 10);
	struct process *load;

	create_sparse_file("busy", pages(16));
	load = start_paused("stress busy");
	resume(load);
	for (long i = 0; i < loads; i++) {
		module_reload("pid=%d buffer_size=4096 max_files=64", load->pid);
		ASSERT_EQ(PAGETRAIL_STATE_COUNTING, device_info().state);
	}
	await(has_row(dump(""), "busy"));
	EXPECT_EQ(128 + SIGKILL, kill_and_finish(load, SIGKILL)->status);
}

TEST_HARNESS_MAIN
