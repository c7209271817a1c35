// SPDX-License-Identifier: GPL-2.0
/* The whole system and a cgroup as targets, and processes as rows, against mincore() and /proc. */
#include "lib/life.h"
#include "lib/listener.h"
#include "lib/wide.h"
#include "suite.h"

#define SIZE pages(32)

static void stop(struct process *recorder)
{
	EXPECT_EQ(0, kill_and_finish(recorder, SIGINT)->status) TH_LOG("%s", recorder->errors);
}

static json_t *process_row(const json_t *result, pid_t pid)
{
	json_t *row;
	size_t i;

	json_array_foreach(list(result, "processes"), i, row)
		if (json_integer_value(json_object_get(row, "pid")) == pid)
			return row;
	fail("no process has the pid %d in %.2000s", pid, json_dumps(list(result, "processes"), 0));
}

CASE(all_is_every_task_but_the_recorder)
{
	need_tracepoints();
	check_all_is_every_task_but_the_recorder("module", SIZE);
}

CASE(a_command_only_ends_the_recording)
{
	need_tracepoints();
	check_command_only_ends_the_recording("module", SIZE);
}

CASE(a_cgroup_has_those_below_it_while_they_are_there)
{
	struct process *member, *visitor, *recorder;
	json_t *result;

	rmdir(CGROUP "/below");
	rmdir(CGROUP "-sibling");
	create_cgroup(MiB(128));
	create_file("members", SIZE);
	create_file("before", SIZE);
	create_file("during", SIZE);
	create_file("after", SIZE);
	member = start_paused("nest members");
	confine(member->pid);
	recorder = start_recording("--cgroup " CGROUP);
	visitor = start_paused("touch before pause nest during pause touch after");
	advance(visitor);
	must(!mkdir(CGROUP "/below", 0755) && !mkdir(CGROUP "-sibling", 0755));
	write_text(CGROUP "/below/cgroup.procs", text("%d", visitor->pid));
	advance(visitor);
	write_text(CGROUP "-sibling/cgroup.procs", text("%d", visitor->pid));
	complete(visitor);
	complete(member);
	stop(recorder);
	rmdir(CGROUP "/below");
	rmdir(CGROUP "-sibling");

	result = report("");
	check_nested(result, "members", SIZE);
	check_nested(result, "during", SIZE);
	EXPECT_FALSE(has_row(result, "before"));
	EXPECT_FALSE(has_row(result, "after"));
}

CASE(a_wrong_target_is_refused)
{
	create_cgroup(MiB(128));
	refused(try("pagetrail record --cgroup /no-such-cgroup"), 2, "no cgroup");
	refused(try("pagetrail record --cgroup ."), 2, "no cgroup");
	refused(try("pagetrail record -a --cgroup " CGROUP), 2, "one target");
	refused(try("pagetrail record -a -p 1"), 2, "one target");
	module_unload();
	EXPECT_EQ(EINVAL, module_try_load("all=1 pid=1"));
	EXPECT_EQ(EINVAL, module_try_load("cgroup=" CGROUP));
}

CASE(the_parameter_all_records_with_no_tool)
{
	need_tracepoints();
	create_file("data", SIZE);
	module_reload("all=1");
	run("workload nest data");
	check_touched(dump(""), "data", SIZE);
	run("pagetrail dump --stop --recording pagetrail.data");
	check_nested(report(""), "data", SIZE);
}

CASE(the_parameter_cgroup_may_name_one_that_is_made_later)
{
	struct process *member;
	json_t *result;

	create_cgroup(MiB(128));
	must(!rmdir(CGROUP));
	create_file("members", SIZE);
	create_file("others", SIZE);
	module_reload("cgroup=/pagetrail-test");
	create_cgroup(MiB(128));
	member = start_paused("touch members");
	confine(member->pid);
	complete(member);
	run("workload touch others");

	result = dump("");
	check_touched(result, "members", SIZE);
	EXPECT_FALSE(has_row(result, "others"));
}

CASE(top_with_no_target_shows_the_system_and_who_loaded)
{
	struct process *loader, *top;
	char *line;

	need_tracepoints();
	create_file("data", MiB(1));
	loader = start_paused("read-once data");
	top = start("pagetrail top -d 0.2 --file %s", absolute("data"));
	await(strstr(read_descriptor(top->output_fd), "the whole system"));
	complete(loader);
	await(strstr(read_descriptor(top->output_fd), absolute("data")));
	stop(top);

	*strrchr(top->output, '/') = '\0';
	line = strrchr(top->output, '\n');
	EXPECT_CONTAINS(line, " 1.0 MiB ");
	EXPECT_CONTAINS(line, text(" workload %d ", loader->pid));
}

