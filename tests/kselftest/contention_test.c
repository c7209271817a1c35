// SPDX-License-Identifier: GPL-2.0
/* A file's figures beside threads that keep the mmap lock busy, against a quiet run and arithmetic. */
#include "lib/life.h"
#include "suite.h"

static long long bytes_of(const json_t *result, const char *path, const char *field)
{
	return figure(file_row(result, path), field);
}

CASE(every_fault_keeps_its_file_and_stack)
{
	const long long count = 1024;
	json_t *result;

	need_kprobes();
	need_fadvise();
	create_sparse_file("data", pages(count));
	run("pagetrail record -- workload contend nest data");

	result = report("");
	EXPECT_EQ(count, bytes_of(result, "data", "major_faults"));
	EXPECT_EQ(0, bytes_of(result, "data", "minor_faults"));
	if (sees_faults_begin())
		EXPECT_GT(bytes_of(result, "data", "fault_wait_ns"), 0);
	EXPECT_EQ(pages(count), bytes_of(result, "data", "used_bytes"));
	EXPECT_EQ(0, bytes_of(result, "data", "unused_bytes"));
	EXPECT_EQ(0, total(result, "unresolved_faults"));
	EXPECT_EQ(count, weight(folded("data", "--metric faults"), FROM_MAIN "run_step;step_contend;" NEST "*"));
}

CASE(waste_equals_that_of_a_quiet_run)
{
	static const char *const fields[] = { "loaded_bytes", "used_bytes", "major_faults", "minor_faults" };
	json_t *quiet, *busy;

	need_kprobes();
	need_memory(MiB(48));
	create_sparse_file("data", MiB(32));
	run("pagetrail record -- workload stride normal data");
	quiet = report("");
	make_cold("data");
	run("pagetrail record -- workload contend stride normal data");
	busy = report("");

	EXPECT_EQ(cached_bytes("data"), loaded(busy, "data"));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		EXPECT_EQ(bytes_of(quiet, "data", fields[i]), bytes_of(busy, "data", fields[i]))
			TH_LOG("%s", fields[i]);
	}
	EXPECT_GT(bytes_of(quiet, "data", "unused_bytes"), 0);
	EXPECT_EQ(bytes_of(quiet, "data", "unused_bytes"), bytes_of(busy, "data", "unused_bytes"));
	EXPECT_EQ(json_array_size(list(quiet, "findings")), json_array_size(list(busy, "findings")));
}

TEST_HARNESS_MAIN
