// SPDX-License-Identifier: GPL-2.0
/* Which of the signals that a process took is its crash. */
#include <signal.h>

#include "replay.h"

#define HANDLED		EVENT_FROM_FAULT
#define UNHANDLED	(EVENT_FROM_FAULT | EVENT_FATAL)

static struct script script;

static void take(u32 pid, int signal, u32 flags, u64 address, const char *frames)
{
	replay_put(&script, RECORD_SIGNAL, (struct record_event){
		.pid = pid, .flags = flags, .index = address, .value = signal,
	}, frames);
}

static void expect_crash(u32 tid, u64 address, const char *function)
{
	const struct model *model = replay_end(&script);

	assert_int_equal(model->crashes.count, 1);
	assert_int_equal(model->crashes.items[0].signal, SIGSEGV);
	assert_int_equal(model->crashes.items[0].tid, tid);
	assert_int_equal(model->crashes.items[0].address, address);
	assert_string_equal(replay_leaf(model, model->crashes.items[0].stack), function);
}

static void expect_death(enum death kind, int signal, const char *function)
{
	const struct model *model = replay_end(&script);
	const struct model_crash *death = model->crashes.items;

	assert_int_equal(model->crashes.count, 1);
	assert_int_equal(death->kind, kind);
	assert_int_equal(death->signal, signal);
	assert_int_equal(death->address, 0);
	if (function)
		assert_string_equal(replay_leaf(model, death->stack), function);
	else
		assert_int_equal(death->stack, NO_ID);
}

/* A runtime checks for null pointers by faulting, while the handler writes its tombstone. */
TEST(other_threads_may_fault_and_recover_meanwhile)
{
	replay_begin(&script, 0);
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x10, "main|extract");
	script_thread(&script, 101, "java");
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x8, "run|null_check");
	script.tid = SCRIPT_PID;
	take(SCRIPT_PID, SIGABRT, EVENT_FATAL | EVENT_IN_HANDLER, 0, "[truncated]|handler|abort");
	expect_crash(SCRIPT_PID, 0x10, "extract");
}

TEST(kill_may_pass_the_signal_to_another_thread)
{
	replay_begin(&script, 0);
	script_thread(&script, 101, "worker");
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x10, "run|extract");
	script.tid = SCRIPT_PID;
	take(SCRIPT_PID, SIGSEGV, EVENT_FATAL, 0, "main|poll");
	expect_crash(101, 0x10, "extract");
}

TEST(a_new_fault_is_its_own_crash)
{
	replay_begin(&script, 0);
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x8, "main|probe");
	take(SCRIPT_PID, SIGSEGV, UNHANDLED, 0, "main|extract");
	expect_crash(SCRIPT_PID, 0, "extract");
}

TEST(the_stack_shows_a_handler_that_masks_nothing)
{
	replay_begin(&script, 0);
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x8, "main|parse");
	take(SCRIPT_PID, SIGABRT, EVENT_FATAL, 0, "main|parse|__restore_rt|handler|abort");
	expect_crash(SCRIPT_PID, 0x8, "parse");
}

TEST(a_function_that_recovered_may_abort_later)
{
	replay_begin(&script, 0);
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x8, "main|parse");
	take(SCRIPT_PID, SIGABRT, EVENT_FATAL, 0, "main|parse|check|abort");
	expect_death(DEATH_ABORT, SIGABRT, "abort");
}

TEST(each_process_crashes_once)
{
	replay_begin(&script, 0);
	take(200, SIGSEGV, UNHANDLED, 0, "main|extract");
	take(300, SIGBUS, UNHANDLED, 0, "main|extract");
	take(200, SIGSEGV, UNHANDLED, 0, "run|extract");
	assert_int_equal(replay_end(&script)->crashes.count, 2);
}

TEST(a_pid_may_be_reused)
{
	replay_begin(&script, 0);
	take(200, SIGSEGV, UNHANDLED, 0, "main|extract");
	script.time_ns += 60 * NSEC_PER_SEC;
	take(200, SIGSEGV, UNHANDLED, 0, "main|extract");
	assert_int_equal(replay_end(&script)->crashes.count, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(other_threads_may_fault_and_recover_meanwhile),
		CLI_TEST(kill_may_pass_the_signal_to_another_thread),
		CLI_TEST(a_new_fault_is_its_own_crash),
		CLI_TEST(the_stack_shows_a_handler_that_masks_nothing),
		CLI_TEST(a_function_that_recovered_may_abort_later),
		CLI_TEST(each_process_crashes_once),
		CLI_TEST(a_pid_may_be_reused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
