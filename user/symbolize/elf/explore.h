/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a machine along every path from an address.  Compilers keep the frame the
 * same on all paths through an instruction, so any one of them will do, and no
 * condition needs its value.  The one trap is a call that never returns: what
 * follows that is some other function, or data.
 */
#ifndef SYMBOLIZE_ELF_EXPLORE_H
#define SYMBOLIZE_ELF_EXPLORE_H

#include "symbolize/elf/binary.h"
#include "symbolize/elf/isa.h"
#include "symbolize/elf/table.h"

struct code {
	struct binary *binary;
	enum abi abi;
	u64 address;
	bool thumb;
	bool after_call;	/* the address is a return address */
};

struct path {
	struct code at;
	struct machine machine;
	bool called;		/* it has gone past a call */

	u8 it_state;		/* Thumb: the conditions of the coming instructions */
	u8 assumed;		/* the condition that is taken to hold */
	bool had_frame;
	struct place sp_at_call;
};

enum verdict {
	GO_ON,
	END_PATH,
	END_ALL,
};

/* Any of these may be NULL.  Paths with fewer calls on them come first. */
struct observer {
	/* Before each instruction. */
	enum verdict (*at_instruction)(struct observer *observer, const struct path *path);
	/* With the path at the return address, and the machine as at the call. */
	void (*at_call)(struct observer *observer, const struct path *path);
	/* At a jump through a pointer that seems to stay in the function. */
	void (*at_switch)(struct observer *observer, const struct path *path);
	/* At a return, or a jump to a function that will make it. */
	enum verdict (*at_return)(struct observer *observer, const struct path *path,
				  struct place pc);
};

const struct isa *code_isa(const struct code *code);

void explore(const struct code *from, struct observer *observer);
/* Where the code from @from on first ends or jumps away, or else @limit. */
u64 explore_straight(const struct code *from, u64 limit);

#endif
