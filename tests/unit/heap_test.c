// SPDX-License-Identifier: GPL-2.0
/* Records the heaps of programs on this machine.  The figures are those of workloads/heap.c. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli.h"

#define HEAP		"$FIXTURES/heap/"
#define RECORD_ALL	"record --heap --heap-interval 1 "
#define UNIT		(64 << 10)
#define APP		"com.example.neural.engine.camera"
/* As the zygote does, it gives a shell the property's value and the app's command line. */
#define LAUNCH(property) "sh -c \"$(getprop " property ") ./app_process?? each\" &"

static const char *const programs[] = {
	"glibc", "musl",
#ifdef __x86_64__
	"i386",
#endif
};

static json_t *report(void)
{
	return cli_run(0, "report --format json").json;
}

static json_t *total_of(const json_t *json, const char *function)
{
	return member(row_named(json, "functions", "name", function), "total");
}

static void assert_heap(const json_t *json, const char *function, s64 live, s64 live_blocks, s64 allocated)
{
	const json_t *total = total_of(json, function);

	if (figure(total, "heap_live_bytes") != live || figure(total, "heap_live_blocks") != live_blocks ||
	    figure(total, "heap_allocated_bytes") != allocated)
		fail_msg("%s has %s", function, json_dumps(total, 0));
}

static void assert_exact(const json_t *json)
{
	assert_json(member(json, "inexact"), "{}");
	assert_json(member(json, "lost.by_cause"), "{}");
	assert_json(member(json, "stack_coverage.lost"), "0");
}

/* The bounds are three standard errors away.  Twice as far, chance fails no test. */
static void assert_estimates(const json_t *total, const char *field, s64 truth)
{
	s64 value = figure(total, field), high = figure(member(member(total, "bounds"), field), "high");

	assert_in_range(truth, value - 2 * (high - value), value + 2 * (high - value));
	assert_in_range(value, truth * 85 / 100, truth * 115 / 100);
}

static const char *text_of(const json_t *object, const char *path)
{
	return json_string_value(member(object, path));
}

static void check_each(const json_t *json)
{
	assert_heap(json, "by_malloc", 5000, 50, 10000);
	assert_heap(json, "by_calloc", 2100, 1, 2100);
	assert_heap(json, "by_realloc", 300000, 1, 301000);
	assert_heap(json, "by_alignment", 1 + 32 + 400 + 8000, 4, 1 + 32 + 400 + 8000 + 16384);
	assert_heap(json, "by_mmap", 7 * UNIT, 2, 10 * UNIT);
	assert_heap(json, "by_mremap", 4 * UNIT, 1, 5 * UNIT);
}

TEST(every_function_is_counted_exactly)
{
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		json_t *json;

		cli_run(0, RECORD_ALL "-- " HEAP "%s each threads", programs[i]);
		json = report();
		assert_exact(json);
		check_each(json);
		assert_heap(json, "in_thread", 4 * 64, 4, 4 * 1000 * (64 + 48));
		assert_has(text_of(row_named(json, "findings", "kind", "failed-allocation"), "summary"),
			   "step_each");
	}
}

TEST(the_standard_library_allocates_for_its_caller)
{
	json_t *json;

	cli_run(0, RECORD_ALL "-- " HEAP "glibc each coroutine plugin " HEAP "plugin_one.so plugin_one "
		"plugin " HEAP "plugin_two.so plugin_two");
	json = report();
	assert_heap(json, "in_coroutine", 900, 1, 900);
	/* The second plugin is loaded at the addresses of the first. */
	assert_heap(json, "plugin_one", 8 + 30, 2, 1000 + 8 + 30 + 256);
	assert_heap(json, "plugin_two", 8 + 30, 2, 1000 + 8 + 30 + 256);
	assert_int_equal(figure(row_named(json, "functions", "name", "plugin_one"), "heap_live_bytes"), 38);
	assert_int_equal(figure(row_named(json, "functions", "name", "by_strdup"), "heap_live_bytes"), 12);
}

TEST(fork_and_exec_are_followed)
{
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		struct outcome outcome = cli_run(0, RECORD_ALL "-- " HEAP "%s fork exec " HEAP "%s each", programs[i],
						 programs[(i + 1) % ARRAY_SIZE(programs)]);
		json_t *json = report();

		assert_lacks(outcome.err, "preload");
		assert_exact(json);
		assert_heap(json, "before_fork", 5000, 1, 5000);
		assert_heap(json, "in_child", 700, 1, 700);
		check_each(json);
	}
	cli_run(0, RECORD_ALL "--no-children -- " HEAP "glibc fork");
	assert_has(cli_run(0, "report --format folded").out, "before_fork 5000\n");
	assert_lacks(cli_run(0, "report --format folded").out, "in_child");
}

