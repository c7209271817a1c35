// SPDX-License-Identifier: GPL-2.0
/* The page cache through perf events, against mincore() and against the module. */
#include <sched.h>
#include <sys/personality.h>

#include "lib/life.h"
#include "lib/wide.h"
#include "perf_suite.h"

#define RECORD	"pagetrail record"
#define SIZE	pages(24)

static void need_perf_source(void)
{
	need_tracepoints();
	need_fadvise();
	need_memory(MiB(256));
}

static struct process *attach_with_perf(const struct process *target, const char *options)
{
	return start_recording("--source perf %s -p %d", options, target->pid);
}

static long long lost_records(const json_t *result)
{
	return figure(json_object_get(result, "lost"), "records");
}

static void check_null(const json_t *result, const json_t *object, const char *field)
{
	EXPECT_TRUE(json_is_null(json_object_get(object, field))) TH_LOG("%s", field);
	EXPECT_CONTAINS(string(json_object_get(result, "unavailable"), field), "module");
}

/* Both watch the very same run, into "modules" and the default recording. */
static void record_with_both(struct process *target)
{
	struct process *with_module = attach(target, "-o modules");
	struct process *with_perf = attach_with_perf(target, "");

	complete(target);
	succeed(with_module);
	succeed(with_perf);
}

static void check_same(const json_t *modules, const json_t *perfs, const char *path, const char *field)
{
	EXPECT_EQ(figure(row_with(list(modules, "files"), "path", path), field),
		  figure(row_with(list(perfs, "files"), "path", path), field))
		TH_LOG("%s of %s", field, path);
}

CASE(each_file_has_the_modules_figures)
{
	static const char *const paths[] = {
		"read", "nested", "strided", "threaded", "contended", "childs", "advised", "written"
	};
	json_t *modules, *perfs;

	need_perf_source();
	for (size_t i = 0; i + 1 < ARRAY_SIZE(paths); i++)
		create_sparse_file(paths[i], strcmp(paths[i], "strided") ? SIZE : MiB(2));
	record_with_both(start_paused("read-once read nest nested stride normal strided "
				      "threads threaded contend touch contended child touch childs end "
				      "prefetch fadvise advised append 5 written"));
	modules = report("-i modules");
	perfs = report("");
	EXPECT_EQ(0, lost_records(perfs));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		EXPECT_EQ(cached_bytes(paths[i]), loaded(perfs, paths[i])) TH_LOG("%s", paths[i]);
		check_same(modules, perfs, absolute(paths[i]), "loaded_bytes");
		check_same(modules, perfs, absolute(paths[i]), "major_faults");
		check_same(modules, perfs, absolute(paths[i]), "minor_faults");
	}
	check_touched(perfs, "threaded", SIZE);
	check_touched(perfs, "contended", SIZE);
	check_touched(perfs, "childs", SIZE);
	EXPECT_EQ(SIZE, weight(folded("nested", ""), with_kernel_frames(perfs, FROM_MAIN NEST)));
	check_null(perfs, file_row(perfs, "read"), "unused_bytes");
	check_null(perfs, file_row(perfs, "read"), "already_cached_bytes");
	check_null(perfs, file_row(perfs, "nested"), "fault_wait_ns");
	EXPECT_CONTAINS(run("pagetrail report")->output, "cached-at-start unavailable");
	check_null(perfs, perfs, "crashes");
}

CASE(the_demo_loses_nothing_and_loads_what_the_module_counts)
{
	const char *demo = getenv("PAGETRAIL_DEMO");
	const json_t *modules, *perfs, *row;
	struct process *target;
	cpu_set_t one = {};
	size_t i;

	need_perf_source();
	if (!demo)
		skip("PAGETRAIL_DEMO does not name the demo's folder");
	/* A busy host can stop one emulated CPU for longer than another takes to fill its ring. */
	CPU_SET(sched_getcpu(), &one);
	must(!sched_setaffinity(0, sizeof(one), &one));
	target = start_paused("exec %s %s/demo.db '.read %s/query.sql'", need_program("sqlite3"), demo, demo);
	drop_caches();
	record_with_both(target);
	modules = report("-i modules");
	perfs = report("");
	EXPECT_EQ(0, lost_records(perfs));
	EXPECT_GT(loaded(perfs, text("%s/demo.db", demo)), MiB(4));
	json_array_foreach(list(modules, "files"), i, row) {
		/* Only the module lists a file for being cached.  The totals show that perf's has no more. */
		if (!figure(row, "loaded_bytes"))
			continue;
		/* The tracepoint does not say which device it is.  The totals have those pages. */
		if (!kernel_is_at_least(5, 11) && strstr(string(row, "path"), "[block device "))
			continue;
		check_same(modules, perfs, string(row, "path"), "loaded_bytes");
		check_same(modules, perfs, string(row, "path"), "evicted_bytes");
	}
	EXPECT_EQ(total(modules, "loaded_bytes"), total(perfs, "loaded_bytes"));
	EXPECT_EQ(0, weight(run("pagetrail report --format folded")->output, TRUNCATED));
}

