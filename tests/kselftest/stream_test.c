// SPDX-License-Identifier: GPL-2.0
/* pagetrail stream, and the manual's client. */
#include <poll.h>

#include "lib/life.h"
#include "lib/listener.h"
#include "suite.h"

static int pipe_ends[2];

static json_t *parse_lines(const char *output)
{
	char *rest = text("%s", output);
	json_t *lines = json_array();

	while (*rest) {
		const char *line = strsep(&rest, "\n");
		json_t *object = json_loads(line, JSON_REJECT_DUPLICATES, NULL);

		if (!rest || !object)
			fail("this is no whole line of JSON: %.300s", line);
		json_array_append_new(lines, object);
	}
	return lines;
}

/* Of one field, over the lines of one event; in one file, unless @path is NULL. */
static long long sum(const json_t *lines, const char *event, const char *path, const char *field)
{
	const char *full = path ? absolute(path) : NULL;
	long long total = 0;
	json_t *line;
	size_t i;

	json_array_foreach(lines, i, line)
		if (!strcmp(string(line, "event"), event) &&
		    (!full || !strcmp(string(line, "path"), full)))
			total += figure(line, field);
	return total;
}

static bool has_said(const struct process *process, const char *words)
{
	return strstr(read_descriptor(process->errors_fd), words);
}

/* Returns once it has subscribed. */
static struct process *watch(void (*prepare)(void))
{
	struct process *stream = start_prepared(prepare, "pagetrail stream");

	await(has_said(stream, "Ctrl-C"));
	return stream;
}

static void write_to_pipe(void)
{
	dup2(pipe_ends[1], STDOUT_FILENO);
}

static FILE *open_pipe(void)
{
	must(!pipe2(pipe_ends, O_CLOEXEC));
	return fdopen(pipe_ends[0], "r");
}

CASE(command_is_streamed_from_its_start_to_its_exit)
{
	struct process *stream;
	json_t *lines;

	need_netlink();
	create_file("data", pages(32));
	stream = try("pagetrail stream -- sh -c 'echo hello; workload touch data; exit 7'");
	EXPECT_EQ(7, stream->status);
	EXPECT_CONTAINS(stream->errors, "hello\n");
	EXPECT_CONTAINS(stream->errors, "the target has exited");
	lines = parse_lines(stream->output);
	EXPECT_EQ(pages(32), sum(lines, "fault", "data", "bytes"));
	EXPECT_EQ(pages(31 * 32 / 2), sum(lines, "fault", "data", "offset"));
	EXPECT_EQ(has_tracepoints() ? pages(32) : 0, sum(lines, "add", "data", "bytes"));
	EXPECT_EQ(0, sum(lines, "lost", NULL, "events"));
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
}

CASE(name_is_streamed_from_the_first_page_of_its_program)
{
	struct process *stream;
	json_t *lines;

	need_netlink();
	need_tracepoints();
	create_file("other", pages(4));
	copy_file(find_program("workload"), "wanted");
	must(!chmod("wanted", 0755));
	make_cold("wanted");
	stream = start("pagetrail stream -n wanted");
	await(has_said(stream, "waiting"));
	run("workload touch other");
	run("./wanted");
	lines = parse_lines(succeed(stream)->output);
	EXPECT_EQ(cached_bytes("wanted"), sum(lines, "add", "wanted", "bytes"));
	EXPECT_EQ(0, sum(lines, "fault", "other", "bytes"));
}

CASE(cgroup_is_streamed_and_no_other_process)
{
	struct process *member, *stream;
	json_t *lines;

	need_netlink();
	create_cgroup(MiB(128));
	create_file("members", pages(12));
	create_file("others", pages(4));
	member = start_paused("touch members");
	confine(member->pid);
	stream = start("pagetrail stream --cgroup " CGROUP " -- workload pause touch others");
	await_pause(stream);
	complete(member);
	complete(stream);

	lines = parse_lines(stream->output);
	EXPECT_EQ(cached_bytes("members"), sum(lines, "add", "members", "bytes"));
	EXPECT_EQ(pages(12), sum(lines, "fault", "members", "bytes"));
	EXPECT_EQ(pages(4), cached_bytes("others"));
	EXPECT_EQ(NULL, strstr(stream->output, absolute("others")));
}

