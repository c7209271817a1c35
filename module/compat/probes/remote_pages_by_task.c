// SPDX-License-Identifier: GPL-2.0
/* This form lasted until 4.10, which is also when access_process_vm() was exported. */
#include <linux/mm.h>

long probe(struct page **page);
long probe(struct page **page)
{
	return get_user_pages_remote(current, current->mm, 0, 1, 0, page, NULL);
}
