/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Watches the records of a live recording, and has the target's processes inspected.
 * That can wait for a lock or a disk, so a thread does it and no ring fills meanwhile.
 */
#ifndef SYMBOLIZE_LIVE_OBSERVER_H
#define SYMBOLIZE_LIVE_OBSERVER_H

#include "recording/record.h"
#include "symbolize/held.h"

struct live_observer;

/*
 * Adds its own records to @out, and may make unnamed files beside @neighbour.
 * Without the privileges it returns NULL, which the other functions take too.
 */
struct live_observer *observer_start(struct record_sink *out, const char *neighbour);
/* Takes each record that is no event, just before it is written.  END stops the thread. */
int observer_see(struct live_observer *observer, const struct record *record);
/* After END, for finishing. */
const struct held *observer_held(const struct live_observer *observer);
void observer_free(struct live_observer *observer);

#endif
