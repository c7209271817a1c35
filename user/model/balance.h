/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source's counters are exact, and its events may be incomplete.  Whatever the
 * counters have beyond the events goes to the file's [lost] cell.
 */
#ifndef MODEL_BALANCE_H
#define MODEL_BALANCE_H

#include "model/late_facts.h"
#include "model/tables.h"

/* Of a COUNTERS record. */
struct counted {
	u64 loaded_pages;
	u64 evicted_pages;
	u64 past_end_pages;
	u64 major_faults;
	u64 minor_faults;
	u64 fault_wait_ns;
	u64 read_wait_ns;
	u32 initial_pages;
	u32 initial_evicted_pages;
};

struct balance {
	struct tables *tables;
	VECTOR(struct counted) files;	/* the latest, by the recording's id */
	struct late_facts lost_uses;	/* only its files' ranges */
	struct record_totals totals;
	u64 lost_initial_evicted;	/* bytes */
	bool incomplete;	/* reconciling found a file with more than its events */
};

/* False if the file is unknown. */
bool balance_put(struct balance *balance, const struct record_counters *counters);
/*
 * Works out where uses may have been lost.  @nr_unresolved counts the UNRESOLVED events.
 * Returns true if that concerns a file whose evicted pages have been judged already.
 */
bool balance_find_losses(const struct balance *balance, u64 nr_unresolved,
			 struct late_facts *facts);
/* Makes the cells sum to the counters. */
void balance_reconcile(struct balance *balance, const struct late_facts *facts);
void balance_deinit(struct balance *balance);

#endif
