// SPDX-License-Identifier: GPL-2.0
/* From repeated runs to a start that waits for nothing. */
#include "lib/report.h"
#include "suite.h"

CASE(only_what_was_used_reaches_the_cache)
{
	need_tracepoints();
	need_fadvise();
	create_file("scattered", MiB(4));
	create_file("whole", MiB(1));
	create_file("changed", pages(4));
	run("pagetrail record --cold -o set.data -- workload stride random scattered read whole read changed");
	create_file("changed", pages(5));
	must(!chmod("set.data", 0644) && !chmod("scattered", 0644) && !chmod("whole", 0644) &&
	     !chmod("changed", 0644) && !chmod(".", 0755));

	drop_caches();
	EXPECT_CONTAINS(succeed(start_prepared(become_nobody, "pagetrail prefetch set.data"))->errors,
			"changed since it was recorded");
	EXPECT_EQ(pages(4), cached_bytes("scattered"));
	EXPECT_EQ(MiB(1), cached_bytes("whole"));
	EXPECT_EQ(0, cached_bytes("changed"));

	drop_caches();
	run("pagetrail prefetch set.data -- true");
	await(cached_bytes("whole") == MiB(1));
}

CASE(a_long_plan_is_read_to_its_end_beside_the_command)
{
	need_tracepoints();
	need_fadvise();
	create_file("scattered", MiB(4));
	create_file("whole", MiB(4));
	run("pagetrail record --cold -- workload stride random scattered read whole");
	run("pagetrail prefetch -o plan pagetrail.data");

	drop_caches();
	run("pagetrail prefetch plan -- true");
	await(cached_bytes("whole") == MiB(4));
	EXPECT_EQ(pages(4), cached_bytes("scattered"));
}

/* Unless what it runs is linked in one place, the kernel reads two thirds of it. */
CASE(a_cold_prefetcher_reads_little_of_itself)
{
	struct stat status;

	need_tracepoints();
	need_fadvise();
	use_small_readahead();
	create_file("data", pages(4));
	run("pagetrail record --cold -- workload read data");
	run("pagetrail prefetch -o plan pagetrail.data");
	run("cp %s tool", need_program("pagetrail"));
	must(!stat("tool", &status));

	drop_caches();
	run("./tool prefetch plan -- true");
	TH_LOG("%lld of %lld bytes", (long long)cached_bytes("tool"), (long long)status.st_size);
	EXPECT_LT(cached_bytes("tool"), status.st_size / 3);

	run("pagetrail record --cold -- pagetrail prefetch plan -- true");
	EXPECT_FALSE(strstr(run("pagetrail report --file data")->output, "unwind tables"));
}

CASE(a_prefetched_run_reads_around_nothing)
{
	const char *said;
	long long needed;
	json_t *row;

	need_tracepoints();
	create_sparse_file("data", MiB(16));
	run("pagetrail record --cold -o plain -- workload stride normal data");
	row = file_row(report("-i plain"), "data");
	needed = figure(row, "used_bytes") + figure(row, "maybe_used_bytes");
	EXPECT_GT(figure(row, "major_faults"), 0);

	said = run("pagetrail record --cold -- pagetrail prefetch --before plain -- workload stride normal data")->errors;
	EXPECT_FALSE(strstr(said, "unwind tables"));
	EXPECT_EQ(0, figure(file_row(report(""), "data"), "major_faults"));
	EXPECT_EQ(needed, cached_bytes("data"));
}

CASE(sqlite_faults_less_and_has_its_sections)
{
	const char *demo = getenv("PAGETRAIL_DEMO"), *query;
	json_t *before, *after;

	need_tracepoints();
	if (!demo)
		skip("PAGETRAIL_DEMO does not name the demo's folder");
	query = text("%s %s/demo.db 'SELECT count(*) FROM contacts'", need_program("sqlite3"), demo);
	run("pagetrail record --cold -o plain -- %s", query);
	EXPECT_CONTAINS(run("pagetrail report plain --format ranges --file libsqlite3*")->output,
			"  .text\n");
	run("pagetrail record --cold -- pagetrail prefetch --before plain -- %s", query);
	before = report("-i plain --file *sqlite3*");
	after = report("--file *sqlite3*");
	TH_LOG("loaded %lld, then %lld; major faults %lld, then %lld", total(before, "loaded_bytes"),
	       total(after, "loaded_bytes"), total(before, "major_faults"), total(after, "major_faults"));
	EXPECT_LT(total(after, "major_faults"), total(before, "major_faults") / 2);
	EXPECT_LE(total(after, "loaded_bytes"), total(before, "loaded_bytes"));
}

CASE(each_repeated_run_is_cold_and_a_failed_set_replaces_nothing)
{
	json_t *runs;

	need_tracepoints();
	create_sparse_file("data", pages(8));
	run("pagetrail record --repeat 3 -- true");
	EXPECT_EQ(4, try("pagetrail record --repeat 2 -- workload read data exit 4")->status);
	EXPECT_FALSE(exists("pagetrail.runs/run-3.data"));
	/* It succeeds only the first time. */
	EXPECT_EQ(125, try("pagetrail record --repeat 3 -- mkdir once")->status);

	runs = json_object_get(json_of(run("pagetrail diff pagetrail.runs pagetrail.runs --file data --format json")),
			       "runs");
	EXPECT_STREQ(text("[%lld, %lld]", pages(8), pages(8)),
		     json_dumps(json_object_get(json_object_get(runs, "loaded"), "after"), 0));
	EXPECT_TRUE(json_object_get(runs, "elapsed"));
}

CASE(ctrl_c_ends_the_repeats)
{
	struct process *recorder = start("pagetrail record --repeat 3 -- workload pause");

	await_pause(recorder);
	EXPECT_EQ(128 + SIGINT, kill_and_finish(recorder, SIGINT)->status);
	EXPECT_TRUE(exists("pagetrail.runs/new-1.data"));
	EXPECT_FALSE(exists("pagetrail.runs/new-2.data") || exists("pagetrail.runs/run-1.data"));
}

TEST_HARNESS_MAIN
