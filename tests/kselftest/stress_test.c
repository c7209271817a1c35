// SPDX-License-Identifier: GPL-2.0
/*
 * The target at its worst.  In each case events and counters must agree, and the kernel
 * must not complain.  'make stress' runs them at full size.
 */
#include <sys/mount.h>

#include "lib/audit.h"
#include "lib/life.h"
#include "perf_suite.h"

#define STORM "forks forked threads threaded"

/* Each page of the file had one fault, which loaded it and nothing else. */
static void check_each_page_once(int fd, const char *name, long long count)
{
	struct pagetrail_file file = session_counters(fd, name);

	EXPECT_EQ(count, (long long)(file.major_faults + file.minor_faults));
	if (has_tracepoints())
		EXPECT_EQ(count, (long long)file.loaded_pages);
}

/* The threads contend for their address space, so some faults have no file. */
static void check_threads(int fd, const char *name, long long count)
{
	struct pagetrail_file file = session_counters(fd, name);

	EXPECT_LE(count, (long long)(file.major_faults + file.minor_faults +
				     session_status(fd).unresolved_faults));
	if (has_tracepoints())
		EXPECT_EQ(cached_bytes(name), pages((long long)file.loaded_pages));
}

CASE(many_threads_at_once)
{
	long count = sized(64, 1000);
	struct process *target;
	struct audit *audit;

	create_sparse_file("data", pages(count));
	target = start_paused("threads data");
	audit = audit_begin((struct pagetrail_start){ .pid = target->pid });
	complete(target);
	audit_end(audit);
	check_threads(audit_fd(audit), "data", count);
}

CASE(fork_storm)
{
	long count = sized(64, 5000);
	struct process *target;
	struct audit *audit;

	create_sparse_file("data", pages(count));
	target = start_paused("forks data");
	audit = audit_begin((struct pagetrail_start){ .pid = target->pid });
	complete(target);
	audit_end(audit);
	check_each_page_once(audit_fd(audit), "data", count);
	EXPECT_EQ(0, session_status(audit_fd(audit)).untracked_processes);
}

/* Returns how many processes STORM will start, and how many threads. */
static long prepare_storm(void)
{
	long count = sized(32, 400);

	create_sparse_file("forked", pages(count));
	create_sparse_file("threaded", pages(count));
	return count;
}

static void audit_storm(struct process *target, struct pagetrail_start start)
{
	long count = prepare_storm();
	struct audit *audit = audit_begin(start);

	complete(target);
	audit_end(audit);
	check_each_page_once(audit_fd(audit), "forked", count);
	check_threads(audit_fd(audit), "threaded", count);
	EXPECT_EQ(0, session_status(audit_fd(audit)).untracked_processes);
}

CASE(storm_in_the_whole_system)
{
	need_tracepoints();
	audit_storm(start_paused(STORM), (struct pagetrail_start){ .flags = PAGETRAIL_START_ALL });
}

CASE(storm_in_a_cgroup)
{
	struct process *target = start_paused(STORM);

	create_cgroup(MiB(256));
	confine(target->pid);
	audit_storm(target, (struct pagetrail_start){ .cgroup = "/pagetrail-test" });
}

/* The first storm is a stranger's, while the name is awaited. */
CASE(storm_under_a_name)
{
	need_tracepoints();
	create_sparse_file("strangers", pages(sized(32, 400)));
	must(!symlink(find_program("workload"), "wanted"));
	audit_storm(start_paused("forks strangers exec ./wanted " STORM),
		    (struct pagetrail_start){ .name = "wanted" });
}

CASE(storms_of_several_pids_at_once)
{
	long count = sized(4, PAGETRAIL_MAX_TARGETS), forks = 8;
	struct process *targets[PAGETRAIL_MAX_TARGETS];
	struct pagetrail_start start = {};
	struct audit *audit;

	for (long i = 0; i < count; i++) {
		create_sparse_file(text("data-%ld", i), pages(forks));
		targets[i] = start_paused("forks data-%ld", i);
		*(i ? &start.other_pids[i - 1] : &start.pid) = targets[i]->pid;
	}
	audit = audit_begin(start);
	for (long i = 0; i < count; i++)
		resume(targets[i]);
	for (long i = 0; i < count; i++)
		succeed(targets[i]);
	audit_end(audit);
	for (long i = 0; i < count; i++)
		check_each_page_once(audit_fd(audit), text("data-%ld", i), forks);
}

