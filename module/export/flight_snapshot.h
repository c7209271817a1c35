/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FLIGHT_SNAPSHOT_H
#define TRAIL_FLIGHT_SNAPSHOT_H

#include <linux/mutex.h>

#include "target/target.h"
#include "uapi/pagetrail_flight.h"

#define TRAIL_NR_RANKS 256

/* All the memory that it takes to make snapshots of one session. */
struct trail_composer {
	struct trail_target *target;
	struct pagetrail_snapshot *snapshot;
	size_t capacity;		/* in bytes */
	bool target_gone;		/* its pid may have been reused */

	u8 *ranks;			/* of each file, by its size */
	u32 rank_bytes[TRAIL_NR_RANKS];	/* what the files of each rank would take */
	struct pagetrail_info info;	/* these two are too large for the stack */
	char path[PAGETRAIL_PATH_SIZE];

	struct mutex lock;		/* guards the latest events, a circular buffer */
	struct pagetrail_snapshot_event *events;
	unsigned int max_events;
	unsigned int nr_events;
	unsigned int newest;
};

/* Returns NULL for lack of memory. */
struct trail_composer *trail_composer_create(struct trail_target *target, size_t capacity);
void trail_composer_destroy(struct trail_composer *composer);

void trail_composer_note(struct trail_composer *composer, const struct pagetrail_event *event);
/* Returns NULL while the session has no target.  It allocates nothing. */
const struct pagetrail_snapshot *trail_compose(struct trail_composer *composer, u64 sequence,
					       u32 flags);

/* Whether a snapshot of any version is whole, in a slot of @capacity bytes. */
bool trail_snapshot_is_whole(const struct pagetrail_snapshot_frame *frame, size_t capacity);

#endif
