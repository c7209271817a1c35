// SPDX-License-Identifier: GPL-2.0
/* Targets that are given by name, before they exist. */
#include "lib/report.h"
#include "suite.h"
#include "workloads/android.h"

#define SIZE		pages(8)
#define ZYGOTE		"android comm zygote64 argv zygote64 comm main"
#define WHOLE_STACK	"_start;*;main;run_steps;*" NEST "*"
/* With no tracepoints a fork is not seen, and a name only at the next fault. */
#define FIRST_UNDER_PARENT (has_tracepoints() ? "ui.forked" : "ui.renamed")

static void create_files(const char *names)
{
	for (char *rest = text("%s", names), *name; (name = strsep(&rest, " "));)
		create_file(name, SIZE);
}

/* The steps of a zygote that forks one app, which touches a file at each stage of its birth. */
static const char *app(const char *name, const char *stem)
{
	create_files(text("%s.forked %s.renamed %s.named", stem, stem, stem));
	return text("child nest %s.forked comm %s nest %s.renamed argv %s nest %s.named end", stem,
		    name, stem, name, stem);
}

static struct process *paused(struct process *process)
{
	await_pause(process);
	return process;
}

static bool has_said(struct process *recorder, const char *words)
{
	bool ended = process_state(recorder->pid) == 'Z';

	if (strstr(read_descriptor(recorder->errors_fd), words))
		return true;
	if (ended)
		fail("'%s' ended without saying '%s': %s", recorder->command, words,
		     finish(recorder)->errors);
	return false;
}

static struct process *arm(const char *options)
{
	struct process *recorder = start("pagetrail record --wait 60 %s", options);

	await(has_said(recorder, "waiting"));
	return recorder;
}

static void check_app(const json_t *result, const char *stem, bool from_fork)
{
	check_touched(result, text("%s.renamed", stem), SIZE);
	check_touched(result, text("%s.named", stem), SIZE);
	if (from_fork)
		check_touched(result, text("%s.forked", stem), SIZE);
	else
		EXPECT_FALSE(has_row(result, text("%s.forked", stem)));
}

static void check_absent(const json_t *result, const char *stem)
{
	EXPECT_FALSE(strstr(json_dumps(result, 0), text("/%s.", stem)))
		TH_LOG("%s is in %.3000s", stem, json_dumps(json_object_get(result, "files"), 0));
}

CASE(an_app_is_counted_from_its_rename)
{
	struct process *zygote = paused(start(ZYGOTE " pause %s", app(SYSTEMUI, "ui")));
	struct process *recorder = arm("-n " SYSTEMUI);

	complete(zygote);
	EXPECT_CONTAINS(succeed(recorder)->errors, "a process named " SYSTEMUI);
	EXPECT_CONTAINS(recorder->errors, "from when it took that name");
	check_app(report(""), "ui", false);
	check_stacks(folded("ui.renamed", ""), WHOLE_STACK);
	check_stacks(folded("ui.named", ""), WHOLE_STACK);
}

/* The stranger has the name first, and the zygote's other app is a candidate first. */
static void check_parent(struct process *zygote, const char *parent)
{
	struct process *recorder = arm(text("-n " SYSTEMUI " --parent %s", parent));
	json_t *result;

	run("android %s", app(SYSTEMUI, "stranger"));
	complete(zygote);
	EXPECT_CONTAINS(succeed(recorder)->errors,
			has_tracepoints() ? "from its fork" : "from when it took that name");
	result = report("--by stack");
	check_app(result, "ui", has_tracepoints());
	check_absent(result, "stranger");
	check_absent(result, "notes");
	check_stacks(folded(FIRST_UNDER_PARENT, ""), WHOLE_STACK);
}

static struct process *zygote_of_two_apps(void)
{
	return paused(start(ZYGOTE " pause %s %s", app(NOTES, "notes"), app(SYSTEMUI, "ui")));
}

CASE(a_parents_name_narrows_the_match_and_counts_from_the_fork)
{
	check_parent(zygote_of_two_apps(), "zygote64");
}

CASE(so_does_a_parents_pid)
{
	struct process *zygote = zygote_of_two_apps();

	check_parent(zygote, text("%d", zygote->pid));
}

CASE(an_app_is_counted_from_its_fork_after_a_crowd_of_others)
{
	struct process *zygote, *recorder;

	need_tracepoints();
	zygote = paused(start(ZYGOTE " pause crowd 60 %s", app(SYSTEMUI, "ui")));
	recorder = arm("-n " SYSTEMUI " --parent zygote64");
	complete(zygote);
	EXPECT_CONTAINS(succeed(recorder)->errors, "from its fork");
	check_app(report(""), "ui", true);
}

/* ActivityThread does this before it learns its name for the second time. */
CASE(an_app_that_hides_its_name_for_a_while_is_still_the_target)
{
	struct process *recorder;

	need_tracepoints();
	recorder = arm("-n " SYSTEMUI);
	create_files("hidden");
	run(ZYGOTE " child comm " SYSTEMUI " argv " SYSTEMUI " comm <pre-initialized> argv <pre-initialized>"
	    " nest hidden comm " SYSTEMUI " argv " SYSTEMUI " end");
	succeed(recorder);
	check_touched(report(""), "hidden", SIZE);
}

