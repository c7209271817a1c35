// SPDX-License-Identifier: GPL-2.0
/* Use through a mapping, read from the access flags, against the pages that a workload names. */
#include "lib/life.h"
#include "suite.h"

#define FILE_SIZE	MiB(64)
#define SAMPLES		1000

static void need_access_flags(void)
{
	need_kprobes();
	if (!has_access_flags())
		skip("this kernel or this CPU does not map the pages around a fault as old");
	need_memory(2 * FILE_SIZE);
}

/* Returns a flag for each page. */
static bool *unused_pages(const char *path)
{
	char *lines = run("pagetrail report --format ranges --file %s", absolute(path))->output;
	bool *unused = calloc(FILE_SIZE / pages(1), sizeof(*unused));

	must(unused);
	for (char *line; (line = strsep(&lines, "\n"));) {
		long long offset = strtoll(line, &line, 10), size = strtoll(line, &line, 10);

		if (size && !strncmp(line + strspn(line, " "), "unused ", strlen("unused ")))
			memset(unused + offset / pages(1), true, size / pages(1));
	}
	return unused;
}

/* @indexes is what "sample" printed. */
static void check_none_is_unused(const char *path, char *indexes)
{
	bool *unused = unused_pages(path);
	long long count = 0, nr_unused = 0;

	for (char *line; (line = strsep(&indexes, "\n")) && *line; count++) {
		EXPECT_FALSE(unused[strtol(line, NULL, 10)]) TH_LOG("page %s", line);
	}
	for (long i = 0; i < FILE_SIZE / pages(1); i++)
		nr_unused += unused[i];
	free(unused);
	EXPECT_EQ(SAMPLES, count);
	EXPECT_EQ(figure(file_row(report(""), path), "unused_bytes"), pages(nr_unused));
}

static void check_exact(const json_t *result, const char *path)
{
	const json_t *row = file_row(result, path);

	printf("# %s\n", json_dumps(json_pack("[OOO]", json_object_get(row, "loaded_bytes"),
		json_object_get(row, "used_bytes"), json_object_get(row, "maybe_used_bytes")), 0));
	EXPECT_LE(figure(row, "used_bytes"), pages(SAMPLES));
	EXPECT_GE(figure(row, "used_bytes") + figure(row, "maybe_used_bytes"), pages(SAMPLES));
	EXPECT_LT(figure(row, "maybe_used_bytes") * 20, figure(row, "loaded_bytes"));
}

CASE(scattered_pages_are_told_apart_and_load_the_same)
{
	struct process *recorder;
	long long usual;

	need_access_flags();
	create_sparse_file("data", FILE_SIZE);
	run("workload sample map %d data", SAMPLES);
	usual = cached_bytes("data");
	make_cold("data");
	recorder = run("pagetrail record -- workload sample map %d data", SAMPLES);

	EXPECT_EQ(usual, loaded(report(""), "data"));
	check_exact(report(""), "data");
	check_none_is_unused("data", recorder->output);
}

CASE(a_target_that_goes_on_is_read_at_the_end)
{
	struct process *target, *recorder;

	need_access_flags();
	create_sparse_file("data", FILE_SIZE);
	target = start_paused("sample map %d data pause", SAMPLES);
	recorder = start_recording("-p %d", target->pid);
	advance(target);
	EXPECT_EQ(0, kill_and_finish(recorder, SIGINT)->status);
	complete(target);

	check_exact(report(""), "data");
	check_none_is_unused("data", target->output);
}

CASE(a_target_that_is_killed_or_calls_exec_is_read_too)
{
	struct process *recorder;

	need_access_flags();
	create_sparse_file("first", FILE_SIZE);
	create_sparse_file("second", FILE_SIZE);
	recorder = start("pagetrail record -- workload sample map %d first exec workload sample map %d second pause",
			 SAMPLES, SAMPLES);
	kill((pid_t)await_pause(recorder).pid, SIGKILL);
	finish(recorder);

	check_exact(report(""), "first");
	check_exact(report(""), "second");
}

/* A reader of its maps can hold a process's memory past its exit, and then tears it down. */
CASE(memory_that_outlives_its_process_makes_no_touched_page_unused)
{
	struct process *recorder, *reader;
	pid_t pid;

	need_access_flags();
	create_sparse_file("data", FILE_SIZE);
	recorder = start("pagetrail record -- workload sample map %d data pause", SAMPLES);
	pid = (pid_t)await_pause(recorder).pid;
	reader = start("sh -c 'while cat /proc/%d/smaps >/dev/null; do :; done'", pid);
	complete(recorder);
	finish(reader);
	check_none_is_unused("data", recorder->output);
}

CASE(children_are_read_too)
{
	need_access_flags();
	create_sparse_file("data", FILE_SIZE);
	run("pagetrail record -- workload child sample map %d data end", SAMPLES);
	check_exact(report(""), "data");
}

CASE(a_target_by_name_is_read_too)
{
	struct process *recorder;

	need_access_flags();
	create_sparse_file("data", FILE_SIZE);
	recorder = start("pagetrail record -n workload");
	await(device_info().state == PAGETRAIL_STATE_WAITING);
	run("cat /dev/null");
	run("workload sample map %d data", SAMPLES);
	succeed(recorder);
	check_exact(report(""), "data");
}

CASE(cleared_flags_make_no_touched_page_unused)
{
	struct process *recorder;

	need_access_flags();
	create_sparse_file("data", FILE_SIZE);
	recorder = start("pagetrail record -- workload sample map %d data pause", SAMPLES);
	write_text(text("/proc/%d/clear_refs", (int)await_pause(recorder).pid), "1");
	complete(recorder);
	check_none_is_unused("data", recorder->output);
}

CASE(reclaim_makes_no_touched_page_unused)
{
	struct process *target, *recorder;

	need_access_flags();
	create_cgroup(2 * FILE_SIZE);
	create_sparse_file("data", FILE_SIZE);
	target = start_paused("sample map %d data pause", SAMPLES);
	confine(target->pid);
	recorder = start_recording("-p %d", target->pid);
	advance(target);
	write_text(CGROUP "/memory.max", text("%lld", FILE_SIZE / 8));
	complete(target);
	succeed(recorder);
	check_none_is_unused("data", target->output);
}

CASE(a_populated_range_is_not_called_used_or_unused)
{
	const json_t *row;

	need_access_flags();
	create_sparse_file("data", MiB(4));
	run("pagetrail record -- workload populate mmap data");
	row = file_row(report(""), "data");
	EXPECT_EQ(MiB(4), figure(row, "maybe_used_bytes"));
}

CASE(the_demo_leaves_little_doubt)
{
	const char *demo = getenv("PAGETRAIL_DEMO");
	json_t *result;

	need_access_flags();
	if (!demo)
		skip("PAGETRAIL_DEMO does not name the demo's folder");
	run("pagetrail record --cold -- %s %s/demo.db '.read %s/query.sql'", need_program("sqlite3"), demo, demo);
	result = report("");
	printf("# %lld of %lld bytes\n", total(result, "maybe_used_bytes"), total(result, "loaded_bytes"));
	EXPECT_LT(total(result, "maybe_used_bytes") * 20, total(result, "loaded_bytes"));
}

TEST_HARNESS_MAIN
