// SPDX-License-Identifier: GPL-2.0
/* The figures, against mincore(), getrusage() and the workloads' arithmetic. */
#include <sys/sysmacros.h>

#include "lib/report.h"
#include "suite.h"

CASE(cold_read_is_counted_whole)
{
	struct stat status;
	json_t *row;

	need_tracepoints();
	create_file("data", MiB(8));
	run("pagetrail record -- workload read data");
	ASSERT_EQ(MiB(8), cached_bytes("data"));

	row = file_row(report(""), "data");
	EXPECT_EQ(MiB(8), figure(row, "loaded_bytes"));
	EXPECT_EQ(MiB(8), figure(row, "resident_bytes"));
	EXPECT_EQ(0, figure(row, "evicted_bytes"));
	EXPECT_EQ(0, figure(row, "major_faults") + figure(row, "minor_faults"));
	EXPECT_STREQ("file", string(row, "kind"));

	must(!stat("data", &status));
	EXPECT_STREQ(text("%u:%u", major(status.st_dev), minor(status.st_dev)), string(row, "dev"));
	if (!scratch_is_fat()) {
		EXPECT_STREQ(text("%ju", (uintmax_t)status.st_ino), string(row, "inode"));
	}
}

CASE(written_pages_are_loaded)
{
	need_tracepoints();
	run("pagetrail record -- workload append 37 data");
	EXPECT_EQ(pages(37), loaded(report(""), "data"));
}

CASE(faults_are_major_when_cold_and_minor_when_cached)
{
	json_t *result;

	need_fadvise();
	create_file("cold", pages(20));
	create_file("warm", pages(30));
	make_warm("warm");
	run("pagetrail record -- workload touch cold touch warm");

	result = report("");
	EXPECT_EQ(20, figure(file_row(result, "cold"), "major_faults"));
	EXPECT_EQ(0, figure(file_row(result, "cold"), "minor_faults"));
	EXPECT_EQ(0, figure(file_row(result, "warm"), "major_faults"));
	EXPECT_EQ(30, figure(file_row(result, "warm"), "minor_faults"));
	if (has_tracepoints()) {
		EXPECT_EQ(0, loaded(result, "warm"));
	}
}

/* Returns the report of a window that holds nothing but those steps. */
static json_t *check_faults_against_getrusage(const char *steps)
{
	struct process *target = start_paused("pause %s pause", steps), *recorder;
	long long before = advance(target).faults, after;
	json_t *result;

	recorder = attach(target, "");
	after = advance(target).faults;
	succeed(kill_and_finish(recorder, SIGINT));

	result = report("");
	printf("# %lld faults, %lld of them unresolved\n", after - before,
	       total(result, "unresolved_faults"));
	EXPECT_EQ(after - before,
		  total(result, "major_faults") + total(result, "minor_faults") +
		  total(result, "other_faults") + total(result, "unresolved_faults"));
	return result;
}

CASE(faults_sum_to_getrusage)
{
	json_t *result;

	create_file("data", pages(100));
	result = check_faults_against_getrusage("touch data anonymous 200");
	check_touched(result, "data", pages(100));
	EXPECT_GE(total(result, "other_faults"), 200);
	EXPECT_EQ(0, total(result, "unresolved_faults"));
}

CASE(faults_sum_to_getrusage_beside_mmap_and_munmap)
{
	json_t *result;

	create_sparse_file("data", pages(1024));
	result = check_faults_against_getrusage("contend scatter data contend anonymous 100");
	if (has_tracepoints()) {
		EXPECT_EQ(pages(1024), loaded(result, "data"));
	}
}

CASE(busy_bystander_adds_nothing)
{
	struct process *bystander, *target, *recorder;
	long long theirs;
	json_t *result;

	need_tracepoints();
	create_file("shared", pages(256));
	create_sparse_file("busy", pages(16));
	make_warm(find_program("workload"));
	bystander = start_paused("touch-page 3 shared touch-page 200 shared read busy pause stress busy");
	target = start_paused("read shared");
	recorder = attach(target, "");

	advance(bystander);
	theirs = cached_bytes("shared");
	ASSERT_GT(theirs, 0);
	resume(bystander);
	complete(target);
	ASSERT_EQ(128 + SIGKILL, kill_and_finish(bystander, SIGKILL)->status);
	succeed(recorder);

	result = report("");
	EXPECT_EQ(pages(256) - theirs, loaded(result, "shared"));
	EXPECT_EQ(pages(256) - theirs, total(result, "loaded_bytes"));
	EXPECT_FALSE(has_row(result, "busy"));
}

static void check_evicted(const json_t *result, const char *path, long long size, long long left)
{
	const json_t *row = file_row(result, path);

	EXPECT_LT(left, size);
	EXPECT_EQ(size, figure(row, "loaded_bytes"));
	EXPECT_EQ(size - left, figure(row, "evicted_bytes"));
	EXPECT_EQ(left, figure(row, "resident_bytes"));
}

