// SPDX-License-Identifier: GPL-2.0
#include "model/replay.h"

/* Beside two for each file.  Later evictions are summed by file and cause only. */
#define MAX_EVICTION_ROWS 65536

static u64 page_size(const struct replay *replay)
{
	return replay->tables->model->page_size;
}

/* It never held data, so it is taken out of what was loaded. */
static void count_past_end(struct replay *replay, const struct page *page)
{
	struct tables *tables = replay->tables;

	tables_add(tables, page->cell, FIELD_PAST_END, page_size(replay));
	tables_add(tables, page->cell, FIELD_LOADED, -page_size(replay));
	tables_add(tables, page->cell, FIELD_RESIDENT, -page_size(replay));
	if (page->flags & PAGE_WAS_EVICTED)
		tables_add(tables, page->cell, FIELD_RELOADED, -page_size(replay));
}

/* Whether this is one of the pages that the counters say were dropped past the end, unseen. */
static bool take_lost_past_end(struct replay *replay, u32 file, u64 index, const struct page *page)
{
	struct file_facts *lost = file_facts_of(replay->use.facts, file);

	if (!lost || !lost->past_end_pages || page->flags & PAGE_USED ||
	    index * page_size(replay) < replay->tables->model->files.items[file].size)
		return false;
	lost->past_end_pages--;
	return true;
}

static void drop_past_end(struct replay *replay, const struct record *record, struct page *page)
{
	count_past_end(replay, page);
	changes_take_back(&replay->changes, record);
	page->flags &= PAGE_EVER_USED | PAGE_WAS_EVICTED;
}

static void evict(struct replay *replay, u64 index, struct page *page, u64 time_ns)
{
	struct tables *tables = replay->tables;
	u32 slice = tables_slice(tables, time_ns), cell = page->cell;

	if (tables->model->cells.items[cell].slice != slice) {
		struct model_cell key = tables->model->cells.items[cell];

		key.slice = slice;
		cell = tables_cell(tables, &key);
	}
	tables_add(tables, cell, FIELD_EVICTED, page_size(replay));
	tables_add(tables, page->cell, FIELD_RESIDENT, -page_size(replay));
	use_judge(&replay->use, index, page, time_ns);
	page->flags = (page->flags & (PAGE_EVER_USED | PAGE_PASSED)) | PAGE_WAS_EVICTED;
}

static bool replay_add(struct replay *replay, const struct record *record)
{
	const struct record_event *event = &record->event;
	struct tables *tables = replay->tables;
	u32 *first_loader = &tables->model->files.items[event->file].first_loader;
	u32 cell = tables_event_cell(tables, record);

	use_before_add(&replay->use, record);
	tables_add(tables, cell, FIELD_LOADED, event->pages * page_size(replay));
	tables_add(tables, cell, FIELD_RESIDENT, event->pages * page_size(replay));
	/* The offsets of many files mean nothing together. */
	if (tables->model->files.items[event->file].kind == FILE_OTHER)
		return true;

	if (!*first_loader)
		*first_loader = cell_process(tables->model, &tables->model->cells.items[cell]) + 1;
	changes_count(&replay->changes, record);
	for (u64 index = event->index; index < event->index + event->pages; index++) {
		struct page *page = page_map_get(&replay->use.pages, event->file, index);
		u16 awaited;

		if (!page)
			return false;
		awaited = page->flags & (PAGE_AWAITED | PAGE_AWAITED_UNENDED);
		/* If it is resident already, its DELETE was lost. */
		if (page->flags & PAGE_RESIDENT && take_lost_past_end(replay, event->file, index, page))
			drop_past_end(replay, record, page);
		else if (page->flags & PAGE_RESIDENT)
			evict(replay, index, page, record->time_ns);
		page->flags |= awaited;
		if (page->flags & PAGE_WAS_EVICTED)
			tables_add(tables, cell, FIELD_RELOADED, page_size(replay));
		use_add(&replay->use, record, index, page, cell);
	}
	return true;
}

static void count_eviction(struct replay *replay, const struct record *record, u32 loader, u64 pages)
{
	const struct record_event *event = &record->event;
	struct tables *tables = replay->tables;
	struct model *model = tables->model;
	bool is_initial = record->type == RECORD_INITIAL_DELETE;
	__auto_type list = is_initial ? &model->initial_evictions : &model->evictions;
	bool full = list->count >= MAX_EVICTION_ROWS + 2 * model->files.count;
	/* Which task kswapd is, says nothing that its cause does not. */
	bool has_task = event->cause != CAUSE_KSWAPD && !full;
	u32 thread = tasks_thread(&tables->tasks, event->pid, event->tid);
	const struct model_eviction row = {
		.file = event->file,
		.cause = event->cause,
		.task = has_task ? model->threads.items[thread].name : "",
		.pid = has_task ? model->threads.items[thread].pid : 0,
		.entry = entries_find(&tables->entries, event->file, event->index, NULL),
		.thread = full ? NO_ID : loader,
		.slice = tables_slice(tables, record->time_ns),
	};
	const u64 key[] = {
		(u64)row.file << 32 | row.entry, (u64)row.cause << 32 | row.pid,
		(u64)row.thread << 32 | row.slice, (uintptr_t)row.task,
	};
	bool added;
	u32 id = index_add(&replay->eviction_indexes[is_initial], key, sizeof(key), &added);

	if (added)
		*vector_push(list) = row;
	list->items[id].bytes += pages * model->page_size;
}