CASE(what_exec_itself_reads_is_counted)
{
	struct process *recorder;
	long long cached;

	need_tracepoints();
	copy_file(find_program("android"), "a-service-with-a-long-name");
	copy_file(find_program("android"), "a-service-with-another-name");
	create_files("data other.data");
	make_cold("a-service-with-a-long-name");
	make_cold("a-service-with-another-name");
	recorder = arm("-n a-service-with-a-long-name");

	/* Finishing reads the program, so it has to wait. */
	suspend(recorder);
	run("./a-service-with-another-name nest other.data");
	run("./a-service-with-a-long-name nest data");
	cached = cached_bytes("a-service-with-a-long-name");
	kill(recorder->pid, SIGCONT);
	EXPECT_CONTAINS(succeed(recorder)->errors, "from its exec");

	EXPECT_EQ(cached, loaded(report(""), "a-service-with-a-long-name"));
	EXPECT_GT(weight(folded("a-service-with-a-long-name", ""), "\\[exec\\]*"), 0);
	EXPECT_FALSE(has_row(report(""), "a-service-with-another-name"));
	check_absent(report(""), "other");
	check_stacks(folded("data", ""), WHOLE_STACK);
}

static void check_told_apart(const char *wanted, const char *other)
{
	struct process *recorder = arm(text("-n %s", wanted));
	json_t *result;

	run(ZYGOTE " %s %s", app(other, "other"), app(wanted, "wanted"));
	succeed(recorder);
	result = report("--by thread");
	check_app(result, "wanted", false);
	check_absent(result, "other");
	EXPECT_EQ(1, json_array_size(json_object_get(result, "threads")));
	EXPECT_EQ(0, figure(json_object_get(result, "lost"), "records"));
}

CASE(a_name_is_told_from_one_that_goes_on)
{
	check_told_apart(SYSTEMUI, SCREENSHOT);
	check_told_apart(SCREENSHOT, SYSTEMUI);
}

CASE(names_with_the_same_comm_are_told_apart)
{
	check_told_apart(SYSTEMUI, "org.android.systemui");
}

CASE(a_loser_that_still_runs_adds_nothing)
{
	struct process *recorder = arm("-n " SYSTEMUI), *loser, *winner;
	json_t *result;

	create_files("loser.before loser.after shared data");
	loser = paused(start(ZYGOTE " child comm " SYSTEMUI " nest loser.before nest shared pause nest loser.after end"));
	make_cold("shared");
	winner = paused(start(ZYGOTE " child comm " SYSTEMUI " argv " SYSTEMUI " nest shared pause nest data end"));
	await(has_said(recorder, "recording"));
	complete(loser);
	complete(winner);
	succeed(recorder);
	result = report("--by thread");
	check_touched(result, "shared", SIZE);
	check_touched(result, "data", SIZE);
	check_absent(result, "loser");
	EXPECT_EQ(1, json_array_size(json_object_get(result, "threads")));
}

CASE(a_thread_that_takes_the_name_is_no_match)
{
	struct process *recorder = arm("-n renderer");

	create_files("host.data");
	run("android thread comm renderer nest host.data");
	EXPECT_EQ(PAGETRAIL_STATE_WAITING, device_info().state);
	run(ZYGOTE " %s", app("renderer", "real"));
	succeed(recorder);
	check_app(report(""), "real", false);
	check_absent(report(""), "host");
}

CASE(a_running_match_is_attached)
{
	struct process *other, *target, *recorder;

	create_files("before data other.data");
	other = paused(start(ZYGOTE " comm " SYSTEMUI " argv org.android.systemui pause nest other.data"));
	target = paused(start(ZYGOTE " comm " SYSTEMUI " argv " SYSTEMUI " nest before pause nest data"));
	recorder = start("pagetrail record -n " SYSTEMUI);
	await(has_said(recorder, text("pid %d), which was running", target->pid)));
	complete(other);
	complete(target);
	EXPECT_FALSE(strstr(succeed(recorder)->errors, "waiting"));
	check_touched(report(""), "data", SIZE);
	EXPECT_FALSE(has_row(report(""), "before"));
	check_absent(report(""), "other");
}

CASE(whoever_has_the_name_can_be_passed_over)
{
	struct pagetrail_start request = { .flags = PAGETRAIL_START_NOT_RUNNING, .name = SYSTEMUI };
	struct process *old, *new;

	create_files("old.data");
	old = paused(start(ZYGOTE " comm " SYSTEMUI " argv " SYSTEMUI " pause child nest old.data end"
			   " comm " SYSTEMUI " nest old.data"));
	session_start(request);
	complete(old);
	EXPECT_EQ(PAGETRAIL_STATE_WAITING, device_info().state);
	new = run(ZYGOTE " comm " SYSTEMUI " argv " SYSTEMUI " nest old.data");
	EXPECT_EQ(new->pid, device_info().target_pid);
}

