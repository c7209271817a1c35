/* SPDX-License-Identifier: GPL-2.0 */
/* What stream and top share: their own session or someone else's, their end, and their output. */
#ifndef LIVE_LIVE_H
#define LIVE_LIVE_H

#include "source/module/device.h"

#include <poll.h>


#define LIVE_MAX_POLLED	3

struct live {
	struct target target;	/* with none, it watches the session that is running */
	u64 limit_ns;		/* or 0 */
	struct device device;
	int signals;
	struct waiter waiter;
	u64 deadline_ns;
	bool over;		/* by a signal, the time limit or a wide target's command */
	bool interrupted;
	bool command_exited;
	bool unread;		/* standard output has lost its reader */
};

/*
 * Opens the device, and holds back a command.  Its output goes to standard error;
 * with @full_screen, it gets /dev/null in place of the terminal.
 */
int live_open(struct live *live, bool full_screen);
/* Begins a session if there is a target, and returns once that is found. */
int live_start(struct live *live);
/* Why it is over. */
const char *live_ending(const struct live *live);
/* Returns the exit status. */
int live_close(struct live *live, bool failed);

/* poll(), which also returns when one of the three flags rises.  @until_ns is a time. */
void live_poll(struct live *live, struct pollfd *polled, size_t count, u64 until_ns);
/* Whole lines, to standard output.  It waits for the reader, but not long after a signal. */
int live_write(struct live *live, const char *text);

#endif
