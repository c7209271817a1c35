// SPDX-License-Identifier: GPL-2.0
/* Follows each page through the events, and charges its fate to the load that brought it. */
#include "model/replay.h"

static u64 *values_of(struct builder *builder, u32 cell)
{
	return builder->model->cells.items[cell].values;
}

static u32 cell_of(struct builder *builder, const struct record *record)
{
	const struct record_event *event = &record->event;
	const struct model *model = builder->model;

	return builder_cell(builder, &(struct model_cell){
		.file = event->file,
		.thread = builder_thread(builder, event->pid, event->tid),
		.stack = event->stack,
		.slice = min(record->time_ns / model->slice_ns, model->nr_slices - 1),
		.cause = event->cause,
	});
}

static void add_span(struct builder *builder, enum span_kind kind, const struct record *record)
{
	struct model *model = builder->model;

	if (builder->options.spans)
		*vector_push(&model->spans) = (struct model_span){
			.file = record->event.file,
			.kind = kind,
			.time_ns = record->time_ns,
			.offset = record->event.index * model->page_size,
			.bytes = (u64)record->event.pages * model->page_size,
		};
}

static void evict(struct builder *builder, struct page *page)
{
	u64 *values = values_of(builder, page->cell);

	values[FIELD_EVICTED] += builder->model->page_size;
	values[FIELD_RESIDENT] -= builder->model->page_size;
	page->resident = false;
	page->was_evicted = true;
}

static bool replay_add(struct builder *builder, const struct record *record)
{
	const struct record_event *event = &record->event;
	u32 page_size = builder->model->page_size, cell = cell_of(builder, record);
	u64 *values = values_of(builder, cell);

	values[FIELD_LOADED] += (u64)event->pages * page_size;
	values[FIELD_RESIDENT] += (u64)event->pages * page_size;
	/* The offsets of many files mean nothing together. */
	if (builder->model->files.items[event->file].kind == FILE_OTHER)
		return true;

	add_span(builder, SPAN_LOADED, record);
	for (u32 i = 0; i < event->pages; i++) {
		struct page *page = page_map_get(&builder->pages, event->file, event->index + i);

		if (!page || cell >= PAGE_MAX_CELLS)
			return false;
		/* Its delete was lost. */
		if (page->resident)
			evict(builder, page);
		if (page->was_evicted)
			values[FIELD_RELOADED] += page_size;
		page->cell = cell;
		page->resident = true;
	}
	return true;
}

static bool replay_delete(struct builder *builder, const struct record *record)
{
	const struct record_event *event = &record->event;

	add_span(builder, SPAN_EVICTED, record);
	for (u32 i = 0; i < event->pages; i++) {
		struct page *page = page_map_get(&builder->pages, event->file, event->index + i);

		if (!page)
			return false;
		/* If its add was lost, the counters will account for both. */
		if (page->resident)
			evict(builder, page);
		page->was_evicted = true;
	}
	return true;
}

static bool replay_fault(struct builder *builder, const struct record *record)
{
	u64 *values = values_of(builder, cell_of(builder, record));

	values[record->event.flags & EVENT_MAJOR ? FIELD_MAJOR_FAULTS : FIELD_MINOR_FAULTS]++;
	values[FIELD_FAULT_WAIT] += record->event.value;
	return true;
}

bool replay_event(struct builder *builder, const struct record *record)
{
	switch (record->type) {
	case RECORD_ADD:
		return replay_add(builder, record);
	case RECORD_DELETE:
		return replay_delete(builder, record);
	case RECORD_FAULT:
		return replay_fault(builder, record);
	default:
		return true;
	}
}
