// SPDX-License-Identifier: GPL-2.0
/* "diff --fail-above" passes only on evidence. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "samples.h"

#define UNUSED "--metric unused"

/* A cold run that loads 100 pages of one file, and reads 10 of them, unless it says otherwise. */
struct run {
	u32 more;		/* pages that it also loads, and never touches */
	u32 mapped;		/* untouched pages that it maps without a fault */
	u32 found;		/* pages that it reads from the cache instead of loading any */
	bool loses_more;	/* the events of @more */
	bool loses_elsewhere;	/* those of 4 pages of another file */
	bool stays_busy;	/* it loads @more just before the end */
	bool is_old;		/* it has no conditions */
	u32 unseen;		/* SEEN_* */
	enum end_reason end;
	u32 exit_status;
	struct record_condition condition;	/* takes the place of the usual one */
};

static void put_event(struct script *script, enum record_type type, struct record_event event)
{
	event.pid = event.tid = SCRIPT_PID;
	event.stack = script_stack(script, "main");
	script_put(script, (struct record){ .type = type, .event = event });
}

static void put_read(struct script *script, u32 pages)
{
	put_event(script, RECORD_ACCESS, (struct record_event){ .cause = CAUSE_READ, .pages = pages });
}

static void put_conditions(struct script *script, struct record_condition other)
{
	const struct record_condition usual[] = {
		{ CONDITION_SOURCE, .text = "module" },
		{ CONDITION_TARGET, .text = "command" },
		{ CONDITION_COLD, .value = true },
		{ CONDITION_EXACT_USE, .value = false },
		{ CONDITION_CHILDREN, .value = true },
		{ CONDITION_TIME_LIMIT, .value = 0 },
		{ CONDITION_FAULT_AROUND, .value = 65536 },
		{ CONDITION_READAHEAD, .value = 131072, .major = 254, .minor = 12 },
		{ CONDITION_READAHEAD, .value = 4096, .major = 7 },
		{ CONDITION_MEMORY, .value = 1 << 30 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		script_put(script, (struct record){ RECORD_CONDITION, .condition = usual[i] });
	if (other.kind || other.text)
		script_put(script, (struct record){ RECORD_CONDITION, .condition = other });
}

static void record(const char *path, struct run run)
{
	struct script script;
	u32 file, other;

	script_open(&script, path, SCRIPT_SEEN_ALL & ~run.unseen);
	if (!run.is_old)
		put_conditions(&script, run.condition);
	file = script_file(&script, "/file", 1);
	other = script_file(&script, "/other", 2);
	put_read(&script, run.found ?: 10);
	if (!run.found)
		script_add(&script, file, 0, 100, "main");
	script.time_ns += run.stays_busy ? NSEC_PER_SEC : 0;
	script.dropping = run.loses_more;
	if (run.more)
		script_add(&script, file, 100, run.more, "main");
	script.dropping = run.loses_elsewhere;
	script_add(&script, other, 0, 4, "main");
	if (run.mapped)
		put_event(&script, RECORD_POPULATE,
			  (struct record_event){ .index = 10, .pages = run.mapped });
	script.time_ns += run.stays_busy ? 0 : NSEC_PER_SEC;
	if (run.exit_status)
		put_event(&script, RECORD_EXIT, (struct record_event){ .value = run.exit_status });
	script.end.reason = run.end ?: END_TARGET_EXITED;
	script_close(&script);
}

/* The limit is 16 pages. */
static void assert_gate(int status, const char *options, const char *words)
{
	const char *said = cli_run(status, "diff a b --fail-above 64K %s", options).err;

	assert_has(said, words);
	if (!status)
		assert_string_equal(said, "");
}

#define RECORD(path, ...) record(path, (struct run){ __VA_ARGS__ })

TEST(equal_runs_pass_although_much_is_maybe_used)
{
	RECORD("a", .mapped = 50);
	RECORD("b", .mapped = 52);
	assert_gate(0, UNUSED, "");
	RECORD("b", .mapped = 50, .more = 17);
	assert_gate(3, UNUSED, "unused grew by 68.0 KiB");
}

TEST(waste_that_hides_in_maybe_used_does_not_pass)
{
	RECORD("a");
	RECORD("b", .more = 100, .mapped = 190);
	assert_gate(1, UNUSED, "unused may have grown by up to 400.0 KiB");
	assert_gate(3, "", "loaded grew by 400.0 KiB");
}

TEST(lost_events_count_at_their_worst)
{
	RECORD("a");
	RECORD("b", .more = 100, .loses_more = true);
	assert_gate(1, UNUSED, "cannot decide: unused may have grown by up to 400.0 KiB: in b ");
	assert_gate(3, "", "loaded grew by 400.0 KiB");
	assert_gate(1, "--dsos app", "in b some events or their stacks were lost");

	/* What fault-around hides in one run is no excuse for what the other lost. */
	RECORD("a", .mapped = 90);
	RECORD("b", .more = 1, .loses_more = true, .mapped = 90);
	assert_gate(1, UNUSED, "cannot decide");
}

TEST(a_loss_that_is_too_small_to_matter_passes)
{
	RECORD("a");
	RECORD("b", .loses_elsewhere = true);
	assert_gate(0, UNUSED " --file /file", "");
	assert_gate(0, "", "");
}

TEST(a_cut_recording_can_fail_but_cannot_pass)
{
	struct stat status;

	RECORD("a");
	RECORD("b");
	assert_int_equal(stat("b", &status), 0);
	assert_int_equal(truncate("b", status.st_size - 1), 0);
	cli_run(1, "diff a b --fail-above 1G");

	RECORD("b", .end = END_INTERRUPTED);
	assert_gate(1, "", "in b the recording ended (interrupted) while the target still ran");
	RECORD("b", .end = END_INTERRUPTED, .more = 17);
	assert_gate(3, "", "loaded grew by at least 68.0 KiB");
	assert_gate(1, UNUSED, "cannot decide");
	cli_run(0, "diff b a --fail-above 0");
}

TEST(a_time_limit_passes_once_the_target_is_quiet)
{
	RECORD("a", .end = END_TIME_LIMIT, .more = 50);
	RECORD("b", .end = END_TIME_LIMIT, .more = 50);
	assert_gate(0, "", "");
	RECORD("b", .end = END_TIME_LIMIT, .more = 50, .stays_busy = true);
	assert_gate(1, "", "(time limit) while the target was still loading");
}

TEST(a_target_that_failed_does_not_pass)
{
	RECORD("a", .more = 50);
	RECORD("b", .exit_status = 2 << 8);
	assert_gate(1, "", "in b the target failed with exit status 2");
	RECORD("b", .exit_status = 6);
	assert_gate(1, "", "SIGABRT");
	assert_has(cli_run(0, "diff a b").out, "crash: abort, signal 6 (SIGABRT) in pid 100\n");
	RECORD("a", .exit_status = 1 << 8);
	RECORD("b", .exit_status = 1 << 8);
	assert_gate(0, "", "");
}

TEST(a_metric_that_one_side_lacks_is_not_replaced)
{
	RECORD("a");
	RECORD("b", .unseen = SEEN_PAGE_CACHE);
	cli_refuses(1, "diff a b --fail-above 4096", "loaded is unavailable in b");
}

TEST(other_conditions_do_not_pass)
{
	static const struct {
		struct record_condition condition;
		const char *words;
	} cases[] = {
		{ { CONDITION_SOURCE, .text = "perf" }, "source: module before, perf after" },
		{ { CONDITION_TARGET, .text = "pid" }, "target: command before, pid after" },
		{ { CONDITION_COLD, .value = false }, "cold: yes before, no after" },
		{ { CONDITION_EXACT_USE, .value = true }, "exact use: no before, yes after" },
		{ { CONDITION_CHILDREN, .value = false }, "children: yes before, no after" },
		{ { CONDITION_FAULT_AROUND, .value = 4096 }, "64.0 KiB before, 4.0 KiB after" },
		{ { CONDITION_READAHEAD, .value = 0, .major = 254, .minor = 12 },
		  "readahead for /file: 128.0 KiB before, 0 B after" },
	};

	RECORD("a");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		RECORD("b", .condition = cases[i].condition, .more = i % 2 * 100);
		assert_gate(1, "", cases[i].words);
		assert_has(cli_run(0, "diff a b").out, cases[i].words);
	}
	assert_has(cli_run(0, "diff a b --format csv").err, "readahead for /file");
	assert_json(member(cli_run(0, "diff a b --format json").json, "different_conditions"),
		    "[{'text': 'readahead for /file: 128.0 KiB before, 0 B after',"
		    "  'changes_metric': true}]");
}

TEST(conditions_that_change_no_figure_are_only_shown)
{
	RECORD("a");
	RECORD("b", .condition = { CONDITION_MEMORY, .value = 1U << 31 });
	assert_gate(0, "", "");
	assert_has(cli_run(0, "diff a b").out, "  memory: 1.0 GiB before, 2.0 GiB after\n");
	RECORD("b", .condition = { CONDITION_READAHEAD, .value = 8192, .major = 7 });
	assert_gate(0, "", "");
}

TEST(a_warmer_cache_does_not_pass)
{
	RECORD("a", .condition = { CONDITION_COLD, .value = false });
	RECORD("b", .condition = { CONDITION_COLD, .value = false }, .found = 40);
	assert_gate(1, "", "b found 160.0 KiB more in the page cache than a");
	assert_has(cli_run(1, "diff b a --fail-above 64K").err, "record both with --cold");
}

TEST(unknown_conditions_compare_only_with_unknown_ones)
{
	RECORD("a", .is_old = true);
	RECORD("b");
	assert_gate(1, "", "options: unknown before");
	RECORD("b", .is_old = true);
	assert_gate(0, "", "");
	RECORD("b", .is_old = true, .found = 40);
	assert_gate(1, "", "more in the page cache");
}

TEST(reports_show_the_conditions)
{
	RECORD("a");
	assert_has(cli_run(0, "report a").out,
		   "options: source module, target command, cold yes, exact use no, children yes, time limit none\n"
		   "system: page size 4.0 KiB, fault-around 64.0 KiB, readahead 128.0 KiB, memory 1.0 GiB\n");
	assert_json(member(cli_run(0, "report a --format json").json, "recording.conditions"),
		    "{'source': 'module', 'target': 'command', 'cold': true, 'exact_use': false,"
		    " 'children': true, 'time_limit_ns': 0, 'frequency': null, 'period': null,"
		    " 'fault_around_bytes': 65536, 'readahead_bytes': [131072],"
		    " 'memory_bytes': 1073741824, 'undropped_bytes': null}");
	RECORD("a", .is_old = true);
	assert_has(cli_run(0, "report a").out, "options: unknown\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(equal_runs_pass_although_much_is_maybe_used),
		CLI_TEST(waste_that_hides_in_maybe_used_does_not_pass),
		CLI_TEST(lost_events_count_at_their_worst),
		CLI_TEST(a_loss_that_is_too_small_to_matter_passes),
		CLI_TEST(a_cut_recording_can_fail_but_cannot_pass),
		CLI_TEST(a_time_limit_passes_once_the_target_is_quiet),
		CLI_TEST(a_target_that_failed_does_not_pass),
		CLI_TEST(a_metric_that_one_side_lacks_is_not_replaced),
		CLI_TEST(other_conditions_do_not_pass),
		CLI_TEST(conditions_that_change_no_figure_are_only_shown),
		CLI_TEST(a_warmer_cache_does_not_pass),
		CLI_TEST(unknown_conditions_compare_only_with_unknown_ones),
		CLI_TEST(reports_show_the_conditions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
