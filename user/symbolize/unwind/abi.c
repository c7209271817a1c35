// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/abi.h"

const struct abi_layout abi_layouts[NR_ABIS] = {
	[ABI_X86_64] = {
		.word_size = 8, .nr_registers = 17,
		.pc = 16, .sp = 7, .fp = 6, .lr = NO_REGISTER,
		.preserved = 0xf0c8,		/* bx bp sp r12-r15 */
	},
	[ABI_I386] = {
		.word_size = 4, .nr_registers = 9,
		.pc = 8, .sp = 4, .fp = 5, .lr = NO_REGISTER,
		.preserved = 0xf8,		/* bx sp bp si di */
	},
	[ABI_ARM64] = {
		.word_size = 8, .nr_registers = 33,
		.pc = 32, .sp = 31, .fp = 29, .lr = 30,
		.preserved = 0xbff80000,	/* x19-x29 sp */
	},
	[ABI_ARM] = {
		.word_size = 4, .nr_registers = 17,
		.pc = ARM_PC, .sp = ARM_SP, .fp = ARM_FP, .lr = ARM_LR,
		.preserved = 0x2ff0,		/* r4-r11 sp */
	},
};
