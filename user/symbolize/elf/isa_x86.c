// SPDX-License-Identifier: GPL-2.0
/* The instruction sets of x86_64 and i386. */
#include <string.h>

#include "base/cursor.h"
#include "symbolize/elf/isa.h"

#define MAX_SIZE	15
#define REX_B		1
#define REX_X		2
#define REX_R		4
#define REX_W		8
/* Added to the opcodes that follow 0x0f, and to those of the maps behind that. */
#define MAP_0F		0x100
#define MAP_0F38	0x200
#define MAP_0F3A	0x300

/*
 * What follows each opcode: nothing (.), a ModRM byte (m), a constant of 1 (b),
 * 2 (w), 4 (z) or up to 8 bytes (v), an address (a), or a ModRM byte and a
 * constant (B, Z).  An x is one that no compiler emits in a function that goes on.
 */
static const char operands[] =
	"mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx"
	"................" "................" "xxxmxxxxzZbBxxxx" "bbbbbbbbbbbbbbbb"
	"BZxBmmmmmmmmmmmx" "..........x.xx.." "aaaa....bz......" "bbbbbbbbvvvvvvvv"
	"BBw.xxBZx.xxxbxx" "mmmmxxx.mmmmmmmm" "bbbbxxxxzzxbxxxx" "xxxxx.mm..xx..mm"

	"mmxxx.xxxxxxxmxx" "mmmmmmmmmmmmmmmm" "xxxxxxxxmmmmmmmm" "x.xx.xxxxxxxxxxx"
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
	"zzzzzzzzzzzzzzzz" "mmmmmmmmmmmmmmmm" "xx.mBmxxxxxmBmmm" "mmmmmmmmmxBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmx";

struct decoded {
	bool wide;
	u8 rex;
	bool short_operands;
	u32 opcode;
	u8 extension;		/* ModRM's middle field */
	u8 reg;			/* the same as a register, by DWARF's number */
	bool direct;		/* the other operand is the register @base, not memory */
	u8 base;		/* NO_REGISTER if the address is not base plus offset */
	bool absolute;		/* the address needs no register */
	s64 offset;
	s64 constant;
};

static u8 register_number(const struct decoded *op, u8 field, u8 rex_bit)
{
	static const u8 x86_64_numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	if (op->rex & rex_bit)
		return 8 + (field & 7);
	return op->wide ? x86_64_numbers[field & 7] : field & 7;
}

static s64 read_signed(struct cursor *in, size_t size)
{
	return sign_extend(cursor_uint(in, size), 8 * (int)size);
}

static void read_modrm(struct cursor *in, struct decoded *op)
{
	u8 modrm = cursor_uint(in, 1), mode = modrm >> 6, base = modrm & 7;
	bool indexed = false;

	op->extension = bits(modrm, 3, 3);
	op->reg = register_number(op, op->extension, REX_R);
	op->direct = mode == 3;
	if (!op->direct && base == 4) {
		u8 sib = cursor_uint(in, 1);

		indexed = bits(sib, 3, 3) != 4 || op->rex & REX_X;
		base = sib & 7;
	}
	op->base = indexed ? NO_REGISTER : register_number(op, base, REX_B);
	if (!mode && base == 5) {
		op->base = NO_REGISTER;
		op->absolute = !indexed;
		cursor_take(in, 4);
	} else if (mode == 1 || mode == 2) {
		op->offset = read_signed(in, mode == 1 ? 1 : 4);
	}
}

/* The prefixes VEX and EVEX name their opcode's map. */
static u32 read_vector_opcode(struct cursor *in, u8 prefix)
{
	u32 map = cursor_uint(in, 1) & 3;

	if (prefix == 0xc5)
		map = 1;
	else
		cursor_take(in, prefix == 0x62 ? 2 : 1);
	in->failed |= !map;
	return map << 8 | cursor_uint(in, 1);
}

static void read_opcode(struct cursor *in, struct decoded *op)
{
	static const char prefixes[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
	u8 byte = cursor_uint(in, 1);

	for (; byte && strchr(prefixes, byte); byte = cursor_uint(in, 1))
		op->short_operands |= byte == 0x66;
	if (op->wide && byte >> 4 == 4) {
		op->rex = byte;
		byte = cursor_uint(in, 1);
	}
	op->opcode = byte;
	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62)
		op->opcode = read_vector_opcode(in, byte);
	else if (byte == 0x0f)
		op->opcode = MAP_0F | cursor_uint(in, 1);
	if (op->opcode == (MAP_0F | 0x38))
		op->opcode = MAP_0F38 | cursor_uint(in, 1);
	else if (op->opcode == (MAP_0F | 0x3a))
		op->opcode = MAP_0F3A | cursor_uint(in, 1);
}

/* Returns the size, or 0. */
static size_t decode(struct bytes code, struct decoded *op)
{
	struct cursor in = cursor_over(code.data, code.size);
	size_t full;
	char form;

	read_opcode(&in, op);
	full = op->short_operands && !(op->rex & REX_W) ? 2 : 4;
	if (op->opcode >= MAP_0F38)
		form = op->opcode >= MAP_0F3A ? 'B' : 'm';
	else
		form = operands[op->opcode];
	if (strchr("mBZ", form))
		read_modrm(&in, op);
	/* Of this group, only TEST has a constant. */
	if ((op->opcode == 0xf6 || op->opcode == 0xf7) && op->extension < 2)
		form = op->opcode == 0xf6 ? 'B' : 'Z';

	if (form == 'b' || form == 'B')
		op->constant = read_signed(&in, 1);
	else if (form == 'z' || form == 'Z')
		op->constant = read_signed(&in, full);
	else if (form == 'v')
		cursor_take(&in, op->rex & REX_W ? 8 : full);
	else if (form == 'a')
		cursor_take(&in, op->wide ? 8 : 4);
	else if (form == 'w')
		cursor_take(&in, 2);
	return in.failed || form == 'x' ? 0 : in.position;
}

