/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_REGISTERS_H
#define TRAIL_REGISTERS_H

#include "compat/compat.h"
#include "uapi/pagetrail.h"

/* Of any ABI that this kernel runs. */
#define TRAIL_MOST_REGISTERS (IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_ARM) ? 17 : PAGETRAIL_MAX_REGISTERS)

struct trail_registers {
	u16 abi;
	u16 count;
	u64 values[TRAIL_MOST_REGISTERS];
};

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs);
unsigned long trail_vdso_address(const struct mm_struct *mm);
u64 trail_pointer_auth_mask(void);

static inline bool trail_abi_is_narrow(enum pagetrail_abi abi)
{
	return abi == PAGETRAIL_ABI_I386 || abi == PAGETRAIL_ABI_ARM;
}

/* arm64 ignores an address's top byte, and HWASan and MTE put a tag there. */
static inline unsigned long trail_untagged(unsigned long address)
{
	return IS_ENABLED(CONFIG_ARM64) ? address & (ULONG_MAX >> 8) : address;
}

#endif
