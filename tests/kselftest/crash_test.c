// SPDX-License-Identifier: GPL-2.0
/* Crashes, against how the process ended and where the workload is known to write. */
#include "lib/life.h"
#include "suite.h"
#include "workloads/leaks.h"

#define BAD_WRITE "run_step;step_crash;write_badly"

static json_t *crashes_of(const char *steps, int status, pid_t *pid)
{
	struct process *recorder;

	need_tracepoints();
	recorder = start("pagetrail record -- workload hold private 4096 pause %s", steps);
	*pid = (pid_t)await_pause(recorder).pid;
	resume(recorder);
	ASSERT_EQ(status, finish(recorder)->status) TH_LOG("%s", recorder->errors);
	return list(report(""), "crashes");
}

/* Whichever signal ends it, the crash is the bad write. */
static json_t *check_crash(const char *steps, int last_signal, const char *stack)
{
	pid_t pid;
	json_t *crashes = crashes_of(steps, 128 + last_signal, &pid);
	json_t *crash = json_array_get(crashes, 0);

	ASSERT_EQ(1, json_array_size(crashes));
	EXPECT_EQ(pid, figure(crash, "pid"));
	EXPECT_EQ(SIGSEGV, figure(crash, "signal"));
	EXPECT_STREQ(text("%#x", BAD_ADDRESS), string(crash, "address"));
	check_stacks(stack_of(crash), stack);
	EXPECT_GE(figure(json_object_get(crash, "memory"), "anon_rss_bytes"), MiB(3));
	return crash;
}

CASE(unhandled_fault)
{
	json_t *crash = check_crash("crash unhandled", SIGSEGV, FROM_MAIN BAD_WRITE);
	const char *overview = run("pagetrail report")->output;

	EXPECT_EQ(figure(crash, "pid"), figure(crash, "tid"));
	EXPECT_CONTAINS(overview, "write_badly");
	EXPECT_CONTAINS(overview, string(crash, "address"));
}

CASE(handler_raises_it_again)
{
	check_crash("crash raise", SIGSEGV, FROM_MAIN BAD_WRITE);
}

CASE(androids_handler_in_a_thread)
{
	json_t *crash = check_crash("thread crash queue", SIGSEGV, "*;thread_main;" BAD_WRITE);

	EXPECT_NE(figure(crash, "pid"), figure(crash, "tid"));
}

CASE(androids_handler_with_the_signal_unmasked)
{
	check_crash("crash queue-at-once", SIGSEGV, FROM_MAIN BAD_WRITE);
}

CASE(handler_aborts)
{
	check_crash("crash abort", SIGABRT, FROM_MAIN BAD_WRITE);
}

CASE(handler_aborts_with_the_signal_unmasked)
{
	check_crash("crash abort-unmasked", SIGABRT, FROM_MAIN BAD_WRITE);
}

CASE(recovery_is_no_crash)
{
	pid_t pid;

	EXPECT_EQ(0, json_array_size(crashes_of("crash recover crash recover", 0, &pid)));
}

/* The one death, which must have no address. */
static json_t *check_death(const json_t *crashes, pid_t pid, const char *kind, int signal)
{
	json_t *death = json_array_get(crashes, 0);

	ASSERT_EQ(1, json_array_size(crashes));
	EXPECT_STREQ(kind, string(death, "kind"));
	EXPECT_EQ(pid, figure(death, "pid"));
	EXPECT_EQ(signal, figure(death, "signal"));
	EXPECT_TRUE(json_is_null(json_object_get(death, "address")));
	return death;
}

static void check_abort(const char *steps, const char *stack)
{
	pid_t pid;
	json_t *crashes = crashes_of(steps, 128 + SIGABRT, &pid);

	check_stacks(stack_of(check_death(crashes, pid, "abort", SIGABRT)), stack);
	EXPECT_CONTAINS(run("pagetrail report")->output, "SIGABRT");
}

CASE(plain_abort)
{
	check_abort("abort", FROM_MAIN "run_step;step_abort;*");
}

CASE(later_abort_is_not_blamed_on_a_recovered_fault)
{
	check_abort("crash recover abort", FROM_MAIN "run_step;step_abort;*");
	check_abort("crash recover masked-abort", FROM_MAIN "run_step;step_masked_abort;*");
}

CASE(killed_by_another_process)
{
	struct process *target, *recorder;

	need_tracepoints();
	target = start_paused("exit 0");
	recorder = attach(target, "");
	kill_and_finish(target, SIGKILL);
	succeed(recorder);
	check_death(list(report(""), "crashes"), target->pid, "signal", SIGKILL);
}

CASE(killed_for_lack_of_memory)
{
	struct process *target, *recorder;
	json_t *death;

	if (!kernel_is_at_least(4, 13))
		skip("this kernel does not count a cgroup's OOM kills");
	create_cgroup(MiB(8));
	create_sparse_file("data", pages(1));
	target = start_paused("hog data");
	confine(target->pid);
	recorder = attach(target, "");
	resume(target);
	EXPECT_EQ(128 + SIGKILL, finish(target)->status);
	succeed(recorder);
	EXPECT_CONTAINS(read_text(CGROUP "/memory.events"), "oom_kill 1");
	rmdir(CGROUP);

	death = check_death(list(report(""), "crashes"), target->pid, "out of memory", SIGKILL);
	check_stacks(stack_of(death), FROM_MAIN "run_step;step_hog*");
}

TEST_HARNESS_MAIN
