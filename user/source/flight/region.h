/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's reserved memory, through the module. */
#ifndef SOURCE_FLIGHT_REGION_H
#define SOURCE_FLIGHT_REGION_H

#include "base/buffer.h"
#include "source/module/device.h"
#include "uapi/pagetrail_flight.h"

/* Prints nothing: to a module that cannot answer, the state is PAGETRAIL_FLIGHT_NONE. */
struct pagetrail_flight flight_status(const struct device *device);
/* Warns if a session would leave no snapshots, because earlier ones are unread. */
void flight_mention_unread(const struct device *device);

/* Fails if there is no region, or if a session is writing to it. */
int flight_copy(const struct device *device, struct pagetrail_flight *flight, struct buffer *copy);
int flight_release(const struct device *device, const struct pagetrail_flight *flight);

#endif
