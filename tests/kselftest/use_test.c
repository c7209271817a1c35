// SPDX-License-Identifier: GPL-2.0
/* Why a page was loaded and whether it was needed, against mincore(), smaps and arithmetic. */
#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "lib/life.h"
#include "suite.h"

#define DEBUGFS		"/sys/kernel/debug"
#define FAULT_AROUND	DEBUGFS "/fault_around_bytes"

static void need_fault_around(void)
{
	need_tracepoints();
	if (!exists(FAULT_AROUND))
		skip("this kernel has no %s", FAULT_AROUND);
}

/* The file cannot seek, which read_text() needs. */
static long long fault_around_bytes(void)
{
	return strtoll(run("cat " FAULT_AROUND)->output, NULL, 10);
}

static bool has_only_small_folios(void)
{
	struct statfs status;

	must(!statfs(".", &status));
	return scratch_is_fat() || (status.f_type == EXT4_SUPER_MAGIC && !kernel_is_at_least(6, 16));
}

static long long mapped_bytes(pid_t pid, const char *path)
{
	const char *mapping = strstr(read_text(text("/proc/%d/smaps", pid)), absolute(path));

	must(mapping);
	return proc_bytes(mapping, "Rss");
}

static long long unused(const json_t *row)
{
	if (has_kprobes())
		return figure(row, "unused_bytes");
	EXPECT_TRUE(json_is_null(json_object_get(row, "unused_bytes")));
	return 0;
}

static long long caused(const json_t *row, const char *cause)
{
	return json_integer_value(json_object_get(json_object_get(row, "loaded_by_cause"), cause));
}

/* Touches a byte in each of 64 MiB, checks what always holds, and returns the report. */
static json_t *touch_sparsely(const char *options, const char *advice)
{
	struct process *recorder;
	long long cached, mapped, faulted, excess;
	json_t *result, *row;
	pid_t pid;

	need_tracepoints();
	need_memory(MiB(80));
	create_sparse_file("data", MiB(64));
	recorder = start("pagetrail record %s -- workload stride %s data pause", options, advice);
	pid = (pid_t)await_pause(recorder).pid;
	cached = cached_bytes("data");
	mapped = mapped_bytes(pid, "data");
	complete(recorder);

	/* A huge folio is mapped whole, so only the first touch of it faults. */
	faulted = pages(strtol(recorder->output, NULL, 10));
	if (has_only_small_folios()) {
		EXPECT_EQ(pages(64), faulted);
	}

	result = report("");
	row = file_row(result, "data");
	excess = cached - faulted;
	EXPECT_EQ(cached, figure(row, "loaded_bytes"));
	EXPECT_EQ(faulted, figure(row, "used_bytes"));
	EXPECT_EQ(excess, figure(row, "maybe_used_bytes") + unused(row));
	/* What is in the page tables can be reached with no fault. */
	if (!has_access_flags()) {
		EXPECT_LE(unused(row), cached - mapped);
	} else if (has_only_small_folios()) {
		EXPECT_EQ(excess, unused(row));
	}
	EXPECT_EQ(excess - unused(row),
		  weight(folded("data", "--metric maybe-used"), "*;step_stride;touch_every;*"));
	if (unused(row))
		check_stacks(folded("data", "--metric unused"), "*;step_stride;touch_every;*");
	return result;
}

CASE(read_around_is_waste_of_the_touching_function)
{
	json_t *result = touch_sparsely("", "normal"), *row = file_row(result, "data"), *waste;

	EXPECT_GT(figure(row, "loaded_bytes"), pages(64));
	EXPECT_EQ(figure(row, "loaded_bytes"), caused(row, "fault") + caused(row, "readahead"));
	if (!has_kprobes() || !has_only_small_folios())
		return;

	waste = finding(result, "unused");
	EXPECT_STREQ(absolute("data"), string(waste, "path"));
	EXPECT_CONTAINS(string(waste, "summary"), "read-around from touch_every");
	EXPECT_CONTAINS(string(waste, "advice"), "MADV_RANDOM");
	check_stacks(stack_of(waste), FROM_MAIN "run_step;step_stride;touch_every");
	EXPECT_CONTAINS(run("pagetrail report")->output, "MADV_RANDOM");
}

