// SPDX-License-Identifier: GPL-2.0
/* The page cache's tracepoints take a folio since 5.17. */
#include <linux/mm.h>
#include <trace/events/filemap.h>

void probe(void (*callback)(void *data, struct folio *folio));
void probe(void (*callback)(void *data, struct folio *folio))
{
	check_trace_callback_type_mm_filemap_add_to_page_cache(callback);
}
