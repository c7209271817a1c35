// SPDX-License-Identifier: GPL-2.0
#include "source/flight/region.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/message.h"

struct pagetrail_flight flight_status(const struct device *device)
{
	struct pagetrail_flight flight = {};

	ioctl(device->fd, PAGETRAIL_IOC_FLIGHT_READ, &flight);
	return flight;
}

void flight_mention_unread(const struct device *device)
{
	if (flight_status(device).state == PAGETRAIL_FLIGHT_UNREAD)
		notice("warning: the flight recorder holds unread snapshots, and writes no new ones: save them with 'pagetrail recover'");
}

int flight_copy(const struct device *device, struct pagetrail_flight *flight, struct buffer *copy)
{
	*flight = flight_status(device);
	if (flight->state == PAGETRAIL_FLIGHT_NONE)
		return fail("the module has no reserved memory, or refused it (see dmesg): give it a region in the device tree, or with flight_address= and flight_size=");

	flight->buffer = (uintptr_t)buffer_reserve(copy, flight->size);
	if (ioctl(device->fd, PAGETRAIL_IOC_FLIGHT_READ, flight))
		return fail("%s: cannot read the reserved memory: %s: see dmesg", DEVICE_PATH,
			    strerror(errno));
	copy->size = flight->size;
	if (flight->state == PAGETRAIL_FLIGHT_WRITING)
		return fail("the reserved memory held nothing unread, and the running session now writes to it: read that with 'pagetrail dump'");
	return 0;
}

int flight_release(const struct device *device, const struct pagetrail_flight *flight)
{
	const struct pagetrail_flight_release release = { .generation = flight->generation };

	/* EBUSY and ESTALE: what was copied has gone already, and what is there is not ours. */
	if (ioctl(device->fd, PAGETRAIL_IOC_FLIGHT_RELEASE, &release) && errno != EBUSY &&
	    errno != ESTALE)
		return fail("%s: cannot release the reserved memory: %s: try 'pagetrail recover --discard'",
			    DEVICE_PATH, strerror(errno));
	return 0;
}
