/* SPDX-License-Identifier: GPL-2.0 */
/* The registers that matter to a walk, by their numbers in a recording and in DWARF. */
#ifndef SYMBOLIZE_UNWIND_ABI_H
#define SYMBOLIZE_UNWIND_ABI_H

#include "recording/record.h"

#define MAX_REGISTERS	33
#define NO_REGISTER	0xff

#define ARM_THUMB_FP	7
#define ARM_FP		11
#define ARM_SP		13
#define ARM_LR		14
#define ARM_PC		15
#define ARM_CPSR	16
#define ARM_CPSR_THUMB	(1U << 5)

struct abi_layout {
	u8 word_size;
	u8 nr_registers;
	u8 pc;
	u8 sp;
	u8 fp;
	u8 lr;			/* or NO_REGISTER */
	u64 preserved;		/* a bit for each register that a call leaves as it was */
};

extern const struct abi_layout abi_layouts[NR_ABIS];

#endif
