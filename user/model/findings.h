/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_FINDINGS_H
#define MODEL_FINDINGS_H

#include "model/growth.h"
#include "model/timing.h"

/* Fills in model.findings from the final figures.  docs/metrics.md has the thresholds. */
void findings_draw(const struct growth *growth, const struct timing *timing);

#endif
