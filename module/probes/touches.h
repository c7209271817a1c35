/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_TOUCHES_H
#define TRAIL_TOUCHES_H

#include "probes/context.h"

#if defined(CONFIG_ARM64) && defined(TRAIL_PREFAULTS_CAN_BE_OLD) && defined(CONFIG_TRACEPOINTS) && \
	defined(CONFIG_KPROBES)

#define TRAIL_HAS_TOUCHES
/* Whether the kernel maps the pages around a fault with their access flag clear. */
bool trail_touches_are_kept(void);
void trail_touches_unmap(struct trail_probes *probes, struct vm_area_struct *vma, unsigned long start,
			 unsigned long end);
/* Reads the mappings that remain, once counting has ceased.  Context: May sleep. */
void trail_touches_finish(struct trail_probes *probes);

#else

static inline bool trail_touches_are_kept(void) { return false; }
static inline void trail_touches_finish(struct trail_probes *probes) {}

#endif
#endif
