/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FEED_H
#define TRAIL_FEED_H

#include <linux/list.h>
#include <linux/mutex.h>

#include "target/target.h"

/* Guards the feed, and is held in every call of a reader's.  No probe takes it. */
extern struct mutex trail_feed_mutex;

/* Who takes the feed's events.  The first two functions are required. */
struct trail_feed_reader {
	bool (*wants_events)(void);
	/* The target's adds, deletes and faults, oldest first. */
	void (*put)(struct trail_files *files, const struct pagetrail_event *event);
	/* Before each batch of those, once the target is known. */
	void (*begin_batch)(pid_t target_pid);
	/* After each batch, with the events that there was no room for. */
	void (*end_batch)(const struct pagetrail_tally *lost);
	/* No more will come. */
	void (*end)(enum pagetrail_end_reason reason);
	struct list_head link;
};

/* As the module is loaded.  The reader stays for as long as the module does. */
void trail_feed_add_reader(struct trail_feed_reader *reader);

/* Before the first event, and after the last probe has returned.  Both may sleep. */
void trail_feed_begin(struct trail_target *target);
void trail_feed_finish(void);

/* These two need trail_feed_mutex. */

/* Starts the feed if there is a session and a reader wants it.  It stops by itself. */
int trail_feed_start(void);
/* Hands over the events so far, without waiting for the worker. */
void trail_feed_drain(void);

#endif