TEST(only_the_leak_is_accused)
{
	json_t *json, *findings;

	cli_run(0, "record --heap --heap-interval 2K -- " HEAP "glibc leak 20000 3000 5");
	json = report();
	findings = member(json, "findings");
	assert_int_equal(json_array_size(findings), 1);
	assert_has(text_of(row_named(json, "findings", "kind", "heap-leak"), "summary"),
		   "the heap that leak_result allocates grows");
	assert_estimates(total_of(json, "leak_result"), "heap_live_bytes", 20000 * 200);
	assert_estimates(total_of(json, "leak_result"), "heap_live_blocks", 20000);
	assert_estimates(total_of(json, "fill_cache"), "heap_live_bytes", 1024 * 2000);
	assert_in_range(figure(total_of(json, "load_model"), "heap_live_bytes"), 990 * 16000, 1010 * 16000);
	/* Most of these samples were left out of the recording. */
	assert_estimates(total_of(json, "use_scratch"), "heap_allocated_bytes", 100 * 20000 * 200);
	assert_int_equal(figure(total_of(json, "use_scratch"), "heap_live_bytes"), 0);
}

TEST(a_crash_is_tied_to_the_failed_allocation)
{
	struct outcome outcome = cli_run(128 + SIGSEGV, "record --heap -- " HEAP "glibc exhaust");
	const char *summary = text_of(row_named(report(), "findings", "kind", "crash-after-failed-allocation"),
				      "summary");

	assert_has(summary, "called by innocent_library, could not allocate 64.0 KiB");
	assert_has(summary, "died of signal 11");
	assert_has(outcome.err, summary);
}

TEST(exports_and_diff_have_the_figures)
{
	json_t *event, *last = NULL;
	size_t i;

	cli_run(0, RECORD_ALL "-o old -- " HEAP "glibc each");
	cli_run(0, RECORD_ALL "-o new -- " HEAP "glibc each each");
	assert_has(cli_run(0, "report -i old --format folded --metric heap-allocated").out, ";by_malloc 10000\n");
	assert_has(cli_run(0, "report -i old --format csv").out, ",5000,50,10000,100");
	json_array_foreach(member(cli_run(0, "report -i old --format trace").json, "traceEvents"), i, event)
		if (!strcmp(text_of(event, "name"), "heap_live_bytes"))
			last = event;
	assert_int_equal(figure(last, "args.value"), 5000 + 2100 + 300000 + 8433 + 12 + 11 * UNIT);
	assert_has(cli_run(3, "diff old new --fail-above 1000K").out, "by_mmap");
	cli_run(0, "diff old new --fail-above 1100K");
}

/* cat waits for the program.  What it starts still needs the libraries, so only they stay. */
TEST(the_program_outlives_the_recorder)
{
	struct outcome outcome = cli_run(0, RECORD_ALL "-- sh -c 'echo ${LD_PRELOAD%%/*} >folder; exec " HEAP
					 "glibc each signal %d scratch 25000 each exec /bin/echo done' | cat", SIGKILL);

	assert_string_equal(outcome.out, "done\n");
	assert_lacks(outcome.err, "preload");
	assert_int_equal(system("cd $(cat folder) && rm heap*.so && rmdir $PWD ${PWD%/*}"), 0);
}

TEST(a_stalled_recorder_loses_samples_and_says_so)
{
	json_t *json;

	cli_run(0, RECORD_ALL "-- " HEAP "glibc each signal %d scratch 25000 signal %d", SIGSTOP, SIGCONT);
	json = report();
	check_each(json);
	assert_int_equal(figure(json, "lost.by_cause.heap_allocations") +
			 figure(total_of(json, "use_scratch"), "heap_allocated_blocks"), 25000);
	assert_int_equal(figure(total_of(json, "use_scratch"), "heap_live_bytes"), 0);
	assert_json(member(json, "totals.bounds.heap_live_bytes.high"), "null");
}

TEST(a_full_spool_takes_no_more)
{
	struct stat status;
	json_t *json;

	cli_run(0, RECORD_ALL "--max-size 32K --no-unwind -- " HEAP "glibc each scratch 50000");
	assert_int_equal(stat("pagetrail.data", &status), 0);
	assert_in_range(status.st_size, 1, 32 << 10);
	json = report();
	assert_true(figure(json, "lost.by_cause.heap_allocations") > 0);
	assert_json(member(json, "totals.bounds.heap_live_bytes.high"), "null");
}

