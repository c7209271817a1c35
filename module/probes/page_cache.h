/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_PAGE_CACHE_H
#define TRAIL_PAGE_CACHE_H

#include "probes/context.h"

/* Before the first add, and after the last has returned. */
int trail_page_cache_init(void);
void trail_page_cache_destroy(void);

void trail_page_cache_add(struct trail_probes *probes, struct address_space *mapping, pgoff_t index,
			  unsigned int pages);
void trail_page_cache_delete(struct trail_probes *probes, struct inode *inode, pgoff_t index,
			     unsigned int pages, bool uptodate);

#endif
