// SPDX-License-Identifier: GPL-2.0
/*
 * Recordings that every later release must open whole.  They never change.  Each is of
 * the kselftests' "workload nest data remove data crash none" on a sparse file of 16
 * pages, and the spools were made with --no-unwind.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "cli.h"

#define FILE_SIZE	(16 * 4096)
#define NEST		";main;run_steps;run_step;step_nest;outer;middle;inner;touch_page;"

static const char *const machines[][2] = {
	{ "x86_64", "x86_64" }, { "arm64", "aarch64" }, { "armv7", "armv7l" },
};
static char *folder;

static json_t *check_figures(const char *const *machine, const char *kind)
{
	json_t *json = cli_run(0, "report -i '%s/%s.%s' --sysroot . --format json", folder, machine[0],
			       kind).json;
	json_t *file = row_named(json, "files", "path", "/scratch/data");
	json_t *crash = json_array_get(member(json, "crashes"), 0);

	assert_string_equal(json_string_value(member(json, "recording.machine")), machine[1]);
	assert_json(member(json, "recording.end_reason"), "'target exited'");
	assert_int_equal(figure(json, "lost.records"), 0);
	assert_int_equal(figure(file, "loaded_by_cause.fault"), FILE_SIZE);
	assert_int_equal(figure(file, "used_bytes"), FILE_SIZE);
	assert_int_equal(figure(file, "evicted_bytes"), FILE_SIZE);
	assert_int_equal(figure(file, "major_faults"), 16);
	assert_json(member(file, "deleted"), "true");
	assert_int_equal(figure(crash, "signal"), 11);
	return json;
}

TEST(finished_recordings_of_format_1_open_whole)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		const char *stacks = cli_run(0, "report -i '%s/%s.data' --format folded --file '*/data'",
					     folder, machines[i][0]).out;

		assert_json(member(check_figures(machines[i], "data"), "warnings"), "[]");
		assert_has(stacks, NEST);
		assert_has(stacks, ";filemap_fault");
		assert_has(stacks, " 65536\n");
	}
}

/* The binaries are not kept, so only the kernel's frames have names. */
TEST(spools_of_format_1_open_whole)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		const char *stacks = cli_run(0, "report -i '%s/%s.spool' --sysroot . --format folded",
					     folder, machines[i][0]).out;

		assert_int_equal(figure(check_figures(machines[i], "spool"), "stack_coverage.lost"), 0);
		assert_has(stacks, "[truncated];workload+0x");
		assert_has(stacks, ";filemap_fault");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(finished_recordings_of_format_1_open_whole),
		CLI_TEST(spools_of_format_1_open_whole),
	};

	folder = realpath("tests/released/format-1", NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
