/* SPDX-License-Identifier: GPL-2.0 */
/* Fills model.sections and model.large_functions. */
#ifndef MODEL_SECTIONS_H
#define MODEL_SECTIONS_H

#include "model/tables.h"

bool sections_put(struct tables *tables, const struct record_section *section);
void sections_complete(struct model *model);

#endif
