// SPDX-License-Identifier: GPL-2.0
/* Since 6.1, a migration entry keeps the access flag. */
#include <linux/swap.h>
#include <linux/swapops.h>

swp_entry_t probe(swp_entry_t entry);
swp_entry_t probe(swp_entry_t entry)
{
	return make_migration_entry_young(entry);
}
