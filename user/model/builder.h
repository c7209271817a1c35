/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a model of records, which come from a file or straight from a capture. */
#ifndef MODEL_BUILDER_H
#define MODEL_BUILDER_H

#include "model/crashes.h"
#include "model/entries.h"
#include "model/growth.h"
#include "model/pages.h"
#include "model/use.h"

/* A file id of the recording's.  Several can be one file of the model's. */
struct source_file {
	bool known;
	u32 file;
	struct record_counters counters;
};

struct builder {
	struct record_sink sink;
	struct model *model;
	const char *name;		/* of the recording, for messages */
	struct model_options options;
	bool counters_only;		/* no events will come, and none are missed */
	u64 latest_ns;			/* if known beforehand, to divide the time by */

	u64 start_ns;
	u32 seen;
	u32 end_flags;
	struct record_totals totals;
	VECTOR(struct source_file) source_files;
	VECTOR(u32) frames;		/* the recording's ids, less one, to the model's */
	VECTOR(u32) stacks;
	struct index file_index;
	struct index function_index;
	struct index stack_index;
	struct index cell_index;
	struct index eviction_index;
	struct index tid_index;
	VECTOR(u32) tid_threads;	/* the latest holder of each tid */
	u32 lost_thread;
	VECTOR(struct entry_map) entry_maps;	/* by the model's file */
	struct page_map pages;
	struct use use;
	struct growth growth;
	struct crashes crashes;
};

void builder_init(struct builder *builder, struct model *model, const char *name);
/* Completes the model after the last record. */
void builder_complete(struct builder *builder);
void builder_deinit(struct builder *builder);

/* For the other parts of the model. */
const char *builder_text(struct builder *builder, const char *format, ...) PRINTF_LIKE(2, 3);
u64 builder_time(const struct builder *builder, u64 time_ns);
u32 builder_thread(struct builder *builder, u32 pid, u32 tid);
/* For an event whose time, file and stack are the model's. */
u32 builder_event_cell(struct builder *builder, const struct record *event);
u32 builder_lost_cell(struct builder *builder, u32 file);
u64 *builder_values(struct builder *builder, u32 cell);
void builder_span(struct builder *builder, enum span_kind kind, const struct record *event, u64 index,
		  u64 pages);

#endif
