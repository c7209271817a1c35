/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a model of records, which come from a file or straight from a source. */
#ifndef MODEL_BUILDER_H
#define MODEL_BUILDER_H

#include "model/balance.h"
#include "model/crashes.h"
#include "model/growth.h"
#include "model/heap.h"
#include "model/replay.h"
#include "model/timing.h"

struct builder {
	struct record_sink sink;
	const char *name;		/* of the recording, for messages */
	bool counters_only;		/* no events will come, and none are missed */
	u64 latest_ns;			/* if known beforehand, to divide the time by */
	u32 end_flags;

	struct tables tables;
	struct late_facts facts;
	struct balance balance;
	struct replay replay;
	struct growth growth;
	struct crashes crashes;
	struct heap heap;
	struct timing timing;
};

void builder_init(struct builder *builder, struct model *model, const char *name);
/*
 * After the last record: fills @facts, unless it is known.  Returns true if a new
 * builder that starts with it would make a better model of the same records.
 */
bool builder_look_back(struct builder *builder);
/* Completes the model after the last record. */
void builder_complete(struct builder *builder);
void builder_deinit(struct builder *builder);

#endif
