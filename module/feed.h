/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FEED_H
#define TRAIL_FEED_H

#include <linux/mutex.h>
#include <linux/rcupdate.h>

#include "uapi/pagetrail.h"

struct trail_feed;
struct trail_session;

/* NULL unless a session counts and someone wants its events. */
extern struct trail_feed __rcu *trail_feed;

/* Guards the feed's worker and netlink's listeners.  No probe takes it. */
extern struct mutex trail_feed_mutex;

void __trail_feed_put(const struct pagetrail_event *event);

/*
 * One event, before merging, whether or not its ring had room.
 * Context: Any, interrupts off; for an add or a delete, under the file's lock.
 */
static inline void trail_feed_put(const struct pagetrail_event *event)
{
	if (unlikely(rcu_access_pointer(trail_feed)))
		__trail_feed_put(event);
}

/* Before the first event, and after the last probe has returned.  Both may sleep. */
void trail_feed_begin(struct trail_session *session);
void trail_feed_finish(struct trail_session *session);

/* These two need trail_feed_mutex. */

/* Starts the feed if there is a session and it is wanted.  It stops by itself. */
int trail_feed_start(void);
/* Hands over the events so far, without waiting for the worker. */
void trail_feed_drain(void);

#endif
