/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_TRACEPOINTS_H
#define TRAIL_TRACEPOINTS_H

#include "probes/context.h"

#ifdef CONFIG_TRACEPOINTS

int trail_tracepoints_attach(struct trail_probes *probes);
void trail_tracepoints_detach(struct trail_probes *probes);

#else

static inline int trail_tracepoints_attach(struct trail_probes *probes) { return 0; }
static inline void trail_tracepoints_detach(struct trail_probes *probes) {}

#endif
#endif
