// SPDX-License-Identifier: GPL-2.0
/* pagetrail top, through a pseudo-terminal and without one. */
#include <fnmatch.h>
#include <termios.h>

#include "lib/life.h"
#include "suite.h"

#define MAX_ROWS	50
#define MAX_COLUMNS	200

/* As much of a VT100 as top may use.  Anything else fails the case. */
static struct {
	int master, slave;
	int height, width;
	int row, column;
	bool cursor_hidden, no_wrap;
	char cells[MAX_ROWS][MAX_COLUMNS + 1];
	char sequence[16];
	size_t length;		/* of an unfinished one */
} vt;

static void type(const char *keys)
{
	must(write(vt.master, keys, strlen(keys)) == (ssize_t)strlen(keys));
}

static void obey(const char *sequence)
{
	char *end;
	long row = strtol(sequence, &end, 10), column = *end == ';' ? strtol(end + 1, &end, 10) : 1;

	if (!strcmp(end, "H")) {
		vt.row = (row > vt.height ? vt.height : row ?: 1) - 1;
		vt.column = (column > vt.width ? vt.width : column) - 1;
	} else if (!strcmp(sequence, "2J")) {
		memset(vt.cells, 0, sizeof(vt.cells));
	} else if (!strcmp(sequence, "K")) {
		memset(&vt.cells[vt.row][vt.column], 0, MAX_COLUMNS - vt.column);
	} else if (!strcmp(sequence, "6n")) {
		type(text("\033[%d;%dR", vt.row + 1, vt.column + 1));
	} else if (!fnmatch("?25[hl]", sequence, 0)) {
		vt.cursor_hidden = sequence[3] == 'l';
	} else if (!fnmatch("?7[hl]", sequence, 0)) {
		vt.no_wrap = sequence[2] == 'l';
	} else if (strcmp(sequence, "7m") != 0 && strcmp(sequence, "m") != 0) {
		fail("top sent ESC [ %s", sequence);
	}
}

static void take_byte(char byte)
{
	if (vt.length || byte == '\033') {
		must(vt.length + 1 < sizeof(vt.sequence) && (vt.length != 1 || byte == '['));
		vt.sequence[vt.length++] = byte;
		vt.sequence[vt.length] = '\0';
		if (vt.length > 2 && byte >= '@') {
			vt.length = 0;
			obey(vt.sequence + 2);
		}
	} else if ((unsigned char)byte < ' ' || vt.column >= vt.width) {
		fail("top sent %#x at column %d of '%s'", byte, vt.column, vt.cells[vt.row]);
	} else {
		vt.cells[vt.row][vt.column++] = byte;
	}
}

static char *screen(void)
{
	char *lines = "", bytes[1024];

	for (ssize_t size; (size = read(vt.master, bytes, sizeof(bytes))) > 0;)
		for (ssize_t i = 0; i < size; i++)
			take_byte(bytes[i]);
	for (int row = 0; row < vt.height; row++)
		lines = text("%s%s\n", lines, vt.cells[row]);
	return lines;
}

/* Waits until the screen matches a shell pattern, and another one not. */
static void see_without(const char *pattern, const char *unwanted)
{
	for (long long start_ms = now_ms();;) {
		const char *lines = screen();

		if (!fnmatch(pattern, lines, 0) && fnmatch(unwanted, lines, 0))
			return;
		nap(start_ms, text("the screen matches '%s' and not '%s':\n%s", pattern, unwanted, lines));
	}
}

static void see(const char *pattern)
{
	see_without(pattern, "");
}

static void resize(int height, int width, bool tell_kernel)
{
	struct winsize size = { .ws_row = height, .ws_col = width };

	vt.height = height;
	vt.width = width;
	must(!tell_kernel || !ioctl(vt.master, TIOCSWINSZ, &size));
}

