/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How to get the caller's registers at one address.  Every source of that
 * knowledge is translated to this one form, once, and then applied many times.
 */
#ifndef SYMBOLIZE_UNWIND_RULE_H
#define SYMBOLIZE_UNWIND_RULE_H

#include "base/index.h"
#include "symbolize/unwind/abi.h"

/* DWARF's canonical frame address, as if it were one more register. */
#define REGISTER_CFA MAX_REGISTERS

enum place_kind {
	PLACE_UNKNOWN,
	PLACE_VALUE,		/* it is register @base plus @offset */
	PLACE_SAVED,		/* it is in memory there */
	PLACE_COMPUTED,		/* it is the result of expression number @offset */
};

struct place {
	u8 kind;
	u8 base;
	u8 target;		/* in a rule, the register that it is for */
	bool is_dex_pc;		/* the value is where ART's interpreter is in the bytecode */
	s32 offset;
};

#define RULE_OUTERMOST	(1U << 0)	/* the thread began here */
#define RULE_SIGNAL	(1U << 1)	/* the "caller" was interrupted, and made no call */
#define RULE_INFERRED	(1U << 2)	/* no table says so: check what it yields */
#define RULE_GO_SWITCH	(1U << 3)	/* Go's runtime came here from another stack, or by a signal */

/* Registers that have no place keep their values.  The CFA's, if any, is first. */
struct rule {
	u32 flags;
	u32 nr_places;
	struct place places[MAX_REGISTERS + 1];
};

/* Returns the one copy that @rules keeps, which is cut short after its last place. */
const struct rule *rule_intern(struct index *rules, const struct rule *rule);
/* Returns false if @from is NULL. */
bool rule_copy(struct rule *to, const struct rule *from);
/* The frame pointer leads to the caller's, and then the return address.  False for ARM. */
bool rule_for_frame_record(enum abi abi, struct rule *rule);

static inline void rule_add(struct rule *rule, u8 target, struct place place)
{
	place.target = target;
	rule->places[rule->nr_places++] = place;
}

static inline struct place place_value(u8 base, s32 offset)
{
	return (struct place){ .kind = PLACE_VALUE, .base = base, .offset = offset };
}

static inline struct place place_saved(u8 base, s32 offset)
{
	return (struct place){ .kind = PLACE_SAVED, .base = base, .offset = offset };
}

#endif
