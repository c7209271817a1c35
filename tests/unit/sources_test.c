// SPDX-License-Identifier: GPL-2.0
/* Reports of what is not a whole session of the module's: samples, imports and recoveries. */
#include "cli.h"
#include "samples.h"

#define LIBC "/lib/libc.so"

static json_t *report(const char *options)
{
	return cli_run(0, "report data --format json %s", options).json;
}

static void assert_cycles(json_t *json, const char *rows, const char *name, s64 own, s64 total)
{
	json_t *row = row_named(json, rows, "name", name);

	assert_int_equal(figure(row, "cpu_events"), own);
	assert_int_equal(figure(row, "total.cpu_events"), total);
}

static void assert_unavailable(json_t *json, const char *field, const char *reason)
{
	assert_true(json_is_null(member(member(json, "totals"), field)));
	assert_has(json_string_value(member(member(json, "unavailable"), field)), reason);
}

TEST(samples_have_no_page_cache_figures)
{
	json_t *json;

	sample_cpu("data");
	json = report("");
	assert_json(member(json, "metric"), "'cpu'");
	assert_json(member(json, "recording.event"), "'cpu-cycles'");
	assert_int_equal(figure(json, "totals.cpu_events"), 10000);
	assert_int_equal(figure(json, "totals.cpu_samples"), 4);
	assert_json(member(json, "lost"), "{'records': 2, 'bytes': 0, 'by_cause': {'samples': 2}}");
	assert_has(json_string_value(member(json, "inexact.cpu_events")), "lost");
	assert_unavailable(json, "loaded_bytes", "--cpu");
	assert_unavailable(json, "major_faults", "--cpu");
	assert_json(member(json, "files"), "[]");
	cli_refuses(1, "report data --metric loaded", "choose among cpu, samples");
	cli_refuses(1, "report data --by entry", "--by function");
}

TEST(time_is_the_innermost_frames_also_in_the_kernel)
{
	json_t *json;

	sample_cpu("data");
	json = report("--by function");
	assert_cycles(json, "functions", "main", 1000, 6000);
	assert_cycles(json, "functions", "walk", 4000, 7000);
	assert_cycles(json, "functions", "pread", 0, 2000);
	assert_cycles(json, "functions", "vfs_read", 2000, 2000);

	json = report("--by library");
	assert_cycles(json, "libraries", "/bin/app", 5000, 10000);
	assert_cycles(json, "libraries", LIBC, 3000, 9000);
	assert_cycles(json, "libraries", "[kernel]", 2000, 2000);
}

#define ALL_INEXACT "cpu_events cpu_samples total_cpu_events total_cpu_samples\r\n"

TEST(csv_of_one_library_has_self_children_and_address)
{
	sample_cpu("data");
	/* The script puts frame N at 0x1000 + 16 N.  The two lost samples may be any row's. */
	assert_string_equal(cli_run(0, "report data --format csv --dsos libc.so").out,
			    "\xef\xbb\xbfname,kind,library,address,cpu_events,cpu_samples,total_cpu_events,total_cpu_samples,inexact\r\n"
			    "\"start_thread\",user,\"" LIBC "\",0x1080,4000,1,4000,1," ALL_INEXACT
			    "\"memcpy\",user,\"" LIBC "\",0x1070,3000,1,3000,1," ALL_INEXACT
			    "\"pread\",user,\"" LIBC "\",0x1040,2000,1,2000,1," ALL_INEXACT);
	assert_has(cli_run(0, "report data --format csv --by library").out,
		   "\"" LIBC "\",\"01\",3000,1,9000,3," ALL_INEXACT);
}

TEST(samples_in_text_folded_and_the_trace)
{
	const char *text;
	json_t *trace;

	sample_cpu("data");
	text = cli_run(0, "report data").out;
	assert_has(text, "event: cpu-cycles\n");
	assert_has(text, "~4,000  40.0%        ~7,000  70.0%  walk (app)\n");
	assert_has(text, "3,000  30.0%  memcpy < walk < main\n");
	assert_has(text, "samples lost: 2;");
	assert_lacks(text, "evicted");

	assert_has(cli_run(0, "report data --format folded").out,
		   "_start;main;query;pread;vfs_read_[k] 2000\n");
	assert_has(cli_run(0, "report data --format folded --metric samples").out, "_start;main 1\n");

	trace = cli_run(0, "report data --format trace").json;
	assert_int_equal(figure(row_named(trace, "traceEvents", "name", "memcpy"), "args.cpu_events"),
			 3000);
}