CASE(two_streams_and_the_client_watch_beside_a_recorder)
{
	struct process *target, *recorder, *client, *streams[2];
	long long client_bytes = 0;
	json_t *recorded;

	need_netlink();
	need_tracepoints();
	create_file("data", MiB(1));
	target = start_paused("read data pause");
	streams[0] = watch(NULL);
	EXPECT_TRUE(has_said(streams[0], "no session is running"));
	client = start("live-client");
	recorder = attach(target, "");
	streams[1] = watch(NULL);
	EXPECT_TRUE(has_said(streams[1], text("watching pid %d", target->pid)));
	/* It first sleeps when it waits for events. */
	await(process_state(client->pid) == 'S');
	advance(target);
	make_cold("data");
	complete(target);
	succeed(recorder);
	recorded = report("");

	for (int i = 0; i < 2; i++) {
		json_t *lines = parse_lines(succeed(streams[i])->output);

		EXPECT_EQ(MiB(1), sum(lines, "add", "data", "bytes"));
		EXPECT_EQ(MiB(1), sum(lines, "delete", "data", "bytes"));
		EXPECT_EQ(total(recorded, "loaded_bytes"), sum(lines, "add", NULL, "bytes"));
		EXPECT_EQ(pages(total(recorded, "major_faults") + total(recorded, "minor_faults")),
			  sum(lines, "fault", NULL, "bytes"));
	}
	for (char *rest = succeed(client)->output, *line; (line = strsep(&rest, "\n"));)
		if (!strcmp(basename(line), "data"))
			client_bytes += strtoll(line, NULL, 10);
	EXPECT_EQ(MiB(1), client_bytes);
}

CASE(each_line_comes_by_itself_and_a_closed_pipe_ends_it)
{
	enum { NR_ROUNDS = 5 };
	FILE *reader = open_pipe();
	struct process *target, *stream;
	char *line = NULL;
	size_t size;

	need_netlink();
	create_file("data", pages(1));
	target = start_paused("%s", "touch data pause touch data pause touch data pause "
			      "touch data pause touch data pause");
	stream = start_prepared(write_to_pipe, "pagetrail stream -p %d", target->pid);
	close(pipe_ends[1]);
	await(device_info().state == PAGETRAIL_STATE_COUNTING);

	for (int round = 0; round < NR_ROUNDS; round++) {
		advance(target);
		do
			must(getline(&line, &size, reader) > 0);
		while (!sum(parse_lines(line), "fault", "data", "bytes"));
		printf("# %lld ms from the fault to its line\n",
		       now_ms() - sum(parse_lines(line), "fault", "data", "time_ns") / 1000000);
	}
	/* No further event comes to make it notice. */
	fclose(reader);
	EXPECT_EQ(NULL, strstr(succeed(stream)->errors, "cannot"));
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
	complete(target);
}

/* Two files with long paths, so that few events fill a socket. */
static struct process *start_flicker(int times)
{
	for (int depth = 0; depth < 15; depth++)
		must(!mkdir(text("%0250d", 0), 0755) && !chdir(text("%0250d", 0)));
	create_file("one", pages(1));
	create_file("two", pages(1));
	return start_paused("exec flicker %d one two", times);
}

