// SPDX-License-Identifier: GPL-2.0
/* The Thumb-2 instruction set.  IT blocks are the caller's business. */
#include "symbolize/elf/isa.h"

#define MAX_LITERAL_DISTANCE	4096
#define MAX_CHECK_DISTANCE	20
#define PC_AHEAD		4
#define MAX_WIDE_RUN		64
#define FIRST_WIDE		0xe800
#define NOP			0xbf00

static void go_to(struct instruction *instruction, enum flow flow, s64 distance)
{
	instruction->flow = flow;
	instruction->target = instruction->address + PC_AHEAD + distance;
}

static u32 expand_constant(u32 packed)
{
	static const u32 patterns[] = { 1, 0x00010001, 0x01000100, 0x01010101 };
	u32 byte = 0x80 | bits(packed, 0, 7), rotation = packed >> 7;

	if (packed < 0x400)
		return (u8)packed * patterns[packed >> 8];
	return byte >> rotation | byte << (32 - rotation);
}

static u32 packed_constant(u16 first, u16 second)
{
	return bits(first, 10, 1) << 11 | bits(second, 12, 3) << 8 | (u8)second;
}

/* Only the check of its index tells how long a table is. */
static u32 count_cases(const struct instruction *instruction, u8 index)
{
	for (u32 back = 2; back <= MAX_CHECK_DISTANCE; back += 2) {
		u32 halves = image_word(instruction->image, instruction->address - back, 4);

		if (index < 8 && (halves & 0xff00) == (0x2800U | index << 8))
			return (u8)halves + 1;
		if ((halves & 0x8f00fbff) == (0x0f00f1b0U | index))
			return expand_constant(packed_constant(halves, halves >> 16)) + 1;
	}
	return 1;
}

/* A BX to an address that was just worked out stays in its function, even through lr. */
static bool is_switch(struct instruction *instruction)
{
	u32 before = image_word(instruction->image, instruction->address - 4, 4);
	u32 load = image_word(instruction->image, instruction->address - 6, 4);
	bool added = before >> 24 == 0x44 && bits(before, 19, 4) != ARM_PC;

	/* ldr.w rB, [rA, rI, lsl #2]; add rA, rB; bx rA */
	if (added && (load & 0x0ff0fff0) == 0x0020f850) {
		instruction->flow = FLOW_TABLE;
		instruction->table = TABLE_OF_WORDS;
		instruction->nr_cases = count_cases(instruction, bits(load, 16, 4));
		instruction->target = (instruction->address + PC_AHEAD) & ~3ULL;
	} else if ((before & 0xf0fffff0) == 0x0001f040) {	/* orr.w rA, rA, #1 */
		instruction->flow = FLOW_SWITCH;
	}
	return instruction->flow != FLOW_NEXT;
}

static void use_high_register(struct instruction *instruction, struct machine *machine, u16 half)
{
	u8 to = bits(half, 7, 1) << 3 | bits(half, 0, 3), from = bits(half, 3, 4);

	switch (bits(half, 8, 2)) {
	case 0:		/* ADD */
		arm_set(instruction, machine, to, NOWHERE);
		break;
	case 2:		/* MOV */
		if (to == ARM_PC)
			arm_jump_to_register(instruction, machine, from);
		else
			machine_add(machine, to, from, 0);
		break;
	case 3:		/* BLX, BX */
		if (bits(half, 7, 1)) {
			instruction->flow = FLOW_CALL;
		} else if (from == ARM_PC) {
			go_to(instruction, FLOW_JUMP, 0);
			instruction->leaves_thumb = true;
		} else if (!is_switch(instruction)) {
			arm_jump_to_register(instruction, machine, from);
		}
		break;
	default:
		break;
	}
}

static void push_or_pop(struct instruction *instruction, struct machine *machine, u16 half)
{
	bool pop = bits(half, 11, 1);
	struct arm_transfer transfer = { pop, !pop, true, ARM_SP, pop ? 4 : -4 };

	arm_transfer_many(instruction, machine, &transfer,
			  bits(half, 0, 8) | bits(half, 8, 1) << (pop ? ARM_PC : ARM_LR));
}

