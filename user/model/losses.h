/* SPDX-License-Identifier: GPL-2.0 */
/* Says what is missing from a recording, and which figures that makes inexact. */
#ifndef MODEL_LOSSES_H
#define MODEL_LOSSES_H

#include "model/balance.h"
#include "model/replay.h"

/* Fills model.losses, model.inexact and model.gaps.  @end_flags are END's. */
void losses_explain(const struct balance *balance, const struct replay *replay, u32 end_flags,
		    bool counters_only);
void losses_explain_heap(struct model *model, const struct record_heap_totals *totals);

#endif
