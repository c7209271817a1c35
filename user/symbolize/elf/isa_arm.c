// SPDX-License-Identifier: GPL-2.0
/* The 32-bit ARM instruction set.  Conditions are the caller's business. */
#include "symbolize/elf/isa.h"

#define ARM_IP			12
#define MAX_LITERAL_DISTANCE	4096
#define PC_AHEAD		8

#define OPCODE_SUB		0x2
#define OPCODE_ADD		0x4
#define OPCODE_MOV		0xd

void arm_set(struct instruction *instruction, struct machine *machine, u8 to, struct place value)
{
	if (to == ARM_PC)
		instruction->flow = FLOW_STOP;
	else
		machine->registers[to] = value;
}

void arm_jump_to_register(struct instruction *instruction, struct machine *machine, u8 number)
{
	instruction->destination = machine->registers[number];
	if (number == ARM_LR)
		instruction->flow = FLOW_RETURN;
	else
		instruction->flow = number == ARM_IP ? FLOW_TAIL_CALL : FLOW_INDIRECT;
}

static void move_word(struct instruction *instruction, struct machine *machine,
		      const struct arm_transfer *transfer, struct place address, u8 number)
{
	if (!transfer->load) {
		machine_save(machine, address, number);
		/* A prologue with no return address to save: we ran off a function's end. */
		if (number == ARM_LR && transfer->base == ARM_SP && transfer->write_back &&
		    machine->registers[ARM_LR].kind == PLACE_UNKNOWN)
			instruction->flow = FLOW_STOP;
	} else if (number != ARM_PC) {
		machine->registers[number] = machine_load(machine, address);
	} else if (transfer->base == ARM_SP || transfer->base == ARM_FP) {
		instruction->flow = FLOW_RETURN;
		instruction->destination = machine_load(machine, address);
	} else {
		instruction->flow = transfer->base == ARM_IP ? FLOW_TAIL_CALL : FLOW_INDIRECT;
	}
}

void arm_transfer(struct instruction *instruction, struct machine *machine,
		  const struct arm_transfer *transfer, u8 first, u8 second)
{
	struct place base = machine->registers[transfer->base];
	struct place moved = place_plus(base, transfer->offset);
	struct place address = transfer->before ? moved : base;

	if (transfer->write_back)
		arm_set(instruction, machine, transfer->base, moved);
	move_word(instruction, machine, transfer, address, first);
	if (second != NO_REGISTER)
		move_word(instruction, machine, transfer, place_plus(address, 4), second);
}

void arm_transfer_many(struct instruction *instruction, struct machine *machine,
		       const struct arm_transfer *transfer, u16 mask)
{
	struct place base = machine->registers[transfer->base];
	s32 size = 4 * __builtin_popcount(mask), offset;

	if (transfer->offset > 0)
		offset = transfer->before ? 4 : 0;
	else
		offset = transfer->before ? -size : 4 - size;
	for (u8 number = 0; number <= ARM_PC; number++) {
		if (!(mask >> number & 1))
			continue;
		move_word(instruction, machine, transfer, place_plus(base, offset), number);
		offset += 4;
	}
	if (transfer->write_back)
		arm_set(instruction, machine, transfer->base,
			place_plus(base, transfer->offset > 0 ? size : -size));
}

static struct arm_transfer transfer_of(u32 word, s32 distance)
{
	return (struct arm_transfer){
		.load = bits(word, 20, 1),
		.before = bits(word, 24, 1),
		.write_back = bits(word, 21, 1) || !bits(word, 24, 1),
		.base = bits(word, 16, 4),
		.offset = bits(word, 23, 1) ? distance : -distance,
	};
}

static void process_data(struct instruction *instruction, struct machine *machine, u32 word)
{
	u32 opcode = bits(word, 21, 4), rotation = 2 * bits(word, 8, 4), byte = bits(word, 0, 8);
	s32 constant = (s32)(byte >> rotation | byte << (-rotation & 31));
	bool immediate = bits(word, 25, 1);
	bool copy = opcode == OPCODE_MOV && !immediate && !bits(word, 4, 8);
	u8 to = bits(word, 12, 4);

	/* Comparisons and hints; only MOVW and MOVT among them write a register. */
	if ((opcode & 0xc) == 0x8 && (word & 0x0fb00000) != 0x03000000)
		return;
	if ((word & 0x0ffffff0) == 0x008ff100) {	/* add pc, pc, rI, lsl #2 */
		instruction->flow = FLOW_TABLE;
		instruction->table = TABLE_OF_JUMPS;
		instruction->nr_cases = UINT16_MAX;
		instruction->target = instruction->address + PC_AHEAD;
	} else if (copy && to == ARM_PC) {
		arm_jump_to_register(instruction, machine, bits(word, 0, 4));
	} else if (copy) {
		machine_add(machine, to, bits(word, 0, 4), 0);
	} else if (immediate && to != ARM_PC && (opcode == OPCODE_ADD || opcode == OPCODE_SUB)) {
		machine_add(machine, to, bits(word, 16, 4),
			    opcode == OPCODE_ADD ? constant : -(s64)constant);
	} else {
		arm_set(instruction, machine, to, NOWHERE);
	}
}

