/* SPDX-License-Identifier: GPL-2.0 */
/* Why pages that were still needed had to go: too little memory, or another process. */
#ifndef MODEL_THRASHING_H
#define MODEL_THRASHING_H

#include "model/tables.h"

void thrashing_put_pressure(struct tables *tables, const struct record *record);
void thrashing_put_consumer(struct model *model, const struct record_consumer *consumer);

/* For a finding about pages that were reclaimed and loaded again: sets its advice and its rival. */
void thrashing_explain(struct model *model, struct model_finding *finding);

#endif
