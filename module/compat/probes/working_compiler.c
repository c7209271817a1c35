// SPDX-License-Identifier: GPL-2.0
/* Passes on every kernel, so that a broken toolchain does not read as an old kernel. */
#include <linux/mm.h>

unsigned long probe(struct vm_area_struct *vma);
unsigned long probe(struct vm_area_struct *vma)
{
	return vma_pages(vma);
}
