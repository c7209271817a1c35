/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a heap's leaks and failed allocations into words. */
#ifndef MODEL_HEAP_FINDINGS_H
#define MODEL_HEAP_FINDINGS_H

#include "model/heap.h"

/* Adds up to four to model.findings.  @fullest is as in struct growth. */
void heap_findings_draw(const struct heap *heap, const struct record_memory *fullest);

#endif
