// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "commands/target.h"
#include "live/lines.h"
#include "live/live.h"
#include "report/names.h"
#include "system/string_stream.h"

#define CHECK_INTERVAL_NS	NSEC_PER_SEC

enum { POLL_NETLINK, POLL_MOUNTS, NR_POLLED = POLL_MOUNTS + MOUNTS_POLLED };

static int parse_options(struct live *live, int argc, char **argv)
{
	static const struct option names[] = { TARGET_OPTIONS, {} };
	int option;

	while ((option = next_option(&stream_command, argc, argv, "+:t:" TARGET_LETTERS, names)) != -1)
		if (option == 't' ? parse_duration("-t", optarg, &live->limit_ns) :
				    parse_target_option(&live->target, option))
			return -1;
	return parse_target_end(&live->target, &stream_command, argv + optind, false);
}

/* Prints what @receive brings the listener. */
static int relay(struct live *live, struct lines *lines, int (*receive)(struct listener *listener))
{
	AUTO_FREE char *text = NULL;
	struct string_stream stream;
	int error;

	lines->out = string_open(&stream);
	error = receive(&lines->listener);
	text = string_close(&stream);
	return live_write(live, text) ?: error;
}

static int follow(struct live *live, struct lines *lines)
{
	struct listener *listener = &lines->listener;
	bool leaving = false;

	while (!listener->ended && !live->unread) {
		struct pollfd polled[NR_POLLED] = { [POLL_NETLINK] = { listener->fd, POLLIN, 0 } };
		u64 check_ns = monotonic_ns() + CHECK_INTERVAL_NS;

		if (live->over && !leaving && listener_unsubscribe(listener))
			return -1;
		leaving = live->over;
		mounts_poll_on(&lines->mounts, &polled[POLL_MOUNTS]);
		live_poll(live, polled, NR_POLLED, check_ns);
		mounts_take_changes(&lines->mounts, &polled[POLL_MOUNTS]);
		if (polled[POLL_NETLINK].revents ? relay(live, lines, listener_receive) :
		    monotonic_ns() >= check_ns && listener_check(listener))
			return -1;
	}
	return 0;
}

/* Lets go of the device, which would keep the module loaded. */
static int announce_other_session(struct device *device)
{
	AUTO_FREE char *target = NULL;

	if (device_refresh(device))
		return -1;
	target = device_describe_target(device);
	if (device->info.state == PAGETRAIL_STATE_IDLE || device->info.state == PAGETRAIL_STATE_STOPPED)
		notice("no session is running: waiting for one, such as 'pagetrail record' starts (Ctrl-C ends)");
	else
		notice("watching %s (Ctrl-C ends)", target);
	device_close(device);
	return 0;
}

/* The module made no event of these, so no "lost" line has them. */
static int print_gaps(struct live *live)
{
	AUTO_FREE char *text = NULL, *reasons = NULL;
	struct pagetrail_status status;
	struct string_stream stream;
	struct gaps gaps;

	if (device_status(&live->device, &status))
		return -1;
	gaps = gaps_find(&status);
	if (!gaps.count)
		return 0;
	reasons = gaps_describe(&gaps);
	notice("some events may have no line: %s", reasons);
	lines_print_gaps(string_open(&stream), &gaps);
	text = string_close(&stream);
	return live_write(live, text);
}

static int conclude(const struct live *live, const struct lines *lines)
{
	const struct listener *listener = &lines->listener;
	const char *why = "the session has ended";

	if (listener->reason == PAGETRAIL_END_NO_MEMORY)
		return fail("the kernel has too little memory for the stream's buffers: free some, or use 'pagetrail top'");
	if (listener->reason == PAGETRAIL_END_UNLOADED)
		return fail("the module was unloaded before a session began: load it again (insmod pagetrail.ko)");
	if (listener->reason == PAGETRAIL_END_EXITED && !live->over)
		why = "the target has exited";
	else if (live->over)
		why = live_ending(live);
	notice("%s: %s events, %s printed, %s missed", why, format_count(listener->emitted.events).text,
	       format_count(lines->nr_received).text, format_count(lines->nr_missed).text);
	return 0;
}

static int stream(struct live *live)
{
	CLEANUP(lines_deinit) struct lines lines;
	const struct pagetrail_info *info = &live->device.info;
	bool own = target_is_given(&live->target);

	lines_init(&lines, &live->target);
	if (own && device_check_idle(&live->device))
		return -1;
	lines.has_fault_wait = info->features & PAGETRAIL_FEATURE_FAULT_WAIT;
	/* Ahead of the session, so as to get its first events. */
	if (relay(live, &lines, listener_open) || live_start(live) || (!own && announce_other_session(&live->device)))
		return -1;
	if (!(info->features & PAGETRAIL_FEATURE_PAGE_CACHE))
		notice("this kernel has no tracepoints, so there are only faults: see 'pagetrail doctor'");
	if (follow(live, &lines) || (own && !live->unread && print_gaps(live)))
		return -1;
	return live->unread ? 0 : conclude(live, &lines);
}

static int run(int argc, char **argv)
{
	struct live live = {};

	if (parse_options(&live, argc, argv))
		return EXIT_USAGE;
	return live_close(&live, live_open(&live, false) || stream(&live));
}

const struct command stream_command = {
	.name = "stream",
	.summary = "print adds, deletes and faults as they happen, as JSON lines",
	.help = "usage: pagetrail stream [-t SECONDS] [TARGET]\n"
		"\n"
		"Prints a line of JSON for each add, delete and fault, until the target has\n"
		"exited, or Ctrl-C.  With no TARGET it watches the session that is running, or\n"
		"the next one.  A COMMAND's output goes to standard error.\n"
		"\n"
		"  -t SECONDS          end after this long; a COMMAND then gets SIGTERM\n"
		"\n"
		TARGET_HELP,
	.run = run,
};
