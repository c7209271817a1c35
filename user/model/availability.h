/* SPDX-License-Identifier: GPL-2.0 */
/* Which fields a recording has, and why others are null. */
#ifndef MODEL_AVAILABILITY_H
#define MODEL_AVAILABILITY_H

#include "model/model.h"

/* @seen has the recording's SEEN_* bits. */
void availability_decide(struct model *model, u32 seen, bool has_initial, bool counters_only);

#endif
