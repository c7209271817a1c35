// SPDX-License-Identifier: GPL-2.0
#include "recording/difference.h"

#include <string.h>

/* In the order of a whole event's fields. */
#define FIRST_EVENT_FIELDS(FIELD) \
	FIELD(0, pid) FIELD(1, tid) FIELD(2, flags) FIELD(3, cause) FIELD(4, stack) FIELD(5, file)
#define LAST_EVENT_FIELDS(FIELD) \
	FIELD(6, pages) FIELD(7, index) FIELD(8, value) FIELD(9, order) FIELD(10, around_before) \
	FIELD(11, around_after)

/* A stack's fields: its registers, the first byte of its bitmap, and the words of those blocks. */
#define FIELD_CHANGED		DIFFERENCE_REGISTERS
#define FIELD_FIRST_WORD	(FIELD_CHANGED + 1)
#define BLOCK_WORDS		(STACK_BLOCK / sizeof(u64))

#define for_each_block(number, bits) \
	for (u32 left = (bits), number; left && ((number) = __builtin_ctz(left), true); left &= left - 1)

static u8 inner_changes(const struct record_user_stack *stack)
{
	return stack->changed.size ? stack->changed.data[0] : 0;
}

void precedents_note_stack(struct precedents *precedents, const struct record_user_stack *stack)
{
	struct cursor blocks = cursor_over(stack->blocks.data, stack->blocks.size);
	size_t size = stack->registers.size;

	if (size % sizeof(u64) || size > sizeof(precedents->registers) || !stack->changed.size ||
	    stack->changed.size > DIFFERENCE_BITMAP_SIZE)
		size = 0;
	if (size)
		memcpy(precedents->registers, stack->registers.data, size);
	for_each_block(number, inner_changes(stack))
		if (cursor_left(&blocks) >= STACK_BLOCK)
			memcpy(precedents->words + number * BLOCK_WORDS,
			       cursor_take(&blocks, STACK_BLOCK), STACK_BLOCK);
	precedents->stack = *stack;
	precedents->stack.registers = (struct bytes){ NULL, size };
	precedents->stack.changed.data = NULL;
	precedents->stack.blocks = (struct bytes){};
}

static inline u8 *put_change(u8 *out, u32 number, u64 from, u64 to)
{
	return store_uleb128(store_uleb128(out, number), step_between(from, to));
}

u8 *difference_encode_event(struct record_event *last, u8 *out, const struct record_event *event)
{
#define PUT(number, name) \
	if (event->name != last->name) { \
		out = put_change(out, number, last->name, event->name); \
		last->name = event->name; \
	}
	/* The first six seldom differ, and can be compared two at a time. */
	if (memcmp(last, event, offsetof(struct record_event, pages)) != 0) {
		FIRST_EVENT_FIELDS(PUT)
	}
	LAST_EVENT_FIELDS(PUT)
#undef PUT
	return out;
}

static bool differs_only_inside(const struct record_user_stack *a, const struct record_user_stack *b)
{
	static const u8 nothing[DIFFERENCE_BITMAP_SIZE];

	return a->registers.size && a->registers.size == b->registers.size &&
	       a->pid == b->pid && a->tid == b->tid && a->flags == b->flags && a->abi == b->abi &&
	       a->slot == b->slot && a->nr_blocks == b->nr_blocks && a->base == b->base &&
	       a->changed.size == b->changed.size &&
	       b->blocks.size == (size_t)__builtin_popcount(inner_changes(b)) * STACK_BLOCK &&
	       !memcmp(b->changed.data + 1, nothing, b->changed.size - 1);
}

static u8 *encode_words(u8 *out, u32 first_field, u64 *last, const u8 *words, size_t count)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		u64 value;

		memcpy(&value, words + i * sizeof(u64), sizeof(value));
		if (value == last[i])
			continue;
		out = put_change(out, first_field + i, little_endian(last[i]), little_endian(value));
		last[i] = value;
	}
	return out;
}

u8 *difference_encode_stack(struct precedents *precedents, u8 *out, const struct record_user_stack *stack)
{
	const u8 *block = stack->blocks.data;

	if (!differs_only_inside(&precedents->stack, stack))
		return NULL;
	out = encode_words(out, 0, precedents->registers, stack->registers.data,
			   stack->registers.size / sizeof(u64));
	if (inner_changes(stack))
		out = put_change(out, FIELD_CHANGED, 0, inner_changes(stack));
	for_each_block(number, inner_changes(stack)) {
		out = encode_words(out, FIELD_FIRST_WORD + number * BLOCK_WORDS,
				   precedents->words + number * BLOCK_WORDS, block, BLOCK_WORDS);
		block += STACK_BLOCK;
	}
	return out;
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
	FIRST_EVENT_FIELDS(GET)
	LAST_EVENT_FIELDS(GET)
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

static void change_word(u64 *word, u64 step)
{
	*word = little_endian(step_from(little_endian(*word), step));
}

static bool decode_stack(struct precedents *precedents, struct cursor *in,
			 struct record_user_stack *stack)
{
	size_t count = precedents->stack.registers.size / sizeof(u64);

	precedents->changed[0] = 0;
	while (cursor_left(in)) {
		u64 number = cursor_uleb128(in), step = cursor_uleb128(in);

		if (number < count)
			change_word(&precedents->registers[number], step);
		else if (number == FIELD_CHANGED && step_from(0, step) <= UINT8_MAX)
			precedents->changed[0] = step_from(0, step);
		else if (number - FIELD_FIRST_WORD < DIFFERENCE_WORDS)
			change_word(&precedents->words[number - FIELD_FIRST_WORD], step);
		else
			return false;
	}

	*stack = precedents->stack;
	stack->registers.data = (const u8 *)precedents->registers;
	stack->changed.data = precedents->changed;
	stack->blocks.data = precedents->blocks;
	for_each_block(number, precedents->changed[0]) {
		memcpy(precedents->blocks + stack->blocks.size,
		       precedents->words + number * BLOCK_WORDS, STACK_BLOCK);
		stack->blocks.size += STACK_BLOCK;
	}
	return count && !in->failed;
}

bool difference_decode(struct precedents *precedents, struct cursor *in, struct record *record)
{
	if (record->type == RECORD_USER_STACK)
		return decode_stack(precedents, in, &record->user_stack);
	return decode_event(&precedents->events[record->type - RECORD_ADD], in, &record->event);
}
