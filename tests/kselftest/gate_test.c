// SPDX-License-Identifier: GPL-2.0
/* The conditions that real recordings keep, and what "diff --fail-above" makes of them. */
#include <sys/sysinfo.h>

#include "lib/report.h"
#include "suite.h"

#define FAULT_AROUND "/sys/kernel/debug/fault_around_bytes"

static json_t *conditions_of(const json_t *result)
{
	return json_object_get(json_object_get(result, "recording"), "conditions");
}

static void expect_gate(int status, const char *options, const char *words)
{
	struct process *gate = try("pagetrail diff old new --fail-above 512K %s", options);

	EXPECT_EQ(status, gate->status) TH_LOG("%s", gate->errors);
	EXPECT_CONTAINS(gate->errors, words);
}

CASE(a_recording_keeps_its_conditions)
{
	const char *setting = readahead_setting();
	json_t *conditions, *value;
	struct sysinfo system;
	bool listed = false;
	size_t i;

	create_file("data", pages(4));
	run("pagetrail record --cold --no-children -t 600 -- workload touch data");
	conditions = conditions_of(report(""));
	EXPECT_STREQ("module", string(conditions, "source"));
	EXPECT_STREQ("command", string(conditions, "target"));
	EXPECT_TRUE(json_is_true(json_object_get(conditions, "cold")));
	EXPECT_TRUE(json_is_false(json_object_get(conditions, "exact_use")));
	EXPECT_TRUE(json_is_false(json_object_get(conditions, "children")));
	EXPECT_EQ(600000000000LL, figure(conditions, "time_limit_ns"));
	must(!sysinfo(&system));
	EXPECT_EQ((long long)system.totalram * system.mem_unit, figure(conditions, "memory_bytes"));
	if (exists(FAULT_AROUND)) {
		EXPECT_EQ(strtoll(run("cat " FAULT_AROUND)->output, NULL, 10),
			  figure(conditions, "fault_around_bytes"));
	}
	if (setting) {
		long long bytes = 1024 * strtoll(run("cat %s", setting)->output, NULL, 10);

		json_array_foreach(json_object_get(conditions, "readahead_bytes"), i, value)
			listed |= json_integer_value(value) == bytes;
		EXPECT_TRUE(listed);
	}
}

CASE(a_warm_run_does_not_pass_against_a_cold_one)
{
	need_tracepoints();
	create_sparse_file("small", MiB(2));
	create_sparse_file("large", MiB(4));
	run("pagetrail record --cold -o old -- workload read small");
	run("pagetrail record --cold -o new -- workload read small");
	expect_gate(0, "", "");
	run("pagetrail record --cold -o new -- workload read large");
	expect_gate(3, "", "loaded grew by");
	run("pagetrail record -o new -- workload read large");
	expect_gate(1, "", "cold: yes before, no after");
}

CASE(exact_use_on_one_side_does_not_pass)
{
	need_tracepoints();
	if (!exists(FAULT_AROUND))
		skip("this kernel has no %s", FAULT_AROUND);
	create_sparse_file("data", MiB(16));
	run("pagetrail record --cold -o old -- workload stride normal data");
	run("pagetrail record --cold --exact-use -o new -- workload stride normal data");
	expect_gate(1, "", "exact use: no before, yes after");
}

/* A byte of each MiB is touched, so that the waste grows with the file. */
CASE(a_threaded_program_passes_until_it_wastes_more)
{
	static const char record[] = "pagetrail record --cold -o";

	need_tracepoints();
	need_fadvise();
	create_sparse_file("data", MiB(16));
	run("%s old -- workload contend stride random data", record);
	run("%s new -- workload contend stride random data", record);
	expect_gate(0, "", "");
	expect_gate(0, "--metric unused", "");
	run("%s new -- workload contend stride normal data", record);
	EXPECT_NE(0, try("pagetrail diff old new --fail-above 512K --metric unused")->status);
	expect_gate(3, "", "loaded grew by");
}

TEST_HARNESS_MAIN
