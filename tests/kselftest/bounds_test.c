// SPDX-License-Identifier: GPL-2.0
/* What is uncertain and what is not, when events are lost or prove nothing.  Against mincore(). */
#include <sys/mount.h>
#include <sys/syscall.h>

#include "lib/life.h"
#include "suite.h"

#define NR_STRIDES 16

/* The bounds of a figure, or NULL if it is exact. */
static json_t *bounds_of(const json_t *row, const char *field)
{
	return json_object_get(json_object_get(row, "bounds"), field);
}

/* The file "quiet" has a byte touched in each MiB, and then the events of "noisy" are lost. */
static void check_loss_stays_with_its_file(const char *option, bool stop_recorder)
{
	struct process *recorder;
	json_t *result, *quiet, *noisy;
	long long unused_alone;

	need_kprobes();
	need_fadvise();
	need_memory(MiB(80));
	create_sparse_file("quiet", MiB(NR_STRIDES));
	create_sparse_file("noisy", pages(NR_CALL_PATHS));
	make_warm(find_program("workload"));
	run("pagetrail record -- workload stride normal quiet");
	unused_alone = figure(file_row(report(""), "quiet"), "unused_bytes");

	make_cold("quiet");
	recorder = start("pagetrail record %s -- workload stride normal quiet pause paths noisy pause",
			 option);
	await_pause(recorder);
	if (stop_recorder)
		suspend(recorder);
	advance(recorder);
	kill(recorder->pid, SIGCONT);
	/* On arm64, the exit brings the access flags of "quiet", which need room in the ring. */
	if (stop_recorder)
		await(strstr(try("pagetrail report -i pagetrail.data.spool --format folded")->output, "[lost]"));
	complete(recorder);

	result = report("");
	quiet = file_row(result, "quiet");
	noisy = file_row(result, "noisy");
	ASSERT_GT(figure(json_object_get(result, "lost"), "records"), 0);
	EXPECT_EQ(cached_bytes("quiet"), figure(quiet, "loaded_bytes"));
	EXPECT_EQ(unused_alone, figure(quiet, "unused_bytes"));
	EXPECT_EQ(cached_bytes("noisy"), figure(noisy, "loaded_bytes"));
	EXPECT_EQ(0, figure(noisy, "unused_bytes"));
	/* Every page of it was used. */
	EXPECT_LT(figure(noisy, "used_bytes"), cached_bytes("noisy"));
	EXPECT_EQ(cached_bytes("noisy"), figure(bounds_of(noisy, "used_bytes"), "high"));
}

CASE(a_full_ring_leaves_other_files_exact)
{
	check_loss_stays_with_its_file("--buffer-size 256K", true);
}

CASE(a_full_spool_leaves_other_files_exact)
{
	check_loss_stays_with_its_file("--max-size 64K", false);
}

static void check_stuck_read(bool kill_target)
{
	struct process *target, *recorder;
	json_t *row;

	need_kprobes();
	if (syscall(SYS_userfaultfd, O_CLOEXEC) < 0)
		skip("this kernel has no userfaultfd");
	create_sparse_file("data", MiB(700));
	target = start_paused("stuck-read data pause");
	recorder = attach(target, "");
	advance(target);
	kill(kill_target ? target->pid : recorder->pid, kill_target ? SIGKILL : SIGINT);
	succeed(recorder);

	row = file_row(report(""), "data");
	EXPECT_LT(cached_bytes("data"), MiB(100));
	EXPECT_EQ(cached_bytes("data"), figure(row, "loaded_bytes"));
	EXPECT_EQ(0, figure(row, "already_cached_bytes"));
	EXPECT_EQ(0, figure(row, "used_bytes"));
	EXPECT_EQ(0, figure(row, "unused_bytes"));
}

CASE(a_read_that_outlasts_the_recording_proves_nothing)
{
	check_stuck_read(false);
}

CASE(a_read_that_is_killed_proves_nothing)
{
	check_stuck_read(true);
}

CASE(a_read_that_has_ended_counts_while_its_thread_sleeps)
{
	struct process *target, *recorder;

	need_kprobes();
	create_file("data", pages(64));
	make_warm("data");
	target = start_paused("read-once data pause");
	recorder = attach(target, "");
	advance(target);
	kill(recorder->pid, SIGINT);
	succeed(recorder);
	EXPECT_EQ(pages(64), figure(file_row(report(""), "data"), "already_cached_bytes"));
}

/* squashfs adds a whole block of pages for each file, and drops those past its end. */
CASE(small_files_on_squashfs_are_no_waste)
{
	enum { NR_FILES = 40, SIZE = 3000 };
	const char *names = "";
	json_t *result;

	need_kprobes();
	need_program("mksquashfs");
	need_filesystem("squashfs");
	must(!mkdir("tree", 0755) && !mkdir("disk", 0755));
	for (int i = 0; i < NR_FILES; i++) {
		write_text(text("tree/%d", i), text("%0*d", SIZE, i));
		names = text("%s disk/%d", names, i);
	}
	run("mksquashfs tree image -processors 1");
	must(!mount(attach_loop("image"), "disk", "squashfs", MS_RDONLY, NULL));
	run("pagetrail record -- cat %s", names);

	result = report("--file '*/disk/*'");
	EXPECT_EQ(NR_FILES, json_array_size(list(result, "files")));
	EXPECT_EQ(pages(NR_FILES), total(result, "used_bytes"));
	/* Some kernels do not drop the first page past the end, which then does take memory. */
	EXPECT_LE(total(result, "loaded_bytes"), pages(2 * NR_FILES));
	EXPECT_EQ(0, total(result, "evicted_bytes"));
	EXPECT_EQ(0, json_array_size(list(result, "evictions")));
	EXPECT_EQ(0, json_array_size(list(result, "findings")));
	printf("# %lld bytes past the ends\n",
	       json_integer_value(json_object_get(json_object_get(result, "totals"), "past_end_bytes")));
}

CASE(the_summary_says_how_much_more_may_be_unused)
{
	json_t *row;

	need_kprobes();
	create_sparse_file("data", MiB(8));
	make_warm(find_program("workload"));
	EXPECT_CONTAINS(run("pagetrail record -- workload populate mmap data")->errors,
			"0 B unused (may be up to 8.0 MiB)");
	row = file_row(report(""), "data");
	EXPECT_EQ(0, figure(row, "unused_bytes"));
	EXPECT_EQ(cached_bytes("data"), figure(row, "maybe_used_bytes"));
}

TEST_HARNESS_MAIN
