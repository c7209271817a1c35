// SPDX-License-Identifier: GPL-2.0
/* The encodings are those of the "Exception Handling ABI for the Arm Architecture". */
#include "symbolize/unwind/exidx.h"

#include "base/cursor.h"
#include "symbolize/elf/machine.h"

#define ENTRY_SIZE	8
#define CANT_UNWIND	1
#define COMPACT		(1U << 31)
#define MAX_OPCODES	(3 + 4 * 255)
#define OPCODE_FINISH	0xb0

struct opcodes {
	u8 bytes[MAX_OPCODES];
	size_t count;
};

static bool read_word(struct image *image, u32 address, u32 *word)
{
	struct bytes bytes = image_at(image, address, 4);
	struct cursor in = cursor_over(bytes.data, bytes.size);

	*word = cursor_uint(&in, 4);
	return !in.failed;
}

/* Addresses are 31-bit distances from the word that holds them. */
static u32 relative(u32 address, u32 word)
{
	return address + ((s32)(word << 1) >> 1);
}

/* Gives the address of the entry's second word, and that word. */
static bool find_entry(struct image *image, u64 address, u64 *start, u32 *where, u32 *word)
{
	const GElf_Phdr *table = image_segment(image, PT_ARM_EXIDX);
	u32 low = 0, high;

	if (image->header.e_machine != EM_ARM || !table)
		return false;
	high = table->p_filesz / ENTRY_SIZE;
	while (low < high) {
		u32 middle = low + (high - low) / 2, entry = table->p_vaddr + middle * ENTRY_SIZE;

		if (!read_word(image, entry, word))
			return false;
		if ((relative(entry, *word) & ~1U) <= address) {
			low = middle + 1;
			*start = relative(entry, *word) & ~1U;
			*where = entry + 4;
		} else {
			high = middle;
		}
	}
	return low && read_word(image, *where, word) && *word != CANT_UNWIND;
}

bool exidx_find_start(struct image *image, u64 address, u64 *start)
{
	u32 where, word;

	return find_entry(image, address, start, &where, &word);
}

static void add_opcodes(struct opcodes *opcodes, u32 word, int count)
{
	while (count--)
		opcodes->bytes[opcodes->count++] = word >> 8 * count;
}

static bool read_opcodes(struct image *image, u32 where, u32 word, struct opcodes *opcodes)
{
	u32 more = 0;

	opcodes->count = 0;
	if (!(word & COMPACT)) {
		where = relative(where, word);
		if (!read_word(image, where, &word))
			return false;
	}
	if (!(word & COMPACT)) {
		/* That was a personality routine.  GCC's and LLVM's all go on in this way. */
		where += 4;
		if (!read_word(image, where, &word))
			return false;
		more = word >> 24;
		add_opcodes(opcodes, word, 3);
	} else if (word >> 24 == 0x80) {
		add_opcodes(opcodes, word, 3);
	} else if (word >> 24 <= 0x82) {
		more = word >> 16 & 0xff;
		add_opcodes(opcodes, word, 2);
	} else {
		return false;
	}
	for (; more; more--) {
		where += 4;
		if (!read_word(image, where, &word))
			return false;
		add_opcodes(opcodes, word, 4);
	}
	return true;
}

static bool pop_registers(struct machine *machine, u32 mask)
{
	struct place new_sp = NOWHERE;

	for (u8 number = 0; number <= ARM_PC; number++) {
		if (mask >> number & 1)
			*(number == ARM_SP ? &new_sp : &machine->registers[number]) =
				machine_pop(machine);
	}
	if (mask >> ARM_SP & 1)
		machine->registers[ARM_SP] = new_sp;
	return mask;
}

static bool skip(struct machine *machine, s64 size)
{
	machine_add(machine, ARM_SP, ARM_SP, size);
	return true;
}

static bool execute(struct machine *machine, u8 opcode, struct cursor *in)
{
	switch (opcode) {
	case 0x00 ... 0x3f:
		return skip(machine, 4 * opcode + 4);
	case 0x40 ... 0x7f:
		return skip(machine, -4 * (opcode & 0x3f) - 4);
	case 0x80 ... 0x8f:
		return pop_registers(machine, (opcode & 0xf) << 12 | cursor_uint(in, 1) << 4);
	case 0x90 ... 0x9f:
		machine_add(machine, ARM_SP, opcode & 0xf, 0);
		return true;
	case 0xa0 ... 0xaf:
		return pop_registers(machine, ((2U << (opcode & 7)) - 1) << 4 |
					      (opcode & 8 ? 1U << ARM_LR : 0));
	case 0xb1:
		return pop_registers(machine, cursor_uint(in, 1) & 0xf);
	case 0xb2:
		return skip(machine, 0x204 + 4 * (s64)(u32)cursor_uleb128(in));
	/* The rest are floating-point and iWMMXt registers.  FSTMFDX adds a word. */
	case 0xb3:
		return skip(machine, 8 * (cursor_uint(in, 1) & 0xf) + 12);
	case 0xb8 ... 0xbf:
		return skip(machine, 8 * (opcode & 7) + 12);
	case 0xc0 ... 0xc5:
	case 0xd0 ... 0xd7:
		return skip(machine, 8 * (opcode & 7) + 8);
	case 0xc6:
	case 0xc8:
	case 0xc9:
		return skip(machine, 8 * (cursor_uint(in, 1) & 0xf) + 8);
	case 0xc7:
		return skip(machine, 4 * __builtin_popcount(cursor_uint(in, 1) & 0xf));
	default:
		return false;
	}
}

bool exidx_find_rule(struct image *image, u64 address, struct rule *rule)
{
	struct opcodes opcodes;
	struct machine machine;
	struct cursor in;
	struct place pc;
	u32 where, word;
	u64 start;

	if (!find_entry(image, address, &start, &where, &word) ||
	    !read_opcodes(image, where, word, &opcodes))
		return false;
	machine_init(&machine, ABI_ARM);
	for (in = cursor_over(opcodes.bytes, opcodes.count); cursor_left(&in);) {
		u8 opcode = cursor_uint(&in, 1);

		if (opcode == OPCODE_FINISH)
			break;
		if (!execute(&machine, opcode, &in) || in.failed)
			return false;
	}
	pc = machine.registers[ARM_PC];
	return machine_rule_by_return(&machine, pc.kind == PLACE_UNKNOWN ?
						machine.registers[ARM_LR] : pc, rule);
}
