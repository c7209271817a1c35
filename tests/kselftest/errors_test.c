// SPDX-License-Identifier: GPL-2.0
/* Each failure is one line with its cause, and costs nothing that was recorded. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(16)
#define PRECIOUS "an earlier recording"

/* Requires the error from each command that needs the module, and that none harms an older file. */
static void check_refusals(void (*prepare)(void), const char *words)
{
	write_text("pagetrail.data", PRECIOUS);
	refused(start_prepared(prepare, "pagetrail record -- workload append 1 ran"), 125, words);
	refused(start_prepared(prepare, "pagetrail record -t 1 -p %d", getpid()), 1, words);
	refused(start_prepared(prepare, "pagetrail dump"), 1, words);
	EXPECT_STREQ(PRECIOUS, read_text("pagetrail.data"));
	EXPECT_FALSE(exists("pagetrail.data.spool"));
	EXPECT_FALSE(exists("ran"));
}

CASE(not_root)
{
	check_refusals(become_nobody, "root");
}

CASE(no_module)
{
	module_unload();
	refused(start("pagetrail record --source module -- workload append 1 ran"), 125, "insmod");
	refused(start("pagetrail record --exact-use -- workload append 1 ran"), 125, "insmod");
	/* In this case's own mount namespace.  Perf events then cannot take its place. */
	umount2("/sys/kernel/tracing", MNT_DETACH);
	umount2("/sys/kernel/debug", MNT_DETACH);
	check_refusals(NULL, "insmod");
}

/* The INFO ioctl succeeds and writes nothing, so the tool reads a version of zero. */
static void fake_another_interface(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PAGETRAIL_IOC_INFO, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { .len = ARRAY_SIZE(code), .filter = code };

	must(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

CASE(module_of_another_interface_version)
{
	if (error_of(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL)) != EFAULT)
		skip("this kernel has no seccomp filters");
	check_refusals(fake_another_interface, "version");
}

CASE(no_such_process)
{
	pid_t gone = run("workload")->pid;

	write_text("pagetrail.data", PRECIOUS);
	refused(start("pagetrail record -p %d", gone), 1, text("%d", gone));
	EXPECT_STREQ(PRECIOUS, read_text("pagetrail.data"));
	EXPECT_FALSE(exists("pagetrail.data.spool"));
}

CASE(no_such_command)
{
	write_text("pagetrail.data", PRECIOUS);
	refused(start("pagetrail record -- ./absent"), 125, "./absent");
	EXPECT_STREQ(PRECIOUS, read_text("pagetrail.data"));
}

CASE(no_such_folder)
{
	refused(start("pagetrail record -o absent/out -- workload append 1 ran"), 125, "absent/out");
	EXPECT_FALSE(exists("ran"));
}

CASE(wrong_usage)
{
	refused(start("pagetrail record"), 2, "-p");
	refused(start("pagetrail record -p twelve"), 2, "twelve");
	refused(start("pagetrail record -t soon -p 1"), 2, "soon");
	refused(start("pagetrail record --buffer-size plenty -p 1"), 2, "plenty");
	refused(start("pagetrail record --frobnicate -p 1"), 2, "--frobnicate");
	refused(start("pagetrail record --source ebpf -p 1"), 2, "ebpf");
	refused(start("pagetrail record --source module --cpu -p 1"), 2, "--source");
	refused(start("pagetrail dump --format yaml"), 2, "yaml");
}

CASE(second_recorder_is_told_who_holds_the_device)
{
	struct process *target, *first;

	create_file("data", SIZE);
	target = start_paused("touch data");
	first = attach(target, "");
	/* Under the same name, which must not cost the first its spool. */
	refused(start("pagetrail record -- workload"), 125, text("%d", first->pid));
	complete(target);
	succeed(first);
	check_touched(report(""), "data", SIZE);
}

static void fill_disk(const char *path)
{
	static const char block[1024];
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	must(fd >= 0);
	/* Writing back gives up the blocks that were only reserved. */
	for (int pass = 0; pass < 2; pass++) {
		while (write(fd, block, sizeof(block)) > 0)
			;
		must(errno == ENOSPC && !fsync(fd));
	}
	close(fd);
}

CASE(full_disk)
{
	struct process *target, *recorder;

	mount_new("ext4", MiB(2), "small");
	create_file("data", SIZE);
	create_sparse_file("many", pages(NR_CALL_PATHS));
	target = start_paused("nest data pause paths many");
	recorder = attach(target, "-o small/out");
	advance(target);
	await_spooled("small/out.spool", "data");
	fill_disk("small/filler");
	complete(target);

	EXPECT_EQ(1, finish(recorder)->status);
	EXPECT_EQ(1, count_occurrences(recorder->errors, strerror(ENOSPC)))
		TH_LOG("%s", recorder->errors);
	must(!unlink("small/filler"));
	check_touched(report("-i small/out"), "data", SIZE);
	check_stacks(folded("data", "-i small/out"), FROM_MAIN NEST "*");
}

static json_t *report_cut(const char *name)
{
	json_t *result = report(text("-i %s", name));

	EXPECT_GT(json_object_size(json_object_get(json_object_get(result, "lost"), "by_cause")), 0);
	EXPECT_CONTAINS(run("pagetrail report -i %s", name)->output, "cut");
	return result;
}

CASE(cut_recording_opens_up_to_the_cut)
{
	struct process *recorder;

	create_file("first", SIZE);
	create_file("second", SIZE);
	recorder = start("pagetrail record -- workload touch first pause touch second pause");
	await_pause(recorder);
	await_spooled("pagetrail.data.spool", "first");
	advance(recorder);
	await_spooled("pagetrail.data.spool", "second");
	copy_file("pagetrail.data.spool", "copy.spool");
	complete(recorder);

	must(!truncate("copy.spool", file_size("copy.spool") - 10));
	check_touched(report_cut("copy"), "first", SIZE);
	must(!truncate("pagetrail.data", file_size("pagetrail.data") - 10));
	report_cut("pagetrail.data");
}

CASE(foreign_recording)
{
	write_text("foreign", "PERFILE3, or whatever else another tool leaves behind");
	write_text("empty", "");
	refused(start("pagetrail report -i foreign"), 1, "foreign");
	refused(start("pagetrail report -i empty"), 1, "empty");
	refused(start("pagetrail report"), 1, "pagetrail.data");
	EXPECT_CONTAINS(read_text("foreign"), "PERFILE3");
}

TEST_HARNESS_MAIN