static void record_storm(const char *options, const char *afterwards)
{
	long count = prepare_storm();
	json_t *result;

	run("pagetrail record %s -- workload " STORM " %s", options, afterwards);
	result = report("");
	check_touched(result, "forked", pages(count));
	EXPECT_EQ(cached_bytes("threaded"), loaded(result, "threaded"));
}

static long long recorded(const char *metric, const char *pattern)
{
	return weight(run("pagetrail report --format folded --metric %s", metric)->output, pattern);
}

CASE(storm_with_perf_events)
{
	need_tracepoints();
	need_fadvise();
	need_memory(MiB(256));
	record_storm("--source perf --stack-size 4K --buffer-size 16M", "");
}

CASE(storm_with_anonymous_samples)
{
	need_tracepoints();
	record_storm("--anon --buffer-size 16M", "hold private 8192");
	EXPECT_LE(llabs(recorded("anon", "*;step_hold*") - MiB(8)), MiB(2));
}

CASE(storm_with_cpu_samples)
{
	prepare_storm();
	run("pagetrail record --cpu --stack-size 4K -- workload " STORM " exec %s late", find_program("spinner"));
	EXPECT_GT(recorded("samples", "*hot_loop*"), 0);
	EXPECT_EQ(recorded("samples", "*hot_loop*"), recorded("samples", FROM_MAIN "*late;spin;hot_loop*"));
}

/* The sizes are those of workloads/heap.c. */
CASE(heaps_of_a_line_of_children)
{
	long count = sized(4, 50);
	const char *steps = "threads";

	for (long i = 0; i < count; i++)
		steps = text("fork %s", steps);
	run("pagetrail record --heap --heap-interval 1 -- heap %s", steps);
	EXPECT_EQ(count * 700, recorded("heap-allocated", "*;in_child"));
	EXPECT_EQ(4 * 64, recorded("heap-live", "*;in_thread"));
}

static void create_files(long count)
{
	must(!mkdir("many", 0755));
	for (long i = 0; i < count; i++) {
		char path[32];
		int fd;

		snprintf(path, sizeof(path), "many/%ld", i);
		fd = open(path, O_WRONLY | O_CREAT, 0644);
		must(fd >= 0 && !ftruncate(fd, pages(1)));
		close(fd);
	}
}

/* They need more memory than the session begins with. */
LONG_CASE(files_that_come_all_at_once_get_rows)
{
	long count = 3000 * (1 + sysconf(_SC_NPROCESSORS_CONF));
	struct pagetrail_file others;
	struct process *target;
	int fd;

	if (scratch_is_fat())
		skip("FAT takes too long for a folder with that many files");
	if (count > 16000)
		skip("with this many CPUs the session begins with memory for all its rows");
	create_files(count);
	target = start_paused("touch-each %ld many", count);
	fd = session_start((struct pagetrail_start){ .pid = target->pid });
	complete(target);
	others = session_file(fd, PAGETRAIL_FILE_OTHER);
	EXPECT_EQ(0, others.loaded_pages + others.major_faults + others.minor_faults);
	EXPECT_GT(session_status(fd).nr_files, count);
}

