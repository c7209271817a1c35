/* SPDX-License-Identifier: GPL-2.0 */
/* Loads, evictions and faults from perf events, for a kernel that does not have the module. */
#ifndef SOURCE_PERF_PAGE_CACHE_H
#define SOURCE_PERF_PAGE_CACHE_H

#include "source/source.h"

extern const struct source_type page_cache_source;

/* Why it cannot work here, with the way out; or NULL.  Prints nothing. */
const char *page_cache_problem(void);

#endif
