// SPDX-License-Identifier: GPL-2.0
#include "recording/difference.h"

#include <endian.h>
#include <string.h>

/* In the order of a whole event's fields. */
#define EVENT_FIELDS(FIELD) \
	FIELD(0, pid) FIELD(1, tid) FIELD(2, flags) FIELD(3, cause) FIELD(4, stack) FIELD(5, file) \
	FIELD(6, pages) FIELD(7, index) FIELD(8, value) FIELD(9, order) FIELD(10, around_before) \
	FIELD(11, around_after)

/* Enough for a stack of 1 MiB. */
static const u8 nothing_changed[512];

void precedents_note_stack(struct precedents *precedents, const struct record_user_stack *stack)
{
	size_t size = stack->registers.size;

	if (size % sizeof(u64) || size > sizeof(precedents->registers) ||
	    stack->changed.size > sizeof(nothing_changed))
		size = 0;
	if (size)
		memcpy(precedents->registers, stack->registers.data, size);
	precedents->stack = *stack;
	precedents->stack.registers = (struct bytes){ NULL, size };
	precedents->stack.changed.data = nothing_changed;
	precedents->stack.blocks = (struct bytes){ nothing_changed, 0 };
}

static u8 *put_change(u8 *out, u8 number, u64 from, u64 to)
{
	*out++ = number;
	return store_uleb128(out, step_between(from, to));
}

static u8 *encode_event(struct record_event *last, u8 *out, const struct record_event *event)
{
#define PUT(number, name) \
	if (event->name != last->name) { \
		out = put_change(out, number, last->name, event->name); \
		last->name = event->name; \
	}
	EVENT_FIELDS(PUT)
#undef PUT
	return out;
}

static bool differs_only_in_registers(const struct record_user_stack *a,
				      const struct record_user_stack *b)
{
	return !b->blocks.size && a->registers.size && a->registers.size == b->registers.size &&
	       a->pid == b->pid && a->tid == b->tid && a->flags == b->flags && a->abi == b->abi &&
	       a->slot == b->slot && a->nr_blocks == b->nr_blocks && a->base == b->base &&
	       a->changed.size == b->changed.size &&
	       (!b->changed.size || !memcmp(b->changed.data, nothing_changed, b->changed.size));
}

static u8 *encode_registers(u64 *last, u8 *out, struct bytes registers)
{
	for (size_t i = 0; i < registers.size / sizeof(u64); i++) {
		u64 value;

		memcpy(&value, registers.data + i * sizeof(u64), sizeof(value));
		if (value == last[i])
			continue;
		out = put_change(out, i, le64toh(last[i]), le64toh(value));
		last[i] = value;
	}
	return out;
}

u8 *difference_encode(struct precedents *precedents, u8 *out, const struct record *record)
{
	if (!has_differences(record->type))
		return NULL;
	if (record->type != RECORD_USER_STACK)
		return encode_event(&precedents->events[record->type - RECORD_ADD], out, &record->event);
	if (!differs_only_in_registers(&precedents->stack, &record->user_stack))
		return NULL;
	return encode_registers(precedents->registers, out, record->user_stack.registers);
}

/* Returns false if the value does not fit its field.  A later release may have more fields. */
static bool change_event(struct record_event *event, u64 number, u64 step)
{
	u64 value;

	switch (number) {
#define GET(number, name) \
	case number: \
		value = step_from(event->name, step); \
		event->name = value; \
		return event->name == value;
	EVENT_FIELDS(GET)
#undef GET
	default:
		return true;
	}
}

static bool decode_event(struct record_event *last, struct cursor *in, struct record_event *event)
{
	while (cursor_left(in)) {
		u64 number = cursor_uleb128(in);

		if (!change_event(last, number, cursor_uleb128(in)))
			return false;
	}
	*event = *last;
	return !in->failed;
}

static bool decode_registers(struct precedents *precedents, struct cursor *in,
			     struct record_user_stack *stack)
{
	size_t count = precedents->stack.registers.size / sizeof(u64);
	u64 *last = precedents->registers;

	while (cursor_left(in)) {
		u64 number = cursor_uleb128(in);

		if (number >= count)
			return false;
		last[number] = htole64(step_from(le64toh(last[number]), cursor_uleb128(in)));
	}
	*stack = precedents->stack;
	stack->registers.data = (const u8 *)last;
	return count && !in->failed;
}

bool difference_decode(struct precedents *precedents, struct cursor *in, struct record *record)
{
	if (record->type == RECORD_USER_STACK)
		return decode_registers(precedents, in, &record->user_stack);
	return decode_event(&precedents->events[record->type - RECORD_ADD], in, &record->event);
}