CASE(read_around_is_told_from_the_fault)
{
	json_t *row;

	need_tracepoints();
	if (!sees_faults_begin())
		skip("this kernel reports a fault only after handling it");
	create_sparse_file("data", MiB(1));
	run("pagetrail record -- workload stride normal data");

	row = file_row(report(""), "data");
	EXPECT_GT(caused(row, "readahead"), 0);
	EXPECT_EQ(cached_bytes("data"), caused(row, "fault") + caused(row, "readahead"));
	if (has_only_small_folios()) {
		EXPECT_EQ(pages(1), caused(row, "fault"));
	}
}

CASE(madv_random_wastes_nothing)
{
	json_t *result;

	need_fadvise();
	result = touch_sparsely("", "random");
	EXPECT_EQ(pages(64), loaded(result, "data"));
	EXPECT_EQ(pages(64), figure(file_row(result, "data"), "used_bytes"));
	EXPECT_EQ(pages(64), caused(file_row(result, "data"), "fault"));
	EXPECT_EQ(0, json_array_size(list(result, "findings")));
}

CASE(exact_use_leaves_nothing_uncertain)
{
	long long before;
	json_t *row;

	need_fault_around();
	need_kprobes();
	before = fault_around_bytes();
	row = file_row(touch_sparsely("--exact-use", "normal"), "data");
	EXPECT_EQ(before, fault_around_bytes());
	if (has_only_small_folios()) {
		EXPECT_EQ(0, figure(row, "maybe_used_bytes"));
	}
}

CASE(exact_use_is_announced_and_undone_after_a_kill)
{
	struct process *target, *recorder;
	long long usual;

	need_fault_around();
	usual = fault_around_bytes();
	write_text(FAULT_AROUND, text("%lld", pages(2)));
	target = start_paused("pause");
	recorder = attach(target, "--exact-use");
	EXPECT_EQ(pages(1), fault_around_bytes());
	EXPECT_CONTAINS(kill_and_finish(recorder, SIGKILL)->errors, "system-wide");
	await(fault_around_bytes() == pages(2));
	write_text(FAULT_AROUND, text("%lld", usual));
}

/* The case has its own mounts. */
static void unmount_debugfs(void)
{
	while (!umount2(DEBUGFS, MNT_DETACH))
		;
}

CASE(exact_use_refuses_without_debugfs)
{
	unmount_debugfs();
	refused(try("pagetrail record --exact-use -- workload append 1 ran"), 125,
		has_tracepoints() ? "debugfs" : "tracepoints");
	EXPECT_FALSE(exists("ran"));
	EXPECT_FALSE(exists("pagetrail.data"));
}

/* For each way, a file of 32 pages is prefetched and 8 of them are then used. */
static void check_uses(const char *const *ways)
{
	const char *steps = "";
	json_t *result;

	need_tracepoints();
	need_fadvise();
	for (const char *const *way = ways; *way; way++) {
		create_file(*way, pages(32));
		steps = text("%s prefetch fadvise %s use %s 5 8 %s", steps, *way, *way, *way);
	}
	run("pagetrail record -- workload %s", steps);

	result = report("");
	for (const char *const *way = ways; *way; way++) {
		const json_t *row = file_row(result, *way);

		printf("# %s\n", *way);
		EXPECT_EQ(pages(32), figure(row, "loaded_bytes"));
		EXPECT_EQ(has_kprobes() ? pages(8) : 0, figure(row, "used_bytes"));
		EXPECT_EQ(has_kprobes() ? 0 : pages(32), figure(row, "maybe_used_bytes"));
		EXPECT_EQ(has_kprobes() ? pages(24) : 0, unused(row));
	}
	EXPECT_EQ(!has_kprobes(),
		  !!json_object_get(json_object_get(result, "unavailable"), "unused_bytes"));
}

CASE(read_write_and_sendfile_use_pages)
{
	check_uses((const char *[]){ "read", "write", "sendfile", NULL });
}

