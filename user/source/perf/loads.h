/* SPDX-License-Identifier: GPL-2.0 */
/* Turns live samples of the page cache into events and counters, as the module would have. */
#ifndef SOURCE_PERF_LOADS_H
#define SOURCE_PERF_LOADS_H

#include "source/perf/causes.h"
#include "source/perf/paths.h"
#include "source/perf/tracing.h"
#include "source/spool.h"

struct loads_file {
	struct record_counters counters;
	bool seen;
	bool changed;		/* since its counters were last put */
};

struct loads {
	struct perf_translator *translator;
	struct spool *spool;
	u32 page_size;
	struct perf_causes causes;
	struct paths paths;

	VECTOR(struct loads_file) files;	/* by id */
	struct index page_groups;
	VECTOR(u64) resident;	/* for each of those, a bit for each page that the target loaded */

	/* One process's anonymous memory, as /proc gave it at that time. */
	struct areas anonymous;
	u32 anonymous_pid;
	u64 anonymous_ns;

	struct record_totals totals;
	u64 loaded_pages;
	u64 nr_faults;
	u64 nr_files;
};

/* Set the spool before the first sample. */
void loads_init(struct loads *loads, struct perf_translator *translator);
int loads_add(struct loads *loads, const struct perf_record *sample, const struct filemap_folio *folio);
/* Takes anyone's, and keeps the pages that the target loaded. */
int loads_delete(struct loads *loads, const struct perf_record *sample,
		 const struct filemap_folio *folio);
int loads_fault(struct loads *loads, const struct perf_record *sample, bool major);
/* Puts those that have changed, and the totals. */
int loads_put_counters(struct loads *loads);
void loads_deinit(struct loads *loads);

#endif
