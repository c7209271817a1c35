// SPDX-License-Identifier: GPL-2.0
/* "diff" of two sets of runs. */
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "replay.h"
#include "report/spread.h"

#define ELAPSED "--metric elapsed --fail-above"

struct run {
	u32 ms;
	u32 pages;		/* beside the first */
	u32 fault_ms;
	u32 read_ms;		/* with 0, the waits in reads are not seen */
	u32 helper_ms;		/* in the reads of another thread */
	u32 exit_status;
	bool is_warm;
	enum end_reason end;
};

static void record(const char *folder, u32 number, struct run run)
{
	AUTO_FREE char *path = xasprintf("%s/run-%u.data", folder, number);
	struct script script;
	u32 file;

	mkdir(folder, 0755);
	script_open(&script, path, (SCRIPT_SEEN_ALL & ~SEEN_READ_WAIT) | (run.read_ms ? SEEN_READ_WAIT : 0));
	script_put(&script, (struct record){
		RECORD_CONDITION, .condition = { CONDITION_COLD, .value = !run.is_warm },
	});
	/* Dropping the caches takes its own time, which is not the target's. */
	script.time_ns += number * NSEC_PER_SEC;
	file = script_file(&script, "/file", 1);
	script_add(&script, file, 0, 1 + run.pages, "main");
	if (run.read_ms) {
		script.counters.items[file].fault_wait_ns = run.fault_ms * NSEC_PER_MSEC;
		replay_put(&script, RECORD_FAULT, (struct record_event){
			.file = file, .flags = EVENT_MAJOR, .pages = 1, .value = run.fault_ms * NSEC_PER_MSEC,
		}, "main");
		replay_put(&script, RECORD_READ_WAIT, (struct record_event){
			.file = file, .cause = CAUSE_READ, .value = run.read_ms * NSEC_PER_MSEC,
		}, "main");
		script.tid++;
		replay_put(&script, RECORD_READ_WAIT, (struct record_event){
			.file = file, .cause = CAUSE_READ, .value = run.helper_ms * NSEC_PER_MSEC,
		}, "helper");
		script.tid--;
	}
	script.time_ns += (run.ms - 1) * NSEC_PER_MSEC;
	replay_put(&script, RECORD_EXIT, (struct record_event){ .value = run.exit_status }, NULL);
	script.end.reason = run.end ?: END_TARGET_EXITED;
	script_close(&script);
}

/* @ms ends with 0. */
static void record_set(const char *folder, const u32 *ms)
{
	for (u32 i = 0; ms[i]; i++)
		record(folder, i + 1, (struct run){ .ms = ms[i] });
}

#define RECORD_SET(folder, ...) record_set(folder, (const u32[]){ __VA_ARGS__, 0 })