static void need_io_uring(void)
{
	if (!kernel_is_at_least(5, 6) || error_of(syscall(SYS_io_uring_setup, 1, NULL)) != EFAULT)
		skip("this kernel has no io_uring that can read");
}

CASE(io_uring_uses_pages)
{
	need_io_uring();
	check_uses((const char *[]){ "io_uring", NULL });
}

CASE(io_urings_workers_use_pages)
{
	need_io_uring();
	if (!kernel_is_at_least(5, 12))
		skip("before Linux 5.12, io_uring's workers are not threads of the target");
	check_uses((const char *[]){ "io_uring-worker", NULL });
}

CASE(long_cold_transfers_find_nothing_cached)
{
	static const char *const ways[] = { "read", "sendfile" };
	json_t *result;

	need_kprobes();
	create_sparse_file("read", pages(512));
	create_sparse_file("sendfile", pages(512));
	run("pagetrail record -- workload use read 0 512 read use sendfile 0 512 sendfile");

	result = report("");
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		EXPECT_EQ(pages(512), figure(file_row(result, ways[i]), "used_bytes"))
			TH_LOG("%s", json_dumps(file_row(result, ways[i]), 0));
		EXPECT_EQ(0, figure(file_row(result, ways[i]), "already_cached_bytes"));
	}
}

CASE(populated_pages_are_never_unused)
{
	static const char *const ways[] = { "mmap", "mlock", "madvise" };
	size_t count = ARRAY_SIZE(ways) - !kernel_is_at_least(5, 14);
	const char *steps = "prefetch fadvise idle";
	json_t *result;

	need_kprobes();
	need_fadvise();
	create_file("idle", pages(64));
	for (size_t i = 0; i < count; i++) {
		create_file(ways[i], pages(64));
		create_file(text("cold-%s", ways[i]), pages(64));
		steps = text("%s prefetch fadvise %s populate %s %s populate %s cold-%s", steps,
			     ways[i], ways[i], ways[i], ways[i], ways[i]);
	}
	run("pagetrail record -- workload %s", steps);

	result = report("");
	EXPECT_EQ(pages(64), unused(file_row(result, "idle")));
	for (size_t i = 0; i < 2 * count; i++) {
		const char *path = text("%s%s", i % 2 ? "cold-" : "", ways[i / 2]);

		EXPECT_EQ(pages(64), loaded(result, path));
		EXPECT_EQ(0, unused(file_row(result, path))) TH_LOG("in %s", path);
	}
}

CASE(pages_that_the_kernel_pins_are_not_unused)
{
	json_t *row;

	need_kprobes();
	need_fadvise();
	if (error_of(syscall(SYS_process_vm_readv, getpid(), NULL, 0, NULL, 0, 0)) == ENOSYS)
		skip("this kernel has no process_vm_readv()");
	create_file("data", pages(256));
	run("pagetrail record -- workload prefetch readahead data use process_vm_readv 64 128 data");

	row = file_row(report(""), "data");
	EXPECT_EQ(pages(256), figure(row, "loaded_bytes"));
	EXPECT_EQ(pages(128), unused(row));
}

CASE(read_that_does_not_wait_proves_no_use)
{
	long long got;
	json_t *result;

	need_kprobes();
	need_fadvise();
	if (!kernel_is_at_least(4, 14))
		skip("this kernel has no RWF_NOWAIT for buffered reads");
	create_file("cold", pages(64));
	create_file("fetched", pages(64));
	got = strtoll(run("pagetrail record -- workload touch-page 0 cold use nowait 1 63 cold "
			  "prefetch fadvise fetched use nowait 0 16 fetched")->output, NULL, 10);

	result = report("");
	EXPECT_LE(figure(file_row(result, "cold"), "used_bytes"), pages(1) + got);
	EXPECT_EQ(0, figure(file_row(result, "cold"), "already_cached_bytes"));
	EXPECT_EQ(pages(48), unused(file_row(result, "fetched")));
}

