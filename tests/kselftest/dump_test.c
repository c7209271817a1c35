// SPDX-License-Identifier: GPL-2.0
/* Sessions that the module's parameters begin, "dump" and "doctor". */
#include "lib/report.h"
#include "suite.h"

#define SIZE pages(48)

static struct process *insmod_for(const char *parameters, const char *steps)
{
	struct process *target;

	create_file("data", SIZE);
	target = start_paused("%s", steps);
	module_reload("pid=%d %s", target->pid, parameters);
	return target;
}

CASE(counters_and_stacks_outlive_the_target)
{
	complete(insmod_for("", "nest data"));

	check_touched(dump(""), "data", SIZE);
	EXPECT_CONTAINS(run("pagetrail dump")->output, absolute("data"));
	if (has_tracepoints()) {
		EXPECT_EQ(cached_bytes("data"), figure(file_row(dump(""), "data"), "resident_bytes"));
	}

	run("pagetrail dump --recording pagetrail.data");
	check_touched(report(""), "data", SIZE);
	check_stacks(folded("data", ""), FROM_MAIN NEST "*");
}

CASE(counting_goes_on_after_a_dump_until_it_is_stopped)
{
	struct process *target = insmod_for("", "touch data pause nest later pause");

	create_file("later", SIZE);
	advance(target);
	run("pagetrail dump --recording first.data");
	check_touched(report("-i first.data"), "data", SIZE);

	advance(target);
	check_touched(dump("--recording pagetrail.data --stop"), "later", SIZE);
	check_stacks(folded("later", ""), FROM_MAIN NEST "*");
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
	refused(start("pagetrail dump"), 1, "pid=");
	complete(target);
}

CASE(parameters_reach_the_session)
{
	struct process *target = insmod_for("no_children=1 buffer_size=2097152", "child touch data end");

	EXPECT_EQ(MiB(2), device_info().ring_size);
	EXPECT_EQ(target->pid, device_info().target_pid);
	complete(target);
	EXPECT_FALSE(has_row(dump(""), "data"));
}

CASE(bad_parameters_fail_the_load)
{
	struct process *gone = run("workload");

	module_unload();
	EXPECT_EQ(ESRCH, module_try_load(text("pid=%d", gone->pid)));
	EXPECT_EQ(EINVAL, module_try_load(text("pid=%d buffer_size=4000000000", getpid())));
	EXPECT_FALSE(exists(DEVICE));
}

CASE(dump_reads_a_recorders_counters_and_leaves_its_session_alone)
{
	struct process *target, *recorder;

	create_file("data", SIZE);
	target = start_paused("nest data pause");
	recorder = attach(target, "");
	advance(target);
	check_touched(dump(""), "data", SIZE);
	refused(start("pagetrail dump --stop"), 1, text("%d", recorder->pid));
	refused(start("pagetrail dump --recording other"), 1, text("%d", recorder->pid));
	complete(target);
	succeed(recorder);
	check_stacks(folded("data", ""), FROM_MAIN NEST "*");
}

CASE(record_is_told_of_the_parameters_session)
{
	insmod_for("", "exit 0");
	refused(start("pagetrail record -- workload"), 125, "dump --stop");
}

CASE(doctor_names_what_this_kernel_lacks)
{
	const char *advice = run("pagetrail doctor")->output;

	EXPECT_CONTAINS(advice, "faults");
	EXPECT_EQ(!has_tracepoints(), !!strstr(advice, "CONFIG_FTRACE")) TH_LOG("%s", advice);
	EXPECT_EQ(!has_kallsyms(), !!strstr(advice, "CONFIG_KALLSYMS")) TH_LOG("%s", advice);
}

CASE(doctor_says_how_to_load_the_module)
{
	struct process *doctor;

	module_unload();
	doctor = try("pagetrail doctor");
	EXPECT_EQ(1, doctor->status);
	EXPECT_CONTAINS(text("%s%s", doctor->output, doctor->errors), "insmod");
}

TEST_HARNESS_MAIN
