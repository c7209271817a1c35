// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/expression.h"

#include <dwarf.h>

#define MAX_DEPTH	32
#define MAX_STEPS	1000
#define BRANCH_SIZE	3

struct evaluation {
	struct frame_state *frame;
	size_t word_size;
	u64 values[MAX_DEPTH];
	size_t depth;
	bool failed;
};

/* Values are kept sign-extended, so that 32-bit ones compare as they should. */
static void push(struct evaluation *state, u64 value)
{
	if (state->depth == MAX_DEPTH)
		state->failed = true;
	else
		state->values[state->depth++] = state->word_size == 4 ? (u64)(s32)value : value;
}

static u64 peek(struct evaluation *state, u64 back)
{
	if (back < state->depth)
		return state->values[state->depth - 1 - back];
	state->failed = true;
	return 0;
}

static u64 pop(struct evaluation *state)
{
	u64 value = peek(state, 0);

	if (state->depth)
		state->depth--;
	return value;
}

static void push_register(struct evaluation *state, u64 number, u64 offset)
{
	u64 value = 0;

	state->failed |= !frame_register(state->frame, number, &value);
	push(state, value + offset);
}

static void dereference(struct evaluation *state, size_t size)
{
	u64 value = 0;

	state->failed |= !frame_read(state->frame, pop(state), size, &value);
	push(state, value);
}

static u64 combine(struct evaluation *state, u8 operation, u64 a, u64 b)
{
	switch (operation) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? (state->word_size == 4 ? (u32)a : a) >> b : 0;
	case DW_OP_shra:
		return (s64)a >> min(b, 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return (s64)a < (s64)b;
	case DW_OP_le:
		return (s64)a <= (s64)b;
	case DW_OP_gt:
		return (s64)a > (s64)b;
	case DW_OP_ge:
		return (s64)a >= (s64)b;
	default:
		state->failed = true;
		return 0;
	}
}

static void execute(struct evaluation *state, const Dwarf_Op *op)
{
	u64 top, second;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(state, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(state, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(state, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(state, op->number, op->number2);
		break;
	case DW_OP_call_frame_cfa:
		push_register(state, REGISTER_CFA, 0);
		break;
	case DW_OP_deref:
		dereference(state, state->word_size);
		break;
	case DW_OP_deref_size:
		dereference(state, op->number);
		break;
	case DW_OP_plus_uconst:
		push(state, pop(state) + op->number);
		break;
	case DW_OP_neg:
		push(state, -pop(state));
		break;
	case DW_OP_not:
		push(state, ~pop(state));
		break;
	case DW_OP_dup:
		push(state, peek(state, 0));
		break;
	case DW_OP_over:
		push(state, peek(state, 1));
		break;
	case DW_OP_pick:
		push(state, peek(state, op->number));
		break;
	case DW_OP_drop:
		pop(state);
		break;
	case DW_OP_swap:
		top = pop(state);
		second = pop(state);
		push(state, top);
		push(state, second);
		break;
	case DW_OP_nop:
	case DW_OP_stack_value:
		break;
	default:
		top = pop(state);
		second = pop(state);
		push(state, combine(state, op->atom, second, top));
	}
}

/* Branches count in bytes.  One that meets no operation ends the expression. */
static size_t branch_target(const struct expression *expression, const Dwarf_Op *branch)
{
	u64 offset = branch->offset + BRANCH_SIZE + (int16_t)branch->number;
	size_t i = 0;

	while (i < expression->count && expression->operations[i].offset != offset)
		i++;
	return i;
}

bool expression_evaluate(const struct expression *expression, struct frame_state *frame,
			 u64 *result)
{
	struct evaluation state = {
		.frame = frame,
		.word_size = abi_layouts[frame->stack->abi].word_size,
	};

	for (size_t i = 0, steps = 0; i < expression->count && !state.failed; steps++) {
		const Dwarf_Op *op = &expression->operations[i++];

		if (steps == MAX_STEPS)
			return false;
		if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
			execute(&state, op);
		else if (op->atom == DW_OP_skip || pop(&state))
			i = branch_target(expression, op);
	}
	if (expression->is_address && !state.failed)
		dereference(&state, state.word_size);
	*result = pop(&state);
	return !state.failed;
}