CASE(evictions_reloads_and_deleted_files)
{
	struct process *target, *recorder;
	json_t *result, *row;

	need_perf_source();
	create_file("data", SIZE);
	create_file("gone", SIZE);
	target = start_paused("read-once data touch gone pause read-once data pause "
			      "remove gone append 3 new");
	recorder = attach_with_perf(target, "");
	advance(target);
	make_cold("data");
	advance(target);
	evict("data", 0, pages(8));
	complete(target);
	succeed(recorder);

	result = report("");
	row = file_row(result, "data");
	EXPECT_EQ(2 * SIZE, figure(row, "loaded_bytes"));
	EXPECT_EQ(SIZE, figure(row, "reloaded_bytes"));
	EXPECT_EQ(cached_bytes("data"), figure(row, "resident_bytes"));
	row = row_with(list(result, "evictions"), "path", absolute("data"));
	EXPECT_STREQ(perf_gives_kernel_stacks() ? "advice" : "other", string(row, "cause"));
	EXPECT_EQ(0, weight(folded("data", ""), "*;\\[kernel\\]+0x*"));
	EXPECT_EQ(getpid(), figure(row, "pid"));
	EXPECT_EQ(2 * SIZE - cached_bytes("data"), figure(row, "bytes"));
	/* ext4 gives the new file the inode number of the deleted one. */
	EXPECT_EQ(SIZE, loaded(result, "gone"));
	EXPECT_TRUE(json_is_true(json_object_get(file_row(result, "gone"), "deleted")));
	EXPECT_EQ(pages(3), loaded(result, "new"));
}

/* By the time that the recorder asks for the inode's path, its number is the new file's. */
CASE(a_deleted_file_does_not_get_the_next_ones_name)
{
	struct process *target, *recorder;
	json_t *result;

	need_perf_source();
	create_file("gone", SIZE);
	target = start_paused("touch gone remove gone append 3 new pause");
	recorder = attach_with_perf(target, "");
	suspend(recorder);
	advance(target);
	must(!kill(recorder->pid, SIGCONT));
	complete(target);
	succeed(recorder);

	result = report("");
	EXPECT_EQ(SIZE, loaded(result, "gone"));
	EXPECT_EQ(pages(3), loaded(result, "new"));
}

CASE(a_file_that_is_deleted_with_nothing_cached_keeps_its_row)
{
	struct process *target, *recorder;
	json_t *result;

	need_perf_source();
	mount_new("ext4", MiB(16), "disk");
	create_file("disk/gone", SIZE);
	target = start_paused("touch disk/gone pause remove disk/gone append 3 disk/new");
	recorder = attach_with_perf(target, "");
	advance(target);
	make_cold("disk/gone");
	EXPECT_EQ(0, cached_bytes("disk/gone"));
	complete(target);
	succeed(recorder);

	result = report("");
	EXPECT_EQ(SIZE, loaded(result, "disk/gone"));
	EXPECT_TRUE(json_is_true(json_object_get(file_row(result, "disk/gone"), "deleted")));
	EXPECT_EQ(pages(3), loaded(result, "disk/new"));
}

/* The recorder sees neither the program nor its files until they are closed and gone. */
CASE(a_brief_process_by_name_has_its_program_and_its_paths)
{
	struct process *recorder;
	long long cached;
	json_t *result;

	need_perf_source();
	if (!perf_gives_kernel_stacks())
		skip("with no kernel stacks, the start of an exec cannot be told");
	mount_new("f2fs", MiB(64), "disk");
	must(!mkdir("disk/folder", 0755));
	create_file("disk/folder/data", SIZE);
	create_file("others", SIZE);
	copy_file(find_program("workload"), "a-service-with-a-long-name");
	must(!chmod("a-service-with-a-long-name", 0755));
	make_cold("a-service-with-a-long-name");
	module_unload();
	recorder = start(RECORD " --stack-size 4K -n a-service-with-a-long-name");
	await_words(recorder, "waiting");
	suspend(recorder);
	run("workload read others exec ./a-service-with-a-long-name read-once disk/folder/data");
	cached = cached_bytes("a-service-with-a-long-name");
	must(!kill(recorder->pid, SIGCONT));
	EXPECT_EQ(1, count_occurrences(succeed(recorder)->errors, "the module is not loaded"));

	result = report("");
	EXPECT_EQ(cached, loaded(result, "a-service-with-a-long-name"));
	EXPECT_EQ(SIZE, loaded(result, "disk/folder/data"));
	EXPECT_FALSE(has_row(result, "others"));
}

