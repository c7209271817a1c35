// SPDX-License-Identifier: GPL-2.0
/* Which threads and processes belong to the target. */
#include <sys/syscall.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(8)

static void create_files(void)
{
	create_sparse_file("first", SIZE);
	create_sparse_file("second", SIZE);
}

static json_t *check_both_touched(const char *options)
{
	json_t *result = report(options);

	check_touched(result, "first", SIZE);
	check_touched(result, "second", SIZE);
	return result;
}

/* Attaches at the first pause of those steps. */
static void record_from_pause(const char *steps)
{
	struct process *target = start("workload %s", steps), *recorder;

	await_pause(target);
	recorder = attach(target, "");
	complete(target);
	succeed(recorder);
}

CASE(new_threads_are_followed_and_named)
{
	json_t *threads;

	create_files();
	run("pagetrail record -- workload touch first thread touch second");
	check_both_touched("");

	threads = json_object_get(report(text("--by thread --file %s", absolute("second"))), "threads");
	ASSERT_EQ(1, json_array_size(threads));
	EXPECT_CONTAINS(string(json_array_get(threads, 0), "name"), "worker");
}

CASE(existing_threads_are_followed)
{
	create_files();
	record_from_pause("leader-exits thread pause touch first thread touch second");
	check_both_touched("");
}

CASE(children_and_grandchildren_are_followed)
{
	create_files();
	run("pagetrail record -- workload child touch first exec workload orphan touch second end");
	check_both_touched("");
}

CASE(recording_lasts_until_the_last_child_has_exited)
{
	struct process *recorder;

	create_files();
	recorder = start("pagetrail record -- workload touch first orphan pause touch second");
	await_pause(recorder);
	await_spooled("pagetrail.data.spool", "first");
	complete(recorder);
	check_both_touched("");
}

CASE(no_children_keeps_threads_only)
{
	json_t *result;

	create_files();
	run("pagetrail record --no-children -- workload thread touch first child touch second end");
	result = report("");
	check_touched(result, "first", SIZE);
	EXPECT_FALSE(has_row(result, "second"));
}

CASE(leader_exits_first)
{
	create_files();
	record_from_pause("pause touch first leader-exits nest second");
	check_both_touched("");
	check_stacks(folded("second", ""), "*;outlive_leader;run_steps;" NEST "*");
}

CASE(thread_executes_a_program)
{
	create_files();
	record_from_pause("pause touch first thread exec workload nest second");
	check_both_touched("");
	check_stacks(folded("second", ""), FROM_MAIN NEST "*");
}

CASE(loads_of_an_exec_have_their_own_root)
{
	struct process *recorder;
	long long cached;
	char *stacks;

	need_tracepoints();
	copy_file(find_program("workload"), "program");
	make_cold("program");
	recorder = start("pagetrail record -- ./program pause pause");
	await_pause(recorder);
	advance(recorder);
	cached = cached_bytes("program");
	EXPECT_EQ(128 + SIGTERM, kill_and_finish(recorder, SIGINT)->status);

	stacks = folded("program", "");
	EXPECT_EQ(cached, weight(stacks, "*"));
	EXPECT_GT(weight(stacks, "\\[exec\\]*"), 0);
}

static pid_t fork_with_pid(pid_t pid)
{
	/* struct clone_args, which the headers of old toolchains lack. */
	enum { EXIT_SIGNAL = 4, SET_TID = 8, SET_TID_SIZE, NR_FIELDS, CLONE3 = 435 };
	uint64_t args[NR_FIELDS] = {
		[EXIT_SIGNAL] = SIGCHLD, [SET_TID] = (uintptr_t)&pid, [SET_TID_SIZE] = 1,
	};

	return syscall(CLONE3, args, sizeof(args));
}

CASE(reused_pid_is_a_stranger)
{
	struct process *target;
	int fd, status;
	pid_t stranger;

	if (!kernel_is_at_least(5, 5))
		skip("this kernel cannot choose a child's pid");
	create_files();
	target = start_paused("touch first");
	fd = session_start((struct pagetrail_start){ .pid = target->pid });
	complete(target);

	await((stranger = fork_with_pid(target->pid)) >= 0);
	if (!stranger) {
		execlp("workload", "workload", "touch", "second", NULL);
		_exit(127);
	}
	ASSERT_EQ(target->pid, waitpid(stranger, &status, 0));
	ASSERT_EQ(0, status);
	EXPECT_GE(session_find(fd, "first"), 0);
	EXPECT_EQ(-1, session_find(fd, "second"));
	EXPECT_EQ(0, session_status(fd).nr_processes);
}

TEST_HARNESS_MAIN
