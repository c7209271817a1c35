// SPDX-License-Identifier: GPL-2.0
/* User registers and addresses, by architecture. */
#include <linux/sched.h>

#include "stacks/registers.h"

static void store(struct trail_registers *out, enum pagetrail_abi abi, const unsigned long *values,
		  unsigned int count)
{
	unsigned int i;

	out->abi = abi;
	out->count = count;
	for (i = 0; i < count; i++)
		out->values[i] = trail_abi_is_narrow(abi) ? (u32)values[i] : values[i];
}

#if defined(CONFIG_X86_64)

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs)
{
	if (user_64bit_mode(regs)) {
		const unsigned long values[] = {
			regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp,
			regs->sp, regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13,
			regs->r14, regs->r15, regs->ip,
		};

		store(out, PAGETRAIL_ABI_X86_64, values, ARRAY_SIZE(values));
	} else {
		const unsigned long values[] = {
			regs->ax, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp, regs->si,
			regs->di, regs->ip,
		};

		store(out, PAGETRAIL_ABI_I386, values, ARRAY_SIZE(values));
	}
}

#elif defined(CONFIG_ARM64)

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs)
{
	const unsigned long *general = (const unsigned long *)regs->regs;

	if (compat_user_mode(regs)) {
		store(out, PAGETRAIL_ABI_ARM, general, 15);
		out->values[out->count++] = (u32)regs->pc;
		out->values[out->count++] = (u32)regs->pstate;
	} else {
		store(out, PAGETRAIL_ABI_ARM64, general, 31);
		out->values[out->count++] = regs->sp;
		out->values[out->count++] = regs->pc;
	}
}

#else

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs)
{
	store(out, PAGETRAIL_ABI_ARM, (const unsigned long *)regs->uregs, 17);
}

#endif

unsigned long trail_vdso_address(const struct mm_struct *mm)
{
#if defined(CONFIG_ARM) && !defined(CONFIG_VDSO)
	return 0;
#else
	return (__force unsigned long)mm->context.vdso;
#endif
}

/* Clearing these bits is harmless where nothing signs pointers. */
u64 trail_pointer_auth_mask(void)
{
#ifdef CONFIG_ARM64
	return GENMASK_ULL(54, 0) & ~(TASK_SIZE_64 - 1);
#else
	return 0;
#endif
}
