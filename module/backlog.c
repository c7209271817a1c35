// SPDX-License-Identifier: GPL-2.0
/* Keeps the feed's events, and the count of those that it lost, until the target is known. */
#include "backlog.h"
#include "session.h"
#include "tally.h"

static unsigned int number_of(const struct pagetrail_event *event)
{
	return event->header.flags >> PAGETRAIL_CANDIDATE_SHIFT;
}

bool trail_event_is_losers(const struct trail_arming *arming, const struct pagetrail_event *event)
{
	return trail_arming_verdict(arming, number_of(event), event->header.time_ns) == TRAIL_DROP;
}

static struct pagetrail_tally *holders_tally(struct trail_spill *spill,
					     const struct trail_arming *arming, unsigned int number)
{
	struct pagetrail_tally *tally = &spill->by_number[number].tally;

	if (trail_arming_verdict(arming, number, spill->by_number[number].time_ns) == TRAIL_DROP)
		*tally = (struct pagetrail_tally){};
	return tally;
}

void trail_spill_count(struct trail_spill *spill, const struct trail_arming *arming,
		       const struct pagetrail_event *event)
{
	trail_tally_count(holders_tally(spill, arming, number_of(event)), event);
	spill->by_number[number_of(event)].time_ns = event->header.time_ns;
}

void trail_spill_collect(struct trail_spill *spill, const struct trail_arming *arming,
			 struct pagetrail_tally *tally)
{
	unsigned int number = trail_ticket_number(READ_ONCE(arming->candidates.winner));
	struct pagetrail_tally *targets = holders_tally(spill, arming, number);

	trail_tally_add(tally, targets);
	*targets = (struct pagetrail_tally){};
}

void trail_backlog_add(struct trail_backlog *backlog, const struct trail_arming *arming,
		       const struct pagetrail_event *event)
{
	if (backlog->count < TRAIL_BACKLOG_EVENTS)
		backlog->events[backlog->count++] = *event;
	else
		trail_spill_count(&backlog->spill, arming, event);
}

void trail_backlog_sift(struct trail_backlog *backlog, const struct trail_arming *arming)
{
	unsigned int kept = 0, i;

	for (i = 0; i < backlog->count; i++)
		if (!trail_event_is_losers(arming, &backlog->events[i]))
			backlog->events[kept++] = backlog->events[i];
	backlog->count = kept;
}
