/* SPDX-License-Identifier: GPL-2.0 */
/* When the target ran, and how often it had to stop for storage. */
#ifndef MODEL_TIMING_H
#define MODEL_TIMING_H

#include "model/tables.h"

struct file_timing {
	u64 first_ns;		/* just after its first load, or 0 */
	u64 wait_ns;		/* in major faults and in reads */
	u32 next_index;		/* the low half of the page after the latest load */
	u32 nr_jumps;		/* loads that a thread asked for, and that continued no other */
};

struct timing {
	struct tables *tables;
	VECTOR(struct file_timing) files;
	bool begun;
	u64 last_load_ns;
	u64 nr_major_faults;
	u64 major_wait_ns;	/* summed over the threads */
	u64 nr_read_waits;
	u64 read_wait_ns;	/* likewise */
};

/* Takes each event, in the model's ids and times.  Sets model.begin_ns and model.finish_ns. */
void timing_note(struct timing *timing, const struct record *event);
/* Whether new files still came into use after @time_ns, as they do in a start-up. */
bool timing_was_starting(const struct timing *timing, u64 time_ns);
void timing_deinit(struct timing *timing);

#endif