/* Android does not mount debugfs, and some makers of phones change the window. */
CASE(fault_around_window_is_measured_without_debugfs)
{
	bool is_exact = has_access_flags();
	long long usual;
	json_t *row;
	int setting;

	need_fault_around();
	need_kprobes();
	if (!has_only_small_folios())
		skip("a large folio is mapped whole");
	create_sparse_file("data", MiB(16));
	usual = fault_around_bytes();
	setting = open(FAULT_AROUND, O_WRONLY | O_CLOEXEC);
	must(dprintf(setting, "%lld", pages(8)) > 0);
	unmount_debugfs();
	try("pagetrail record -- workload prefetch fadvise data stride normal data");
	must(dprintf(setting, "%lld", usual) > 0);

	/* The first window may be cut by the start of the mapping. */
	row = file_row(report(""), "data");
	EXPECT_EQ(pages(16), figure(row, "used_bytes"));
	EXPECT_LE(figure(row, "maybe_used_bytes"), is_exact ? 0 : pages(16 * 7));
	EXPECT_GE(figure(row, "maybe_used_bytes"), is_exact ? 0 : pages(15 * 7));
}

CASE(each_load_has_its_cause)
{
	static const char *const advised[] = { "fadvise", "madvise", "readahead" };
	json_t *result, *row;

	need_tracepoints();
	need_fadvise();
	for (size_t i = 0; i < ARRAY_SIZE(advised); i++)
		create_file(advised[i], pages(6));
	create_file("touched", pages(5));
	create_file("read", MiB(1));
	copy_file(find_program("workload"), "program");
	make_cold("program");
	run("pagetrail record -- ./program touch touched use read 0 1 read append 7 written "
	    "prefetch fadvise fadvise prefetch madvise madvise prefetch readahead readahead");

	result = report("");
	EXPECT_EQ(pages(5), caused(file_row(result, "touched"), "fault"));
	EXPECT_EQ(pages(7), caused(file_row(result, "written"), "write"));
	for (size_t i = 0; i < ARRAY_SIZE(advised); i++)
		EXPECT_EQ(pages(6), caused(file_row(result, advised[i]), "advice"));
	EXPECT_GT(caused(file_row(result, "program"), "exec"), 0);

	/* Only a kprobe tells how much a read asked for. */
	row = file_row(result, "read");
	EXPECT_EQ(cached_bytes("read"), caused(row, "read") + caused(row, "readahead"));
	if (has_kprobes() && has_only_small_folios()) {
		EXPECT_EQ(pages(1), caused(row, "read"));
	}
}

CASE(what_another_process_loaded_is_already_cached)
{
	struct process *holder;
	json_t *result, *row, *sharers;

	need_tracepoints();
	create_file("library", pages(40));
	create_file("data", pages(40));
	holder = start_paused("sweep 1 library read data pause");
	advance(holder);
	run("pagetrail record -- workload nest library nest library use read 3 9 data");

	result = report("");
	row = file_row(result, "library");
	EXPECT_EQ(0, figure(row, "loaded_bytes"));
	EXPECT_EQ(pages(40), figure(row, "already_cached_bytes"));
	EXPECT_EQ(pages(40), weight(folded("library", "--metric already-cached"), FROM_MAIN NEST "*"));
	sharers = list(row, "mapped_by");
	EXPECT_EQ(1, json_array_size(sharers));
	EXPECT_EQ(holder->pid, figure(row_with(sharers, "name", "workload"), "pid"));

	if (has_kprobes()) {
		EXPECT_EQ(0, loaded(result, "data"));
		EXPECT_EQ(pages(9), weight(folded("data", "--metric already-cached"), "*;step_use;*"));
		EXPECT_FALSE(json_object_get(file_row(result, "data"), "mapped_by"));
	}
}

CASE(healthy_run_has_no_findings)
{
	json_t *result;

	create_sparse_file("streamed", MiB(8));
	create_sparse_file("mapped", MiB(8));
	run("pagetrail record --anon -- workload read streamed sweep 2 mapped append 64 log "
	    "anonymous 200 hold private 1024");

	result = report("");
	EXPECT_GT(faults(result, "mapped"), 0);
	EXPECT_STREQ("[]", json_dumps(list(result, "findings"), 0));
	EXPECT_STREQ("[]", json_dumps(list(result, "crashes"), 0));
}

TEST_HARNESS_MAIN
