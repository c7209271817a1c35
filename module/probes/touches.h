/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_TOUCHES_H
#define TRAIL_TOUCHES_H

#include "probes/context.h"

#if defined(CONFIG_ARM64) && defined(TRAIL_PREFAULTS_CAN_BE_OLD) && defined(CONFIG_TRACEPOINTS) && \
	defined(CONFIG_KPROBES)

#define TRAIL_HAS_TOUCHES

struct mmu_gather;

/* Whether the kernel maps the pages around a fault with their access flag clear. */
bool trail_touches_are_kept(void);
void __trail_touches_expect(struct trail_context *context);
void trail_touches_unmap(struct trail_probes *probes, const struct mmu_gather *batch,
			 struct vm_area_struct *vma, unsigned long start, unsigned long end);
/* Reads the mappings that remain, once counting has ceased.  Context: May sleep. */
void trail_touches_finish(struct trail_probes *probes);

/* At a fault: the touches are not complete until this process's memory has been read. */
static inline void trail_touches_expect(struct trail_context *context)
{
	if (READ_ONCE(context->process->unread_mm) != current->mm)
		__trail_touches_expect(context);
}

#else

static inline bool trail_touches_are_kept(void) { return false; }
static inline void trail_touches_expect(struct trail_context *context) {}
static inline void trail_touches_finish(struct trail_probes *probes) {}

#endif
#endif
