// SPDX-License-Identifier: GPL-2.0
/* How "record" begins and ends, and what it leaves behind. */
#include <sched.h>
#include <sys/mount.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(16)
#define SPOOL "pagetrail.data.spool"

CASE(leaves_a_recording_and_prints_the_largest_files)
{
	struct process *recorder;

	create_file("data", SIZE);
	recorder = run("pagetrail record -o named.data -- workload touch data");
	EXPECT_STREQ("", recorder->output);
	EXPECT_CONTAINS(recorder->errors, absolute("data"));
	EXPECT_NULL(strpbrk(recorder->errors, "\r\033"));
	EXPECT_FALSE(exists("named.data.spool"));
	EXPECT_FALSE(exists("pagetrail.data"));
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
	check_touched(report("-i named.data"), "data", SIZE);

	run("pagetrail report -i named.data -o page.html");
	EXPECT_CONTAINS(read_text("page.html"), "touch_page");
}

CASE(every_view_of_a_file_has_its_faults)
{
	const char *only = text("--metric faults --file %s", absolute("data"));
	json_t *result, *row;

	create_file("data", SIZE);
	create_file("other", SIZE);
	run("pagetrail record -- workload nest data touch other");

	result = report(text("--by function %s", only));
	row = row_with(json_object_get(result, "functions"), "name", "touch_page");
	EXPECT_EQ(SIZE, pages(figure(row, "major_faults") + figure(row, "minor_faults")));

	result = report(text("--by library %s", only));
	row = row_with(json_object_get(result, "libraries"), "name", find_program("workload"));
	EXPECT_EQ(SIZE, pages(figure(row, "major_faults") + figure(row, "minor_faults")));

	row = file_row(result, "data");
	result = report(text("--dev-inode %s_%s", string(row, "dev"), string(row, "inode")));
	check_touched(result, "data", SIZE);
	EXPECT_FALSE(has_row(result, "other"));
}

CASE(exit_status_is_the_commands)
{
	EXPECT_EQ(7, try("pagetrail record -- workload exit 7")->status);
	EXPECT_TRUE(exists("pagetrail.data"));
}

CASE(command_killed_by_a_signal)
{
	struct process *recorder = start("pagetrail record -- workload pause");

	kill(await_pause(recorder).pid, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, finish(recorder)->status);
}

CASE(attaches_to_a_running_process)
{
	struct process *target, *recorder;
	json_t *result;

	create_file("before", SIZE);
	create_file("after", SIZE);
	target = start_paused("touch before pause nest after exit 7");
	advance(target);
	recorder = attach(target, "");
	resume(target);
	succeed(recorder);

	result = report("");
	check_touched(result, "after", SIZE);
	EXPECT_FALSE(has_row(result, "before"));
	check_stacks(folded("after", ""), FROM_MAIN NEST "*");
}

CASE(time_limit_terminates_a_command)
{
	long long started_ms = now_ms();

	EXPECT_EQ(128 + SIGTERM, try("pagetrail record -t 1 -- workload pause")->status);
	EXPECT_GE(now_ms() - started_ms, 1000);
	report("");
}

CASE(time_limit_spares_any_other_target)
{
	struct process *target = start_paused("exit 0");

	run("pagetrail record -t 1 -p %d", target->pid);
	complete(target);
	report("");
}

CASE(cold_drops_the_caches_first)
{
	create_file("data", SIZE);
	create_file("unrelated", SIZE);
	make_warm("data");
	make_warm("unrelated");
	run("pagetrail record --cold -- workload touch data");
	check_touched(report(""), "data", SIZE);
	EXPECT_EQ(0, cached_bytes("unrelated"));
}

CASE(buffer_size_is_rounded_up)
{
	struct process *recorder = attach(start_paused("exit 0"), "--buffer-size 300K --stack-size 60K");

	EXPECT_EQ(KiB(512), device_info().ring_size);
	EXPECT_EQ(KiB(64), device_info().stack_size);
	succeed(kill_and_finish(recorder, SIGTERM));
}

CASE(max_size_bounds_the_spool)
{
	struct process *target, *recorder;
	struct stat status;
	int spool;

	create_file("data", SIZE);
	create_sparse_file("many", pages(NR_CALL_PATHS));
	target = start_paused("touch data paths many");
	recorder = attach(target, "--max-size 64K");
	await((spool = open(SPOOL, O_RDONLY | O_CLOEXEC)) >= 0);
	complete(target);
	succeed(recorder);

	must(!fstat(spool, &status));
	EXPECT_LE(status.st_size, KiB(64));
	EXPECT_CONTAINS(text("%s%s", recorder->output, recorder->errors), "--max-size");
	check_touched(report(""), "data", SIZE);
	check_touched(report(""), "many", pages(NR_CALL_PATHS));
}

