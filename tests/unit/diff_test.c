// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/memory.h"
#include "cli.h"
#include "report/stable_name.h"
#include "samples.h"

#define OLD_HOME	"/data/app/com.example-1"
#define NEW_HOME	"/data/app/~~Zm9v-_A==/com.example-YmFy-_Q=="
#define STABLE_HOME	"/data/app/com.example"

/* The second has other inodes, ids and addresses, 6 pages more of the APK, and another asset. */
static void write_install(const char *path, bool second, u8 build_id)
{
	const char *home = second ? NEW_HOME : OLD_HOME;
	AUTO_FREE char *apk = xasprintf("%s/base.apk", home);
	AUTO_FREE char *unzip = xasprintf("main|unzip@%s/libx.so|[kernel]+0x%x@[kernel]", home,
					  0x100 + second);
	AUTO_FREE char *stripped = xasprintf("main|libx.so+0x%x@%s/libx.so", 0x10 + second, home);
	struct script script;
	u32 file;

	script_open(&script, path, second ? SCRIPT_SEEN_ALL & ~SEEN_FAULT_WAIT : SCRIPT_SEEN_ALL);
	script.build_id = build_id;
	script_thread(&script, 200 + second, "loader");
	if (second)
		script_add(&script, script_file(&script, "/new.bin", 1), 0, 1, "main|prefetch");
	file = script_file(&script, apk, 50 + second);
	script_add(&script, file, 0, second ? 16 : 10, unzip);
	script_add(&script, file, 100, 2, stripped);
	if (second)
		script_fault(&script, file, 0, 0, "main");
	else
		script_add(&script, script_file(&script, "/old.bin", 1), 0, 3, "main");
	script_close(&script);
}

static void write_both(void)
{
	write_install("a", false, 1);
	write_install("b", true, 2);
}

static json_t *diff(const char *options)
{
	return cli_run(0, "diff a b --format json %s", options).json;
}

static void assert_change(json_t *row, const char *path, s64 before, s64 after)
{
	json_t *change = member(row, path);

	assert_int_equal(figure(change, "before"), PAGES(before));
	assert_int_equal(figure(change, "after"), PAGES(after));
	assert_int_equal(figure(change, "delta"), PAGES(after - before));
}

TEST(paths_lose_what_is_random)
{
	static const char *const cases[][2] = {
		{ NEW_HOME "/lib/arm64/lib-1.so", STABLE_HOME "/lib/arm64/lib-1.so" },
		{ "/data/app/com.example-YmFy-_Q==/base.apk!/a.so", STABLE_HOME "/base.apk!/a.so" },
		{ OLD_HOME "/base.apk", STABLE_HOME "/base.apk" },
		{ OLD_HOME ".apk", STABLE_HOME ".apk" },
		{ "/mnt/expand/57f8-1/app/a.b-2/x", "/mnt/expand/UUID/app/a.b/x" },
		{ "[254:12]/app/~~AA==/a.b-BB==/x", "[device]/app/a.b/x" },
		{ "/apex/com.android.art@341/x", "/apex/com.android.art/x" },
		{ "[metadata of 8:1: inode 3]", "[metadata of device]" },
		{ "[block device dm-5: ext4 metadata of /]", "[block device: ext4 metadata of /]" },
		{ "/var/tmp/etilqs_aa01967165dab936", "/var/tmp/etilqs_RANDOM" },
		{ "/data/app/vmdl4411.tmp/base.apk", "/data/app/vmdlRANDOM.tmp/base.apk" },
		{ "[incfs backing file of " NEW_HOME "/base.apk]",
		  "[incfs backing file of " STABLE_HOME "/base.apk]" },
		{ "[directory " NEW_HOME "]", "[directory " STABLE_HOME "]" },
		{ "/data/incremental/MT_data_app_vmdl7/mount/.log", "/data/incremental/MT_RANDOM/mount/.log" },
		{ "/data/app/notes-old/x", "/data/app/notes-old/x" },
		{ "/data/app/shard-1", "/data/app/shard-1" },
		{ "/srv/app/shard-1/x", "/srv/app/shard-1/x" },
	};
	struct model_thread binder = { .name = "binder:712_3", .pid = 712, .tid = 730 };
	AUTO_FREE char *name = stable_thread_name(&binder);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *path = stable_path(cases[i][0]);

		assert_string_equal(path, cases[i][1]);
	}
	assert_string_equal(name, "binder:PID_3");
}

TEST(files_match_across_installs)
{
	json_t *json;

	write_both();
	json = diff("");
	assert_change(json, "totals.loaded_bytes", 15, 19);
	assert_int_equal(json_array_size(member(json, "files")), 3);
	assert_change(json_array_get(member(json, "files"), 0), "loaded_bytes", 12, 18);
	assert_change(row_named(json, "files", "path", "/old.bin"), "loaded_bytes", 3, 0);
	assert_change(row_named(json, "files", "path", "/new.bin"), "loaded_bytes", 0, 1);
	assert_json(member(json, "totals.fault_wait_ns"),
		    "{'before': 0, 'after': null, 'delta': null}");
}

