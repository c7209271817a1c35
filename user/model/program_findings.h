/* SPDX-License-Identifier: GPL-2.0 */
/* Findings about a whole program's start, which no one file would show. */
#ifndef MODEL_PROGRAM_FINDINGS_H
#define MODEL_PROGRAM_FINDINGS_H

#include "model/timing.h"

/* Appends to model.findings.  Waste in a file that has a finding already is not counted again. */
void program_findings_draw(const struct timing *timing);

#endif