CASE(the_time_limit_counts_from_when_it_was_found)
{
	struct process *recorder = arm("-t 0.5 -n " SYSTEMUI), *target;
	long long began_ms;

	usleep(700 * 1000);
	ASSERT_EQ(PAGETRAIL_STATE_WAITING, device_info().state);
	create_files("data");
	began_ms = now_ms();
	target = paused(start(ZYGOTE " comm " SYSTEMUI " argv " SYSTEMUI " nest data pause"));
	await(device_info().state == PAGETRAIL_STATE_IDLE);
	EXPECT_GE(now_ms() - began_ms, 500);
	succeed(recorder);
	/* It was not signalled. */
	complete(target);
}

CASE(giving_up_lists_near_names_and_keeps_the_earlier_recording)
{
	struct process *near = paused(start(ZYGOTE " argv " SYSTEMUI " pause")), *recorder;

	write_text("pagetrail.data", "earlier");
	recorder = try("pagetrail record --wait 0.1 -n com.android.sytsemui");
	EXPECT_EQ(1, recorder->status);
	EXPECT_CONTAINS(recorder->errors, text("near names are " SYSTEMUI " (pid %d)\n", near->pid));

	recorder = try("pagetrail record --wait 0.1 -n " SYSTEMUI " --parent 1");
	EXPECT_EQ(1, recorder->status);
	EXPECT_CONTAINS(recorder->errors, text("its parent is %s (pid %d)",
					       read_text("/proc/self/cmdline"), getpid()));

	EXPECT_EQ(1, kill_and_finish(arm("-n nobody"), SIGINT)->status);
	EXPECT_STREQ("earlier", read_text("pagetrail.data"));
	EXPECT_FALSE(exists("pagetrail.data.spool"));
}

CASE(wrong_targets_are_refused)
{
	refused(start("pagetrail record -n a -p 1"), 2, "one target");
	refused(start("pagetrail record -p 1 --parent init"), 2, "-n NAME");
	refused(start("pagetrail record -n %0256d", 0), 2, "255 bytes");
	refused(start("pagetrail record -n a --freq 100"), 2, "--cpu");
	refused(start("pagetrail record -n a --parent %d", run("workload")->pid), 1, "no such process");
}

CASE(the_parameters_wait_for_a_name_with_no_tool_running)
{
	struct process *zygote = zygote_of_two_apps(), *dumper;

	module_reload("name=" SYSTEMUI " parent=zygote64");
	EXPECT_CONTAINS(run("pagetrail doctor")->output, "waits for a process named " SYSTEMUI);
	dumper = run("pagetrail dump --format json");
	EXPECT_CONTAINS(dumper->errors, "no process has taken the name " SYSTEMUI);
	EXPECT_EQ(0, total(json_of(dumper), "minor_faults"));
	refused(start("pagetrail dump --recording pagetrail.data --stop"), 1, "nothing to record");
	refused(start("pagetrail record -p 1"), 1, "waiting for a process named " SYSTEMUI);

	complete(zygote);
	check_app(dump("--recording pagetrail.data --stop"), "ui", has_tracepoints());
	check_app(report(""), "ui", has_tracepoints());
	check_absent(report(""), "notes");
	check_stacks(folded(FIRST_UNDER_PARENT, ""), WHOLE_STACK);

	module_reload("name=nobody");
	run("pagetrail dump --stop");
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
}

/* Nobody drains the rings meanwhile, so the programs that come first must not fill them. */
CASE(the_parameters_keep_room_for_the_target)
{
	module_reload("name=" SYSTEMUI " buffer_size=65536 stack_size=16384");
	create_files("crowd.data");
	for (int i = 0; i < 20; i++)
		run(ZYGOTE " child comm " SYSTEMUI " nest crowd.data end");
	run(ZYGOTE " %s", app(SYSTEMUI, "ui"));
	check_app(dump("--recording pagetrail.data --stop"), "ui", false);
	check_stacks(folded("ui.renamed", ""), WHOLE_STACK);
}

/* It lives only as long as its few faults take, and the recorder may not run at all meanwhile. */
CASE(a_brief_process_is_caught_whole_every_time)
{
	long rounds = sized(4, 100);

	copy_file(find_program("android"), "brief-service");
	for (long round = 0; round < rounds; round++) {
		bool by_exec = round & 1, asleep = round & 2;
		const char *steps = app(NOTES, "brief");
		struct process *recorder = arm(by_exec ? "-n brief-service" : "-n " NOTES);

		if (asleep)
			suspend(recorder);
		if (by_exec)
			run("./brief-service nest brief.forked nest brief.renamed nest brief.named");
		else
			run(ZYGOTE " %s", steps);
		kill(recorder->pid, SIGCONT);
		succeed(recorder);
		check_app(report(""), "brief", by_exec);
	}
	printf("# caught %ld times in %ld\n", rounds, rounds);
}

TEST_HARNESS_MAIN
