/* SPDX-License-Identifier: GPL-2.0 */
/* Fills the model's tables of files, code, threads and cells, with one row for each distinct thing. */
#ifndef MODEL_TABLES_H
#define MODEL_TABLES_H

#include "model/entries.h"
#include "model/tasks.h"

struct tables {
	struct model *model;
	struct model_options options;
	struct tasks tasks;
	u64 start_ns;
	u32 seen;

	/* From the recording's ids to the model's. */
	VECTOR(u32) files;	/* the model's id plus one; several can be one file */
	VECTOR(u32) frames;
	VECTOR(u32) stacks;
	struct entries entries;

	struct lookup file_lookup;
	struct index function_index;
	struct index stack_index;
	struct lookup cell_lookup;
	u32 lost_thread;	/* these three are NO_ID until they are needed */
	u32 initial_thread;
	u32 lost_stack;
};

void tables_init(struct tables *tables, struct model *model);
/* Frees all but what tables_translate() and the entries need. */
void tables_shrink(struct tables *tables);
void tables_deinit(struct tables *tables);

/* False means that the record makes no sense. */
bool tables_put_file(struct tables *tables, const struct record_file *file);
bool tables_put_entry(struct tables *tables, const struct record_entry *entry);
void tables_put_library(struct tables *tables, const struct record_library *library);
bool tables_put_frame(struct tables *tables, const struct record_frame *frame);
bool tables_put_stack(struct tables *tables, const struct record_stack *stack);

/* The model's id for one of the recording's, or NO_ID. */
u32 tables_file(const struct tables *tables, u32 id);
u64 tables_time(const struct tables *tables, u64 time_ns);
u32 tables_slice(const struct tables *tables, u64 model_time_ns);
/* Gives an event the model's time, file and stack, where NO_ID is none. */
bool tables_translate(const struct tables *tables, struct record *event);

/* A stack of one frame that is no code. */
u32 tables_root_stack(struct tables *tables, enum frame_kind kind, const char *name);
u32 tables_lost_stack(struct tables *tables);
/* The cell with the same file, thread, stack, slice, cause and entry as @key. */
u32 tables_cell(struct tables *tables, const struct model_cell *key);
/* For a translated event. */
u32 tables_event_cell(struct tables *tables, const struct record *record);
u32 tables_lost_cell(struct tables *tables, u32 file);
/* For what a file had in the cache at the start. */
u32 tables_initial_cell(struct tables *tables, u32 file, u32 slice);

static inline void tables_add(struct tables *tables, u32 cell, enum field field, u64 amount)
{
	cell_add(&tables->model->cells.items[cell], field, amount);
}

#endif
