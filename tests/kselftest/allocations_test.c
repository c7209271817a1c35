// SPDX-License-Identifier: GPL-2.0
/* Each allocation and user copy of a call fails in turn, and nothing may be left behind. */
#include <sys/syscall.h>

#include "lib/report.h"
#include "suite.h"

#define INJECTION "/sys/kernel/debug/"

static int fail_nth_fd;
static int device_fd;
static pid_t target_pid;

static void allow_failures(bool allowed)
{
	static const char *const filters[] = {
		"failslab/ignore-gfp-wait", "fail_page_alloc/ignore-gfp-wait",
		"fail_page_alloc/ignore-gfp-highmem", "fail_page_alloc/min-order",
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		write_text(text(INJECTION "%s", filters[i]), allowed ? "0" : "1");
}

static void need_injection(void)
{
	fail_nth_fd = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC);
	if (fail_nth_fd < 0 || !exists(INJECTION "failslab") || !exists(INJECTION "fail_page_alloc"))
		skip("this kernel has no fault injection");
	if (!is_stress_run())
		skip("only 'make stress' fails each allocation");
	write_text(INJECTION "failslab/verbose", "0");
	write_text(INJECTION "fail_page_alloc/verbose", "0");
	write_text(INJECTION "fail_usercopy/verbose", "0");
}

/* Returns whether the failure was spent. */
static bool stop_injecting(void)
{
	char left[16] = "";

	/* The read itself may be what fails, and that counts as not spent. */
	bool spent = pread(fail_nth_fd, left, sizeof(left) - 1, 0) > 0 && !strcmp(left, "0\n");

	while (pwrite(fail_nth_fd, "0", 1, 0) != 1)
		;
	return spent;
}

/* @attempt returns an errno, or 0; @undo follows each that succeeded. */
static void fail_each(const char *what, int (*attempt)(void), void (*undo)(void))
{
	int nth = 0, refusals = 0;
	bool spent;

	allow_failures(true);
	do {
		const char *number = text("%d", ++nth);
		int error;

		must(pwrite(fail_nth_fd, number, strlen(number), 0) > 0);
		error = attempt();
		spent = stop_injecting();
		if (error && (!spent || (error != ENOMEM && error != EFAULT)))
			fail("%s gave '%s' when failure %d was injected", what, strerror(error), nth);
		refusals += !!error;
		if (!error && undo)
			undo();
	} while (spent);
	allow_failures(false);
	printf("# %s: %d places, %d of them fatal to it\n", what, nth - 1, refusals);
	EXPECT_GT(refusals, 0);
}

static void check_still_works(void)
{
	module_reset();
	create_sparse_file("data", pages(16));
	run("pagetrail record -- workload touch data");
	check_touched(report(""), "data", pages(16));
}

static int module_fd;

static int load(void)
{
	return error_of(syscall(SYS_finit_module, module_fd, "", 0));
}

CASE(load)
{
	need_injection();
	module_unload();
	module_fd = open(getenv("PAGETRAIL_MODULE") ?: "", O_RDONLY | O_CLOEXEC);
	must(module_fd >= 0);
	fail_each("load", load, module_unload);
	check_still_works();
}

static int open_device(void)
{
	device_fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	return error_of(device_fd);
}

static void close_device(void)
{
	close(device_fd);
}

static int start_by_name(void)
{
	struct pagetrail_start start = {
		.name = "workload", .ring_size = 1, .stack_size = 1, .max_files = 1,
	};

	return error_of(ioctl(device_fd, PAGETRAIL_IOC_START, &start));
}

static void end_session(void)
{
	EXPECT_EQ(target_pid, device_info().target_pid);
	must(!ioctl(device_fd, PAGETRAIL_IOC_END));
}

/* By name, it allocates all that it does by pid, and more. */
TEST_F_TIMEOUT(pagetrail, open_and_start, 4 * CASE_TIMEOUT)
{
	need_injection();
	target_pid = start_paused("exit 0")->pid;
	fail_each("open", open_device, close_device);
	device_fd = device_open();
	fail_each("START", start_by_name, end_session);
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
	close(device_fd);
	check_still_works();
}

static unsigned long command;
static void *argument;

static int call(void)
{
	return error_of(ioctl(device_fd, command, argument));
}

static void fail_each_of_call(const char *name, unsigned long number, void *data)
{
	command = number;
	argument = data;
	fail_each(name, call, NULL);
}

static struct pagetrail_info info;
static void *ring;

static int map_ring(void)
{
	ring = mmap(NULL, info.page_size + info.ring_size, PROT_READ, MAP_SHARED, device_fd, 0);
	return ring == MAP_FAILED ? errno : 0;
}

static void unmap_ring(void)
{
	ring_unmap(ring, &info);
}

CASE(calls_of_a_session)
{
	char path[PAGETRAIL_PATH_SIZE] = "";
	struct pagetrail_symbol symbol = {};
	struct pagetrail_status status = {};
	struct pagetrail_file file = {};

	need_injection();
	device_fd = session_start((struct pagetrail_start){ .pid = start_paused("exit 0")->pid });
	fail_each_of_call("INFO", PAGETRAIL_IOC_INFO, &info);
	fail_each_of_call("STATUS", PAGETRAIL_IOC_STATUS, &status);
	fail_each_of_call("FILES", PAGETRAIL_IOC_FILES, &(struct pagetrail_files){
		.files = (unsigned long)&file, .file_size = sizeof(file), .count = 1,
	});
	fail_each_of_call("PATH", PAGETRAIL_IOC_PATH, &(struct pagetrail_path){
		.buffer = (unsigned long)path, .size = sizeof(path),
	});
	symbol.address = info.anchor + 4;
	fail_each_of_call("SYMBOL", PAGETRAIL_IOC_SYMBOL, &symbol);
	fail_each("mmap", map_ring, unmap_ring);
	close(device_fd);
	check_still_works();
}

TEST_HARNESS_MAIN
