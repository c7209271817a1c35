/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_LOSSES_H
#define MODEL_LOSSES_H

#include "model/builder.h"

/* Makes the cells sum to the counters, and says what is missing, inexact or unavailable. */
void losses_settle(struct builder *builder);

#endif
