/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_LISTINGS_H
#define TRAIL_LISTINGS_H

#include "target/target.h"

/* What it cannot finish now leaves code->has_unlisted set.  Context: May sleep. */
void trail_listings_finish(struct trail_target *target, struct trail_code *code);

#endif