static bool replay_delete(struct replay *replay, const struct record *record)
{
	const struct record_event *event = &record->event;
	struct tables *tables = replay->tables;
	u32 run_loader = NO_ID, run = 0;

	changes_count(&replay->changes, record);
	for (u64 index = event->index; index < event->index + event->pages; index++) {
		struct page *page = page_map_get(&replay->use.pages, event->file, index);
		u32 loader = NO_ID;

		if (!page)
			return false;
		/* If its ADD was lost, the counters will account for both. */
		if (page->flags & PAGE_RESIDENT) {
			if (tables->options.nr_slices || tables->options.evictions_by_loader)
				loader = tables->model->cells.items[page->cell].thread;
			evict(replay, index, page, record->time_ns);
		}
		page->flags |= PAGE_WAS_EVICTED;
		if (run && loader != run_loader) {
			count_eviction(replay, record, run_loader, run);
			run = 0;
		}
		run_loader = loader;
		run++;
	}
	count_eviction(replay, record, run_loader, run);
	return true;
}

/* Of these pages only the counters know, until they leave: then a load of one is a reload. */
static bool replay_initial_delete(struct replay *replay, const struct record *record)
{
	const struct record_event *event = &record->event;
	struct tables *tables = replay->tables;

	tables_add(tables, tables_initial_cell(tables, event->file, tables_slice(tables, record->time_ns)),
		   FIELD_INITIAL_EVICTED, event->pages * page_size(replay));
	count_eviction(replay, record, NO_ID, event->pages);
	for (u64 index = event->index; index < event->index + event->pages; index++) {
		struct page *page = page_map_get(&replay->use.pages, event->file, index);

		if (!page)
			return false;
		if (!(page->flags & PAGE_RESIDENT))
			page->flags |= PAGE_WAS_EVICTED;
	}
	return true;
}

static bool replay_past_end(struct replay *replay, const struct record *record)
{
	const struct record_event *event = &record->event;

	for (u64 index = event->index; index < event->index + event->pages; index++) {
		struct page *page = page_map_get(&replay->use.pages, event->file, index);

		if (!page)
			return false;
		if (page->flags & PAGE_RESIDENT)
			drop_past_end(replay, record, page);
	}
	return true;
}

/* Replays the part in each entry of an archive as an event of its own. */
static bool replay_by_entry(struct replay *replay, const struct record *record,
			    bool (*replay_part)(struct replay *replay, const struct record *record))
{
	struct record part = {};

	while (entries_next_part(&replay->tables->entries, record, &part))
		if (!replay_part(replay, &part))
			return false;
	return true;
}

static bool replay_fault(struct replay *replay, const struct record *record)
{
	u32 cell = tables_event_cell(replay->tables, record);

	tables_add(replay->tables, cell,
		   record->event.flags & EVENT_MAJOR ? FIELD_MAJOR_FAULTS : FIELD_MINOR_FAULTS, 1);
	tables_add(replay->tables, cell, FIELD_FAULT_WAIT, record->event.value);
	return use_fault(&replay->use, record, cell);
}

static void replay_sample(struct replay *replay, const struct record *record)
{
	u32 cell = tables_event_cell(replay->tables, record);

	tables_add(replay->tables, cell, FIELD_CPU, record->event.value);
	tables_add(replay->tables, cell, FIELD_SAMPLES, 1);
}

bool replay_event(struct replay *replay, const struct record *record)
{
	const struct record_event *event = &record->event;

	switch (record->type) {
	case RECORD_ADD:
		return replay_by_entry(replay, record, replay_add);
	case RECORD_DELETE:
		return replay_by_entry(replay, record,
				       event->cause == CAUSE_PAST_END ? replay_past_end : replay_delete);
	case RECORD_FAULT:
		return replay_fault(replay, record);
	case RECORD_ACCESS:
		return use_access(&replay->use, record);
	case RECORD_ACCESS_END:
		use_access_end(&replay->use, record);
		return true;
	case RECORD_POPULATE:
		return use_reach(&replay->use, event->file, event->index, event->index + event->pages,
				 PAGE_MAYBE_USED);
	case RECORD_TOUCHED:
		return use_touched(&replay->use, event);
	case RECORD_INITIAL_DELETE:
		return replay_initial_delete(replay, record);
	case RECORD_READ_WAIT:
		tables_add(replay->tables, tables_event_cell(replay->tables, record), FIELD_READ_WAIT,
			   event->value);
		return true;
	case RECORD_UNRESOLVED:
		page_map_mark_unresolved(&replay->use.pages);
		replay->nr_unresolved++;
		replay->nr_timed_unresolved += event->value != 0;
		replay->unresolved_wait_ns += event->value;
		return true;
	case RECORD_SAMPLE:
		replay_sample(replay, record);
		return true;
	default:
		return true;
	}
}

static void judge_at_end(void *context, u32 file, u64 index, const struct page *page)
{
	struct replay *replay = context;

	if (!(page->flags & PAGE_RESIDENT))
		return;
	if (take_lost_past_end(replay, file, index, page))
		count_past_end(replay, page);
	else
		use_judge(&replay->use, index, page, NEVER);
}

void replay_complete(struct replay *replay)
{
	use_close_accesses(&replay->use);
	page_map_visit(&replay->use.pages, judge_at_end, replay);
	ranges_complete(&replay->use.ranges);
	changes_complete(&replay->changes);
	replay_deinit(replay);
}

void replay_init(struct replay *replay, struct tables *tables, struct late_facts *facts)
{
	*replay = (struct replay){
		.tables = tables,
		.use = { .tables = tables, .facts = facts, .ranges.tables = tables },
		.changes.tables = tables,
	};
}

void replay_deinit(struct replay *replay)
{
	use_deinit(&replay->use);
	changes_deinit(&replay->changes);
	index_free(&replay->eviction_indexes[0]);
	index_free(&replay->eviction_indexes[1]);
}
