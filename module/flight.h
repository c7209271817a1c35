/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FLIGHT_H
#define TRAIL_FLIGHT_H

#include "uapi/pagetrail.h"

struct trail_session;

static inline int trail_flight_init(void)
{
	return 0;
}

static inline void trail_flight_exit(void)
{
}

/* Just before trail_feed_begin(), and just after trail_feed_finish().  Both may sleep. */
static inline void trail_flight_begin(struct trail_session *session)
{
}

static inline void trail_flight_finish(struct trail_session *session)
{
}

/* Whether snapshots are being written, so that the feed must run. */
static inline bool trail_flight_wants_events(void)
{
	return false;
}

/* The target's adds, deletes and faults, oldest first, from the feed's worker. */
static inline void trail_flight_note(const struct pagetrail_event *event)
{
}

#endif