CASE(stalled_stream_prints_what_it_missed)
{
	enum { TIMES = 600 };
	struct process *target, *stream;
	struct pagetrail_tally before, after;
	long long nr_printed, faults = 0;
	json_t *lines;
	int fd;

	need_netlink();
	target = start_flicker(TIMES);
	fd = session_start((struct pagetrail_start){ .pid = target->pid });
	stream = watch(NULL);
	before = emitted_so_far();
	suspend(stream);
	complete(target);
	must(!ioctl(fd, PAGETRAIL_IOC_STOP));
	after = emitted_so_far();
	for (unsigned int id = session_status(fd).nr_files; id--;)
		faults += session_file(fd, id).major_faults + session_file(fd, id).minor_faults;
	close(fd);

	lines = parse_lines(succeed(kill_and_finish(stream, SIGCONT))->output);
	nr_printed = json_array_size(lines) - count_occurrences(stream->output, "\"event\": \"lost\"");
	EXPECT_GT(sum(lines, "fault", "one", "bytes"), 0);
	EXPECT_GT(sum(lines, "lost", NULL, "events"), 0);
	EXPECT_EQ(after.events - before.events, nr_printed + sum(lines, "lost", NULL, "events"));
	EXPECT_EQ(pages(faults),
		  sum(lines, "fault", NULL, "bytes") + sum(lines, "lost", NULL, "faulted_bytes"));
}

CASE(signal_ends_it_although_nobody_reads)
{
	struct pollfd room = { .events = POLLOUT };
	struct process *target, *stream;

	need_netlink();
	open_pipe();
	room.fd = pipe_ends[1];
	target = start_flicker(100);
	session_start((struct pagetrail_start){ .pid = target->pid });
	stream = watch(write_to_pipe);
	complete(target);
	await(!poll(&room, 1, 0));
	EXPECT_EQ(1, kill_and_finish(stream, SIGTERM)->status);
	EXPECT_CONTAINS(stream->errors, "standard output was full");
}

CASE(stalled_stream_notices_that_the_module_has_gone)
{
	struct process *target, *stream;

	need_netlink();
	target = start_flicker(600);
	module_reload("pid=%d", target->pid);
	stream = watch(NULL);
	suspend(stream);
	complete(target);
	module_reload("%s", "");
	EXPECT_EQ(1, kill_and_finish(stream, SIGCONT)->status);
	EXPECT_CONTAINS(stream->errors, "the module was unloaded");
}

CASE(interrupt_brings_the_last_events_and_leaves_the_session)
{
	struct process *target, *stream;

	need_netlink();
	create_file("data", pages(8));
	target = start_paused("touch data pause");
	session_start((struct pagetrail_start){ .pid = target->pid });
	stream = watch(NULL);
	advance(target);
	succeed(kill_and_finish(stream, SIGINT));
	EXPECT_EQ(pages(8), sum(parse_lines(stream->output), "fault", "data", "bytes"));
	EXPECT_EQ(PAGETRAIL_STATE_COUNTING, device_info().state);

	EXPECT_CONTAINS(run("pagetrail stream -t 0.1")->errors, "time is up");
	EXPECT_EQ(PAGETRAIL_STATE_COUNTING, device_info().state);
}

CASE(any_name_stays_within_its_line)
{
	const char *name = "a\"b\\\n\033[2J\xff";
	struct process *stream;

	need_netlink();
	if (scratch_is_fat())
		skip("FAT has no such names");
	create_file(name, pages(1));
	stream = run("pagetrail stream -- workload touch %s", name);
	parse_lines(stream->output);
	EXPECT_CONTAINS(stream->output, "/a\\\"b\\\\\\n\\u001B[2J\\\\xff\"");
	EXPECT_CONTAINS(stream->output, "2f6122625c0a1b5b324aff\"");
}

CASE(failures_get_one_line)
{
	struct process *target = start_paused("pause");

	refused(start("pagetrail stream -t soon"), 2, "not a length of time");
	refused(start("pagetrail stream -p 1 -- true"), 2, "one target");
	refused(start_prepared(become_nobody, "pagetrail stream"), 1, "only for root");
	need_netlink();
	refused(start("pagetrail stream -- no-such-program"), 125, "cannot run");
	refused(start_prepared(become_nobody, "live-client"), 1, "not permitted");
	session_start((struct pagetrail_start){ .pid = target->pid });
	refused(start("pagetrail stream -p %d", target->pid), 1, "is held by");
}

TEST_HARNESS_MAIN
