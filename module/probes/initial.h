/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_INITIAL_H
#define TRAIL_INITIAL_H

#include "probes/context.h"

#if defined(CONFIG_TRACEPOINTS) && defined(TRAIL_HAS_XARRAY)

#define TRAIL_HAS_INITIAL true
/* Context: May sleep.  The probes are counting. */
int trail_initial_note(struct trail_probes *probes);

#else

#define TRAIL_HAS_INITIAL false
static inline int trail_initial_note(struct trail_probes *probes) { return -EOPNOTSUPP; }

#endif
#endif