CASE(a_full_ring_of_stacks_loses_no_bytes)
{
	struct process *target, *recorder;
	json_t *result;

	need_perf_source();
	create_sparse_file("data", MiB(2));
	target = start_paused("read-once data");
	recorder = attach_with_perf(target, "--buffer-size 128K");
	suspend(recorder);
	complete(target);
	must(!kill(recorder->pid, SIGCONT));
	succeed(recorder);

	result = report("");
	EXPECT_GT(figure(json_object_get(result, "lost"), "bytes"), MiB(1));
	EXPECT_EQ(MiB(2), loaded(result, "data"));
	EXPECT_FALSE(json_object_get(json_object_get(result, "inexact"), "loaded_bytes"));
}

/* By the time we look, /proc has the second program's first sp, which lies among the first one's frames. */
CASE(a_later_exec_does_not_shorten_a_stack)
{
	const char *workload = find_program("workload");
	struct process *target, *recorder;

	need_perf_source();
	create_sparse_file("data", SIZE);
	must(personality(ADDR_NO_RANDOMIZE) >= 0);
	target = start_paused("exec %s recurse 8 nest data exec /bin/sh -c 'PADDING=$(printf %%04000d 0) exec %s pause'",
			      workload, workload);
	recorder = attach_with_perf(target, "");
	suspend(recorder);
	advance(target);
	must(!kill(recorder->pid, SIGCONT));
	await_spooled("pagetrail.data.spool", "data");
	complete(target);
	succeed(recorder);

	EXPECT_EQ(SIZE, weight(folded("data", ""), with_kernel_frames(report(""), FROM_MAIN "*" NEST)));
}

/* The kernel takes perf events away from a task whose exec changes its user. */
CASE(a_set_user_id_program_makes_the_figures_inexact)
{
	need_perf_source();
	copy_file(find_program("workload"), "setuid");
	must(!chown("setuid", NOBODY, NOBODY) && !chmod("setuid", 04755));
	EXPECT_CONTAINS(run(RECORD " --source perf -- ./setuid")->errors, "set-user-ID");
	EXPECT_TRUE(json_object_get(json_object_get(report(""), "inexact"), "loaded_bytes"));
}

CASE(the_whole_system_is_every_task_but_the_recorder)
{
	need_perf_source();
	check_all_is_every_task_but_the_recorder("perf", SIZE);
}

CASE(a_command_only_ends_a_recording_of_the_whole_system)
{
	need_perf_source();
	check_command_only_ends_the_recording("perf", SIZE);
}

CASE(a_cgroup_has_those_below_it_and_those_that_join)
{
	struct process *member, *joiner, *recorder;
	json_t *result;

	need_perf_source();
	rmdir(CGROUP "/below");
	create_cgroup(MiB(128));
	if (!has_perf_cgroups()) {
		refused(try(RECORD " --source perf --cgroup " CGROUP), 1, "CONFIG_CGROUP_PERF");
		return;
	}
	create_file("members", SIZE);
	create_file("joiners", SIZE);
	create_file("outside", SIZE);
	member = start_paused("child nest members end");
	confine(member->pid);
	recorder = start_recording("--source perf --cgroup " CGROUP);
	joiner = start_paused("touch outside pause nest joiners");
	advance(joiner);
	must(!mkdir(CGROUP "/below", 0755));
	write_text(CGROUP "/below/cgroup.procs", text("%d", joiner->pid));
	complete(joiner);
	complete(member);
	evict("members", 0, pages(8));
	EXPECT_EQ(0, kill_and_finish(recorder, SIGINT)->status);
	rmdir(CGROUP "/below");

	result = report("");
	check_nested(result, "joiners", SIZE);
	EXPECT_EQ(SIZE, loaded(result, "members"));
	EXPECT_EQ(cached_bytes("members"), figure(file_row(result, "members"), "resident_bytes"));
	EXPECT_EQ(SIZE, cached_bytes("outside"));
	EXPECT_FALSE(has_row(result, "outside"));
}

/* A process for each page, whose 200 mappings take the recorder 14 KiB. */
static long long memory_after_forks(const struct process *recorder, const char *path, int count)
{
	create_sparse_file(path, pages(count));
	run("workload map-code 200 code forks %s", path);
	await_spooled("pagetrail.data.spool", path);
	return proc_bytes(read_text(text("/proc/%d/status", recorder->pid)), "RssAnon");
}

CASE(processes_that_have_gone_take_no_memory)
{
	struct process *recorder;
	long long before, after;

	need_perf_source();
	create_sparse_file("code", pages(400));
	recorder = start_recording("--source perf -a --stack-size 4K");
	before = memory_after_forks(recorder, "first", 100);
	after = memory_after_forks(recorder, "second", 400);
	EXPECT_LT(after - before, MiB(2));
	EXPECT_EQ(0, kill_and_finish(recorder, SIGINT)->status);
	EXPECT_EQ(cached_bytes("second"), loaded(report(""), "second"));
}

CASE(doctor_tells_what_perf_events_give)
{
	module_unload();
	EXPECT_CONTAINS(try("pagetrail doctor")->output,
			has_tracepoints() ? "perf events    yes: " : "perf events    no: ");
}

TEST_HARNESS_MAIN
