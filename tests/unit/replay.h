/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of the model: the events that script.h lacks, and the model of a script. */
#ifndef TESTS_REPLAY_H
#define TESTS_REPLAY_H

#include "cli.h"
#include "model/model.h"
#include "script.h"

#define MIB		(1ULL << 20)
#define PAGES_IN_MIB	(MIB / SCRIPT_PAGE)

void replay_begin(struct script *script, u32 seen);
/* Closes the script.  The model lasts until the next one. */
const struct model *replay_end(struct script *script);
const struct model *replay_end_with(struct script *script, struct model_options options);

/* In the current thread, a millisecond on.  It keeps the counters in step. */
void replay_put(struct script *script, enum record_type type, struct record_event event,
		const char *frames);

/* The sum, in pages, over the cells whose innermost function is @name, or all for NULL. */
u64 replay_pages(const struct model *model, enum field field, const char *name);
const char *replay_leaf(const struct model *model, u32 stack);

#endif