static void open_terminal(int height, int width, bool tell_kernel)
{
	vt.master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	if (vt.master < 0)
		skip("this system has no pseudo-terminals");
	must(!unlockpt(vt.master));
	vt.slave = open(ptsname(vt.master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	must(vt.slave >= 0);
	resize(height, width, tell_kernel);
}

static void use_terminal(void)
{
	must(setsid() > 0 && !ioctl(vt.slave, TIOCSCTTY, 0) && !unsetenv("TERM"));
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(vt.slave, fd);
}

static void check_terminal_is_restored(void)
{
	struct termios mode;

	await(screen() && !vt.cursor_hidden);
	EXPECT_FALSE(vt.no_wrap);
	must(!tcgetattr(vt.slave, &mode));
	EXPECT_EQ(ICANON | ECHO, mode.c_lflag & (ICANON | ECHO));
}

/* The size of so many pages, as top prints it, on a kernel that sees them loaded. */
static const char *size_of(long long count)
{
	return has_tracepoints() ? text(" %lld.0 KiB ", pages(count) >> 10) : "";
}

static struct process *start_top(const struct process *target)
{
	struct process *top = start_prepared(use_terminal, "pagetrail top -d 0.1 -p %d", target->pid);

	see(text("*1 process*pid %d\n*q quit*", target->pid));
	return top;
}

CASE(keys_sort_and_filter)
{
	struct process *target, *top;

	create_file("x-apple", pages(20));
	create_file("x-berry", pages(30));
	create_file("x-cherry", pages(10));
	target = start_paused("touch x-apple touch x-berry touch x-cherry touch x-cherry "
			      "touch x-cherry touch x-cherry pause");
	open_terminal(24, 80, true);
	top = start_top(target);
	advance(target);
	type("/x-\r");
	see(text("*%s* 90 *total of 3 files\n*filter: x-\n", size_of(60)));
	if (has_tracepoints()) {
		see(text("*\\*loaded *%s*x-berry\n*%s*x-apple\n*%s*x-cherry\n*", size_of(30), size_of(20),
			 size_of(10)));
		type(">\033[C>>>>");
	}
	see("*\\*faults * 40 *x-cherry\n* 30 *x-berry\n* 20 *x-apple\n*");
	type("r");
	see("*x-apple\n*x-berry\n*x-cherry\n*");
	type(has_tracepoints() ? "r<<<<<<<" : "r<<");
	see("*\\*file\n*x-apple\n*x-berry\n*x-cherry\n*");

	type("/\177\177q*y");
	see("*total of 0 files*q\\*y_\n");
	type("\025x-*rry\r");
	see_without("* 70 *total of 2 files\n*x-berry\n*x-cherry\n*", "*apple*");
	type("\033");
	see_without("*x-apple*", "*filter:*");

	type("q");
	succeed(top);
	check_terminal_is_restored();
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
}

CASE(size_is_asked_of_a_serial_terminal_and_follows_a_window)
{
	struct process *target, *top;
	const char *steps = "";

	for (int i = 1; i <= 9; i++) {
		create_file(text("f-%d", i), pages(20 - i));
		steps = text("%s touch f-%d", steps, i);
	}
	target = start_paused("%s pause", steps);
	open_terminal(30, 160, false);
	top = start_top(target);
	advance(target);
	type("/f-\r");
	see("* major *total of 9 files*f-9\n*\nq quit*filter: f-\n");
	EXPECT_CONTAINS(vt.cells[29], "q quit");

	await(screen() && strstr(vt.cells[2], " 135 "));
	resize(7, 160, true);
	see("*f-1\n*f-2\n*f-3\n*1-3 of 9*");
	type("\033[B\033[6~");
	see("*f-5\n*f-6\n*f-7\n*5-7 of 9*");
	type("\033[F");
	see("*f-9\n*7-9 of 9*");

	type("\003");
	succeed(top);
	check_terminal_is_restored();
}

CASE(last_table_stays_and_names_cannot_command_the_terminal)
{
	const char *name = scratch_is_fat() ? "data" : "\033]0;x\a";
	struct process *top;

	create_file(name, pages(12));
	open_terminal(24, 60, true);
	top = start_prepared(use_terminal, "pagetrail top -- sh -c 'echo; workload touch \"$0\"; exit 3' %s",
			     name);
	await(screen() && process_state(top->pid) == 'Z');
	EXPECT_EQ(3, finish(top)->status);
	see(text("*exited*%s*/%s\n*", size_of(12), scratch_is_fat() ? name : "\\\\x1b]0;x\\\\x07"));
	check_terminal_is_restored();
}

/* Looks at faults/s, which lies between the 25 faults and the 25 major ones. */
static bool has_rate(const char *tables, bool zero)
{
	/* With no madvise(), read-around makes most of the faults minor. */
	const char *major = madvise(NULL, 0, MADV_RANDOM) ? "[1-9]*([0-9])" : "25";

	return !fnmatch(text("* 25 +( )%s +( )%s *", zero ? "0" : "[1-9]*([0-9,])", major), tables,
			FNM_EXTMATCH);
}

CASE(without_a_terminal_it_prints_a_table_each_interval)
{
	struct process *target, *top;
	const char *last;

	create_file("data", pages(25));
	target = start_paused("touch data pause");
	session_start((struct pagetrail_start){ .pid = target->pid });
	top = start("pagetrail top -d 0.1 --file data --sort faults/s");
	await(strstr(read_descriptor(top->output_fd), "total of 0 files"));
	suspend(top);
	advance(target);
	must(!kill(top->pid, SIGCONT));
	await(count_occurrences(read_descriptor(top->output_fd), absolute("data")) >= 2);
	complete(target);
	succeed(top);

	last = strstr(top->output, "exited");
	ASSERT_NE(NULL, last);
	EXPECT_CONTAINS(last, size_of(25));
	EXPECT_TRUE(has_rate(top->output, false)) TH_LOG("%s", top->output);
	EXPECT_TRUE(has_rate(last, true)) TH_LOG("%s", last);
	EXPECT_EQ(NULL, strchr(top->output, '\033'));
}

CASE(cgroup_has_the_files_of_its_members_only)
{
	struct process *member, *top;
	const char *last_row = "";

	create_cgroup(MiB(128));
	create_file("members", pages(25));
	create_file("others", pages(4));
	member = start_paused("touch members");
	confine(member->pid);
	top = start("pagetrail top -d 0.1 --cgroup " CGROUP);
	await(strstr(read_descriptor(top->output_fd), "total of"));
	run("workload touch others");
	complete(member);
	succeed(kill_and_finish(top, SIGINT));

	EXPECT_EQ(pages(4), cached_bytes("others"));
	EXPECT_EQ(NULL, strstr(top->output, absolute("others")));
	for (char *row, *rest = top->output; (row = strsep(&rest, "\n"));)
		if (strstr(row, absolute("members")))
			last_row = row;
	EXPECT_CONTAINS(last_row, size_of(cached_bytes("members") / pages(1)));
	EXPECT_CONTAINS(last_row, text(" workload %d ", member->pid));
}

/* The pages of files that the table has no room for are not followed. */
CASE(evictions_that_may_be_unseen_are_marked)
{
	struct process *target;
	const char *tables;

	need_tracepoints();
	create_sparse_file("a", pages(2));
	create_sparse_file("b", pages(2));
	target = start_paused("read a read b pause");
	session_start((struct pagetrail_start){ .pid = target->pid, .max_files = 1 });
	advance(target);
	tables = run("pagetrail top -d 0.1 -t 0.1")->output;
	EXPECT_CONTAINS(tables, "~ not exact (pages whose eviction is not seen: ");
	EXPECT_CONTAINS(tables, " ~0 B ");
}

CASE(it_ends_with_the_session_that_it_watches)
{
	struct process *target = start_paused("pause"), *top;
	int fd = session_start((struct pagetrail_start){ .pid = target->pid });

	top = start("pagetrail top -d 0.1");
	await(strstr(read_descriptor(top->output_fd), "total of"));
	suspend(top);
	close(fd);
	session_start((struct pagetrail_start){ .pid = getpid() });
	EXPECT_CONTAINS(succeed(kill_and_finish(top, SIGCONT))->output, "the session ended");
	EXPECT_EQ(NULL, strstr(top->output, text("pid %d\n", getpid())));
}

CASE(failures_get_one_line)
{
	refused(start("pagetrail top --sort size -p 1"), 2, "choose from loaded, ");
	refused(start("pagetrail top -d 1ms -p 1"), 2, "too short");
	refused(start_prepared(become_nobody, "pagetrail top -p 1"), 1, "only for root");
	if (!has_tracepoints())
		refused(start("pagetrail top --sort loaded -p 1"), 1, "cannot give");
}

TEST_HARNESS_MAIN