CASE(stream_has_the_events_of_any_process)
{
	struct process *stream, *loader;

	need_tracepoints();
	need_netlink();
	create_file("data", pages(1));
	stream = start("pagetrail stream -a -- workload pause");
	await_pause(stream);
	loader = run("workload read-once data");
	complete(stream);
	EXPECT_CONTAINS(stream->output, absolute("data"));
	EXPECT_CONTAINS(stream->output, text("\"pid\": %d,", loader->pid));
}

CASE(processes_are_rows)
{
	struct process *first, *second, *recorder;
	json_t *result, *row;

	need_tracepoints();
	create_file("library", SIZE);
	create_file("own", 2 * SIZE);
	recorder = start_recording("-a");
	first = run("workload touch library");
	second = run("workload touch library thread touch own");
	stop(recorder);

	result = report(text("--by process --file %s --file %s", absolute("library"), absolute("own")));
	row = process_row(result, first->pid);
	EXPECT_STREQ("workload", string(row, "name"));
	EXPECT_STREQ("workload touch library", string(row, "command"));
	EXPECT_EQ(getpid(), figure(row, "parent"));
	EXPECT_EQ(SIZE, figure(row, "loaded_bytes"));
	EXPECT_EQ(2 * SIZE, figure(process_row(result, second->pid), "loaded_bytes"));

	row = file_row(result, "library");
	EXPECT_EQ(first->pid, figure(json_object_get(row, "first_loaded_by"), "pid"));
	ASSERT_EQ(1, json_array_size(list(row, "also_used_by")));
	EXPECT_EQ(second->pid, figure(json_array_get(list(row, "also_used_by"), 0), "pid"));

	result = report(text("--process %d", first->pid));
	EXPECT_EQ(SIZE, loaded(result, "library"));
	EXPECT_FALSE(has_row(result, "own"));
	EXPECT_EQ(2 * SIZE, loaded(report("--process work*"), "own"));
}

/* Each file has a page, and is deleted once it has been written. */
static void churn(int first, int count)
{
	for (int i = first; i < first + count; i++) {
		const char *path = text("gone-%d", i);

		write_text(path, "x");
		must(!unlink(path));
	}
}

/* In rounds that leave room, so that the test does not race with the module. */
static void churn_past_the_table(int rows)
{
	for (int round = 0; round < 10; round++) {
		unsigned int releases = device_info().nr_releases;
		int done = 0;

		await((churn(round * rows + done++, 1), device_info().nr_releases >= releases + 2));
	}
}

CASE(rows_of_files_that_have_gone_are_reused)
{
	const int rows = 64, kept = 16;
	long long written = 0;
	struct process *recorder;
	json_t *result, *row;
	size_t i;

	create_cgroup(MiB(128));
	create_file("early", SIZE);
	create_file("late", SIZE);
	recorder = start_recording("--max-files %d --cgroup " CGROUP, rows);
	confine(getpid());
	run("workload nest early");
	churn_past_the_table(rows);
	run("workload nest late");
	write_text(CGROUPS "/cgroup.procs", "0");
	stop(recorder);

	result = report("");
	check_nested(result, "early", SIZE);
	check_nested(result, "late", SIZE);
	json_array_foreach(list(result, "files"), i, row) {
		if (!strstr(string(row, "path"), "/gone-"))
			continue;
		written++;
		EXPECT_EQ(pages(1), figure(row, "loaded_bytes")) TH_LOG("%s", string(row, "path"));
		EXPECT_EQ(0, figure(row, "resident_bytes"));
	}
	EXPECT_GT(written, 10 * kept);
}

/* What all the files whose kind is regular, or that found no row, have loaded. */
static long long loaded_of_files(const json_t *result)
{
	long long sum = 0;
	json_t *row;
	size_t i;

	json_array_foreach(list(result, "files"), i, row)
		if (strstr(string(row, "path"), "/gone-") || !strcmp(string(row, "kind"), "other"))
			sum += figure(row, "loaded_bytes");
	return sum;
}

CASE(totals_stay_exact_while_rows_are_reused)
{
	const int count = (int)sized(3000, 100000);
	json_t *result;

	create_cgroup(MiB(128));
	/* So that the blocks for names and inodes are cached, and it loads nothing else. */
	churn(0, count);
	module_reload("cgroup=/pagetrail-test max_files=64");
	confine(getpid());
	churn(0, count);
	write_text(CGROUPS "/cgroup.procs", "0");
	await(device_info().nr_releases);

	result = dump("");
	EXPECT_EQ(pages(count), loaded_of_files(result));
	EXPECT_LE(json_array_size(list(result, "files")), 64 + 64 + 1);
}

TEST_HARNESS_MAIN
