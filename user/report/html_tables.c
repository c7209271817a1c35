// SPDX-License-Identifier: GPL-2.0
#include "report/html_tables.h"

#include "base/memory.h"
#include "model/culprit.h"
#include "model/leaks.h"
#include "report/names.h"

/* Of a vector whose items belong to files: those that pass the filter. */
#define for_each_selected(item, selection, vector) \
	vector_for_each(item, &(selection)->model->vector) \
		if (selection_has_file(selection, finest_file(item)))

/* NO_ID if it is the stack's own function, which makes long runs of repeats. */
static u32 asker_of(const struct model *model, const struct model_stack *stack, bool of_heap)
{
	u32 id = stack - model->stacks.items;
	u32 asker = model_asking_function(model, of_heap ? leaks_skip_wrappers(model, id) : id);

	return asker == stack->function ? NO_ID : asker;
}

static void write_stacks(struct html_stream *stream, const struct model *model, u32 field_set)
{
#define STACKS vector_for_each(stack, &model->stacks)

	html_open(stream, "stacks", '{');
	HTML_COLUMN(stream, "up", STACKS,
		    stack->parent == NO_ID ? 0 : (u32)(stack - model->stacks.items) - stack->parent);
	HTML_COLUMN(stream, "function", STACKS, stack->function);
	HTML_ID_COLUMN(stream, "asker", STACKS, asker_of(model, stack, false));
	if (field_set & HEAP_FIELDS)
		HTML_ID_COLUMN(stream, "allocator", STACKS, asker_of(model, stack, true));
	html_close(stream, '}');
}

static void write_cells(struct html_stream *stream, const struct selection *sides, size_t nr_sides,
			u32 field_set)
{
#define CELLS for (size_t side = 0; side < nr_sides; side++) vector_for_each(cell, &sides[side].cells)

	html_open(stream, "cells", '{');
	HTML_ID_COLUMN(stream, "file", CELLS, finest_file(*cell));
	HTML_COLUMN(stream, "thread", CELLS, (*cell)->thread);
	HTML_COLUMN(stream, "stack", CELLS, (*cell)->stack);
	HTML_COLUMN(stream, "slice", CELLS, (*cell)->slice);
	HTML_COLUMN(stream, "cause", CELLS, (*cell)->cause);
	if (nr_sides > 1)
		HTML_COLUMN(stream, "after", CELLS, side);

	html_open(stream, "values", '{');
	for (int field = 0; field < NR_FIELDS; field++)
		if (field_set & FIELD_BIT(field))
			HTML_COLUMN(stream, fields[field].name, CELLS, cell_value(*cell, field));
	html_close(stream, '}');
	html_close(stream, '}');
}

static u32 slice_at(const struct model *model, u64 time_ns)
{
	if (time_ns == NEVER || !model->slice_ns)
		return NO_ID;
	return min(time_ns / model->slice_ns, model->nr_slices - 1);
}

static void write_ranges(struct html_stream *stream, const struct selection *selection)
{
#define RANGES for_each_selected(range, selection, ranges) \
	if ((!selection->stacks || selection->stacks[range->stack]) && \
	    selection->processes[model->threads.items[range->thread].process])

	const struct model *model = selection->model;

	html_open(stream, "ranges", '{');
	HTML_COLUMN(stream, "file", RANGES, finest_file(range));
	HTML_COLUMN(stream, "page", RANGES, range->offset / model->page_size);
	HTML_COLUMN(stream, "pages", RANGES, range->size / model->page_size);
	HTML_COLUMN(stream, "thread", RANGES, range->thread);
	HTML_COLUMN(stream, "stack", RANGES, range->stack);
	HTML_ID_COLUMN(stream, "slice", RANGES, slice_at(model, range->load_ns));
	HTML_ID_COLUMN(stream, "evictionSlice", RANGES, slice_at(model, range->evict_ns));
	HTML_COLUMN(stream, "loaded", RANGES, range->loaded);
	HTML_COLUMN(stream, "used", RANGES, range->used);
	HTML_COLUMN(stream, "maybe-used", RANGES, range->maybe_used);
	HTML_COLUMN(stream, "unused", RANGES, range->unused);
	HTML_COLUMN(stream, "evicted", RANGES, range->evicted);
	html_close(stream, '}');
}

/* Writes the task's name into the open list when it first comes, and returns its place there. */
static u32 evictor_of(struct html_stream *stream, struct index *evictors,
		      const struct model_eviction *eviction)
{
	const u64 key[] = { (uintptr_t)eviction->task, eviction->pid };
	bool added;
	u32 id = index_add(evictors, key, sizeof(key), &added);

	if (added) {
		AUTO_FREE char *name = xasprintf("%s (%u)", eviction->task, eviction->pid);

		html_text(stream, NULL, *eviction->task ? name : "");
	}
	return id;
}

static void write_evictions(struct html_stream *stream, const struct selection *selection)
{
#define EVICTIONS for (int at_start = 0; at_start <= 1; at_start++) \
	vector_for_each(eviction, at_start ? &model->initial_evictions : &model->evictions) \
		if (selection_has_eviction(selection, eviction))

	const struct model *model = selection->model;
	struct index evictors = {};

	html_open(stream, "evictors", '[');
	EVICTIONS
		evictor_of(stream, &evictors, eviction);
	html_close(stream, ']');

	html_open(stream, "evictions", '{');
	HTML_ID_COLUMN(stream, "file", EVICTIONS, finest_file(eviction));
	HTML_ID_COLUMN(stream, "thread", EVICTIONS, eviction->thread);
	HTML_COLUMN(stream, "slice", EVICTIONS, eviction->slice);
	HTML_COLUMN(stream, "cause", EVICTIONS, eviction->cause);
	HTML_COLUMN(stream, "evictor", EVICTIONS, evictor_of(stream, &evictors, eviction));
	HTML_COLUMN(stream, "bytes", EVICTIONS, eviction->bytes);
	HTML_COLUMN(stream, "atStart", EVICTIONS, at_start);
	html_close(stream, '}');
	index_free(&evictors);
}

static void write_memory(struct html_stream *stream, const struct model *model)
{
#define SAMPLES vector_for_each(sample, &model->memory)

	html_open(stream, "memory", '{');
	HTML_COLUMN(stream, "timeNs", SAMPLES, sample->time_ns);
	HTML_COLUMN(stream, "file", SAMPLES, sample->file_rss);
	HTML_COLUMN(stream, "anon", SAMPLES, sample->anon_rss);
	HTML_COLUMN(stream, "shared", SAMPLES, sample->shared_rss);
	HTML_COLUMN(stream, "addressSpace", SAMPLES, sample->address_space);
	html_close(stream, '}');
}

static void write_heap(struct html_stream *stream, const struct model *model)
{
	html_open(stream, "heap", '{');
	HTML_COLUMN(stream, "timeNs", vector_for_each(point, &model->heap), point->time_ns);
	HTML_COLUMN(stream, "live", vector_for_each(point, &model->heap), point->live);
	html_close(stream, '}');
}

void html_write_tables(struct html_stream *stream, const struct selection *sides, size_t nr_sides,
		       u32 field_set)
{
	write_stacks(stream, sides->model, field_set);
	write_cells(stream, sides, nr_sides, field_set);
	write_ranges(stream, sides);
	write_evictions(stream, sides);
	write_memory(stream, sides->model);
	write_heap(stream, sides->model);
}
