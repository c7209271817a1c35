// SPDX-License-Identifier: GPL-2.0
/* The time spent waiting for a slow disk, against the kernel's delay accounting. */
#include <sys/sysmacros.h>

#include "lib/life.h"
#include "suite.h"

#define DELAY_ACCOUNTING	"/proc/sys/kernel/task_delayacct"
#define NSEC_PER_SEC		1000000000LL
/* Of /proc/PID/stat, counted from the one after the name. */
#define IO_DELAY_FIELD		39

static long long io_delay_ns(pid_t pid)
{
	char *fields = strrchr(read_text(text("/proc/%d/stat", pid)), ')') + 2;

	for (int i = 0; i < IO_DELAY_FIELD; i++)
		strsep(&fields, " ");
	return strtoll(fields, NULL, 10) * NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

static void slow_down_disk(void)
{
	struct stat status;

	need_kprobes();
	if (!exists(DELAY_ACCOUNTING))
		skip("this kernel has no %s", DELAY_ACCOUNTING);
	change_setting(DELAY_ACCOUNTING, "1");
	need_controller("io");
	create_cgroup(MiB(256));
	if (!exists(CGROUP "/io.max"))
		skip("this kernel has no CONFIG_BLK_DEV_THROTTLING");
	must(!stat(".", &status));
	write_text(CGROUP "/io.max", text("%u:%u riops=10", major(status.st_dev), minor(status.st_dev)));
}

/* Returns the report, and sets what the kernel counted for the main thread. */
static json_t *record_slowly(const char *steps, long long *delay_ns)
{
	struct process *target = start_paused("%s pause", steps), *recorder;

	confine(target->pid);
	recorder = start_recording("-p %d", target->pid);
	*delay_ns = -io_delay_ns(target->pid);
	advance(target);
	*delay_ns += io_delay_ns(target->pid);
	complete(target);
	succeed(recorder);
	EXPECT_CONTAINS(recorder->output, "The main thread waited for storage for ");
	return report("");
}

static void expect_near(long long expected, long long got)
{
	printf("# %lld ms, and %lld by delay accounting\n", got / 1000000, expected / 1000000);
	EXPECT_GT(expected, NSEC_PER_SEC);
	EXPECT_LE(llabs(got - expected), expected / 10);
}

CASE(reads_and_faults_add_up_to_the_kernels_delay)
{
	long long delay_ns;
	json_t *result;

	slow_down_disk();
	create_file("read", MiB(8));
	create_file("mapped", pages(24));
	result = record_slowly("sample read 24 read touch mapped", &delay_ns);

	expect_near(delay_ns, total(result, "read_wait_ns") + total(result, "fault_wait_ns"));
	expect_near(delay_ns, figure(json_object_get(result, "recording"), "main_thread_wait_ns"));
	EXPECT_GT(figure(file_row(result, "read"), "read_wait_ns"), delay_ns / 4);
	EXPECT_EQ(0, figure(file_row(result, "read"), "fault_wait_ns"));
	EXPECT_EQ(0, figure(file_row(result, "mapped"), "read_wait_ns"));
	check_stacks(folded("read", "--metric read-wait"), FROM_MAIN "run_step;step_sample;*");
}

/* It waits for readahead that an earlier call began. */
CASE(a_sequential_read_waits_too)
{
	long long delay_ns;
	json_t *result;

	slow_down_disk();
	use_small_readahead();
	create_file("data", MiB(8));
	result = record_slowly("read data", &delay_ns);
	expect_near(delay_ns, figure(file_row(result, "data"), "read_wait_ns"));
}

CASE(a_warm_read_waits_for_nothing)
{
	need_kprobes();
	create_file("warm", MiB(1));
	make_warm("warm");
	run("pagetrail record -- workload read warm");
	EXPECT_EQ(0, figure(file_row(report(""), "warm"), "read_wait_ns"));
}

TEST_HARNESS_MAIN
