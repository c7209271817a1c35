// SPDX-License-Identifier: GPL-2.0
/*
 * What removed a page and what that cost, against mincore().  Files are read in
 * one call: on old kernels a read at the end caches a page that mincore() cannot see.
 */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/life.h"
#include "suite.h"

/* With a @pid of 0, by any task. */
static long long evicted_by(const json_t *result, const char *path, const char *cause, pid_t pid,
			    const char *task)
{
	const json_t *rows = list(result, "evictions"), *row;
	long long bytes = 0;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (strcmp(string(row, "path"), absolute(path)) != 0)
			continue;
		printf("# %s\n", json_dumps(row, 0));
		if (!strcmp(string(row, "cause"), cause) &&
		    (!pid || (figure(row, "pid") == pid && !strcmp(string(row, "task"), task))))
			bytes += figure(row, "bytes");
	}
	return bytes;
}

CASE(thrashing_file_leads_reloaded)
{
	struct process *target, *recorder;
	json_t *result, *row, *thrashing;
	long long left;

	create_cgroup(MiB(8));
	create_sparse_file("code", MiB(16));
	create_sparse_file("once", MiB(1));
	target = start_paused("read once sweep 3 code pause");
	confine(target->pid);
	recorder = attach(target, "");
	advance(target);
	/* Or what the target needs to exit would evict more. */
	write_text(CGROUP "/memory.max", "max");
	left = cached_bytes("code");
	complete(target);
	succeed(recorder);
	rmdir(CGROUP);

	result = report("--metric reloaded");
	row = json_array_get(list(result, "files"), 0);
	EXPECT_STREQ(absolute("code"), string(row, "path"));
	EXPECT_EQ(left, figure(row, "resident_bytes"));
	/* Each later sweep finds at most the limit's worth cached. */
	EXPECT_GE(figure(row, "reloaded_bytes"), 2 * MiB(16 - 8));
	EXPECT_EQ(MiB(16), figure(row, "loaded_bytes") - figure(row, "reloaded_bytes"));
	EXPECT_EQ(figure(row, "evicted_bytes"),
		  evicted_by(result, "code", "reclaim", target->pid, "workload"));
	EXPECT_EQ(0, figure(file_row(result, "once"), "reloaded_bytes"));
	check_stacks(folded("code", "--metric reloaded"), "*;step_sweep;touch_every;*");
	if (!json_is_null(json_object_get(row, "fault_wait_ns")))
		check_stacks(folded("code", "--metric wait"), "*;step_sweep;touch_every");

	thrashing = finding(result, "thrashing");
	EXPECT_STREQ(absolute("code"), string(thrashing, "path"));
	check_stacks(stack_of(thrashing), "*;step_sweep;touch_every");
}

static void advise(void)
{
	evict("advised", MiB(2), 0);
}

static void shorten(void)
{
	must(!truncate("shortened", MiB(2)));
}

static void delete(void)
{
	must(!unlink("deleted"));
}

static const struct {
	const char *path;	/* and the name of the task */
	void (*action)(void);
	const char *cause;
} evictors[] = {
	{ "advised", advise, "advice" },
	{ "shortened", shorten, "truncate" },
	{ "deleted", delete, "truncate" },
	{ "dropped", drop_caches, "drop_caches" },
};

static pid_t run_as(const char *name, void (*action)(void))
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		prctl(PR_SET_NAME, name);
		action();
		_exit(0);
	}
	must(pid > 0 && waitpid(pid, &status, 0) == pid && !status);
	return pid;
}

CASE(each_eviction_has_its_cause_and_task)
{
	long long gone[ARRAY_SIZE(evictors)];
	pid_t pids[ARRAY_SIZE(evictors)];
	struct process *recorder;
	json_t *result;

	need_tracepoints();
	need_fadvise();
	for (size_t i = 0; i < ARRAY_SIZE(evictors); i++)
		create_sparse_file(evictors[i].path, MiB(4));
	recorder = start("pagetrail record -- workload read-once advised read-once shortened "
			 "read-once deleted read-once dropped pause");
	await_pause(recorder);
	for (size_t i = 0; i < ARRAY_SIZE(evictors); i++) {
		const char *path = evictors[i].path;

		ASSERT_EQ(MiB(4), cached_bytes(path));
		pids[i] = run_as(path, evictors[i].action);
		gone[i] = MiB(4) - (exists(path) ? cached_bytes(path) : 0);
		ASSERT_GT(gone[i], 0);
	}
	complete(recorder);

	result = report("");
	for (size_t i = 0; i < ARRAY_SIZE(evictors); i++)
		EXPECT_EQ(gone[i], evicted_by(result, evictors[i].path, evictors[i].cause, pids[i],
					      evictors[i].path));
}

CASE(a_neighbours_pressure_is_reclaim)
{
	struct process *target, *neighbour, *recorder;
	long long gone;

	create_cgroup(MiB(8));
	create_sparse_file("data", MiB(2));
	create_sparse_file("large", MiB(24));
	target = start_paused("read-once data pause");
	neighbour = start_paused("read large");
	confine(target->pid);
	confine(neighbour->pid);
	recorder = attach(target, "");
	advance(target);
	complete(neighbour);
	write_text(CGROUP "/memory.max", "max");
	gone = MiB(2) - cached_bytes("data");
	complete(target);
	succeed(recorder);
	rmdir(CGROUP);

	ASSERT_GT(gone, 0);
	EXPECT_EQ(gone, evicted_by(report(""), "data", "reclaim", neighbour->pid, "workload"));
}

CASE(system_wide_pressure_is_kswapd_or_reclaim)
{
	long long memory = proc_bytes(read_text("/proc/meminfo"), "MemTotal"), gone, by_kswapd;
	struct process *recorder;
	json_t *result;

	need_tracepoints();
	if (memory > MiB(256))
		skip("filling more than 256 MiB of memory takes too long");
	create_sparse_file("data", MiB(2));
	create_sparse_file("large", memory * 3 / 2);
	recorder = start("pagetrail record -- workload read-once data pause");
	await_pause(recorder);
	make_warm("large");
	make_cold("large");
	gone = MiB(2) - cached_bytes("data");
	complete(recorder);

	result = report("");
	by_kswapd = evicted_by(result, "data", "kswapd", 0, NULL);
	ASSERT_GT(gone, 0);
	EXPECT_EQ(gone, by_kswapd + evicted_by(result, "data", "reclaim", 0, NULL));
}

/* The loop driver's own thread reads the image. */
CASE(loop_mount_charges_only_the_upper_file)
{
	json_t *result;

	need_tracepoints();
	mount_new("ext4", MiB(16), "disk");
	create_file("disk/data", MiB(2));
	make_cold("disk.img");
	run("pagetrail record -- workload read-once disk/data");
	ASSERT_EQ(MiB(2), cached_bytes("disk/data"));
	ASSERT_GE(cached_bytes("disk.img"), MiB(2));

	result = report("");
	EXPECT_EQ(MiB(2), loaded(result, "disk/data"));
	EXPECT_FALSE(has_row(result, "disk.img"));
}

TEST_HARNESS_MAIN
