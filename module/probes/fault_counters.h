/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FAULT_COUNTERS_H
#define TRAIL_FAULT_COUNTERS_H

#include "probes/context.h"

/* @with_start: no kprobe sees faults start, so a counter must. */
int trail_fault_counters_attach(struct trail_probes *probes, bool with_start);
void trail_fault_counters_detach(void);
/* Gives counters to the CPUs that have come online.  It may be called at any time. */
void trail_fault_counters_renew(void);

#endif
