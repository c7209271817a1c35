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
/* Some hooks cease to be of use during a session.  The first of these never sleeps. */
bool trail_kprobes_have_unused(const struct trail_probes *probes);
void trail_kprobes_detach_unused(const struct trail_probes *probes);

#else

static inline int trail_kprobes_attach(struct trail_probes *probes, bool measure_fault_around)
{
	return false;
}

static inline void trail_kprobes_detach(void) {}
static inline bool trail_kprobes_have_unused(const struct trail_probes *probes) { return false; }
static inline void trail_kprobes_detach_unused(const struct trail_probes *probes) {}

#endif
#endif
