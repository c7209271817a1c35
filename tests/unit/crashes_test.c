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

static void end_process(u32 pid, u32 status, u32 flags)
{
	replay_put(&script, RECORD_EXIT,
		   (struct record_event){ .pid = pid, .flags = flags, .value = status }, NULL);
}

/* Android's abort() blocks every other signal first, as a handler does. */
TEST(blocked_signals_do_not_make_an_abort_part_of_an_old_fault)
{
	replay_begin(&script, SEEN_ENDS);
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x1234, "main|harmless_probe");
	take(SCRIPT_PID, SIGABRT, EVENT_FATAL | EVENT_IN_HANDLER, 0, "main|failed_check");
	end_process(SCRIPT_PID, SIGABRT, 0);
	expect_death(DEATH_ABORT, SIGABRT, "failed_check");
}

TEST(a_signal_sent_much_later_is_not_an_old_fault)
{
	replay_begin(&script, SEEN_ENDS);
	take(SCRIPT_PID, SIGSEGV, HANDLED, 0x8, "main|null_check");
	script.time_ns += 60 * NSEC_PER_SEC;
	take(SCRIPT_PID, SIGSEGV, EVENT_FATAL, 0, "main|watchdog");
	expect_death(DEATH_SIGNAL, SIGSEGV, "watchdog");
}

TEST(an_oom_kill_has_the_stack_that_needed_memory)
{
	replay_begin(&script, SEEN_ENDS);
	take(SCRIPT_PID, SIGKILL, EVENT_FATAL | EVENT_OUT_OF_MEMORY, 0, "main|poll");
	script_thread(&script, 101, "worker");
	take(SCRIPT_PID, SIGKILL, UNHANDLED | EVENT_OUT_OF_MEMORY, 0x7000, "run|fill");
	script_thread(&script, 102, "timer");
	take(SCRIPT_PID, SIGKILL, EVENT_FATAL | EVENT_OUT_OF_MEMORY, 0, "run|sleep");
	end_process(SCRIPT_PID, SIGKILL, EVENT_OUT_OF_MEMORY);
	expect_death(DEATH_OUT_OF_MEMORY, SIGKILL, "fill");
}

TEST(an_exit_alone_tells_of_an_oom_kill)
{
	replay_begin(&script, SEEN_ENDS);
	end_process(SCRIPT_PID, SIGKILL, EVENT_OUT_OF_MEMORY);
	expect_death(DEATH_OUT_OF_MEMORY, SIGKILL, NULL);
}

TEST(a_child_that_ends_in_an_ordinary_way_is_no_death)
{
	replay_begin(&script, SEEN_ENDS);
	end_process(200, SIGPIPE, 0);
	end_process(201, 1 << 8, 0);
	end_process(SCRIPT_PID, SIGTERM, 0);
	expect_death(DEATH_SIGNAL, SIGTERM, NULL);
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
		CLI_TEST(blocked_signals_do_not_make_an_abort_part_of_an_old_fault),
		CLI_TEST(a_signal_sent_much_later_is_not_an_old_fault),
		CLI_TEST(an_oom_kill_has_the_stack_that_needed_memory),
		CLI_TEST(an_exit_alone_tells_of_an_oom_kill),
		CLI_TEST(a_child_that_ends_in_an_ordinary_way_is_no_death),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
