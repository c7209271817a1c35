/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FLIGHT_H
#define TRAIL_FLIGHT_H

#include <linux/types.h>

#include "uapi/pagetrail_flight.h"

struct trail_session;

int trail_flight_init(void);
void trail_flight_exit(void);

/* Just before trail_feed_begin(), and just after trail_feed_finish().  Both may sleep. */
void trail_flight_begin(struct trail_session *session);
void trail_flight_finish(struct trail_session *session);

/* Whether the feed must run.  The answer is the same throughout a session. */
bool trail_flight_wants_events(void);
/* The target's adds, deletes and faults, oldest first, from the feed's worker. */
void trail_flight_note(const struct pagetrail_event *event);

/* Fills in all but the buffer.  Returns the region, which lasts as long as the module, or NULL. */
const void *trail_flight_describe(struct pagetrail_flight *out);
int trail_flight_release(u64 generation);

#endif
