/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Just enough of each instruction set to tell where control goes, and what
 * becomes of the stack pointer, the return address and the saved registers.
 */
#ifndef SYMBOLIZE_ELF_ISA_H
#define SYMBOLIZE_ELF_ISA_H

#include "symbolize/elf/image.h"
#include "symbolize/elf/machine.h"

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_BRANCH,		/* to the target, or on */
	FLOW_JUMP,		/* to the target */
	FLOW_TABLE,		/* to the cases of the @table that is at the target */
	FLOW_SWITCH,		/* to somewhere in the same function */
	FLOW_RETURN,		/* to @destination */
	FLOW_TAIL_CALL,		/* through a pointer, and surely to another function */
	FLOW_INDIRECT,		/* through a pointer: a tail call, or a switch */
	FLOW_STOP,		/* a trap, or something that we do not know */
};

/* The tables of ARM and Thumb, which lie amid the code. */
enum table {
	TABLE_OF_BYTES,		/* distances forward, halved */
	TABLE_OF_HALVES,
	TABLE_OF_WORDS,		/* distances either way, plus one */
	TABLE_OF_JUMPS,
};

struct instruction {
	/* Given. */
	struct image *image;
	u64 address;
	bool wide;		/* x86: 64-bit mode */

	/* Found; they start as zero. */
	u8 size;
	enum flow flow;
	u64 target;
	bool leaves_thumb;
	enum table table;
	u32 nr_cases;		/* at the most */
	struct place destination;
};

struct isa {
	u8 alignment;
	/* Decodes the instruction, and does to @machine what it does. */
	void (*execute)(struct instruction *instruction, struct machine *machine);
	/* Whether a call ends just before @address. */
	bool (*follows_call)(struct image *image, u64 address);
	/* Whether a function seems to save its return address here, and where it begins to. */
	bool (*is_prologue)(struct image *image, u64 address, u64 *start);
	/* Whether nearby code loads a constant from @address; NULL if none ever does. */
	bool (*is_literal)(struct image *image, u64 address);
};

extern const struct isa x86_isa, arm64_isa, arm_isa, thumb_isa;

static inline u32 bits(u32 word, int lowest, int count)
{
	return word >> lowest & ((1U << count) - 1);
}

static inline s64 sign_extend(u64 value, int count)
{
	return (s64)(value << (64 - count)) >> (64 - count);
}

/* ARM and Thumb encode the same operations in different ways. */

struct arm_transfer {
	bool load;
	bool before;		/* the offset applies before the access */
	bool write_back;
	u8 base;
	s32 offset;		/* for several registers, only its sign counts */
};

void arm_set(struct instruction *instruction, struct machine *machine, u8 to, struct place value);
void arm_jump_to_register(struct instruction *instruction, struct machine *machine, u8 number);
/* Moves the words of @first and, unless it is NO_REGISTER, @second. */
void arm_transfer(struct instruction *instruction, struct machine *machine,
		  const struct arm_transfer *transfer, u8 first, u8 second);
void arm_transfer_many(struct instruction *instruction, struct machine *machine,
		       const struct arm_transfer *transfer, u16 mask);

#endif