static void execute_narrow(struct instruction *instruction, struct machine *machine, u16 half)
{
	struct arm_transfer on_stack = { bits(half, 11, 1), true, false, ARM_SP, 4 * (u8)half };
	u8 low = bits(half, 0, 3), high = bits(half, 8, 3);
	s64 sign = 1;

	switch (half >> 8) {
	case 0x00 ... 0x1b:	/* shifts and sums */
	case 0x40 ... 0x41:	/* other arithmetic, but for comparisons */
	case 0x43:
	case 0x56 ... 0x5f:	/* loads */
	case 0x68 ... 0x6f:
	case 0x78 ... 0x7f:
	case 0x88 ... 0x8f:
		machine->registers[low] = NOWHERE;
		break;
	case 0x1c ... 0x1f:	/* ADDS, SUBS */
		sign = bits(half, 9, 1) ? -1 : 1;
		machine_add(machine, low, bits(half, 3, 3), sign * bits(half, 6, 3));
		break;
	case 0x20 ... 0x27:	/* constants */
	case 0x48 ... 0x4f:
	case 0xa0 ... 0xa7:
		machine->registers[high] = NOWHERE;
		break;
	case 0x30 ... 0x3f:	/* ADDS, SUBS */
		sign = bits(half, 11, 1) ? -1 : 1;
		machine_add(machine, high, high, sign * (u8)half);
		break;
	case 0x44 ... 0x47:
		use_high_register(instruction, machine, half);
		break;
	case 0x90 ... 0x9f:
		arm_transfer(instruction, machine, &on_stack, high, NO_REGISTER);
		break;
	case 0xa8 ... 0xaf:
		machine_add(machine, high, ARM_SP, on_stack.offset);
		break;
	case 0xb0:
		sign = bits(half, 7, 1) ? -1 : 1;
		machine_add(machine, ARM_SP, ARM_SP, sign * 4 * bits(half, 0, 7));
		break;
	case 0xb1:		/* CBZ, CBNZ */
	case 0xb3:
	case 0xb9:
	case 0xbb:
		go_to(instruction, FLOW_BRANCH, bits(half, 9, 1) << 6 | bits(half, 3, 5) << 1);
		break;
	case 0xb4 ... 0xb5:
	case 0xbc ... 0xbd:
		push_or_pop(instruction, machine, half);
		break;
	case 0xbe:		/* BKPT, UDF */
	case 0xde:
		instruction->flow = FLOW_STOP;
		break;
	case 0xd0 ... 0xdd:
		go_to(instruction, FLOW_BRANCH, 2 * sign_extend(half, 8));
		break;
	case 0xe0 ... 0xe7:
		go_to(instruction, FLOW_JUMP, 2 * sign_extend(half, 11));
		break;
	default:
		break;
	}
}

static void branch(struct instruction *instruction, u16 first, u16 second)
{
	u32 sign = bits(first, 10, 1), j1 = bits(second, 13, 1), j2 = bits(second, 11, 1);
	u32 low = bits(second, 0, 11) << 1;

	if (bits(second, 14, 1))
		instruction->flow = FLOW_CALL;
	else if (bits(second, 12, 1))
		go_to(instruction, FLOW_JUMP,
		      sign_extend(sign << 24 | (j1 == sign) << 23 | (j2 == sign) << 22 |
				  bits(first, 0, 10) << 12 | low, 25));
	else if (bits(first, 7, 3) != 7)
		go_to(instruction, FLOW_BRANCH,
		      sign_extend(sign << 20 | j2 << 19 | j1 << 18 | bits(first, 0, 6) << 12 | low,
				  21));
	else if (j1)		/* UDF */
		instruction->flow = FLOW_STOP;
}

static void process_data(struct machine *machine, u16 first, u16 second)
{
	u32 packed = packed_constant(first, second);
	u8 to = bits(second, 8, 4), from = bits(first, 0, 4);

	/* That is how comparisons are encoded. */
	if (to == ARM_PC)
		return;
	if ((first & 0xfbe0) == 0xf100)
		machine_add(machine, to, from, expand_constant(packed));
	else if ((first & 0xfbe0) == 0xf1a0)
		machine_add(machine, to, from, -(s64)expand_constant(packed));
	else if ((first & 0xfbf0) == 0xf200)
		machine_add(machine, to, from, packed);
	else if ((first & 0xfbf0) == 0xf2a0)
		machine_add(machine, to, from, -(s64)packed);
	else if ((first & 0xffef) == 0xea4f && !(second & 0x70f0))
		machine_add(machine, to, bits(second, 0, 4), 0);
	else
		machine->registers[to] = NOWHERE;
}

static void transfer_one(struct instruction *instruction, struct machine *machine, u16 first,
			 u16 second)
{
	struct arm_transfer transfer = { bits(first, 4, 1), true, false, bits(first, 0, 4),
					 bits(second, 0, 12) };
	u8 number = bits(second, 12, 4);

	if (bits(first, 5, 2) != 2) {
		/* Less than a word; "into pc" is a preload. */
		if (transfer.load && number != ARM_PC)
			machine->registers[number] = NOWHERE;
		return;
	}
	if (!bits(first, 7, 1) && transfer.base != ARM_PC) {
		if (!bits(second, 11, 1)) {
			if (transfer.load)
				arm_set(instruction, machine, number, NOWHERE);
			return;
		}
		transfer.before = bits(second, 10, 1);
		transfer.offset = bits(second, 9, 1) ? (u8)second : -(u8)second;
		transfer.write_back = bits(second, 8, 1);
	}
	arm_transfer(instruction, machine, &transfer, number, NO_REGISTER);
}

