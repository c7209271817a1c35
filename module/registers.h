/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_REGISTERS_H
#define TRAIL_REGISTERS_H

#include <linux/mm_types.h>
#include <linux/ptrace.h>

#include "uapi/pagetrail.h"

struct trail_registers {
	u16 abi;
	u16 count;
	u64 values[PAGETRAIL_MAX_REGISTERS];
};

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs);
unsigned long trail_kernel_argument(struct pt_regs *regs, unsigned int number);
unsigned long trail_untagged(unsigned long address);
unsigned long trail_vdso_address(const struct mm_struct *mm);
u64 trail_pointer_auth_mask(void);

#endif