/* The critical values of U in the usual table, for 5% on two sides.  Ours may be one more careful. */
TEST(the_interval_follows_the_table)
{
	static const struct { size_t n, m; s64 u; } table[] = {
		{ 3, 5, 0 }, { 4, 4, 0 }, { 4, 5, 1 }, { 5, 5, 2 }, { 6, 6, 5 }, { 7, 7, 8 }, { 8, 8, 13 },
		{ 10, 10, 23 }, { 5, 10, 8 }, { 15, 15, 64 }, { 20, 20, 127 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct series differences = {};
		s64 count = (s64)(table[i].n * table[i].m);
		struct spread spread;

		for (s64 value = count; value--;)
			*vector_push(&differences.values) = value;
		spread = spread_of_differences(&differences, table[i].n, table[i].m);
		assert_true(spread_has_enough(table[i].n, table[i].m));
		assert_in_range(spread.low, max(table[i].u, 1) - 1, table[i].u);
		assert_int_equal(spread.high, count - 1 - spread.low);
		vector_free(&differences.values);
	}
	assert_false(spread_has_enough(3, 3) || spread_has_enough(3, 4) || spread_has_enough(1, 20));
}

TEST(a_change_is_clear_only_beyond_the_spread)
{
	const char *text;

	RECORD_SET("a", 500, 510, 490, 520, 480);
	RECORD_SET("b", 505, 470, 515, 900, 495);
	text = cli_run(0, "diff a b/").out;
	assert_has(text, "  elapsed        500.0 ms (480.0 ms to 520.0 ms)      505.0 ms (470.0 ms to 900.0 ms)      no clear change: +5.0 ms (-30.0 ms to +400.0 ms)\n");
	assert_has(text, "after   b/run-3.data: ");

	RECORD_SET("b", 400, 410, 390, 420, 380);
	assert_has(cli_run(0, "diff a b").out, "      -100.0 ms (-130.0 ms to -70.0 ms)\n");
	assert_json(member(cli_run(0, "diff a b --format json").json, "runs.elapsed"),
		    "{'before': [500000000, 510000000, 490000000, 520000000, 480000000],"
		    " 'after': [400000000, 410000000, 390000000, 420000000, 380000000],"
		    " 'delta': -100000000, 'low': -130000000, 'high': -70000000, 'clear': true,"
		    " 'inexact': false}");
	assert_has(cli_run(0, "diff a b --format csv").err, "-100.0 ms");
}

TEST(the_gate_judges_the_interval)
{
	RECORD_SET("a", 500, 510, 490, 520, 480);
	RECORD_SET("b", 600, 610, 590, 620, 580);
	assert_has(cli_run(3, "diff a b " ELAPSED " 69ms").err, "elapsed grew by at least 70.0 ms");
	assert_has(cli_run(1, "diff a b " ELAPSED " 100ms").err, "up to 130.0 ms: the runs spread too widely");
	cli_run(0, "diff a b " ELAPSED " 130ms");
	cli_run(0, "diff b a " ELAPSED " 0");

	cli_run(0, "diff a b --fail-above 0");
	record("b", 2, (struct run){ .ms = 600, .pages = 100 });
	cli_run(1, "diff a b --fail-above 64K");
}

TEST(the_main_thread_waits_in_faults_and_reads_but_not_for_a_helper)
{
	const json_t *json;

	for (u32 run = 1; run <= 4; run++) {
		record("a", run, (struct run){ .ms = 900, .fault_ms = 300, .read_ms = 100 });
		record("b", run, (struct run){ .ms = 900, .fault_ms = 100, .read_ms = 350, .helper_ms = 500 });
	}
	json = cli_run(0, "diff a b --format json").json;
	assert_json(member(json, "runs.wait.delta"), "-200000000");
	assert_json(member(json, "runs.read-wait.delta"), "750000000");
	assert_json(member(json, "runs.main-wait.delta"), "50000000");

	cli_run(3, "diff a b --metric read-wait --fail-above 749ms");
	assert_has(cli_run(3, "diff a b --metric main-wait --fail-above 49ms").err, "main-wait grew by 50.0 ms");
	cli_run(0, "diff a b --metric main-wait --fail-above 50ms -o diff.html");
	cli_run(1, "diff a/run-1.data b/run-1.data --metric main-wait --fail-above 1s");

	record("b", 2, (struct run){ .ms = 900 });
	assert_null(strstr(cli_run(0, "diff a b").out, "main-wait"));
	assert_has(cli_run(1, "diff a b --metric main-wait --fail-above 1s").err, "in b/run-2.data the waits");
}

TEST(few_runs_prove_no_time)
{
	RECORD_SET("a", 500, 501, 502);
	RECORD_SET("b", 100, 101, 102);
	assert_has(cli_run(0, "diff a b").out, "too few runs to tell");
	assert_has(cli_run(1, "diff a b " ELAPSED " 1s").err, "--repeat 4 or more");
	cli_run(1, "diff a/run-1.data b/run-1.data " ELAPSED " 1s");
	cli_run(0, "diff a b/run-1.data --fail-above 0");
}

TEST(one_bad_run_keeps_the_gate_shut)
{
	RECORD_SET("a", 9, 9, 9, 9, 9, 9, 9, 9);
	RECORD_SET("b", 9, 9, 9, 9, 9, 9, 9, 9);
	cli_run(0, "diff a b " ELAPSED " 1ms");
	record("b", 9, (struct run){ .ms = 9, .exit_status = 6 });
	assert_has(cli_run(1, "diff a b " ELAPSED " 1ms").err, "in b/run-9.data pid 100 died");
	cli_run(1, "diff a b --fail-above 1M");
	record("b", 9, (struct run){ .ms = 9, .is_warm = true });
	assert_has(cli_run(1, "diff a b " ELAPSED " 1ms").err, "cold: yes before, no after");
	record("b", 9, (struct run){ .ms = 9, .end = END_TIME_LIMIT });
	assert_has(cli_run(1, "diff a b " ELAPSED " 1ms").out, "There is no elapsed time");
}

TEST(a_folder_must_have_runs)
{
	RECORD_SET("a", 9);
	mkdir("empty", 0755);
	cli_refuses(1, "diff a empty", "a folder with no run-1.data");
	assert_has(cli_run(0, "report a").err, "this is its first, a/run-1.data");
	cli_refuses(2, "record --repeat 3 -p 1", "give -- COMMAND");
	cli_refuses(2, "record --repeat 101 -- true", "--repeat");
	cli_refuses(125, "record --repeat 2 -o a/run-1.data -- true", "is not a folder");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_interval_follows_the_table),
		CLI_TEST(a_change_is_clear_only_beyond_the_spread),
		CLI_TEST(the_gate_judges_the_interval),
		CLI_TEST(the_main_thread_waits_in_faults_and_reads_but_not_for_a_helper),
		CLI_TEST(few_runs_prove_no_time),
		CLI_TEST(one_bad_run_keeps_the_gate_shut),
		CLI_TEST(a_folder_must_have_runs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
