// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/isa.h"

#define IP0		16
#define IP1		17
#define LR		30
#define SP_OR_ZERO	31
/* Saves of all other registers may come before that of the return address. */
#define MAX_PROLOGUE	(12 * 4)

static void go_to(struct instruction *instruction, enum flow flow, s64 words)
{
	instruction->flow = flow;
	instruction->target = instruction->address + 4 * words;
}

static bool is_call(u32 word)
{
	return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

static void branch(struct instruction *instruction, struct machine *machine, u32 word)
{
	u8 number = bits(word, 5, 5);

	if (is_call(word)) {
		instruction->flow = FLOW_CALL;
	} else if ((word & 0xfc000000) == 0x14000000) {
		go_to(instruction, FLOW_JUMP, sign_extend(word, 26));
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
		go_to(instruction, FLOW_BRANCH, sign_extend(word >> 5, 19));
	} else if ((word & 0x7e000000) == 0x36000000) {
		go_to(instruction, FLOW_BRANCH, sign_extend(word >> 5, 14));
	} else if ((word & 0xfffff000) == 0xd65f0000) {
		/* RETAA and RETAB have no register field. */
		instruction->flow = FLOW_RETURN;
		instruction->destination = machine->registers[bits(word, 11, 1) ? LR : number];
	} else if ((word & 0xfefff000) == 0xd61f0000) {
		instruction->flow = number == IP0 || number == IP1 ? FLOW_TAIL_CALL : FLOW_INDIRECT;
	} else if ((word & 0xff000000) == 0xd4000000 && (word & 0xffe0001f) != 0xd4000001) {
		instruction->flow = FLOW_STOP;
	}
}

static void process_data(struct machine *machine, u32 word)
{
	u8 to = bits(word, 0, 5), from = bits(word, 5, 5), other = bits(word, 16, 5);
	struct place amount = machine->registers[other];
	s64 sign = bits(word, 30, 1) ? -1 : 1;
	bool can_write_sp = (word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000;

	if ((word & 0xbf800000) == 0x91000000)				/* ADD, SUB */
		machine_add(machine, to, from, sign * (bits(word, 10, 12) << 12 * bits(word, 22, 1)));
	else if ((word & 0xbfe0fc00) == 0x8b206000 && place_is_based_on(amount, REGISTER_ZERO))
		machine_add(machine, to, from, sign * amount.offset);
	else if (to == SP_OR_ZERO && !can_write_sp)
		return;
	else if ((word & 0x7fe00000) == 0x52800000)			/* MOVZ */
		machine->registers[to] = place_value(REGISTER_ZERO, (s32)bits(word, 5, 16));
	else if ((word & 0xffe0ffe0) == 0xaa0003e0 && other != SP_OR_ZERO)	/* MOV */
		machine_add(machine, to, other, 0);
	else
		machine->registers[to] = NOWHERE;
}

struct transfer {
	bool load;
	bool general;		/* not of vector registers */
	u8 size;
	bool before;
	bool write_back;
	s64 offset;
};

static void move(struct machine *machine, const struct transfer *transfer, struct place address,
		 u8 number)
{
	if (!transfer->general || number == SP_OR_ZERO)
		return;
	if (transfer->load)
		machine->registers[number] = transfer->size == 8 ? machine_load(machine, address) :
								   NOWHERE;
	else if (transfer->size == 8)
		machine_save(machine, address, number);
}

static void load_or_store(struct machine *machine, u32 word)
{
	struct transfer transfer = { .general = !bits(word, 26, 1), .before = true };
	bool pair = (word & 0x3a000000) == 0x28000000;
	u8 base = bits(word, 5, 5);
	struct place address = machine->registers[base];

	if (pair) {
		transfer.load = bits(word, 22, 1);
		transfer.size = 4 << (transfer.general ? bits(word, 31, 1) : bits(word, 30, 2));
		transfer.offset = sign_extend(word >> 15, 7) * transfer.size;
		transfer.write_back = bits(word, 23, 1);
		transfer.before = bits(word, 23, 2) != 1;
	} else if ((word & 0x3a000000) == 0x38000000) {
		transfer.load = bits(word, 22, 2);
		transfer.size = 1 << bits(word, 30, 2);
		if (bits(word, 24, 1)) {
			transfer.offset = bits(word, 10, 12) * transfer.size;
		} else if (!bits(word, 21, 1)) {
			transfer.offset = sign_extend(word >> 12, 9);
			transfer.write_back = bits(word, 10, 1);
			transfer.before = bits(word, 10, 2) != 1;
		} else {
			address = NOWHERE;
		}
	} else {
		return;
	}

	if (transfer.write_back)
		machine_add(machine, base, base, transfer.offset);
	if (transfer.before)
		address = place_plus(address, transfer.offset);
	move(machine, &transfer, address, bits(word, 0, 5));
	if (pair)
		move(machine, &transfer, place_plus(address, transfer.size), bits(word, 10, 5));
}

static void execute(struct instruction *instruction, struct machine *machine)
{
	u32 word = image_word(instruction->image, instruction->address, 4);

	instruction->size = 4;
	if (!bits(word, 25, 4))
		instruction->flow = FLOW_STOP;
	else if (bits(word, 26, 3) == 5)
		branch(instruction, machine, word);
	else if (bits(word, 26, 3) == 4 || bits(word, 25, 3) == 5)
		process_data(machine, word);
	else if ((word & 0x0a000000) == 0x08000000)
		load_or_store(machine, word);
	else if ((word & 0xffa0f81f) == 0x0420501f)	/* ADDVL sp */
		machine->registers[SP_OR_ZERO] = NOWHERE;
}

static bool follows_call(struct image *image, u64 address)
{
	return is_call(image_word(image, address - 4, 4));
}

static bool makes_room(u32 word)
{
	return (word & 0xff8003ff) == 0xd10003ff ||	/* sub sp, sp, #n */
	       (word & 0x3be003e0) == 0x29a003e0 ||	/* stp ..., [sp, #-n]! */
	       (word & 0x3bf00fe0) == 0x38100fe0;	/* str ..., [sp, #-n]! */
}

static bool is_prologue(struct image *image, u64 address, u64 *start)
{
	u32 word = image_word(image, address, 4);
	bool found = false;

	if (!((word & 0xff4003e0) == 0xa90003e0 &&
	      (bits(word, 0, 5) == LR || bits(word, 10, 5) == LR)) &&
	    (word & 0xfec003ff) != 0xf80003fe)
		return false;
	/* It starts with the first instruction since a branch that makes room. */
	for (u32 back = 0; back < MAX_PROLOGUE; back += 4) {
		word = image_word(image, address - back, 4);
		if (bits(word, 26, 3) == 5)
			break;
		if (makes_room(word)) {
			*start = address - back;
			found = true;
		}
	}
	return found;
}

const struct isa arm64_isa = { 4, execute, follows_call, is_prologue, NULL };
