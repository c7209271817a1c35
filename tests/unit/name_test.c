// SPDX-License-Identifier: GPL-2.0
/* The comms here are what exec and Android's setArgv0() make of each name. */
#include <stdio.h>

#include "cli.h"
#include "system/process.h"

#define APP		"com.android.systemui"
#define APP_COMM	"ndroid.systemui"
#define DAEMON		"/lib/systemd/systemd-timesyncd"
#define DAEMON_COMM	"systemd-timesyn"

static bool has_name(const char *argument, const char *comm, const char *name)
{
	struct process process = {};

	snprintf(process.argument, sizeof(process.argument), "%s", argument);
	snprintf(process.comm, sizeof(process.comm), "%s", comm);
	return process_has_name(&process, name);
}

TEST(a_comm_is_either_end_of_a_long_name)
{
	assert_true(name_fits_comm(APP, APP_COMM));
	assert_true(name_ends_in_comm(APP, APP_COMM));
	assert_true(name_fits_comm(DAEMON, DAEMON_COMM));
	assert_false(name_ends_in_comm(DAEMON, DAEMON_COMM));
	assert_false(name_fits_comm(APP, "systemui"));
	assert_false(name_fits_comm("nginx", "nginx: worker"));
}

TEST(a_process_has_its_argument_and_its_comm_as_names)
{
	assert_true(has_name(DAEMON, DAEMON_COMM, DAEMON));
	assert_true(has_name(DAEMON, DAEMON_COMM, "systemd-timesyncd"));
	assert_true(has_name(APP, APP_COMM, APP));
	assert_true(has_name("/usr/bin/python3", "backup.py", "backup.py"));
	assert_false(has_name(APP ":remote", "systemui:remote", APP));
}

TEST(a_full_comm_is_a_name_unless_it_was_cut_from_the_argument)
{
	assert_false(has_name(APP, APP_COMM, APP_COMM));
	assert_false(has_name(DAEMON, DAEMON_COMM, DAEMON_COMM));
	assert_true(has_name("/usr/bin/python3", "fifteen-letters", "fifteen-letters"));
	assert_true(has_name("run-fifteen-letters.sh", "fifteen-letters", "fifteen-letters"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_comm_is_either_end_of_a_long_name),
		cmocka_unit_test(a_process_has_its_argument_and_its_comm_as_names),
		cmocka_unit_test(a_full_comm_is_a_name_unless_it_was_cut_from_the_argument),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