/* Multiplications, and transfers of halves and pairs.  Only pairs can matter. */
static void transfer_pair(struct instruction *instruction, struct machine *machine, u32 word)
{
	struct arm_transfer transfer = transfer_of(word, bits(word, 8, 4) << 4 | bits(word, 0, 4));
	u8 first = bits(word, 12, 4);

	if ((word & 0x005000d0) != 0x004000d0 || first & 1)
		return;
	transfer.load = !bits(word, 5, 1);
	arm_transfer(instruction, machine, &transfer, first, first + 1);
}

static void execute(struct instruction *instruction, struct machine *machine)
{
	u32 word = image_word(instruction->image, instruction->address, 4);
	struct arm_transfer transfer = transfer_of(word, bits(word, 0, 12));

	instruction->size = 4;
	if (bits(word, 28, 4) == 0xf) {
		if (bits(word, 25, 3) == 5)
			instruction->flow = FLOW_CALL;
		return;
	}
	switch (bits(word, 25, 3)) {
	case 0:
		if ((word & 0x0ffffff0) == 0x012fff10)
			arm_jump_to_register(instruction, machine, bits(word, 0, 4));
		else if ((word & 0x0ffffff0) == 0x012fff30)
			instruction->flow = FLOW_CALL;
		else if ((word & 0x90) == 0x90)
			transfer_pair(instruction, machine, word);
		else
			process_data(instruction, machine, word);
		break;
	case 1:
		process_data(instruction, machine, word);
		break;
	case 2:
		arm_transfer(instruction, machine, &transfer, bits(word, 12, 4), NO_REGISTER);
		break;
	case 3:
		if ((word & 0x0ff000f0) == 0x07f000f0)		/* UDF */
			instruction->flow = FLOW_STOP;
		else if (!bits(word, 4, 1) && transfer.load)	/* at a register's offset */
			arm_set(instruction, machine, bits(word, 12, 4), NOWHERE);
		break;
	case 4:
		transfer = transfer_of(word, 4);
		transfer.write_back = bits(word, 21, 1);
		arm_transfer_many(instruction, machine, &transfer, bits(word, 0, 16));
		break;
	case 5:
		instruction->flow = bits(word, 24, 1) ? FLOW_CALL : FLOW_JUMP;
		instruction->target = instruction->address + PC_AHEAD + 4 * sign_extend(word, 24);
		break;
	case 6:							/* VPUSH, VPOP */
		transfer = transfer_of(word, 4 * bits(word, 0, 8));
		if (bits(word, 21, 1) && transfer.base != ARM_PC)
			machine_add(machine, transfer.base, transfer.base, transfer.offset);
		break;
	default:
		break;
	}
}

static bool follows_call(struct image *image, u64 address)
{
	u32 word = image_word(image, address - 4, 4);

	return bits(word, 24, 4) == 0xb || bits(word, 25, 7) == 0x7d ||
	       (word & 0x0ffffff0) == 0x012fff30 ||
	       (image_word(image, address - 8, 4) & 0x0fffffff) == 0x01a0e00f;	/* mov lr, pc */
}

static bool is_prologue(struct image *image, u64 address, u64 *start)
{
	u32 word = image_word(image, address, 4);

	if ((word & 0xffff4000) != 0xe92d4000 && word != 0xe52de004)
		return false;
	/* Before that, arguments may be pushed, or room be made for them. */
	word = image_word(image, address - 4, 4);
	*start = address;
	if ((word & 0xfffffff0) == 0xe92d0000 || (word & 0xffffcfff) == 0xe52d0004 ||
	    (word & 0xffffffe3) == 0xe24dd000 || word == 0xe1a0c00d)
		*start -= 4;
	return true;
}

static bool is_literal(struct image *image, u64 address)
{
	struct bytes code = image_before(image, address, MAX_LITERAL_DISTANCE);

	for (u32 back = PC_AHEAD; back <= code.size; back += 4) {
		const u8 *at = code.data + code.size - back;

		if (at[2] == 0x9f && (at[3] & 0xf) == 5 &&
		    ((at[1] & 0xfU) << 8 | at[0]) == back - PC_AHEAD)
			return true;
	}
	return false;
}

const struct isa arm_isa = { 4, execute, follows_call, is_prologue, is_literal };
