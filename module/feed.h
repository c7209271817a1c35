/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FEED_H
#define TRAIL_FEED_H

#include "uapi/pagetrail.h"

struct trail_session;

/* One event, before merging, whether or not its ring had room.  Context: Any, interrupts off. */
static inline void trail_feed_put(const struct pagetrail_event *event)
{
}

/* Before the first event, and after the last probe has returned.  Both may sleep. */
static inline void trail_feed_begin(struct trail_session *session)
{
}

static inline void trail_feed_finish(struct trail_session *session)
{
}

#endif
