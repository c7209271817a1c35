// SPDX-License-Identifier: GPL-2.0
/* Rough handling.  Besides what these check, the kernel must not complain. */
#include <sched.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(16)
#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"

static struct process *start_load(void)
{
	struct process *load;

	create_sparse_file("busy", SIZE);
	load = start_paused("stress busy");
	resume(load);
	return load;
}

static void stop_load(struct process *load)
{
	EXPECT_EQ(128 + SIGKILL, kill_and_finish(load, SIGKILL)->status);
}

static int start_small_session(pid_t pid)
{
	return session_start((struct pagetrail_start){
		.pid = pid, .ring_size = 1, .stack_size = KiB(16), .max_files = 64,
	});
}

static void await_events(int fd)
{
	await(session_find(fd, "busy") >= 0);
}

static void check_still_works(void)
{
	create_sparse_file("data", SIZE);
	run("pagetrail record -- workload touch data");
	check_touched(report(""), "data", SIZE);
}

/* The module enables a new CPU's fault counters a moment later, so wait for the target's to show. */
static void move_to_new_cpu1(struct process *target)
{
	int fd = device_open();
	unsigned long long before;
	cpu_set_t cpus;

	write_text(CPU1_ONLINE, "1");
	CPU_ZERO(&cpus);
	CPU_SET(1, &cpus);
	must(!sched_setaffinity(target->pid, sizeof(cpus), &cpus));
	before = session_status(fd).other_faults;
	resume(target);
	await(session_status(fd).other_faults > before);
	close(fd);
}

static void need_hotplug(void)
{
	if (!exists(CPU1_ONLINE))
		skip("this system cannot take a CPU offline");
}

CASE(cpu_that_comes_online_later_counts)
{
	struct process *target, *recorder;
	json_t *result;

	need_hotplug();
	create_sparse_file("first", SIZE);
	create_sparse_file("second", SIZE);
	change_setting(CPU1_ONLINE, "0");
	target = start_paused("fidget nest first pause fidget nest second");
	recorder = attach(target, "");

	move_to_new_cpu1(target);
	advance(target);
	write_text(CPU1_ONLINE, "0");
	move_to_new_cpu1(target);
	complete(target);
	succeed(recorder);

	result = report("");
	check_touched(result, "first", SIZE);
	check_touched(result, "second", SIZE);
	check_stacks(folded("first", ""), FROM_MAIN NEST "*");
}

CASE(cpu_goes_on_and_off_under_load)
{
	struct process *load;

	need_hotplug();
	change_setting(CPU1_ONLINE, "1");
	load = start_load();
	for (int i = 0; i < 2; i++) {
		int fd = start_small_session(load->pid);

		await_events(fd);
		write_text(CPU1_ONLINE, "0");
		/* The second session ends with the CPU away. */
		if (i)
			close(fd);
		write_text(CPU1_ONLINE, "1");
		if (!i)
			close(fd);
	}
	stop_load(load);
	check_still_works();
}

CASE(reader_closes_under_load)
{
	struct process *load = start_load();

	for (int i = 0; i < 5; i++) {
		int fd = start_small_session(load->pid);

		await_events(fd);
		close(fd);
		ASSERT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
	}
	stop_load(load);
	check_still_works();
}

CASE(recorder_is_killed_under_load)
{
	struct process *load = start_load();

	for (int i = 0; i < 3; i++) {
		struct process *recorder = attach(load, text("-o killed-%d", i));
		int fd = device_open();

		await_events(fd);
		close(fd);
		kill_and_finish(recorder, SIGKILL);
		await(device_info().state == PAGETRAIL_STATE_IDLE);
	}
	stop_load(load);
	check_still_works();
}

CASE(mapping_outlives_its_session)
{
	struct process *load = start_load();
	int fd = start_small_session(load->pid);
	struct pagetrail_info info = device_info();
	const size_t size = info.page_size + info.ring_size;
	struct pagetrail_ring *ring = ring_map(fd, 0);

	await_events(fd);
	must(!ioctl(fd, PAGETRAIL_IOC_END));
	close(fd);
	memset(ring, 0x5a, size);

	/* The next session must not be given the pages that are still mapped. */
	fd = start_small_session(load->pid);
	await_events(fd);
	close(fd);
	EXPECT_EQ(0, memcmp(ring, (char *)ring + 1, size - 1));
	ring_unmap(ring, &info);
	stop_load(load);
}

