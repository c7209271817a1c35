// SPDX-License-Identifier: GPL-2.0
/* User registers and addresses, by architecture. */
#include <linux/sched.h>

#include "stacks/registers.h"

/* @order has each one's place in @regs, or is NULL if they come in order. */
static __always_inline void store(struct trail_registers *out, enum pagetrail_abi abi,
				  const struct pt_regs *regs, const u8 *order, unsigned int count)
{
	const unsigned long *words = (const unsigned long *)regs;
	unsigned int i;

	out->abi = abi;
	out->count = count;
	trail_unrolled(32)
	for (i = 0; i < count; i++)
		out->values[i] = words[order ? order[i] : i] & (trail_abi_is_narrow(abi) ? U32_MAX : ULONG_MAX);
}

#if defined(CONFIG_X86_64)

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs)
{
#define AT(name) (offsetof(struct pt_regs, name) / sizeof(long))
	static const u8 wide[] = {
		AT(ax), AT(dx), AT(cx), AT(bx), AT(si), AT(di), AT(bp), AT(sp), AT(r8), AT(r9),
		AT(r10), AT(r11), AT(r12), AT(r13), AT(r14), AT(r15), AT(ip),
	};
	static const u8 narrow[] = {
		AT(ax), AT(cx), AT(dx), AT(bx), AT(sp), AT(bp), AT(si), AT(di), AT(ip),
	};
#undef AT

	if (user_64bit_mode(regs))
		store(out, PAGETRAIL_ABI_X86_64, regs, wide, ARRAY_SIZE(wide));
	else
		store(out, PAGETRAIL_ABI_I386, regs, narrow, ARRAY_SIZE(narrow));
}

#elif defined(CONFIG_ARM64)

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs)
{
	if (compat_user_mode(regs)) {
		store(out, PAGETRAIL_ABI_ARM, regs, NULL, 15);
		out->values[out->count++] = (u32)regs->pc;
		out->values[out->count++] = (u32)regs->pstate;
	} else {
		store(out, PAGETRAIL_ABI_ARM64, regs, NULL, 31);
		out->values[out->count++] = regs->sp;
		out->values[out->count++] = regs->pc;
	}
}

#else

void trail_registers_read(struct trail_registers *out, struct pt_regs *regs)
{
	store(out, PAGETRAIL_ABI_ARM, regs, NULL, 17);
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
