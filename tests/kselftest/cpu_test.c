// SPDX-License-Identifier: GPL-2.0
/* record --cpu, always with the module unloaded. */
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "lib/life.h"
#include "perf_suite.h"

#define RECORD		"pagetrail record --cpu"
#define HOT(step)	FROM_MAIN "*run_step;" step ";spin;hot_loop*"
#define APP		"com.android.systemui"

static char *stacks(void)
{
	return run("pagetrail report --format folded --metric samples")->output;
}

static struct process *sample(const struct process *target, const char *options)
{
	struct process *recorder = start(RECORD " %s -p %d", options, target->pid);

	await_words(recorder, "recording pid");
	return recorder;
}

static struct process *await_name(const char *options)
{
	struct process *recorder = start(RECORD " %s", options);

	await_words(recorder, "waiting");
	return recorder;
}

/* The hot function has samples, and each of them the whole of its stack. */
static void check_hot(const char *pattern)
{
	const char *all = stacks();

	ASSERT_GT(weight(all, "*;hot_loop*"), 0) TH_LOG("%.2000s", all);
	EXPECT_EQ(weight(all, "*hot_loop*"), weight(all, pattern)) TH_LOG("%.2000s", all);
}

static bool has_cycle_counter(void)
{
	struct perf_event_attr attr = { .size = PERF_ATTR_SIZE_VER0, .sample_period = 1 << 30 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	return fd >= 0 && !close(fd);
}

CASE(a_running_process_has_its_hot_function_named)
{
	struct process *target, *recorder;

	module_unload();
	target = start("spinner pause early");
	await_pause(target);
	recorder = sample(target, "");
	complete(target);
	succeed(recorder);

	EXPECT_CONTAINS(recorder->output, "hot_loop");
	EXPECT_EQ(!has_cycle_counter(), !!strstr(recorder->errors, "using the CPU clock"));
	check_hot(HOT("early"));
	EXPECT_GT(weight(stacks(), "*;spin*") * 2, weight(stacks(), "*"));
}

CASE(every_thread_is_sampled_at_the_period)
{
	struct process *target, *recorder;
	json_t *json, *threads;

	module_unload();
	target = start("spinner crew thread late");
	await_pause(target);
	recorder = sample(target, "--period 2000000");
	complete(target);
	succeed(recorder);

	json = report("--by thread");
	threads = json_object_get(json, "threads");
	for (const char *const *name = (const char *[]){ "a", "b", "c", "worker", NULL }; *name; name++)
		EXPECT_GT(figure(row_with(threads, "name", *name), "cpu_samples"), 0);
	/* Recent kernels add the periods that a late timer missed to the next sample. */
	EXPECT_EQ(0, total(json, "cpu_events") % 2000000);
	EXPECT_GE(total(json, "cpu_events"), total(json, "cpu_samples") * 2000000);
	EXPECT_GT(weight(stacks(), "*;start_thread;crew_member;spin;hot_loop*"), 0);
}

CASE(several_pids_bring_their_existing_children)
{
	struct process *one, *two, *recorder;

	module_unload();
	one = start("spinner child pause early end");
	two = start("spinner pause late");
	await_pause(one);
	await_pause(two);
	recorder = sample(one, text("-p %d", two->pid));
	complete(one);
	complete(two);
	succeed(recorder);
	EXPECT_GT(weight(stacks(), HOT("early")), 0);
	EXPECT_GT(weight(stacks(), HOT("late")), 0);
}

CASE(the_whole_system_has_earlier_and_later_processes)
{
	struct process *earlier, *recorder;

	module_unload();
	earlier = start("spinner pause early");
	await_pause(earlier);
	recorder = start(RECORD " -a -- spinner pause late");
	await_pause(recorder);
	complete(earlier);
	complete(recorder);
	EXPECT_GT(weight(stacks(), HOT("early")), 0);
	EXPECT_GT(weight(stacks(), HOT("late")), 0);
}

CASE(a_cgroup_leaves_out_the_others)
{
	struct process *member, *recorder;

	module_unload();
	create_cgroup(MiB(128));
	if (!has_perf_cgroups()) {
		refused(try(RECORD " --cgroup " CGROUP), 1, "CONFIG_CGROUP_PERF");
		return;
	}
	member = start("spinner pause early");
	await_pause(member);
	confine(member->pid);
	recorder = start(RECORD " --cgroup " CGROUP " -- spinner pause late");
	await_pause(recorder);
	complete(member);
	complete(recorder);
	check_hot(HOT("early"));
}

CASE(a_command_brings_its_children_and_its_status)
{
	module_unload();
	EXPECT_EQ(7, try(RECORD " -- spinner child early end child exec spinner late end exit 7")->status);
	EXPECT_GT(weight(stacks(), HOT("early")), 0);
	EXPECT_GT(weight(stacks(), HOT("late")), 0);
}

CASE(children_can_be_left_out)
{
	module_unload();
	run(RECORD " --no-children -- spinner child early end late");
	check_hot(HOT("late"));
}

CASE(shared_libraries_are_unwound_through)
{
	module_unload();
	run(RECORD " -- %s early", need_workload("spinner-pie"));
	check_hot(HOT("early"));
}

CASE(a_32_bit_target_on_a_64_bit_kernel)
{
	module_unload();
	need_workload("spinner-32");
	run(RECORD " -- spinner-32 early");
	check_hot(HOT("early"));
	if (!getenv("PAGETRAIL_COMPAT"))
		return;
	run("%s record --cpu -- spinner-32 late", getenv("PAGETRAIL_COMPAT"));
	check_hot(HOT("late"));
}

CASE(a_program_is_caught_from_its_exec)
{
	struct process *recorder;

	module_unload();
	copy_file(find_program("spinner"), "a-service-with-a-long-name");
	recorder = await_name("-n a-service-with-a-long-name");
	run("spinner early exec ./a-service-with-a-long-name late");
	succeed(recorder);
	check_hot(HOT("late"));
	EXPECT_STREQ("at exec", string(json_object_get(report(""), "recording"), "found"));
}

/* Both apps have one comm. */
CASE(long_names_are_told_apart)
{
	struct process *recorder, *zygote;

	module_unload();
	recorder = await_name("-n " APP);
	zygote = start("spinner child name " APP ":screenshot early end "
		       "child early name " APP " late pause end");
	await_pause(zygote);
	await_words(recorder, "recording");
	complete(zygote);
	succeed(recorder);
	check_hot(HOT("late"));
}

CASE(with_a_parent_an_app_counts_from_its_fork)
{
	struct process *recorder, *zygote;

	module_unload();
	zygote = start("spinner name zygote64 pause child early android-name " APP " pause end late");
	await_pause(zygote);
	recorder = await_name("--freq 250 --stack-size 8K --parent zygote64 -n " APP);
	run("spinner child android-name " APP " late end");
	advance(zygote);
	await_words(recorder, "recording");
	complete(zygote);
	succeed(recorder);
	check_hot(HOT("early"));
	EXPECT_STREQ("at fork", string(json_object_get(report(""), "recording"), "found"));
}

CASE(an_app_that_is_gone_before_we_look_is_still_caught)
{
	struct process *recorder;

	module_unload();
	recorder = await_name("--freq 100 --stack-size 4K -n " APP);
	suspend(recorder);
	run("spinner child android-name " APP " late end");
	must(!kill(recorder->pid, SIGCONT));
	EXPECT_CONTAINS(succeed(recorder)->errors, "exited before its whole name could be read");
	check_hot(HOT("late"));
}

CASE(a_birth_among_lost_records_is_found_late)
{
	struct process *recorder, *app;
	cpu_set_t one = {};

	module_unload();
	recorder = await_name("--buffer-size 128K --stack-size 1K -t 1 -n " APP);
	suspend(recorder);
	/* Renames fill the ring of changes to its last bytes. */
	CPU_SET(sched_getcpu(), &one);
	must(!sched_setaffinity(0, sizeof(one), &one));
	for (int i = 0; i < KiB(128) / 32; i++)
		prctl(PR_SET_NAME, "filler");
	app = start("spinner android-name " APP " pause forever");
	await_pause(app);
	resume(app);
	must(!kill(recorder->pid, SIGCONT));
	succeed(recorder);
	check_hot("*;hot_loop*");
	EXPECT_STREQ("late", string(json_object_get(report(""), "recording"), "found"));
}

CASE(a_running_match_is_attached_until_the_time_is_up)
{
	struct process *target;

	module_unload();
	target = start("spinner android-name " APP " pause forever");
	await_pause(target);
	resume(target);
	run(RECORD " -t 1 -n " APP);
	check_hot(HOT("forever"));
	EXPECT_NE('Z', process_state(target->pid));
}

/* The kernel has no later record to tell of these with. */
CASE(samples_lost_at_the_very_end_are_counted)
{
	struct process *target, *recorder;
	json_t *json;

	module_unload();
	target = start("spinner pause early late");
	await_pause(target);
	recorder = sample(target, "--buffer-size 128K --stack-size 32K");
	suspend(recorder);
	complete(target);
	must(!kill(recorder->pid, SIGCONT));
	succeed(recorder);

	json = report("");
	EXPECT_LE(total(json, "cpu_samples"), 3 * sysconf(_SC_NPROCESSORS_CONF));
	EXPECT_GT(figure(json_object_get(json, "lost"), "records"), total(json, "cpu_samples"));
	EXPECT_TRUE(json_object_get(json_object_get(json, "inexact"), "cpu_events"));
}

CASE(a_kernel_that_a_sample_could_panic_is_refused)
{
	struct utsname kernel;

	must(!uname(&kernel));
	module_unload();
	change_setting("/proc/sys/kernel/panic_on_warn", "1");
	if (!strcmp(kernel.machine, "aarch64")) {
		run(RECORD " -- spinner early");
		check_hot(HOT("early"));
		return;
	}
	refused(try(RECORD " -- spinner early"), 125, "kernel.panic_on_warn=0");
	EXPECT_FALSE(exists("pagetrail.data") || exists("pagetrail.data.spool"));
}

CASE(a_target_that_is_not_there_leaves_nothing)
{
	struct process *recorder;

	module_unload();
	refused(try(RECORD " -p 4194000"), 1, "no such process");
	recorder = try(RECORD " --wait 0.1 -n cpu_tset");
	EXPECT_EQ(1, recorder->status);
	EXPECT_CONTAINS(recorder->errors, "gave up");
	EXPECT_FALSE(exists("pagetrail.data") || exists("pagetrail.data.spool"));
}

TEST_HARNESS_MAIN
