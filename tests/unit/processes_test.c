// SPDX-License-Identifier: GPL-2.0
/* Processes as rows, and who is blamed for thrashing, in cases that a guest cannot arrange. */
#include "replay.h"

#define OWN_ROWS 16384

static struct script script;

static void begin(void)
{
	script_open(&script, "a", SCRIPT_SEEN_ALL);
	script_file(&script, "/lib/shared.so", 1);
}

/* A new process, which loads those pages. */
static void start(u32 pid, const char *name, const char *command, u64 index, u32 pages)
{
	script.tid = pid;
	script_put(&script, (struct record){
		.type = RECORD_PROCESS, .process = { pid, 1, PROCESS_FIRST, name, command },
	});
	script_put(&script, (struct record){ .type = RECORD_THREAD, .thread = { pid, pid, THREAD_FIRST, name } });
	replay_put(&script, RECORD_ADD, (struct record_event){ .pid = pid, .index = index, .pages = pages }, "main");
}

static s64 loaded_by(const json_t *report, const char *name)
{
	return figure(row_named(report, "processes", "name", name), "loaded_bytes");
}

TEST(a_pid_that_is_used_again_is_another_row)
{
	json_t *report;

	begin();
	start(7, "first", "first -x", 0, 1);
	start(7, "second", "second", 1, 2);
	script_close(&script);

	report = cli_run(0, "report a --by process --format json").json;
	assert_int_equal(loaded_by(report, "first"), SCRIPT_PAGE);
	assert_int_equal(loaded_by(report, "second"), 2 * SCRIPT_PAGE);
	assert_json(member(row_named(report, "files", "path", "/lib/shared.so"), "first_loaded_by"),
		    "{'pid': 7, 'name': 'first'}");
}

TEST(late_processes_share_a_row_by_name)
{
	json_t *report, *shared;

	begin();
	for (u32 i = 0; i < OWN_ROWS; i++)
		start(1000 + i, "sh", "sh", i, 1);
	for (u32 i = OWN_ROWS; i < OWN_ROWS + 500; i++)
		start(1000 + i, "cc1", "cc1", i, 1);
	script_close(&script);

	report = cli_run(0, "report a --by process --format json").json;
	shared = row_named(report, "processes", "name", "cc1");
	assert_int_equal(figure(shared, "loaded_bytes"), 500 * SCRIPT_PAGE);
	assert_true(json_is_null(member(shared, "pid")));
	assert_int_equal(sum_rows(report, "processes", "loaded_bytes"), (OWN_ROWS + 500) * SCRIPT_PAGE);
	assert_has(json_string_value(member(report, "inexact.processes")), "share a row");
}

TEST(the_filter_takes_a_pid_a_name_or_a_program)
{
	static const char *const filters[] = { "8", "android.systemu", "'android.*'", "com.android.systemui" };

	begin();
	start(7, "other", "other", 0, 1);
	start(8, "android.systemu", "com.android.systemui", 1, 2);
	script_delete(&script, 0, 0, 3);
	script_close(&script);

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		json_t *report = cli_run(0, "report a --format json --process %s", filters[i]).json;

		assert_int_equal(figure(report, "totals.loaded_bytes"), 2 * SCRIPT_PAGE);
		assert_int_equal(sum_rows(report, "evictions", "bytes"), 2 * SCRIPT_PAGE);
	}
	assert_has(cli_run(0, "report a --process nobody").err, "--process 'nobody' matches no process");
}

TEST(a_command_stays_text)
{
	begin();
	start(7, "=sum", "=cmd|\033[2J\n\"x\"", 0, 1);
	script_close(&script);

	assert_has(cli_run(0, "report a --by process").out, "=cmd|\\x1b[2J\\x0a\"x\"");
	assert_has(cli_run(0, "report a --by process --format csv").out,
		   "\"'=sum\",7,1,\"'=cmd|\\x1b[2J\\x0a\"\"x\"\"\"");
}

/* A service with 40 MiB of files reloads them, with room for 20.  Each other process grew as given. */
static const char *advice_beside(const u64 *grown_mib, size_t count)
{
	begin();
	start(SCRIPT_PID, "service", "service", 0, 40 * PAGES_IN_MIB);
	replay_put(&script, RECORD_DELETE,
		   (struct record_event){ .cause = CAUSE_KSWAPD, .pages = 40 * PAGES_IN_MIB }, NULL);
	script_add(&script, 0, 0, 40 * PAGES_IN_MIB, "main");
	script_put(&script, (struct record){ .type = RECORD_PRESSURE, .pressure = { .room = 20 * MIB, .cgroup = "" } });
	for (u32 i = 0; i < count; i++)
		script_put(&script, (struct record){
			.type = RECORD_CONSUMER,
			.consumer = { 200 + i, grown_mib[i] * MIB, grown_mib[i] * MIB, 0, "job" },
		});
	script_close(&script);
	return json_string_value(member(row_named(cli_run(0, "report a --format json").json, "findings",
						  "kind", "thrashing"), "advice"));
}

TEST(only_those_whose_memory_would_have_been_enough_are_blamed)
{
	assert_has(advice_beside((u64[]){ 58, 2 }, 2), "it fitted until job (pid 200) took 58.0 MiB");
	assert_has(advice_beside((u64[]){ 10, 10, 10, 10 }, 4),
		   "job (pid 200) and 3 more processes took 40.0 MiB together");
	assert_has(advice_beside((u64[]){ 10 }, 1), "it needs 40.0 MiB of files, and has room for 30.0 MiB");
}

TEST(many_files_that_thrash_are_one_finding)
{
	json_t *report;

	begin();
	for (u32 i = 0; i < 4; i++) {
		u32 file = script_file(&script, (char[]){ '/', (char)('a' + i), '\0' }, 2 + i);

		script_add(&script, file, 0, 5 * PAGES_IN_MIB, "main");
		script_delete(&script, file, 0, 5 * PAGES_IN_MIB);
		script_add(&script, file, 0, 5 * PAGES_IN_MIB, "main");
	}
	script_close(&script);

	report = cli_run(0, "report a --format json").json;
	assert_int_equal(figure(row_named(report, "findings", "kind", "thrashing"), "gain_bytes"), 20 * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(a_pid_that_is_used_again_is_another_row),
		CLI_TEST(late_processes_share_a_row_by_name),
		CLI_TEST(the_filter_takes_a_pid_a_name_or_a_program),
		CLI_TEST(a_command_stays_text),
		CLI_TEST(only_those_whose_memory_would_have_been_enough_are_blamed),
		CLI_TEST(many_files_that_thrash_are_one_finding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
