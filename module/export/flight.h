/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FLIGHT_H
#define TRAIL_FLIGHT_H

#include <linux/types.h>

#include "target/target.h"
#include "uapi/pagetrail_flight.h"

int trail_flight_init(void);
void trail_flight_exit(void);

/* Just before trail_feed_begin(), and just after trail_feed_finish().  Both may sleep. */
void trail_flight_begin(struct trail_target *target);
void trail_flight_finish(bool has_reader);
/* No snapshot is taken between these two, as while counters move from one row to another. */
void trail_flight_pause(void);
void trail_flight_resume(void);

/* Fills in all but the buffer.  Returns the region, which lasts as long as the module, or NULL. */
const void *trail_flight_describe(struct pagetrail_flight *out);
int trail_flight_release(u64 generation);

#endif
