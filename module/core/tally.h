/* SPDX-License-Identifier: GPL-2.0 */
/* Counts events and their bytes: those that were sent, or those that were lost. */
#ifndef TRAIL_TALLY_H
#define TRAIL_TALLY_H

#include <linux/mm.h>

#include "uapi/pagetrail_netlink.h"

static inline void trail_tally_count(struct pagetrail_tally *tally,
				     const struct pagetrail_event *event)
{
	u64 bytes = (u64)event->pages << PAGE_SHIFT;

	tally->events++;
	if (event->header.type == PAGETRAIL_RECORD_ADD)
		tally->added_bytes += bytes;
	else if (event->header.type == PAGETRAIL_RECORD_DELETE)
		tally->deleted_bytes += bytes;
	else if (event->header.type == PAGETRAIL_RECORD_FAULT)
		tally->faulted_bytes += bytes;
}

static inline void trail_tally_add(struct pagetrail_tally *tally, const struct pagetrail_tally *more)
{
	tally->events += more->events;
	tally->added_bytes += more->added_bytes;
	tally->deleted_bytes += more->deleted_bytes;
	tally->faulted_bytes += more->faulted_bytes;
}

#endif