/* Only some of them get rows of their own. */
LONG_CASE(more_files_than_the_pool_holds)
{
	long count = sized(300, 100000), in_rows = 0;
	char path[PAGETRAIL_PATH_SIZE] = "";
	struct pagetrail_path request = { .buffer = (unsigned long)path, .size = sizeof(path) };
	struct pagetrail_file others;
	struct process *target;
	struct audit *audit;
	int fd;

	create_files(count);
	target = start_paused("touch-each %ld many", count);
	audit = audit_begin((struct pagetrail_start){ .pid = target->pid, .max_files = count / 2 });
	complete(target);
	audit_end(audit);

	fd = audit_fd(audit);
	for (request.file = session_status(fd).nr_files; --request.file;) {
		must(!ioctl(fd, PAGETRAIL_IOC_PATH, &request));
		if (strstr(path, "/many/")) {
			struct pagetrail_file file = session_file(fd, request.file);

			in_rows += (long)(file.major_faults + file.minor_faults);
		}
	}
	others = session_file(fd, PAGETRAIL_FILE_OTHER);
	EXPECT_GT(in_rows, count / 4);
	EXPECT_EQ(count, in_rows + (long)(others.major_faults + others.minor_faults));
}

static long long faults_so_far(int fd)
{
	long long sum = 0;

	for (unsigned int id = session_status(fd).nr_files; id--;) {
		struct pagetrail_file file = session_file(fd, id);

		sum += (long long)(file.major_faults + file.minor_faults);
	}
	return sum;
}

static void let_target_use_it(int fd)
{
	long long before = faults_so_far(fd);

	await(faults_so_far(fd) > before);
}

CASE(files_are_renamed_truncated_and_deleted_while_they_are_read)
{
	struct process *target = start_paused("persist data");
	struct audit *audit = audit_begin((struct pagetrail_start){ .pid = target->pid });
	long rounds = sized(8, 300);

	resume(target);
	for (long i = 0; i < rounds; i++) {
		create_sparse_file("next", pages(32));
		must(!rename("next", "data"));
		let_target_use_it(audit_fd(audit));
		must(!truncate("data", pages(i % 32)) && !truncate("data", pages(48)));
		must(!(i % 2 ? unlink("data") : rename("data", text("old-%ld", i % 8))));
	}
	EXPECT_EQ(128 + SIGKILL, kill_and_finish(target, SIGKILL)->status);
	EXPECT_GE(audit_end(audit).faults, rounds);
}

CASE(filesystem_is_unmounted_while_it_is_read)
{
	struct process *target = start_paused("persist disk/data");
	struct audit *audit = audit_begin((struct pagetrail_start){ .pid = target->pid });
	const char *device;
	int fd = audit_fd(audit);

	mount_new("ext4", MiB(8), "disk");
	create_sparse_file("disk/data", pages(32));
	must(!umount("disk"));
	device = attach_loop("disk.img");
	resume(target);
	for (long left = sized(4, 100); left; left--) {
		must(!mount(device, "disk", "ext4", MS_NOATIME, NULL));
		let_target_use_it(fd);
		must(!umount2("disk", MNT_DETACH));
	}

	/* With the target gone, only the module could be in the way. */
	must(!mount(device, "disk", "ext4", MS_NOATIME, NULL));
	let_target_use_it(fd);
	kill_and_finish(target, SIGKILL);
	EXPECT_EQ(0, error_of(umount("disk")));
	audit_end(audit);
	EXPECT_EQ(session_counters(fd, "data").loaded_pages, session_counters(fd, "data").evicted_pages);
}

CASE(memory_runs_out)
{
	struct pagetrail_file file;
	struct process *target;
	struct audit *audit;

	if (!is_stress_run())
		skip("only 'make stress' wakes the OOM killer");
	create_sparse_file("data", MiB(4));
	target = start_paused("hog data");
	write_text(text("/proc/%d/oom_score_adj", target->pid), "1000");
	audit = audit_begin((struct pagetrail_start){ .pid = target->pid, .anon_interval = 16 });
	resume(target);
	EXPECT_EQ(128 + SIGKILL, finish(target)->status);
	audit_end(audit);

	file = session_counters(audit_fd(audit), "data");
	if (!has_tracepoints())
		return;
	EXPECT_GT(file.evicted_pages, 0);
	EXPECT_EQ(cached_bytes("data"), pages((long long)(file.loaded_pages - file.evicted_pages)));
}

TEST_HARNESS_MAIN
