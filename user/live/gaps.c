// SPDX-License-Identifier: GPL-2.0
#include "live/gaps.h"

#include "base/strbuf.h"
#include "base/units.h"

#define LOADS		(1U << COLUMN_LOADED | 1U << COLUMN_LOADED_RATE)
#define EVICTIONS	(1U << COLUMN_EVICTED | 1U << COLUMN_EVICTED_RATE | 1U << COLUMN_RESIDENT)
#define FAULTS		(1U << COLUMN_FAULTS | 1U << COLUMN_FAULT_RATE | 1U << COLUMN_MAJOR | \
			 1U << COLUMN_WAIT)

struct gaps gaps_find(const struct pagetrail_status *status)
{
	const struct gaps possible = { .items = {
		{ status->untracked_processes, "process_table_full", "child processes not followed",
		  "[\"add\", \"delete\", \"fault\"]", LOADS | EVICTIONS | FAULTS | 1U << COLUMN_READ_WAIT },
		{ status->untracked_pages, "pool_full", "pages whose eviction is not seen",
		  "[\"delete\"]", EVICTIONS },
		{ status->unresolved_faults, "unresolved_faults", "faults on an unknown mapping",
		  "[\"fault\"]", FAULTS },
		{ status->late_cpus, "cpu_online", "CPUs that came online", "[\"fault\"]", FAULTS },
	} };
	struct gaps gaps = {};

	for (size_t i = 0; i < ARRAY_SIZE(possible.items); i++)
		if (possible.items[i].count)
			gaps.items[gaps.count++] = possible.items[i];
	return gaps;
}

char *gaps_describe(const struct gaps *gaps)
{
	struct strbuf text = {};

	for (size_t i = 0; i < gaps->count; i++) {
		strbuf_join(&text, "; ", gaps->items[i].what);
		strbuf_join(&text, ": ", format_count(gaps->items[i].count).text);
	}
	return gaps->count ? strbuf_take(&text) : NULL;
}
