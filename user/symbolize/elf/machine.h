/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A processor that computes with places instead of numbers.  After some
 * instructions, each register says how to get its value from the registers and
 * the stack as they were before them: which is what a rule is made of.
 */
#ifndef SYMBOLIZE_ELF_MACHINE_H
#define SYMBOLIZE_ELF_MACHINE_H

#include "symbolize/unwind/rule.h"

/* The base of a plain number. */
#define REGISTER_ZERO	(REGISTER_CFA + 1)
#define MAX_STORES	24

struct store {
	struct place address;
	struct place value;
};

struct machine {
	const struct abi_layout *abi;
	struct place registers[MAX_REGISTERS];
	struct store stores[MAX_STORES];
	u32 nr_stores;
	bool sp_was_reset;	/* from another register: the frame may vary in size */
};

#define NOWHERE ((struct place){ .kind = PLACE_UNKNOWN })

struct place place_plus(struct place place, s64 offset);
/* Both hold only of a PLACE_VALUE. */
bool place_is_based_on(struct place place, u8 base);
bool place_equal(struct place a, struct place b);

void machine_init(struct machine *machine, enum abi abi);
void machine_add(struct machine *machine, u8 to, u8 from, s64 offset);
struct place machine_load(const struct machine *machine, struct place address);
/* Stores a register, if it is one that a function saves for its caller. */
void machine_save(struct machine *machine, struct place address, u8 number);
void machine_push(struct machine *machine, struct place value);
struct place machine_pop(struct machine *machine);
/* Forgets the registers that a call may change. */
void machine_call(struct machine *machine);

/* Whether the stack pointer is anywhere but where it was at the start. */
bool machine_has_frame(const struct machine *machine);
/* The register that may be the frame pointer of a machine that started at an entry. */
u8 machine_frame_register(const struct machine *machine, bool *certain);

/* These three give the rule for the address at which... */

/* ...the machine started, if it now returns to @pc. */
bool machine_rule_by_return(const struct machine *machine, struct place pc, struct rule *rule);
/* ...it started, if @later holds where it is now. */
bool machine_rule_by_later(const struct machine *machine, const struct rule *later,
			   struct rule *rule);
/* ...it is now, if it started at the function's entry; @base leads to the frame. */
bool machine_rule_by_entry(const struct machine *machine, u8 base, struct rule *rule);

#endif
