// SPDX-License-Identifier: GPL-2.0
/* Names come from the binary that ran, wherever it was and whatever became of it. */
#include <glob.h>
#include <time.h>

#include "lib/report.h"
#include "suite.h"

#define PRIVATELY	"unshare -m --propagation private"
#define JIT_FUNCTION	"*void com.example.Main.run()*"
#define JIT_MAP		"0123456789abcdef 100000 void com.example.Main.run()\n"

struct source {
	const char *option;
	const char *program;
	const char *other_program;
	const char *step;
	const char *stack;	/* of that step */
	const char *report;	/* options for its folded stacks */
};

static const struct source by_module = {
	"", "workload", "spinner", "nest data", "*" NEST "*", "--metric faults --file */data",
};

static const struct source by_samples = {
	"--cpu", "spinner", "workload", "early", "*;early;spin;hot_loop*", "--metric samples",
};

#define FOR_BOTH_SOURCES(name)					\
	static void name(const struct source *source);		\
	CASE(name##_by_module) { name(&by_module); }		\
	CASE(name##_by_samples) { name(&by_samples); }		\
	static void name(const struct source *source)

static const char *stacks(const struct source *source, const char *options)
{
	return run("pagetrail report --format folded %s %s", source->report, options)->output;
}

static void check_named(const struct source *source, const char *options)
{
	const char *all = stacks(source, options);

	ASSERT_LT(0, weight(all, source->stack)) TH_LOG("%.2000s", all);
	EXPECT_EQ(weight(all, source->stack), weight(all, text(FROM_MAIN "%s", source->stack)));
}

static void install(const char *workload, const char *folder)
{
	run("mkdir -p %s", folder);
	copy_file(find_program(workload), text("%s/app", folder));
	create_sparse_file(text("%s/data", folder), pages(4));
}

/* Each of its threads has done what it had to do. */
static bool is_idle(const struct process *recorder)
{
	glob_t threads = {};
	bool idle = true;

	glob(text("/proc/%d/task/*", recorder->pid), 0, NULL, &threads);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		idle &= process_state((pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10)) == 'S';
	globfree(&threads);
	return idle;
}

/* In @script, "$@" is the step and a pause, so that the result depends on no race. */
static struct process *record_to_pause(const struct source *source, const char *script,
				       long long program_size)
{
	struct process *recorder;

	write_text("script", script);
	recorder = start("pagetrail record %s -- sh -e script %s pause", source->option, source->step);
	await_pause(recorder);
	await((!has_open_tree() || has_open(recorder, program_size)) && is_idle(recorder));
	return recorder;
}

static void record(const struct source *source, const char *script)
{
	complete(record_to_pause(source, script, file_size(find_program(source->program))));
}

FOR_BOTH_SOURCES(chroot_beside_another_program_of_that_path)
{
	/* perf gives only the path inside the chroot. */
	if (source == &by_samples)
		need_open_tree();
	install(source->other_program, "bin");
	install(source->program, text("root%s", absolute("bin")));
	create_sparse_file("root/data", pages(4));
	record(source, text("chroot root %s \"$@\"", absolute("bin/app")));
	check_named(source, "");
}

FOR_BOTH_SOURCES(daemon_that_was_replaced_before)
{
	struct process *daemon, *recorder;

	need_open_tree();
	install(source->program, ".");
	daemon = start("./app pause %s pause", source->step);
	await_pause(daemon);
	must(!unlink("app"));
	copy_file(find_program(source->other_program), "app");

	recorder = start("pagetrail record %s -p %d", source->option, daemon->pid);
	await(strstr(read_descriptor(recorder->errors_fd), "recording pid"));
	advance(daemon);
	await(has_open(recorder, file_size(find_program(source->program))));
	complete(daemon);
	succeed(recorder);
	check_named(source, "");
	EXPECT_FALSE(exists("pagetrail.data.spool"));
}

/* Leaves a stripped "app" in @folder, and gives its size. */
static long long install_stripped(const struct source *source, const char *folder, const char *debug)
{
	need_program("objcopy");
	install(source->program, folder);
	run("objcopy --only-keep-debug %s/app %s", folder, debug);
	run("objcopy --strip-all --add-gnu-debuglink=%s %s/app", debug, folder);
	return file_size(text("%s/app", folder));
}

FOR_BOTH_SOURCES(folder_that_moves_with_its_debug_file)
{
	long long size = install_stripped(source, "old", "old/app.debug");

	need_open_tree();
	complete(record_to_pause(source, "(cd old; ./app \"$@\"); mv old new", size));
	check_named(source, "");
}

FOR_BOTH_SOURCES(container_that_is_gone_with_its_debug_file)
{
	long long size;

	need_open_tree();
	need_filesystem("tmpfs");
	create_sparse_file("data", pages(4));
	run("mkdir -p root files/usr/lib/debug");
	size = install_stripped(source, "files", "files/usr/lib/debug/app.debug");
	complete(record_to_pause(source, PRIVATELY " sh -ec 'mount -t tmpfs none root; "
				 "cp -r files/* root; mount --bind data root/data; "
				 "exec chroot root /app \"$@\"' - \"$@\"; rm -r files",
				 size));
	check_named(source, "");
}

static bool is_busy(const char *device)
{
	int fd = open(device, O_RDONLY | O_EXCL | O_CLOEXEC);

	return fd < 0 || close(fd);
}

/* Gives a device that has the program, and is not mounted. */
static const char *make_disk(const struct source *source, long long *size)
{
	need_open_tree();
	mount_new("ext4", MiB(16), "disk");
	*size = install_stripped(source, "disk", "disk/app.debug");
	run("sync");
	run("cp disk.img copy.img");
	run("mkdir point");
	return attach_loop("copy.img");
}

FOR_BOTH_SOURCES(disk_that_only_the_target_has_mounted)
{
	long long size;
	const char *device = make_disk(source, &size);

	complete(record_to_pause(source, text(PRIVATELY " sh -ec 'mount %s point; cd point; "
					      "exec ./app \"$@\"' - \"$@\"", device), size));
	check_named(source, "");
}

FOR_BOTH_SOURCES(target_unmounts_a_disk_and_it_is_let_go)
{
	long long size;
	const char *device = make_disk(source, &size);
	struct process *recorder =
		record_to_pause(source, text("mount %s point; (cd point; ./app \"$@\"); umount point; "
					     "workload pause", device), size);

	EXPECT_TRUE(is_busy(device));
	advance(recorder);
	await(!is_busy(device));
	complete(recorder);
	check_named(source, "");
}

FOR_BOTH_SOURCES(perf_map_under_a_containers_own_pid)
{
	struct process *recorder;

	need_open_tree();
	need_workload("loader");
	need_filesystem("tmpfs");
	if (!exists("/proc/self/ns/pid") || access("/tmp", W_OK))
		skip("there are no pid namespaces, or no /tmp");
	create_sparse_file("data", pages(1));
	write_text("script", text("mount -t tmpfs none /tmp; LOADER_RUNS_UNTIL=stop exec loader %s anonymous data",
				  find_program("plugin-one.so")));
	recorder = start("pagetrail record %s -- " PRIVATELY " -p -f sh -e script", source->option);
	await(has_open(recorder, strlen(JIT_MAP)));
	write_text("stop", "");
	EXPECT_CONTAINS(succeed(recorder)->output, "/tmp/perf-1.map");
	EXPECT_LT(0, weight(stacks(source, ""), JIT_FUNCTION));
}

FOR_BOTH_SOURCES(advice_for_an_overwritten_binary_works)
{
	struct process *recorder;

	install(source->program, ".");
	recorder = record_to_pause(source, text("./app \"$@\"; cat %s >app",
						find_program(source->other_program)),
				   file_size("app"));
	complete(recorder);
	EXPECT_CONTAINS(recorder->errors, "--sysroot");
	EXPECT_EQ(0, weight(stacks(source, ""), "*;main;*run_step*"));

	install(source->program, "saved");
	check_named(source, "-i pagetrail.data.spool --sysroot saved");
}

static void move_clock(time_t seconds)
{
	struct timespec now;

	must(!clock_gettime(CLOCK_REALTIME, &now));
	now.tv_sec += seconds;
	must(!clock_settime(CLOCK_REALTIME, &now));
}

/* As on a board with no RTC.  The recorder sees the process only once it is gone. */
CASE(brief_program_that_is_newer_than_the_clock)
{
	const time_t week = 7L * 24 * 60 * 60;
	struct process *target, *recorder;

	if (scratch_is_fat())
		skip("FAT has no stable inode numbers");
	move_clock(week);
	install("spinner", ".");
	/* The kernel refuses a time that is less than its uptime. */
	move_clock(1 - week);
	target = start_paused("exec ./app early");
	recorder = start_recording("--cpu -p %d", target->pid);
	suspend(recorder);
	complete(target);
	must(!kill(recorder->pid, SIGCONT));
	succeed(recorder);
	check_named(&by_samples, "");
}

static long long cpu_ms(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	must(!clock_getcpuclockid(pid, &clock) && !clock_gettime(clock, &time));
	return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

CASE(holding_a_binary_loads_none_of_it)
{
	struct process *daemon, *recorder;
	long long cached, paused_ms;

	need_open_tree();
	need_fadvise();
	install("spinner", ".");
	daemon = start("./app pause forever");
	await_pause(daemon);
	paused_ms = cpu_ms(daemon->pid);
	resume(daemon);
	/* Once it is in its loop, it loads nothing more itself. */
	await(cpu_ms(daemon->pid) > paused_ms + 500);
	evict("app", 0, file_size("app"));
	cached = cached_bytes("app");
	EXPECT_LT(cached, file_size("app"));

	recorder = start("pagetrail record --cpu -p %d", daemon->pid);
	await(has_open(recorder, file_size("app")));
	EXPECT_EQ(cached, cached_bytes("app"));
	kill_and_finish(daemon, SIGKILL);
	succeed(recorder);
}

TEST_HARNESS_MAIN
