// SPDX-License-Identifier: GPL-2.0
/* Since 5.12, arm64 can map the pages around a fault as old. */
#include <linux/mm.h>

bool probe(struct page *page);
bool probe(struct page *page)
{
	return arch_wants_old_prefaulted_pte() && page->compound_head && test_bit(PG_head, &page->flags);
}
