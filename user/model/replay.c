// SPDX-License-Identifier: GPL-2.0
/* Follows each page through the events, and charges its fate to the load that brought it. */
#include "model/replay.h"

static void evict(struct builder *builder, struct page *page)
{
	u64 *values = builder_values(builder, page->cell);

	values[FIELD_EVICTED] += builder->model->page_size;
	values[FIELD_RESIDENT] -= builder->model->page_size;
	use_judge(builder, page);
	page->resident = false;
	page->was_evicted = true;
}

static bool replay_add(struct builder *builder, const struct record *record)
{
	const struct record_event *event = &record->event;
	u32 page_size = builder->model->page_size, cell = builder_event_cell(builder, record);
	u64 *values;

	use_before_add(builder, record);
	values = builder_values(builder, cell);
	values[FIELD_LOADED] += (u64)event->pages * page_size;
	values[FIELD_RESIDENT] += (u64)event->pages * page_size;
	/* The offsets of many files mean nothing together. */
	if (builder->model->files.items[event->file].kind == FILE_OTHER)
		return true;

	builder_span(builder, SPAN_LOADED, record, event->index, event->pages);
	for (u64 index = event->index; index < event->index + event->pages; index++) {
		struct page *page = page_map_get(&builder->pages, event->file, index);

		if (!page)
			return false;
		/* Its delete was lost. */
		if (page->resident)
			evict(builder, page);
		if (page->was_evicted)
			values[FIELD_RELOADED] += page_size;
		use_add(builder, record, index, page);
		page->cell = cell;
		page->resident = true;
	}
	return true;
}

/* Which task kswapd is, says nothing that its cause does not. */
static void count_eviction(struct builder *builder, const struct record_event *event)
{
	struct model *model = builder->model;
	bool has_task = event->cause != CAUSE_KSWAPD;
	u32 thread = builder_thread(builder, event->pid, event->tid);
	const char *task = has_task ? model->threads.items[thread].name : "";
	u32 entry = entries_find(builder, event->file, event->index, NULL);
	const u64 key[] = {
		event->file, event->cause, has_task ? event->pid : 0, (uintptr_t)task, entry,
	};
	u32 id = index_add(&builder->eviction_index, key, sizeof(key), NULL);
	struct model_eviction *eviction = vector_at(&model->evictions, id);

	eviction->file = event->file;
	eviction->entry = entry;
	eviction->cause = event->cause;
	eviction->task = task;
	eviction->pid = key[2];
	eviction->bytes += (u64)event->pages * model->page_size;
}

static bool replay_delete(struct builder *builder, const struct record *record)
{
	const struct record_event *event = &record->event;

	count_eviction(builder, event);
	builder_span(builder, SPAN_EVICTED, record, event->index, event->pages);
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

/* Replays the part in each entry of an archive as an event of its own. */
static bool replay_by_entry(struct builder *builder, const struct record *record,
			    bool (*replay)(struct builder *builder, const struct record *record))
{
	u64 end = record->event.index + record->event.pages, part_end;
	struct record part = *record;

	for (; part.event.index < end; part.event.index += part.event.pages) {
		entries_find(builder, part.event.file, part.event.index, &part_end);
		part.event.pages = min(part_end, end) - part.event.index;
		if (!replay(builder, &part))
			return false;
	}
	return true;
}

static bool replay_fault(struct builder *builder, const struct record *record)
{
	u32 cell = builder_event_cell(builder, record);
	u64 *values = builder_values(builder, cell);

	values[record->event.flags & EVENT_MAJOR ? FIELD_MAJOR_FAULTS : FIELD_MINOR_FAULTS]++;
	values[FIELD_FAULT_WAIT] += record->event.value;
	return use_fault(builder, record, cell);
}

static void replay_sample(struct builder *builder, const struct record *record)
{
	u64 *values = builder_values(builder, builder_event_cell(builder, record));

	values[FIELD_CPU] += record->event.value;
	values[FIELD_SAMPLES]++;
}

bool replay_event(struct builder *builder, const struct record *record)
{
	/* An event makes two cells at most, for each entry. */
	if (builder->model->cells.count + 2ULL * RECORD_MAX_FILES > PAGE_MAX_CELLS)
		return false;

	switch (record->type) {
	case RECORD_ADD:
		return replay_by_entry(builder, record, replay_add);
	case RECORD_DELETE:
		return replay_by_entry(builder, record, replay_delete);
	case RECORD_FAULT:
		return replay_fault(builder, record);
	case RECORD_ACCESS:
		return use_access(builder, record);
	case RECORD_POPULATE:
		return use_reach(builder, record->event.file, record->event.index,
				 record->event.index + record->event.pages);
	case RECORD_UNRESOLVED:
		builder->use.doubts++;
		return true;
	case RECORD_ANON:
		growth_put_anon(builder, record);
		return true;
	case RECORD_SIGNAL:
		crashes_put_signal(builder, record);
		return true;
	case RECORD_SAMPLE:
		replay_sample(builder, record);
		return true;
	default:
		return true;
	}
}
