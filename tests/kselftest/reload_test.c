// SPDX-License-Identifier: GPL-2.0
/*
 * Loading, recording and unloading while the target keeps every hook busy.  Each
 * load patches the kernel's text many times, which is slow to emulate.
 */
#include "lib/audit.h"
#include "lib/report.h"
#include "suite.h"

static struct process *start_load(void)
{
	struct process *load;

	create_sparse_file("busy", pages(16));
	load = start_paused("stress busy");
	resume(load);
	return load;
}

CASE(unloads_while_it_counts)
{
	struct process *load = start_load();

	for (long left = sized(10, 100); left; left--) {
		module_reload("pid=%d buffer_size=4096 max_files=64", load->pid);
		ASSERT_EQ(PAGETRAIL_STATE_COUNTING, device_info().state);
	}
	await(has_row(dump(""), "busy"));
	EXPECT_EQ(128 + SIGKILL, kill_and_finish(load, SIGKILL)->status);
}

LONG_CASE(loads_records_and_unloads)
{
	struct process *load = start_load();

	for (long left = sized(3, 1000); left; left--) {
		struct audit *audit;

		module_reload("%s", "");
		audit = audit_begin((struct pagetrail_start){
			.pid = load->pid, .ring_size = 1, .stack_size = KiB(16), .max_files = 64,
		});
		await(session_find(audit_fd(audit), "busy") >= 0);
		audit_end(audit);
		close(audit_fd(audit));
		if (left % 25 == 0)
			TH_LOG("%ld cycles to go", left - 1);
	}
	EXPECT_EQ(128 + SIGKILL, kill_and_finish(load, SIGKILL)->status);
}

TEST_HARNESS_MAIN
