// SPDX-License-Identifier: GPL-2.0
#include "replay.h"

#include <string.h>

#define RECORDING "replayed"

void replay_begin(struct script *script, u32 seen)
{
	script_open(script, RECORDING, SEEN_PAGE_CACHE | SEEN_FAULTS | SEEN_FAULT_WAIT | seen);
}

const struct model *replay_end(struct script *script)
{
	return replay_end_with(script, (struct model_options){});
}

const struct model *replay_end_with(struct script *script, struct model_options options)
{
	static struct model model;

	script_close(script);
	model_free(&model);
	assert_int_equal(model_load(&model, RECORDING, &options), 0);
	return &model;
}

void replay_put(struct script *script, enum record_type type, struct record_event event,
		const char *frames)
{
	if (type == RECORD_ADD)
		script->counters.items[event.file].loaded_pages += event.pages;
	else if (type == RECORD_DELETE)
		script->counters.items[event.file].evicted_pages += event.pages;
	else if (type == RECORD_FAULT && event.flags & EVENT_MAJOR)
		script->counters.items[event.file].major_faults++;
	else if (type == RECORD_FAULT)
		script->counters.items[event.file].minor_faults++;
	else if (type == RECORD_READ_WAIT)
		script->counters.items[event.file].read_wait_ns += event.value;

	script->time_ns += NSEC_PER_MSEC;
	event.pid = event.pid ?: SCRIPT_PID;
	event.tid = script->tid;
	event.stack = frames ? script_stack(script, frames) : 0;
	script_put(script, (struct record){ .type = type, .event = event });
}

const char *replay_leaf(const struct model *model, u32 stack)
{
	assert_in_range(stack, 0, model->stacks.count - 1);
	return model->functions.items[model->stacks.items[stack].function].name;
}

u64 replay_pages(const struct model *model, enum field field, const char *name)
{
	u64 bytes = 0;

	vector_for_each(cell, &model->cells)
		if (!name || !strcmp(replay_leaf(model, cell->stack), name))
			bytes += cell_value(cell, field);
	return bytes / SCRIPT_PAGE;
}
