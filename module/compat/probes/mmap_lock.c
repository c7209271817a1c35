// SPDX-License-Identifier: GPL-2.0
/* mmap_sem became mmap_lock in 5.8. */
#include <linux/mm.h>

bool probe(struct mm_struct *mm);
bool probe(struct mm_struct *mm)
{
	return mmap_read_trylock(mm);
}
