// SPDX-License-Identifier: GPL-2.0
/* A running target is its whole tree, and there can be several. */
#include <sched.h>
#include <sys/mount.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(16)

static void await_words(const struct process *process, const char *words)
{
	await(strstr(read_descriptor(process->errors_fd), words));
}

/* Returns once its worker waits to touch the new file @name. */
static struct process *start_service(const char *program, const char *name)
{
	struct process *master;

	create_file(name, SIZE);
	master = start("%s child pause touch %s end", program, name);
	await_pause(master);
	return master;
}

CASE(existing_worker_counts_unless_children_are_left_out)
{
	struct process *master = start_service("workload", "data");
	struct process *recorder = start_recording("-p %d", master->pid);

	complete(master);
	EXPECT_CONTAINS(succeed(recorder)->errors, "2 processes");
	check_touched(report(""), "data", SIZE);

	master = start_service("workload", "other");
	recorder = start_recording("--no-children -p %d", master->pid);
	complete(master);
	succeed(recorder);
	EXPECT_FALSE(has_row(report(""), "other"));
}

static const char *summary_of(struct process *target)
{
	struct process *recorder = start_recording("-p %d", target->pid);

	complete(target);
	return succeed(recorder)->output;
}

CASE(empty_recording_names_its_likely_cause)
{
	struct process *idle = start_paused("exit 0"), *reader;
	const char *summary;

	need_tracepoints();
	EXPECT_CONTAINS(run("pagetrail record -t 0.1 -p %d", idle->pid)->output, "give it work");
	EXPECT_CONTAINS(run("pagetrail record -t 0.1 --no-children -p %d", idle->pid)->output,
			"without --no-children");

	create_file("data", SIZE);
	make_warm("data");
	make_warm(find_program("workload"));
	reader = start_paused("touch data");
	summary = summary_of(reader);
	EXPECT_CONTAINS(summary, "cached already, so record with --cold");
}

CASE(running_name_brings_its_workers)
{
	struct process *master, *recorder;

	if (scratch_is_fat())
		skip("FAT has no symbolic links");
	must(!symlink(find_program("workload"), "service"));
	master = start_service("./service", "data");
	recorder = start_recording("-n service");
	complete(master);
	EXPECT_CONTAINS(succeed(recorder)->errors, text("(pid %d)", master->pid));
	check_touched(report(""), "data", SIZE);
}

CASE(filemap_catch_counts_no_child_from_before_the_name)
{
	struct process *parent, *catcher;

	if (scratch_is_fat())
		skip("FAT has no symbolic links");
	must(!symlink(find_program("workload"), "service") &&
	     !symlink(find_program("pagetrail"), "filemap_catch"));
	must(!mkfifo("first", 0600) && !mkfifo("second", 0600));
	create_file("old", SIZE);
	create_file("new", SIZE);
	parent = start("sh -c '(read x <second; workload touch old; : >done) & %s'",
		       "read x <first; exec ./service child touch new end pause");
	catcher = start("./filemap_catch -p service -t 600 -o pagetrail.data");
	await_words(catcher, "waiting up to");
	write_text("first", "\n");
	await_pause(parent);
	write_text("second", "\n");
	await(exists("done"));
	complete(parent);
	succeed(catcher);
	check_touched(report(""), "new", SIZE);
	EXPECT_FALSE(has_row(report(""), "old"));
}

CASE(quiet_recorder_prints_no_summary)
{
	struct process *recorder;

	create_file("data", SIZE);
	recorder = run("pagetrail record --quiet -- workload touch data");
	EXPECT_NULL(strstr(text("%s%s", recorder->output, recorder->errors), "data"));
	check_touched(report(""), "data", SIZE);
}

CASE(recorder_does_not_follow_itself_into_its_parents_tree)
{
	EXPECT_NULL(strstr(run("pagetrail record -t 0.1 -p %d", getpid())->errors, "processes"));
	EXPECT_FALSE(has_row(report(""), "pagetrail.data.spool"));
}

static const char *disk;

static void mount_privately(void)
{
	must(!unshare(CLONE_NEWNS) && !mount(text("%s.hidden", disk), disk, NULL, MS_MOVE, NULL));
}

/* Its file NAME/data is on a filesystem that only its own namespace has. */
static struct process *start_in_container(const char *name)
{
	const char *hidden = text("%s.hidden", name);
	struct process *master;

	mount_new("ext4", MiB(8), hidden);
	create_file(text("%s/data", hidden), SIZE);
	must(!mkdir(name, 0755));
	disk = name;
	master = start_prepared(mount_privately, "workload child pause touch %s/data end", name);
	await_pause(master);
	must(!umount(hidden));
	return master;
}

CASE(each_pid_has_its_own_mounts_in_record_stream_and_top)
{
	struct process *one = start_in_container("one"), *two = start_in_container("two");
	struct process *tool = start_recording("-p %d -p %d", one->pid, two->pid);
	json_t *result;

	complete(one);
	complete(two);
	succeed(tool);
	result = report("");
	check_touched(result, "one/data", SIZE);
	check_touched(result, "two/data", SIZE);

	for (const char *const *command = (const char *[]){ "stream", "top", NULL }; *command; command++) {
		one = start_in_container(text("%s-one", *command));
		two = start_in_container(text("%s-two", *command));
		tool = start("pagetrail %s -p %d,%d", *command, one->pid, two->pid);
		await(device_info().state == PAGETRAIL_STATE_COUNTING);
		await(count_occurrences(run("ls -l /proc/%d/fd", tool->pid)->output, "mountinfo") == 3);
		complete(one);
		complete(two);
		succeed(tool);
		EXPECT_CONTAINS(tool->output, absolute(text("%s-one/data", *command)));
		EXPECT_CONTAINS(tool->output, absolute(text("%s-two/data", *command)));
	}
}

CASE(descendant_in_a_container_has_its_own_mounts)
{
	struct process *contained = start_in_container("box");
	struct process *recorder = start_recording("-p %d", getpid());

	complete(contained);
	kill_and_finish(recorder, SIGINT);
	check_touched(report(""), "box/data", SIZE);
}

CASE(missing_pid_among_several_is_named)
{
	struct process *alive = start_paused("exit 0"), *gone = run("workload");

	refused(start("pagetrail record -p %d -p %d", alive->pid, gone->pid), 1, text("pid %d", gone->pid));
	refused(start("pagetrail record --cpu -p %d -p %d", alive->pid, gone->pid), 1,
		text("pid %d", gone->pid));
}

TEST_HARNESS_MAIN
