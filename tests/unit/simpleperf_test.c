// SPDX-License-Identifier: GPL-2.0
/* Real captures from Android's own tests, which are not ours to ship. */
#include <string.h>

#include "cli.h"

#define FOLDER "../shared/simpleperf"

static char *folder;

static struct outcome report(const char *name, const char *options)
{
	if (!folder) {
		print_message("needs simpleperf's test data in " FOLDER "\n");
		skip();
	}
	return cli_run(0, "report -i '%s/%s.data' %s", folder, name, options);
}

TEST(each_has_its_samples_and_periods)
{
	static const struct {
		const char *name;
		s64 samples, periods;
	} captures[] = {
		{ "perf_with_symbols", 935, 648946030 },
		{ "perf_with_two_event_types", 10, 4483917 },
		{ "perf_with_tracepoint_event", 45, 5642467 },
		{ "perf_with_callchain_record", 21, 3300345 },
		{ "perf_with_jit_symbol", 151, 19227293 },
		{ "perf_display_bitmaps", 525, 131250000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(captures); i++) {
		json_t *json = report(captures[i].name, "--format json --by function").json;

		assert_int_equal(figure(json, "totals.cpu_samples"), captures[i].samples);
		assert_int_equal(figure(json, "totals.cpu_events"), captures[i].periods);
		assert_int_equal(sum_rows(json, "functions", "cpu_events"), captures[i].periods);
	}
}

TEST(stored_symbols_name_native_and_kernel_frames)
{
	const char *stacks = report("perf_with_callchain_record", "--format folded").out;

	assert_has(stacks, "execvpe;");
	assert_has(stacks, ";do_mem_abort_[k];");
	assert_has(report("perf_with_symbols", "--format folded").out, ";main ");
}

TEST(java_frames_are_named)
{
	const char *jit = report("perf_with_jit_symbol", "--format folded --show-art-frames").out;
	const char *app = report("perf_display_bitmaps", "--format folded").out;

	/* Interpreted from a jar, then compiled. */
	assert_has(jit, ";java.lang.Thread.run;");
	assert_has(jit, ";art_quick_osr_stub;com.android.simpleperf.debuggable.MainActivity$1.run;");
	assert_has(report("perf_with_jit_symbol", "--format folded").out,
		   ";java.lang.Thread.run;com.android.simpleperf.debuggable.MainActivity$1.run;");
	assert_has(report("perf_with_jit_symbol", "--by library").out, "[JIT app cache]");
	assert_has(app, ";com.example.android.displayingbitmaps.util.");
	assert_has(app, ";java.lang.ThreadLocal.get");
	assert_lacks(app, ".dex+0x");
	assert_lacks(app, ".jar+0x");
	assert_lacks(app, "[unknown]");
}

/* Seven of its distinct call chains begin in the middle of a call. */
TEST(chains_that_reach_no_entry_point_are_truncated)
{
	const char *stacks = report("perf_display_bitmaps", "--format folded --metric samples").out;
	long truncated = 0;

	for (const char *line = stacks; (line = strstr(line, "[truncated];")); line++)
		truncated++;
	assert_int_equal(truncated, 7);
}

TEST(several_events_are_mentioned)
{
	assert_has(report("perf_with_tracepoint_event", "").err, "(sched:sched_switch, cpu-cycles)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(each_has_its_samples_and_periods),
		CLI_TEST(stored_symbols_name_native_and_kernel_frames),
		CLI_TEST(java_frames_are_named),
		CLI_TEST(chains_that_reach_no_entry_point_are_truncated),
		CLI_TEST(several_events_are_mentioned),
	};

	folder = realpath(FOLDER, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