static void execute_wide(struct instruction *instruction, struct machine *machine, u16 first,
			 u16 second)
{
	struct arm_transfer transfer = {
		.load = bits(first, 4, 1),
		.before = bits(first, 8, 1),
		.write_back = bits(first, 5, 1),
		.base = bits(first, 0, 4),
		.offset = bits(first, 7, 1) ? 4 : -4,
	};

	if ((first & 0xf800) == 0xf000 && bits(second, 15, 1)) {
		branch(instruction, first, second);
	} else if ((first & 0xf800) == 0xf000 || (first & 0xee00) == 0xea00) {
		process_data(machine, first, second);
	} else if ((first & 0xfe00) == 0xf800 && (first & 0xff10) != 0xf900) {
		transfer_one(instruction, machine, first, second);
	} else if ((first & 0xfe40) == 0xe800) {
		arm_transfer_many(instruction, machine, &transfer, second);
	} else if ((first & 0xfff0) == 0xe8d0 && (second & 0xffe0) == 0xf000) {
		go_to(instruction, transfer.base == ARM_PC ? FLOW_TABLE : FLOW_STOP, 0);
		instruction->table = bits(second, 4, 1) ? TABLE_OF_HALVES : TABLE_OF_BYTES;
		instruction->nr_cases = count_cases(instruction, bits(second, 0, 4));
	} else if ((first & 0xfe40) == 0xe840 && (transfer.before || transfer.write_back)) {
		transfer.offset *= (u8)second;
		arm_transfer(instruction, machine, &transfer, bits(second, 12, 4),
			     bits(second, 8, 4));
	} else if ((first & 0xfe00) == 0xec00 && transfer.write_back && transfer.base != ARM_PC) {
		/* VPUSH, VPOP */
		machine_add(machine, transfer.base, transfer.base, transfer.offset * (u8)second);
	}
}

static void execute(struct instruction *instruction, struct machine *machine)
{
	u16 first = image_word(instruction->image, instruction->address, 2);

	instruction->size = first < FIRST_WIDE ? 2 : 4;
	if (instruction->size == 2)
		execute_narrow(instruction, machine, first);
	else
		execute_wide(instruction, machine, first,
			     image_word(instruction->image, instruction->address + 2, 2));
}

static bool follows_call(struct image *image, u64 address)
{
	u32 halves = image_word(image, address - 4, 4);

	return (halves & 0xc000f800) == 0xc000f000 || (halves >> 16 & 0xff87) == 0x4780;
}

/* Halves that can start a wide instruction come in pairs, counted from any that cannot. */
static bool is_second_half(struct image *image, u64 address)
{
	u32 count = 0;

	/* That is the top of a negative constant, far more often than NEON. */
	if (image_word(image, address - 2, 2) >= 0xff00)
		return false;
	while (count < MAX_WIDE_RUN && image_word(image, address - 2 - 2 * count, 2) >= FIRST_WIDE)
		count++;
	return count & 1;
}

static bool is_prologue(struct image *image, u64 address, u64 *start)
{
	u32 halves = image_word(image, address, 4), before;

	if ((halves & 0xff00) != 0xb500 && (halves & 0xe000ffff) != 0x4000e92d &&
	    halves != 0xed04f84d)
		return false;
	if (is_second_half(image, address))
		return false;
	/* Before that, arguments may be pushed, or room be made for them. */
	*start = address;
	for (u32 back = 2; back <= 12; back += 2) {
		before = image_word(image, address - back, 2);
		if (((before & 0xfff0) == 0xb400 || (before & 0xfff8) == 0xb080) &&
		    !is_second_half(image, address - back))
			*start = address - back;
		/* The function before this one ends here. */
		if ((before & 0xff00) == 0xbd00 || before == 0x4770)
			break;
	}
	return true;
}

static bool is_literal(struct image *image, u64 address)
{
	struct bytes code;

	/* Constants are aligned, with a NOP if need be. */
	if (address & 2 && image_word(image, address, 2) != NOP)
		return false;
	address += address & 2;
	code = image_before(image, address, MAX_LITERAL_DISTANCE);
	for (u32 back = 2; back <= code.size; back += 2) {
		const u8 *at = code.data + code.size - back;
		/* From the load's own address plus 4, rounded down to a word. */
		u32 distance = (back + 2 - PC_AHEAD) & ~3U;

		if ((at[1] & 0xf8) == 0x48 && 4 * at[0] == distance)
			return true;
		if (back >= 4 && at[1] == 0xf8 && at[0] == 0xdf &&
		    ((at[3] & 0xfU) << 8 | at[2]) == distance)
			return true;
		if (back >= 4 && at[1] == 0xed && (at[0] & 0xbf) == 0x9f && 4 * at[2] == distance)
			return true;
	}
	return false;
}

const struct isa thumb_isa = { 2, execute, follows_call, is_prologue, is_literal };