CASE(mapping_outlives_its_descriptor)
{
	struct process *load = start_load();
	int fd = start_small_session(load->pid);
	struct pagetrail_info info = device_info();
	struct pagetrail_ring *ring = ring_map(fd, 0);

	await_events(fd);
	close(fd);
	memset(ring, 0x5a, info.page_size + info.ring_size);
	EXPECT_EQ(EWOULDBLOCK, module_try_unload());
	ring_unmap(ring, &info);
	await(device_info().state == PAGETRAIL_STATE_IDLE);
	module_unload();
	stop_load(load);
}

CASE(unload_is_refused_while_open_or_polled)
{
	struct process *target = start_paused("exit 0"), *recorder;
	int fd = device_open();

	EXPECT_EQ(EWOULDBLOCK, module_try_unload());
	close(fd);

	recorder = attach(target, "");
	await(process_state(recorder->pid) == 'S');
	EXPECT_EQ(EWOULDBLOCK, module_try_unload());
	complete(target);
	succeed(recorder);
	module_unload();
}

CASE(stack_that_is_swapped_out)
{
	char *stacks;

	if (!kernel_is_at_least(5, 4) || !exists("/proc/swaps") ||
	    count_occurrences(read_text("/proc/swaps"), "\n") < 2)
		skip("needs swap and MADV_PAGEOUT");
	create_sparse_file("data", SIZE);
	/* The recursion keeps the arguments, which are still needed, off that page. */
	run("pagetrail record --stack-size 256K -- workload recurse 70 page-out nest data");
	check_touched(report(""), "data", SIZE);

	/* Reading that page would have had to sleep. */
	stacks = folded("data", "");
	check_stacks(stacks, "*;below_gap;page_out;" NEST "*");
	check_stacks(stacks, TRUNCATED);
}

static void *map_cold_page(const char *path)
{
	void *page;

	create_file(path, pages(1));
	page = mmap(NULL, pages(1), PROT_READ | PROT_WRITE, MAP_PRIVATE, open(path, O_RDONLY), 0);
	must(page != MAP_FAILED);
	return page;
}

/* Each call faults, and so runs the hooks, in the middle of the module's own code. */
CASE(ioctl_buffers_in_cold_mappings_of_the_target)
{
	static const char *const names[] = { "info", "status", "files", "path" };
	void *buffers[ARRAY_SIZE(names)];
	struct pagetrail_files files = { .file_size = sizeof(struct pagetrail_file), .count = 8 };
	struct pagetrail_path path = { .size = PAGETRAIL_PATH_SIZE, .file = 1 };
	int fd;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		buffers[i] = map_cold_page(names[i]);
	files.files = (uintptr_t)buffers[2];
	path.buffer = (uintptr_t)buffers[3];
	fd = session_start((struct pagetrail_start){ .pid = getpid() });

	EXPECT_EQ(0, error_of(ioctl(fd, PAGETRAIL_IOC_INFO, buffers[0])));
	EXPECT_EQ(0, error_of(ioctl(fd, PAGETRAIL_IOC_STATUS, buffers[1])));
	EXPECT_EQ(0, error_of(ioctl(fd, PAGETRAIL_IOC_FILES, &files)));
	EXPECT_EQ(0, error_of(ioctl(fd, PAGETRAIL_IOC_PATH, &path)));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct pagetrail_file file = session_counters(fd, names[i]);

		EXPECT_EQ(1, file.major_faults);
		EXPECT_EQ(has_tracepoints(), file.loaded_pages);
	}
}

CASE(recorder_is_its_own_target)
{
	run("sh -c 'exec pagetrail record -t 1 -p $$'");
	EXPECT_GT(total(report(""), "other_faults"), 0);
}

TEST_HARNESS_MAIN
