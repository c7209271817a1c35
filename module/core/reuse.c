// SPDX-License-Identifier: GPL-2.0
/*
 * Frees the rows of files that have no page left, for a target that meets new files for
 * as long as it runs.  Probes look rows up with no lock, so a row goes through steps:
 *
 *	IDLE	 it had no page.  A probe that finds it makes it LIVE again.
 *	RETIRED	 a grace period later it was still IDLE and empty, and left its hash chain.
 *		 After one more, no probe has it, and its counters are final.
 *	FREE	 those were added to the row for other files.
 */
#include <linux/jiffies.h>

#include "core/reuse.h"

#define FULL 256U

/* Of the rows or of the nodes, whichever will run out first. */
static unsigned int fullness(const struct trail_files *table)
{
	unsigned int most = READ_ONCE(table->nr_taken) * FULL / table->max_data_files, use;

	for (use = 0; use < TRAIL_NR_NODE_USES; use++) {
		unsigned int used = READ_ONCE(table->nodes.used[use]);

		most = max(most, used * FULL / max(used + trail_nodes_left(&table->nodes, use), 1U));
	}
	return min(most, FULL);
}

/* Where most files stay cached, a round frees little.  The next waits until it can do more. */
bool trail_reuse_is_due(const struct trail_reuse *reuse, const struct trail_files *table)
{
	unsigned int now = fullness(table), last = READ_ONCE(reuse->last_fullness);

	if (now < FULL / 2)
		return false;
	return now > last + (FULL - last) / 4 ||
	       (now > FULL / 4 * 3 && time_after(jiffies, READ_ONCE(reuse->last_time) + HZ));
}

static void note_round(struct trail_reuse *reuse, const struct trail_files *table)
{
	WRITE_ONCE(reuse->last_fullness, fullness(table));
	WRITE_ONCE(reuse->last_time, jiffies);
}

static bool is_empty(struct trail_files *table, struct trail_file *file)
{
	const struct trail_initial *initial;
	bool empty;

	raw_spin_lock_irq(&file->lock);
	initial = trail_file_initial(table, file);
	empty = trail_pageset_is_empty(&file->loaded) &&
		(!initial || trail_pageset_is_empty(&initial->resident));
	raw_spin_unlock_irq(&file->lock);
	return empty;
}

/* Returns the next row after @file that is in that state, or NULL. */
static struct trail_file *next_row(struct trail_files *table, struct trail_file *file, u8 state)
{
	u32 id;

	for (id = file ? file->id + 1 : 1; id < trail_files_count(table); id++) {
		cond_resched();
		if (READ_ONCE(trail_files_at(table, id)->state) == state)
			return trail_files_at(table, id);
	}
	return NULL;
}

#define for_each_row(file, table, state) for (file = NULL; (file = next_row(table, file, state));)

void trail_reuse_retire(struct trail_reuse *reuse, struct trail_files *table)
{
	unsigned int count = 0;
	struct trail_file *file;

	for_each_row(file, table, TRAIL_ROW_LIVE)
		if (is_empty(table, file))
			WRITE_ONCE(file->state, TRAIL_ROW_IDLE);
	trail_synchronize_probes();
	for_each_row(file, table, TRAIL_ROW_IDLE)
		count += is_empty(table, file) && trail_files_retire(table, file);
	trail_synchronize_probes();
	note_round(reuse, table);
	WRITE_ONCE(reuse->nr_retired, count);
}

static void add_to_others(struct trail_files *table, const struct pagetrail_file_details *gone)
{
	struct trail_file *others = trail_files_row(table, PAGETRAIL_FILE_OTHER, 0);
	struct trail_initial *initial;

	raw_spin_lock_irq(&others->lock);
	WRITE_ONCE(others->loaded_pages, others->loaded_pages + gone->file.loaded_pages);
	others->evicted_pages += gone->file.evicted_pages;
	others->past_end_pages += gone->past_end_pages;
	others->major_faults += gone->file.major_faults;
	others->minor_faults += gone->file.minor_faults;
	others->fault_wait_ns += gone->file.fault_wait_ns;
	others->read_wait_ns += gone->read_wait_ns;
	initial = trail_file_initial(table, others);
	if (initial) {
		initial->pages += gone->initial_pages;
		initial->evicted_pages += gone->initial_evicted_pages;
		initial->reloaded_pages += gone->initial_reloaded_pages;
	}
	raw_spin_unlock_irq(&others->lock);
}

void trail_reuse_release(struct trail_reuse *reuse, struct trail_files *table)
{
	struct trail_file *file;

	if (!reuse->nr_retired)
		return;
	/* The rows' locks order these two counts and the changes between them. */
	WRITE_ONCE(reuse->nr_releases, reuse->nr_releases + 1);
	for_each_row(file, table, TRAIL_ROW_RETIRED) {
		struct pagetrail_file_details gone;

		trail_files_describe(table, file->id, &gone);
		add_to_others(table, &gone);
		trail_files_free(table, file);
	}
	note_round(reuse, table);
	WRITE_ONCE(reuse->nr_retired, 0);
	/* Pairs with trail_session_describe(). */
	smp_store_release(&reuse->nr_releases, reuse->nr_releases + 1);
}