TEST(samples_compare_with_samples)
{
	struct script script;
	json_t *json;

	sample_cpu("data");
	script_open(&script, "after", SEEN_CPU);
	script_sample(&script, 12345678901, "_start|main|walk");
	script_close(&script);
	/* The lost samples may have had any period, but they were only two. */
	json = cli_run(1, "diff data after --format json --fail-above 1000").json;
	cli_run(3, "diff after data --metric samples --fail-above 1");
	assert_json(member(row_named(json, "functions", "name", "walk"), "cpu_events"),
		    "{'before': 4000, 'after': 12345678901, 'delta': 12345674901}");
	assert_has(cli_run(0, "diff data after").out, " ~4,000      12.3 G      ~+12.3 G");

	sample_start("start", SCRIPT_SEEN_ALL);
	cli_refuses(1, "diff data start", "no metric in common");
}

TEST(adds_alone_give_only_loaded)
{
	static const char *const others[] = {
		"evicted_bytes", "resident_bytes", "reloaded_bytes", "used_bytes", "maybe_used_bytes",
		"unused_bytes", "already_cached_bytes", "major_faults", "fault_wait_ns",
	};
	struct script script;
	json_t *json;

	script_open(&script, "data", SEEN_PAGE_CACHE | SEEN_ONLY_ADDS);
	script_file(&script, "/data/app.db", 1);
	script_add(&script, 0, 0, 4096, "main");
	script_add(&script, 0, 0, 4096, "main");
	script_close(&script);

	json = report("");
	assert_int_equal(figure(json, "totals.loaded_bytes"), PAGES(8192));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_unavailable(json, others[i], "only adds");
	/* With deletes in sight, this would be thrashing. */
	assert_json(member(json, "findings"), "[]");
}

static json_t *report_recovery(u32 flags)
{
	struct script script;

	script_open(&script, "data", SCRIPT_SEEN_ALL);
	script_file(&script, "/data/app.db", 1);
	script.dropping = true;
	script_add(&script, 0, 0, 100, NULL);
	script.dropping = false;
	script_delete(&script, 0, 0, 30);
	script_add(&script, 0, 100, 8, NULL);
	script.totals = (struct record_totals){};
	script.end = (struct record_end){ END_RECOVERED, flags };
	script_close(&script);
	return report("--by thread");
}

TEST(a_recovery_has_its_counters_and_says_what_it_lacks)
{
	json_t *json = report_recovery(0);

	assert_json(member(json, "recording.end_reason"), "'recovered'");
	assert_json(member(json, "lost.by_cause"), "{'recovered': 1}");
	assert_int_equal(figure(json, "totals.loaded_bytes"), PAGES(108));
	assert_int_equal(figure(json, "totals.resident_bytes"), PAGES(78));
	assert_int_equal(figure(row_named(json, "threads", "name", "main"), "loaded_bytes"), PAGES(8));
	assert_unavailable(json, "unused_bytes", "reserved memory");
	assert_has(cli_run(0, "report data").out, "recovered from reserved memory");
	assert_has(cli_run(0, "report data --format folded").err, "recovered from reserved memory");

	assert_json(member(report_recovery(END_TORN), "lost.by_cause"), "{'recovered': 1, 'torn': 1}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(samples_have_no_page_cache_figures),
		CLI_TEST(time_is_the_innermost_frames_also_in_the_kernel),
		CLI_TEST(csv_of_one_library_has_self_children_and_address),
		CLI_TEST(samples_in_text_folded_and_the_trace),
		CLI_TEST(samples_compare_with_samples),
		CLI_TEST(adds_alone_give_only_loaded),
		CLI_TEST(a_recovery_has_its_counters_and_says_what_it_lacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
