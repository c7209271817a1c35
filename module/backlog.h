/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_BACKLOG_H
#define TRAIL_BACKLOG_H

#include "ticket.h"
#include "uapi/pagetrail_netlink.h"

struct trail_arming;

/* Events that found no room, for the latest holder of each candidate's number. */
struct trail_spill {
	struct {
		u64 time_ns;	/* of one of them, which tells whose they are */
		struct pagetrail_tally tally;
	} by_number[TRAIL_NR_NUMBERS];
};

/* Context: Any.  The events come oldest first. */
void trail_spill_count(struct trail_spill *spill, const struct trail_arming *arming,
		       const struct pagetrail_event *event);
/* Moves the target's to @tally.  The session must have found it. */
void trail_spill_collect(struct trail_spill *spill, const struct trail_arming *arming,
			 struct pagetrail_tally *tally);

#define TRAIL_BACKLOG_EVENTS 8192

/* The candidates' events, oldest first. */
struct trail_backlog {
	unsigned int count;
	struct trail_spill spill;
	struct pagetrail_event events[TRAIL_BACKLOG_EVENTS];
};

void trail_backlog_add(struct trail_backlog *backlog, const struct trail_arming *arming,
		       const struct pagetrail_event *event);
/* Removes the events of those who have lost. */
void trail_backlog_sift(struct trail_backlog *backlog, const struct trail_arming *arming);

bool trail_event_is_losers(const struct trail_arming *arming, const struct pagetrail_event *event);

#endif