static struct place address_of(const struct machine *machine, const struct decoded *op)
{
	return op->base == NO_REGISTER ? NOWHERE : place_plus(machine->registers[op->base], op->offset);
}

static void compute(struct machine *machine, const struct decoded *op)
{
	bool whole = op->wide ? op->rex & REX_W : !op->short_operands;
	struct place *registers = machine->registers, address = address_of(machine, op);
	struct place value = NOWHERE;
	u8 to = op->direct ? op->base : NO_REGISTER;

	switch (op->opcode) {
	case 0x89:		/* MOV */
		if (!op->direct && whole)
			machine_save(machine, address, op->reg);
		value = registers[op->reg];
		break;
	case 0x8b:		/* MOV */
		to = op->reg;
		value = op->direct ? address : machine_load(machine, address);
		break;
	case 0x8d:		/* LEA */
		to = op->reg;
		value = address;
		break;
	case 0x81:		/* ADD, SUB, CMP and others, with a constant */
	case 0x83:
		if (op->extension == 7)
			return;
		if (op->extension == 0 || op->extension == 5)
			value = place_plus(address, op->extension ? -op->constant : op->constant);
		break;
	case 0x00 ... 0x37:	/* arithmetic on words */
		if ((op->opcode & 7) == 3)
			to = op->reg;
		else if ((op->opcode & 7) != 1)
			return;
		break;
	case 0xb8 ... 0xbf:	/* MOV */
		to = register_number(op, op->opcode, REX_B);
		break;
	default:
		return;
	}
	if (to != NO_REGISTER)
		registers[to] = whole ? value : NOWHERE;
}

/* i386 code calls to learn its own address, with the stack in any state. */
static void call(struct instruction *instruction, struct machine *machine, const struct decoded *op)
{
	u32 callee = image_word(instruction->image, instruction->target, 4);

	if (!op->constant && !op->wide)
		machine_push(machine, NOWHERE);
	else if ((callee & 0xffffc7ff) == 0xc324048b && !op->wide)
		machine->registers[bits(callee, 11, 3)] = NOWHERE;
	else
		instruction->flow = FLOW_CALL;
}

static void execute(struct instruction *instruction, struct machine *machine)
{
	const struct abi_layout *abi = machine->abi;
	struct decoded op = { .wide = instruction->wide, .base = NO_REGISTER };
	struct place popped;

	instruction->size = decode(image_at(instruction->image, instruction->address, MAX_SIZE), &op);
	instruction->target = instruction->address + instruction->size + op.constant;
	if (!instruction->size) {
		instruction->flow = FLOW_STOP;
		return;
	}
	switch (op.opcode) {
	case 0x50 ... 0x57:
		machine_push(machine, machine->registers[register_number(&op, op.opcode, REX_B)]);
		break;
	case 0x58 ... 0x5f:
		popped = machine_pop(machine);
		machine->registers[register_number(&op, op.opcode, REX_B)] = popped;
		break;
	case 0x68:
	case 0x6a:
		machine_push(machine, NOWHERE);
		break;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case MAP_0F + 0x80 ... MAP_0F + 0x8f:
		instruction->flow = FLOW_BRANCH;
		break;
	case 0xc2 ... 0xc3:
		instruction->flow = FLOW_RETURN;
		instruction->destination = machine_pop(machine);
		break;
	case 0xc9:		/* LEAVE */
		machine_add(machine, abi->sp, abi->fp, 0);
		machine->registers[abi->fp] = machine_pop(machine);
		break;
	case 0xe8:
		call(instruction, machine, &op);
		break;
	case 0xe9:
	case 0xeb:
		instruction->flow = FLOW_JUMP;
		break;
	case 0xff:
		if (op.extension == 2)
			instruction->flow = FLOW_CALL;
		else if (op.extension == 4)
			instruction->flow = op.absolute ? FLOW_TAIL_CALL : FLOW_INDIRECT;
		else if (op.extension == 6)
			machine_push(machine, NOWHERE);
		break;
	default:
		compute(machine, &op);
	}
}

static bool follows_call(struct image *image, u64 address)
{
	for (size_t size = 2; size <= 7; size++) {
		struct decoded op = {};

		if (decode(image_at(image, address - size, size), &op) == size &&
		    (op.opcode == 0xe8 || (op.opcode == 0xff && op.extension == 2)))
			return true;
	}
	return false;
}

/* push %bp; mov %sp, %bp: the one prologue that can be told from other code. */
static bool is_prologue(struct image *image, u64 address, u64 *start)
{
	*start = address;
	if (image_word_size(image) == 8)
		return image_word(image, address, 4) == 0xe5894855;
	return image_word(image, address, 3) == 0xe58955;
}

const struct isa x86_isa = { 1, execute, follows_call, is_prologue, NULL };
