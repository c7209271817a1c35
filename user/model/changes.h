/* SPDX-License-Identifier: GPL-2.0 */
/* Fills model.changes.  When they are too many, the steps of time get twice as long. */
#ifndef MODEL_CHANGES_H
#define MODEL_CHANGES_H

#include "model/tables.h"

struct changes {
	struct tables *tables;
	struct index keys;
};

/* These take a translated ADD or DELETE in one entry.  They do nothing unless steps were asked for. */
void changes_count(struct changes *changes, const struct record *record);
/* Takes one page away from the latest loads of the event's file. */
void changes_take_back(struct changes *changes, const struct record *record);

void changes_complete(struct changes *changes);
void changes_deinit(struct changes *changes);

#endif
