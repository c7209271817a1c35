// SPDX-License-Identifier: GPL-2.0
#include "symbolize/rename.h"

#include <string.h>

#include "symbolize/kernel_stacks.h"

enum role {
	ROLE_ORDINARY,
	ROLE_UNNAMED,
	ROLE_TRACING,
};

static enum role rename_frame(const struct renamer *renamer, struct record_frame *frame)
{
	const char *name;

	if (frame->kind != FRAME_KERNEL ||
	    strncmp(frame->name, UNNAMED_KERNEL_FRAME, strlen(UNNAMED_KERNEL_FRAME)) != 0)
		return ROLE_ORDINARY;
	name = kernel_map_name(renamer->map, frame->address);
	if (!name)
		return ROLE_UNNAMED;
	frame->name = name;
	return is_tracing_function(name) ? ROLE_TRACING : ROLE_ORDINARY;
}

/* Ids count from 1.  One that is out of range is left for the model to refuse. */
static u32 trimmed(const struct renamer *renamer, u32 stack)
{
	return stack - 1 < renamer->trimmed.count ? renamer->trimmed.items[stack - 1] : stack;
}

static u32 trim(const struct renamer *renamer, const struct record_stack *stack, u32 id)
{
	u32 above = trimmed(renamer, stack->parent);
	enum role role = ROLE_ORDINARY;

	if (stack->frame - 1 < renamer->roles.count)
		role = renamer->roles.items[stack->frame - 1];
	if (role == ROLE_TRACING || (role == ROLE_UNNAMED && above != stack->parent))
		return above;
	return id;
}

void renamer_apply(struct renamer *renamer, struct record *record)
{
	if (record->type == RECORD_FRAME) {
		*vector_push(&renamer->roles) = rename_frame(renamer, &record->frame);
	} else if (record->type == RECORD_STACK) {
		u32 stack = trim(renamer, &record->stack, renamer->trimmed.count + 1);

		*vector_push(&renamer->trimmed) = stack;
	} else if (record_is_event(record->type)) {
		record->event.stack = trimmed(renamer, record->event.stack);
	}
}

void renamer_deinit(struct renamer *renamer)
{
	vector_free(&renamer->roles);
	vector_free(&renamer->trimmed);
}
