/* SPDX-License-Identifier: GPL-2.0 */
/* Follows each page through the events, and charges what becomes of it to its load. */
#ifndef MODEL_REPLAY_H
#define MODEL_REPLAY_H

#include "model/changes.h"
#include "model/use.h"

struct replay {
	struct tables *tables;
	struct use use;
	struct changes changes;
	struct index eviction_indexes[2];	/* the second is for what was cached at the start */
	u64 nr_unresolved;		/* events */
	u64 nr_timed_unresolved;	/* those that say how long they took... */
	u64 unresolved_wait_ns;		/* ...and the sum of that */
};

void replay_init(struct replay *replay, struct tables *tables, struct late_facts *facts);
/* Takes a translated event, of any type.  False if it passes a limit. */
bool replay_event(struct replay *replay, const struct record *event);
/* Judges the pages that are still resident, and frees what it knows of pages. */
void replay_complete(struct replay *replay);
void replay_deinit(struct replay *replay);

#endif
