/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_KPROBES_H
#define TRAIL_KPROBES_H

#include "probes/accesses.h"

#if TRAIL_HAS_KPROBES

/*
 * Adds to the store's features what it has found hooks for.  Returns a negative error,
 * or else whether one of them sees every fault start.
 */
int trail_kprobes_attach(struct trail_probes *probes, bool measure_fault_around);
void trail_kprobes_detach(void);

#else

static inline int trail_kprobes_attach(struct trail_probes *probes, bool measure_fault_around)
{
	return false;
}

static inline void trail_kprobes_detach(void) {}

#endif
#endif
