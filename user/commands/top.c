// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "commands/target.h"
#include "live/gaps.h"
#include "live/live.h"
#include "live/screen.h"
#include "report/names.h"
#include "report/print.h"
#include "system/string_stream.h"

#define DEFAULT_ROWS	20
#define MIN_INTERVAL_NS	(50 * NSEC_PER_MSEC)

enum { POLL_DEVICE, POLL_KEYS, POLL_TERMINAL, NR_POLLED };

struct top {
	struct live live;
	u64 interval_ns;
	bool has_sort;
	bool full_screen;
	bool quit;
	const char *last;	/* why the table is the last one, or NULL */
	char *target;
	struct table table;
	struct view view;
	struct screen screen;
};

static int parse_option(struct top *top, int option)
{
	u64 rows;

	switch (option) {
	case 't':
		return parse_duration("-t", optarg, &top->live.limit_ns);
	case 'd':
		if (parse_duration("--interval", optarg, &top->interval_ns))
			return -1;
		return top->interval_ns < MIN_INTERVAL_NS ?
		       fail("--interval: '%s' is too short: give 50ms or more", optarg) : 0;
	case 's':
		top->has_sort = true;
		return view_parse_column("--sort", optarg, &top->view.sort);
	case 'f':
		if (snprintf(top->view.filter, VIEW_FILTER_SIZE, "%s", optarg) >= VIEW_FILTER_SIZE)
			return fail("--file: that is more than %d bytes: give a part of the path",
				    VIEW_FILTER_SIZE - 1);
		return 0;
	case 'r':
		if (parse_count("--rows", optarg, UINT32_MAX, &rows))
			return -1;
		top->view.nr_rows = rows;
		return 0;
	default:
		return parse_target_option(&top->live.target, option);
	}
}

static int parse_options(struct top *top, int argc, char **argv)
{
	static const struct option names[] = {
		{ "interval", required_argument, NULL, 'd' },
		{ "sort", required_argument, NULL, 's' },
		{ "file", required_argument, NULL, 'f' },
		{ "rows", required_argument, NULL, 'r' },
		TARGET_OPTIONS,
		{}
	};
	int option;

	while ((option = next_option(&top_command, argc, argv, "+:t:d:" TARGET_LETTERS, names)) != -1)
		if (parse_option(top, option))
			return -1;
	return parse_target_end(&top->live.target, &top_command, argv + optind, false);
}

static const char *ending(const struct top *top)
{
	const struct table *table = &top->table;

	if (table->gone)
		return "the session ended after this";
	if (top->live.over)
		return live_ending(&top->live);
	if (table->rows.count && !table->status.nr_processes)
		return "exited";
	return table->stopped ? "the session has stopped" : NULL;
}

/* The target comes last, as it can be long. */
static char *title(const struct top *top)
{
	const struct table *table = &top->table;
	u32 alive = table->status.nr_processes;
	const struct gaps gaps = gaps_find(&table->status);
	AUTO_FREE char *reasons = gaps_describe(&gaps);
	AUTO_FREE char *inexact = reasons ? xasprintf(", " INEXACT_MARK " not exact (%s)", reasons) : NULL;
	AUTO_FREE char *state = NULL;

	if (!table->has_target)
		return xasprintf("%s waiting for %s", top->last ? "no longer" : "the session is",
				 top->target);
	if (top->last || table->info.target_pid == PAGETRAIL_WIDE_PID)
		state = xstrdup(top->last ?: "running");
	else
		state = xasprintf("%u process%s", alive, alive == 1 ? "" : "es");
	return xasprintf("%.1f s, %s%s%s: %s",
			 (double)(table->time_ns - table->info.start_ns) / NSEC_PER_SEC, state,
			 view_has_column(&top->view, COLUMN_LOADED) ? "" : ", only faults on this kernel",
			 inexact ?: "", top->target);
}

static int print_plain(struct top *top, const char *heading)
{
	AUTO_FREE char *text = NULL;
	struct string_stream stream;
	FILE *out = string_open(&stream);
	size_t count;

	print_line(out, "%s", heading);
	count = view_print(out, &top->view, &top->table);
	if (count > top->view.nr_rows)
		fprintf(out, "and %s more (--rows)\n", format_count(count - top->view.nr_rows).text);
	if (top->last && view_shows_column(&top->view, COLUMN_RESIDENT))
		fputs(VIEW_LEGEND "\n", out);
	if (top->last && view_shows_column(&top->view, COLUMN_INITIAL))
		fputs(VIEW_INITIAL_LEGEND "\n", out);
	fputc('\n', out);
	text = string_close(&stream);
	return live_write(&top->live, text);
}

static int show(struct top *top)
{
	AUTO_FREE char *heading = title(top);

	if (!top->full_screen)
		return print_plain(top, heading);
	screen_draw(&top->screen, &top->table, heading);
	return 0;
}

static char *describe_target(const struct live *live)
{
	if (live->target.command || target_is_wide(&live->target))
		return target_describe(&live->target);
	return live->target.nr_pids > 1 ? target_describe_pids(&live->target) :
					  device_describe_target(&live->device);
}