CASE(evictions_by_another_process_are_seen)
{
	struct process *recorder;
	json_t *result;

	need_tracepoints();
	need_fadvise();
	create_file("dropped", MiB(1));
	create_sparse_file("advised", MiB(4));
	create_sparse_file("truncated", MiB(1));
	recorder = start("pagetrail record -- workload read dropped pause read advised "
			 "read truncated pause");
	await_pause(recorder);
	drop_caches();
	advance(recorder);
	evict("advised", MiB(2), 0);
	must(!truncate("truncated", pages(5)));
	complete(recorder);

	result = report("");
	check_evicted(result, "dropped", MiB(1), cached_bytes("dropped"));
	check_evicted(result, "advised", MiB(4), cached_bytes("advised"));
	check_evicted(result, "truncated", MiB(1), cached_bytes("truncated"));
}

CASE(only_the_targets_pages_count_as_evicted_and_each_load_counts)
{
	struct process *recorder;
	json_t *row;

	need_tracepoints();
	need_fadvise();
	create_file("data", pages(64));
	run("workload touch-page 0 data touch-page 40 data");
	ASSERT_EQ(pages(2), cached_bytes("data"));
	recorder = start("pagetrail record -- workload touch data pause touch-page 7 data");
	await_pause(recorder);
	make_cold("data");
	complete(recorder);

	row = file_row(report(""), "data");
	EXPECT_EQ(pages(63), figure(row, "loaded_bytes"));
	EXPECT_EQ(pages(62), figure(row, "evicted_bytes"));
	EXPECT_EQ(cached_bytes("data"), figure(row, "resident_bytes"));
}

CASE(full_rings_lose_detail_but_no_bytes)
{
	struct process *recorder;
	long long left;
	json_t *result;
	char *stacks;

	need_tracepoints();
	need_fadvise();
	need_memory(MiB(400));
	create_sparse_file("data", MiB(256));
	recorder = start("pagetrail record --buffer-size 4K -- workload pause scatter data pause");
	await_pause(recorder);
	suspend(recorder);
	advance(recorder);
	ASSERT_EQ(MiB(256), cached_bytes("data"));
	evict("data", MiB(64), MiB(128));
	left = cached_bytes("data");
	kill(recorder->pid, SIGCONT);
	complete(recorder);

	result = report("--by stack");
	check_evicted(result, "data", MiB(256), left);
	EXPECT_GT(figure(json_object_get(result, "lost"), "records"), 0);
	EXPECT_GT(json_object_size(json_object_get(result, "inexact")), 0);

	stacks = run("pagetrail report --format folded")->output;
	EXPECT_EQ(total(result, "loaded_bytes"), weight(stacks, "*"));
	EXPECT_GT(weight(stacks, "\\[lost\\]"), 0);
	EXPECT_EQ(figure(json_object_get(result, "lost"), "bytes"), weight(stacks, "\\[lost\\]"));

	EXPECT_CONTAINS(text("%s%s", recorder->output, recorder->errors), "--buffer-size");
	EXPECT_CONTAINS(run("pagetrail report")->output, "--buffer-size");
	EXPECT_CONTAINS(run("pagetrail report --format html")->output, "--buffer-size");
}

CASE(full_pool_of_files_loses_no_bytes)
{
	enum { NR_FILES = 100 };
	const char *steps = "";
	struct process *target;
	json_t *result, *other;

	need_tracepoints();
	for (int i = 0; i < NR_FILES; i++) {
		create_sparse_file(text("%d", i), pages(2));
		steps = text("%s read %d", steps, i);
	}
	make_warm(find_program("workload"));
	target = start_paused("%s", steps);
	module_reload("pid=%d max_files=16", target->pid);
	complete(target);

	result = dump("");
	other = row_with(json_object_get(result, "files"), "path", "[other files]");
	EXPECT_EQ(pages(2 * NR_FILES), total(result, "loaded_bytes"));
	EXPECT_GE(figure(other, "loaded_bytes"), pages(2 * (NR_FILES - 16)));
	EXPECT_STREQ("other", string(other, "kind"));
	EXPECT_TRUE(json_object_get(json_object_get(result, "inexact"), "resident_bytes"));
}

CASE(pages_beyond_4_gib_are_told_from_those_below)
{
	const long long low = 3, high = MiB(4096) / pages(1) + low;
	struct process *recorder;
	json_t *row;

	need_tracepoints();
	need_fadvise();
	if (scratch_is_fat())
		skip("FAT has no file over 4 GiB");
	create_sparse_file("data", MiB(5120));
	run("workload touch-page %lld data", low);
	recorder = start("pagetrail record -- workload touch-page %lld data touch-page %lld data pause",
			 high, high + 1);
	await_pause(recorder);
	evict("data", pages(low), pages(2));
	evict("data", pages(high + 1), pages(1));
	complete(recorder);

	row = file_row(report(""), "data");
	EXPECT_EQ(pages(2), figure(row, "loaded_bytes"));
	EXPECT_EQ(pages(1), cached_bytes("data"));
	EXPECT_EQ(pages(1), figure(row, "resident_bytes"));
}

TEST_HARNESS_MAIN
