/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FAULTS_H
#define TRAIL_FAULTS_H

#include "probes/context.h"

/* From kprobes on handle_mm_fault() and filemap_map_pages(). */
bool trail_fault_is_retried(struct trail_probes *probes, const struct vm_area_struct *vma,
			    unsigned long address);
void trail_fault_handle(struct trail_context *context, struct vm_area_struct *vma,
			unsigned long address, unsigned int flags, const struct pt_regs *regs);
void trail_fault_map_around(struct trail_context *context, pgoff_t first, pgoff_t last);

/* From perf's counters.  The first stands in for trail_fault_handle(). */
void trail_fault_start(struct trail_context *context, unsigned long address, bool from_user);
void trail_fault_end(struct trail_context *context, unsigned long address, bool from_user,
		     bool major);

#endif