static int read_table(struct top *top)
{
	bool had_target = top->table.has_target;

	if (table_read(&top->table, &top->live.device, &top->live.target))
		return -1;
	top->last = ending(top);
	if (!top->target || (!had_target && !top->table.gone)) {
		free(top->target);
		top->target = describe_target(&top->live);
	}
	return 0;
}

/* Serves the keys until it is time for new figures. */
static void await_interval(struct top *top, u64 until_ns)
{
	struct terminal *terminal = &top->screen.terminal;
	struct live *live = &top->live;
	struct pollfd polled[NR_POLLED] = {
		/* Only its own session tells of the target's exit. */
		[POLL_DEVICE] = { .fd = target_is_given(&live->target) ? live->device.fd : -1 },
		[POLL_KEYS] = { .fd = top->full_screen ? STDIN_FILENO : -1, .events = POLLIN },
		[POLL_TERMINAL] = { .fd = top->full_screen ? terminal->signals : -1, .events = POLLIN },
	};

	while (!live->over && !live->unread && !top->quit && !polled[POLL_DEVICE].revents &&
	       monotonic_ns() < until_ns) {
		live_poll(live, polled, NR_POLLED, until_ns);
		if (polled[POLL_TERMINAL].revents)
			terminal_attend(terminal);
		if (polled[POLL_KEYS].revents)
			top->quit = !screen_take_key(&top->screen, terminal_read_key(terminal));
		if (polled[POLL_TERMINAL].revents || polled[POLL_KEYS].revents)
			show(top);
	}
}

/* Only a session knows all that it can give. */
static int check_view(struct top *top)
{
	const struct pagetrail_info *info = &top->live.device.info;

	top->view.features = info->features;
	if (!info->initial_noted)
		top->view.features &= ~PAGETRAIL_FEATURE_INITIAL;
	if (view_has_column(&top->view, top->view.sort))
		return 0;
	if (top->has_sort)
		return fail("--sort: this kernel or this target cannot give '%s': sort by faults, and see 'pagetrail doctor'",
			    view_column_name(top->view.sort));
	top->view.sort = COLUMN_FAULTS;
	return 0;
}

static bool was_running(const struct live *live)
{
	return live->target.nr_pids || target_is_wide(&live->target) ||
	       (live->target.name && live->device.info.found == PAGETRAIL_FOUND_RUNNING);
}

static int begin(struct top *top)
{
	struct live *live = &top->live;

	if (live_open(live, top->full_screen))
		return -1;
	if (!target_is_given(&live->target) && live->device.info.state == PAGETRAIL_STATE_IDLE)
		live->target.all = true;
	if (live_start(live) || (was_running(live) && device_note_cached(&live->device)) ||
	    check_view(top) || read_table(top))
		return -1;
	if (top->full_screen && terminal_open(&top->screen.terminal))
		return -1;
	/* A plain table waits for its rates, unless there will be none. */
	return top->full_screen || top->last ? show(top) : 0;
}

static int follow(struct top *top)
{
	u64 next_ns = monotonic_ns();

	while (!top->last) {
		next_ns = max(next_ns + top->interval_ns, monotonic_ns() + MIN_INTERVAL_NS);
		await_interval(top, next_ns);
		if (top->quit || top->live.unread)
			break;
		if (read_table(top) || show(top))
			return -1;
	}
	return 0;
}

static int run(int argc, char **argv)
{
	struct top top = { .interval_ns = NSEC_PER_SEC, .view.nr_rows = DEFAULT_ROWS };
	bool failed;

	if (parse_options(&top, argc, argv))
		return EXIT_USAGE;
	top.full_screen = terminal_is_usable();
	top.screen.view = &top.view;
	failed = begin(&top) || follow(&top);
	terminal_close(&top.screen.terminal);
	table_free(&top.table);
	free(top.target);
	return live_close(&top.live, failed);
}

const struct command top_command = {
	.name = "top",
	.summary = "show a table of files, with totals and rates, as they change",
	.help = "usage: pagetrail top [OPTIONS] [TARGET]\n"
		"\n"
		"Shows what each file has cost so far, until the target has exited, or q.  With\n"
		"no TARGET it watches the session that is running, or else the whole system.\n"
		"With no terminal it prints a table each interval.\n"
		"\n"
		"  -d, --interval SECONDS  between two tables (1)\n"
		"  -t SECONDS          end after this long; a COMMAND then gets SIGTERM\n"
		"  --sort COLUMN       loaded, loaded/s, evicted, evicted/s, resident, cached,\n"
		"                      faults, faults/s, major, wait, read-wait, at-start,\n"
		"                      start-gone, start-back, process or file\n"
		"  --file TEXT         only the paths that contain it, or match it as a glob\n"
		"  --rows N            with no terminal: how many files to print (20)\n"
		"\n"
		"Keys: < and > choose the order, r reverses it, / filters, the arrows scroll.\n"
		"\n"
		TARGET_HELP,
	.run = run,
};
