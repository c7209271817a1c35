/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything is counted under the id of an owner.  Usually there is one owner, 0.
 * While the target is not known yet there are several, each with counters of its
 * own, until one is chosen.  The low bits of an id are a number that is reused,
 * and the high bits differ each time.
 */
#ifndef TRAIL_OWNERS_H
#define TRAIL_OWNERS_H

#include <linux/atomic.h>
#include <linux/types.h>

#include "uapi/pagetrail.h"

#define TRAIL_NR_NUMBERS	128U
#define TRAIL_NO_OWNER		(0U - TRAIL_NR_NUMBERS)

/* The writers serialise themselves; readers take no lock. */
struct trail_owners {
	u32 chosen;			/* or TRAIL_NO_OWNER; changes once */
	u32 ids[TRAIL_NR_NUMBERS];	/* by number; 0 if it is free */
	u64 since_ns[TRAIL_NR_NUMBERS];
};

static inline unsigned int trail_owner_number(u32 owner)
{
	return owner % TRAIL_NR_NUMBERS;
}

/* The flags that tell whose an event is. */
static inline u16 trail_owner_flags(u32 owner)
{
	return trail_owner_number(owner) << PAGETRAIL_CANDIDATE_SHIFT;
}

static inline unsigned int trail_event_number(const struct pagetrail_event *event)
{
	return event->header.flags >> PAGETRAIL_CANDIDATE_SHIFT;
}

static inline u32 trail_owners_chosen(const struct trail_owners *owners)
{
	/* Pairs with trail_store_choose_owner(). */
	return smp_load_acquire(&owners->chosen);
}

/* For a filter, which needs no ordering. */
static inline bool trail_owners_are_undecided(const struct trail_owners *owners)
{
	return READ_ONCE(owners->chosen) == TRAIL_NO_OWNER;
}

static inline bool trail_owners_have(const struct trail_owners *owners, u32 owner)
{
	return READ_ONCE(owners->ids[trail_owner_number(owner)]) == owner;
}

/* Whether the event's owner has been dropped.  Once true, it stays true. */
static inline bool trail_owners_dropped(const struct trail_owners *owners,
					const struct pagetrail_event *event)
{
	unsigned int number = trail_event_number(event);
	bool in_time;
	u32 owner;

	if (!number)
		return false;
	/* Pairs with trail_store_add_owner(). */
	owner = smp_load_acquire(&owners->ids[number]);
	in_time = event->header.time_ns >= READ_ONCE(owners->since_ns[number]);
	/* Pairs with trail_store_drop_owner(): the time is this owner's if the id is unchanged. */
	smp_rmb();
	return !owner || !in_time || !trail_owners_have(owners, owner);
}

#endif
