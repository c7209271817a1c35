/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_FINDINGS_H
#define MODEL_FINDINGS_H

#include "model/builder.h"

/* Fills in model.findings from the settled figures.  docs/metrics.md has the thresholds. */
void findings_draw(struct builder *builder);

#endif
