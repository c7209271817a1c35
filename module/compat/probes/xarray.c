// SPDX-License-Identifier: GPL-2.0
/* The page cache has been an xarray since 4.20. */
#include <linux/fs.h>

void *probe(struct address_space *mapping, unsigned long *index);
void *probe(struct address_space *mapping, unsigned long *index)
{
	return xa_find(&mapping->i_pages, index, ULONG_MAX, XA_PRESENT);
}
