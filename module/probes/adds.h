/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_ADDS_H
#define TRAIL_ADDS_H

#include "probes/context.h"

#include "compat/folio.h"

/* Before the first add, and after the last. */
int trail_adds_init(void);
void trail_adds_destroy(void);

void trail_add_record(struct trail_probes *probes, struct folio *folio);

#endif
