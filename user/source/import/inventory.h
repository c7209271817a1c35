/* SPDX-License-Identifier: GPL-2.0 */
/* A first pass over a capture: what it holds, and which of its events are imported. */
#ifndef SOURCE_IMPORT_INVENTORY_H
#define SOURCE_IMPORT_INVENTORY_H

#include "source/import/data_file.h"
#include "source/import/inode_table.h"
#include "source/perf/tracing.h"

struct inventory_event {
	char *name;
	bool has_samples;
	bool has_counts;	/* in its own samples, or in those of its group's leader */
	bool lacks_fields;	/* in a sample, if it is a tracepoint */
	bool wanted;
};

/* A zeroed one is empty. */
struct inventory {
	struct perf_visitor visitor;
	struct perf_data *data;
	VECTOR(struct inventory_event) events;	/* as in @data */
	struct filemap_format filemap;		/* present if those are the wanted events */
	struct inode_table mapped;		/* the paths that mappings tell */

	u64 nr_samples;
	u64 first_ns;
	u32 pid;		/* of the first sample */
	u64 highest_address;	/* that a process has mapped */
	char *anchor_name;
	u64 anchor_address;
	u64 lost;
	u64 lost_by_event;	/* mostly the same losses, as perf sums them up at its end */
	bool has_kernel_frames;
	bool has_stacks;
	bool has_branches;	/* that are not a call stack */
	bool has_processor_trace;
	bool was_throttled;
};

/* @event is the name of the one to import, or NULL for the default. */
int inventory_take(struct inventory *inventory, struct perf_data *data, const char *event);
/* The names of the wanted events.  The caller frees them. */
char *inventory_wanted_names(const struct inventory *inventory);
/* Says what the capture lacks, and what of it is left out. */
void inventory_advise(const struct inventory *inventory, bool event_was_named);
void inventory_deinit(struct inventory *inventory);

#endif
