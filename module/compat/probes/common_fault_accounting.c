// SPDX-License-Identifier: GPL-2.0
/* Since 5.9 common code counts faults, and is given the registers for that. */
#include <linux/mm.h>

int probe(struct vm_area_struct *vma, struct pt_regs *regs);
int probe(struct vm_area_struct *vma, struct pt_regs *regs)
{
	return handle_mm_fault(vma, 0, 0, regs);
}
