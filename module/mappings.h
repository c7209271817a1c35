/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_MAPPINGS_H
#define TRAIL_MAPPINGS_H

#include "entry.h"

bool trail_mappings_are_stale(const struct trail_entry *entry);
void trail_mappings_doubt(struct trail_entry *entry);

/* These need the mmap lock. */
void trail_mappings_record_all(struct trail_entry *entry);
void trail_mappings_record_one(struct trail_entry *entry, struct vm_area_struct *vma);

#endif
