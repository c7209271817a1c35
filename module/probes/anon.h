/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_ANON_H
#define TRAIL_ANON_H

#include "probes/context.h"

void trail_anon_note(struct trail_fault *fault, struct vm_area_struct *vma);
void trail_anon_record(struct trail_context *context);
void trail_anon_unmap(struct trail_context *context, struct vm_area_struct *vma, unsigned long start,
		      unsigned long end);

#endif