TEST(an_overwritten_ring_is_a_loss)
{
	cli_run(0, RECORD_ALL "-- " HEAP "glibc each scribble each");
	assert_int_equal(figure(report(), "lost.by_cause.heap_processes"), 1);
}

TEST(an_allocator_that_the_user_preloads_is_seen)
{
	json_t *json;

	cli_run(0, RECORD_ALL "-- sh -c 'LD_PRELOAD=$LD_PRELOAD:libjemalloc.so.2 exec " HEAP "glibc threads'");
	json = report();
	assert_heap(json, "in_thread", 4 * 64, 4, 4 * 1000 * (64 + 48));
	/* It has an operator new too, which does not call malloc(). */
	assert_int_equal(figure(json, "lost.by_cause.heap_allocators"), 1);
}

TEST(the_loader_can_be_the_command)
{
	cli_run(0, RECORD_ALL "-- /lib/ld-musl-*.so.1 " HEAP "musl each");
	check_each(report());
}

TEST(refusals_name_the_way_out)
{
	cli_refuses(125, "record --heap -- " HEAP "static", "is linked statically");
	cli_refuses(2, "record --heap -p 1", "give the command after --");
	cli_refuses(1, "record --heap -n sleep", "give its command line after --");
	cli_refuses(2, "record --heap --cpu -- true", "leave out one of them");
	cli_refuses(2, "record --heap-interval 1 -- true", "add --heap");
	assert_int_equal(cli_count_files(), 0);
}

static void install(const char *name, const char *script)
{
	FILE *file = fopen(name, "we");

	assert_non_null(file);
	fprintf(file, "#!/bin/sh\n%s\n", script);
	assert_int_equal(fclose(file) | chmod(name, 0755), 0);
}

/* With stand-ins for Android's programs.  A property is a file, with a line for each value. */
static void record_app(int status, const char *sdk, const char *property, const char *monkey)
{
	AUTO_FREE char *old_path = xstrdup(getenv("PATH"));
	AUTO_FREE char *path = xasprintf(".:%s", old_path);

	install("getprop", "case $1 in ro.*) echo $SDK;; ?*) tail -n 1 $1;; esac");
	install("setprop", "echo \"$2\" >>$1");
	install("monkey", monkey);
	install(property, "logwrapper");
	symlink("../heap/glibc", sizeof(long) == 8 ? "app_process64" : "app_process32");
	setenv("SDK", sdk, true);
	setenv("PATH", path, true);
	cli_run(status, RECORD_ALL "-n " APP " || exit");
	setenv("PATH", old_path, true);
}

static void assert_restored(const char *property)
{
	assert_has(cli_file(property), "\nlogwrapper\nsh /");
	assert_string_equal(strstr(cli_file(property), "/wrap\n") ?: "", "/wrap\nlogwrapper\n");
}

TEST(an_app_is_wrapped_and_the_property_restored)
{
	record_app(0, "34", "wrap." APP, LAUNCH("wrap." APP));
	check_each(report());
	assert_restored("wrap." APP);

	/* Android 7 takes 31 characters, but no dot at the end. */
	record_app(0, "24", "wrap.com.example.neural.engine", LAUNCH("wrap.com.example.neural.engine"));
	check_each(report());
	assert_restored("wrap.com.example.neural.engine");
}

TEST(the_property_is_restored_after_a_kill)
{
	record_app(128 + SIGKILL, "34", "wrap." APP, "kill -KILL $PPID");
	for (int i = 0; i < 600 && !strstr(cli_file("wrap." APP), "/wrap\nlogwrapper"); i++)
		usleep(100000);
	assert_restored("wrap." APP);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(every_function_is_counted_exactly),
		CLI_TEST(the_standard_library_allocates_for_its_caller),
		CLI_TEST(fork_and_exec_are_followed),
		CLI_TEST(only_the_leak_is_accused),
		CLI_TEST(a_crash_is_tied_to_the_failed_allocation),
		CLI_TEST(exports_and_diff_have_the_figures),
		CLI_TEST(the_program_outlives_the_recorder),
		CLI_TEST(a_stalled_recorder_loses_samples_and_says_so),
		CLI_TEST(a_full_spool_takes_no_more),
		CLI_TEST(an_overwritten_ring_is_a_loss),
		CLI_TEST(an_allocator_that_the_user_preloads_is_seen),
		CLI_TEST(the_loader_can_be_the_command),
		CLI_TEST(refusals_name_the_way_out),
		CLI_TEST(an_app_is_wrapped_and_the_property_restored),
		CLI_TEST(the_property_is_restored_after_a_kill),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