TEST(code_matches_across_addresses)
{
	json_t *json;

	write_both();
	json = diff("--by function");
	assert_change(row_named(json, "functions", "name", "unzip"), "loaded_bytes", 10, 16);
	assert_change(row_named(json, "functions", "name", "main"), "total.loaded_bytes", 15, 19);
	assert_change(row_named(json, "functions", "name", "libx.so+..."), "loaded_bytes", 2, 2);
	json = diff("--by stack");
	assert_change(json_array_get(member(json, "stacks"), 0), "loaded_bytes", 10, 16);
	assert_int_equal(sum_rows(json, "stacks", "loaded_bytes.delta"), PAGES(4));
	assert_change(row_named(diff("--by thread"), "threads", "name", "loader"), "loaded_bytes",
		      15, 19);
}

TEST(one_build_keeps_its_offsets)
{
	write_install("a", false, 1);
	write_install("b", true, 1);
	assert_change(row_named(diff("--by function"), "functions", "name", "libx.so+0x11"),
		      "loaded_bytes", 0, 2);
}

TEST(a_moved_program_is_the_same)
{
	static const char *const runs[][2] = {
		{ "a", "main@/old/app|read@/lib/libc.so" },
		{ "b", "main@/new/app|read@/lib/libc.so" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		struct script script;

		script_open(&script, runs[i][0], SCRIPT_SEEN_ALL);
		script_add(&script, script_file(&script, "/file", 1), 0, 2, runs[i][1]);
		script_close(&script);
	}
	assert_int_equal(json_array_size(member(diff("--by stack"), "stacks")), 1);
}

TEST(a_filter_picks_the_file_on_both_sides)
{
	write_both();
	assert_change(diff("--file '" OLD_HOME "/base.apk'"), "totals.loaded_bytes", 12, 18);
	assert_change(diff("--file " STABLE_HOME "/base.apk"), "totals.loaded_bytes", 12, 18);
	assert_change(diff("--dev-inode 254:12_51"), "totals.loaded_bytes", 12, 18);
	assert_change(diff("--dsos libx.so"), "totals.loaded_bytes", 12, 18);
	cli_refuses(1, "diff a b --file typo --fail-above 0", "matches no file");
}

TEST(the_gate_trips_above_its_limit)
{
	struct outcome tripped;

	write_both();
	cli_run(0, "diff a b --fail-above 16k");
	tripped = cli_run(3, "diff a b --fail-above 16383 --format json");
	assert_change(tripped.json, "totals.loaded_bytes", 15, 19);
	assert_has(tripped.err, "loaded grew by 16.0 KiB");
	cli_run(0, "diff b a --fail-above 0");
	cli_run(3, "diff a b --fail-above 16KiB --file base.apk");
	cli_run(3, "diff a b --fail-above 0 --metric faults");
	cli_run(0, "diff a b --fail-above 1 --metric faults");
	cli_run(0, "diff a a --fail-above 5ms --metric wait");
}

TEST(wrong_usage_gets_one_line)
{
	write_both();
	cli_refuses(2, "diff a", "two recordings");
	cli_refuses(2, "diff a b --fail-above much", "is not a size");
	cli_refuses(2, "diff a b -o x.folded", "text, json, csv or html");
	cli_refuses(1, "diff a missing", "missing");
	assert_lacks(cli_run(1, "diff a missing").err, "-i");
	cli_refuses(1, "diff a b --metric wait", "unavailable in b");
}

TEST(text_and_csv_show_the_change)
{
	const char *text;

	write_both();
	text = cli_run(0, "diff a b").out;
	assert_has(text, "  loaded             60.0 KiB    76.0 KiB     +16.0 KiB  +26.7%\n");
	assert_has(text, "   48.0 KiB    72.0 KiB     +24.0 KiB  " STABLE_HOME "/base.apk\n");
	assert_has(text, "    +24.0 KiB     +24.0 KiB  unzip (libx.so)\n");
	text = cli_run(0, "diff a b --format csv").out;
	assert_has(text, "path,kind,loaded_bytes_before,loaded_bytes_after,loaded_bytes_delta,");
	assert_has(text, "\r\n\"/old.bin\",file,12288,0,-12288,");
}

TEST(losses_of_either_side_show)
{
	write_install("a", false, 1);
	sample_start("b", SCRIPT_SEEN_ALL);
	assert_change(diff(""), "lost.bytes", 0, 5);
	assert_int_equal(figure(diff(""), "lost.by_cause.ring_full.delta"), 1);
	assert_has(cli_run(0, "diff a b").out, "  after: events lost because the buffer was full: 1;");
	assert_has(cli_run(0, "diff b a --format csv").err, "b: events lost because the buffer was full: 1;");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_lose_what_is_random),
		CLI_TEST(files_match_across_installs),
		CLI_TEST(code_matches_across_addresses),
		CLI_TEST(one_build_keeps_its_offsets),
		CLI_TEST(a_moved_program_is_the_same),
		CLI_TEST(a_filter_picks_the_file_on_both_sides),
		CLI_TEST(the_gate_trips_above_its_limit),
		CLI_TEST(wrong_usage_gets_one_line),
		CLI_TEST(text_and_csv_show_the_change),
		CLI_TEST(losses_of_either_side_show),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