CASE(capture_leaves_no_trace)
{
	struct process *recorder;
	struct stat status;
	long long cached;

	need_tracepoints();
	need_fadvise();
	copy_file(find_program("workload"), "program");
	make_cold("program");
	create_file("data", SIZE);
	recorder = start("pagetrail record -- ./program pause nest data pause");
	await_pause(recorder);
	advance(recorder);
	cached = cached_bytes("program");

	await(file_size(SPOOL) && cached_bytes(SPOOL) <= pages(1));
	must(!stat(SPOOL, &status));
	if (!scratch_is_fat()) {
		EXPECT_EQ(0600, status.st_mode & 0777);
	}
	EXPECT_EQ(cached, cached_bytes("program"));
	complete(recorder);
}

static const char *terminal_name;

static void run_on_terminal(void)
{
	int fd;

	setsid();
	fd = open(terminal_name, O_RDWR);
	must(fd >= 0);
	dup2(fd, STDERR_FILENO);
	setenv("TERM", "xterm", 1);
}

static void read_terminal_until(int terminal, const char *expected)
{
	char screen[16 << 10] = "";
	size_t length = 0;

	while (!strstr(screen, expected)) {
		ssize_t size = read(terminal, screen + length, sizeof(screen) - 1 - length);

		if (size <= 0)
			fail("the terminal never showed '%s':\n%s", expected, screen);
		length += size;
	}
}

CASE(status_line_and_ctrl_c_on_a_terminal)
{
	struct winsize window = { .ws_row = 24, .ws_col = 80 };
	int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct process *target, *recorder;

	must(terminal >= 0 && !unlockpt(terminal) && !ioctl(terminal, TIOCSWINSZ, &window));
	terminal_name = ptsname(terminal);
	must(open(terminal_name, O_RDWR | O_NOCTTY | O_CLOEXEC) >= 0);
	create_sparse_file("data", pages(768));
	make_warm(find_program("workload"));
	target = start_paused("touch data pause");
	recorder = start_prepared(run_on_terminal, "pagetrail record -p %d", target->pid);
	await(device_info().state == PAGETRAIL_STATE_COUNTING);

	advance(target);
	read_terminal_until(terminal, has_tracepoints() ? text("%lld.0", pages(768) >> 20) : "faults");
	must(write(terminal, "\003", 1) == 1);
	succeed(recorder);
	complete(target);
	check_touched(report(""), "data", pages(768));
}

CASE(killed_recorder_leaves_no_hook_and_a_spool_to_finish)
{
	struct process *target, *recorder;

	create_file("data", SIZE);
	target = start_paused("nest data pause");
	recorder = attach(target, "");
	advance(target);
	await_spooled(SPOOL, "data");
	kill_and_finish(recorder, SIGKILL);

	await(device_info().state == PAGETRAIL_STATE_IDLE);
	await(!strcmp(read_text("/sys/module/pagetrail/refcnt"), "0\n"));
	complete(target);
	ASSERT_FALSE(exists("pagetrail.data"));
	check_touched(report(""), "data", SIZE);
	EXPECT_TRUE(exists("pagetrail.data"));
	check_stacks(folded("data", ""), FROM_MAIN NEST "*");
}

CASE(output_on_tmpfs_gets_a_warning)
{
	must(!mkdir("ram", 0755) && !mount("ram", "ram", "tmpfs", 0, NULL));
	EXPECT_CONTAINS(run("pagetrail record -o ram/out -- workload")->errors, "tmpfs");
}

static void hide_devices(void)
{
	must(!unshare(CLONE_NEWNS) && !mount("empty", "/dev", "tmpfs", 0, NULL));
}

CASE(device_is_found_with_no_devtmpfs)
{
	create_file("data", SIZE);
	succeed(start_prepared(hide_devices, "pagetrail record -- workload touch data"));
	check_touched(report(""), "data", SIZE);
}

CASE(tool_with_32_bits_on_a_64_bit_kernel)
{
	const char *tool = getenv("PAGETRAIL_COMPAT");

	if (!tool)
		skip("PAGETRAIL_COMPAT does not name a 32-bit tool");
	need_workload("workload-compat");
	create_file("data", SIZE);
	run("%s record -- workload nest data", tool);
	check_touched(report(""), "data", SIZE);
	check_stacks(folded("data", ""), FROM_MAIN NEST "*");
}

CASE(reduced_mode_gives_faults_and_cached_sizes)
{
	static const char *const absent[] = { "loaded_bytes", "evicted_bytes", "resident_bytes", NULL };
	json_t *result, *row;

	if (has_tracepoints())
		skip("this kernel has tracepoints");
	create_file("data", SIZE);
	run("pagetrail record -- workload nest data");

	result = report("");
	row = file_row(result, "data");
	EXPECT_EQ(cached_bytes("data"), figure(row, "cached_bytes"));
	for (const char *const *field = absent; *field; field++) {
		EXPECT_TRUE(json_is_null(json_object_get(row, *field)));
		EXPECT_TRUE(json_is_null(json_object_get(json_object_get(result, "totals"), *field)));
		EXPECT_STRNE("", string(json_object_get(result, "unavailable"), *field));
	}
	EXPECT_EQ(SIZE, pages(weight(folded("data", ""), FROM_MAIN NEST "*")));
	refused(start("pagetrail report --format folded --metric loaded"), 1, "loaded");
}

TEST_HARNESS_MAIN
