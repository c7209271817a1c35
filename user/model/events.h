/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's events at their exact times, read again from its file and not kept. */
#ifndef MODEL_EVENTS_H
#define MODEL_EVENTS_H

#include "model/tables.h"
#include "recording/reader.h"

/*
 * Calls @visit for each event, in the order of time.  The record's time, file and
 * stack are the model's; the last two may be NO_ID.  An ADD or a DELETE comes once for
 * each @entry of an archive that it covers.  A DELETE with CAUSE_PAST_END takes back
 * that part of an ADD.  The model must have been loaded with model_options.events.
 */
void model_stream_events(const struct model *model,
			 void (*visit)(void *context, const struct record *event, u32 entry),
			 void *context);

/* For model_load(): takes over @reader and @tables, and leaves both empty. */
void events_keep(struct model *model, struct reader *reader, struct tables *tables);

#endif
