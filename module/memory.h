/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_MEMORY_H
#define TRAIL_MEMORY_H

#include "entry.h"

void trail_memory_sample(struct trail_session *session);
void trail_memory_record_current(struct trail_entry *entry);

#endif
