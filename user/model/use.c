// SPDX-License-Identifier: GPL-2.0
/*
 * A fault is recorded after the adds that it caused, but a read or write before
 * them.  So the pages that an access lacks are marked as awaited.  Those that are
 * then added were used; those that never are had been there all along.
 */
#include "model/builder.h"

#define DOUBTS_MASK ((1U << 27) - 1)

static bool is_regular(const struct builder *builder, u32 file)
{
	return builder->model->files.items[file].kind == FILE_REGULAR;
}

static void mark_used(struct builder *builder, const struct record *event, u64 index,
		      struct page *page)
{
	if (!page->used)
		builder_span(builder, SPAN_USED, event, index, 1);
	page->used = true;
	page->ever_used = true;
}

static void retract_maybe_found(struct builder *builder, struct page *page)
{
	if (page->maybe_found)
		builder_values(builder, page->cell)[FIELD_MAYBE_ALREADY_CACHED] -=
			builder->model->page_size;
	page->maybe_found = false;
}

/* The target has used a page that is not its own. */
static void mark_found(struct builder *builder, struct page *page, u32 cell)
{
	if (page->ever_used)
		return;
	retract_maybe_found(builder, page);
	builder_values(builder, cell)[FIELD_ALREADY_CACHED] += builder->model->page_size;
	page->ever_used = true;
}

static void close_access(struct builder *builder, struct open_access *access)
{
	struct record record = { .time_ns = access->time_ns, .event = access->event };
	u64 cell_end = 0;
	u32 cell = NO_ID;

	for (u32 i = 0; i < access->event.pages; i++) {
		struct page *page = page_map_get(&builder->pages, access->event.file,
						 access->event.index + i);

		if (!page || !page->awaited)
			continue;
		page->awaited = false;
		/* A write may have failed, or have asked for pages that never existed. */
		if (page->ever_used || access->event.cause == CAUSE_WRITE)
			continue;
		record.event.index = access->event.index + i;
		if (record.event.index >= cell_end) {
			entries_find(builder, record.event.file, record.event.index, &cell_end);
			cell = builder_event_cell(builder, &record);
		}
		mark_found(builder, page, cell);
	}
	access->event.pages = 0;
}

static struct open_access *access_of(struct builder *builder, const struct record_event *event)
{
	u32 thread = builder_thread(builder, event->pid, event->tid);

	return vector_at(&builder->use.accesses, thread);
}

/* Such as the next round of a sendfile(), which asks for all and takes a pipe's worth. */
static bool continues(const struct record_event *next, const struct record_event *last)
{
	return next->file == last->file && next->stack == last->stack && next->index > last->index &&
	       next->index + next->pages == last->index + last->pages;
}

bool use_access(struct builder *builder, const struct record *access)
{
	const struct record_event *event = &access->event;
	struct open_access *open = access_of(builder, event);

	if (event->pages && continues(event, &open->event))
		open->event.pages -= event->pages;
	close_access(builder, open);
	if (!is_regular(builder, event->file))
		return true;
	for (u64 index = event->index; index < event->index + event->pages; index++) {
		struct page *page = page_map_get(&builder->pages, event->file, index);

		if (!page)
			return false;
		if (page->resident) {
			mark_used(builder, access, index, page);
		} else {
			page->awaited = true;
			*open = (struct open_access){ *event, access->time_ns };
		}
	}
	return true;
}

void use_before_add(struct builder *builder, const struct record *add)
{
	const struct record_event *event = &add->event;
	struct open_access *open = access_of(builder, event);
	u64 index = max(event->index, open->event.index);
	u64 end = min(event->index + event->pages, open->event.index + open->event.pages);

	if (event->file != open->event.file || index >= end)
		return;
	/* If something else adds pages in an access's range, that access is long over. */
	if (event->cause != open->event.cause && event->cause != CAUSE_EXEC) {
		close_access(builder, open);
		return;
	}
	/* Another thread's access of the same pages may have closed meanwhile. */
	for (; index < end; index++) {
		struct page *page = page_map_get(&builder->pages, event->file, index);

		if (page)
			page->awaited = true;
	}
}

void use_add(struct builder *builder, const struct record *add, u64 index, struct page *page)
{
	retract_maybe_found(builder, page);
	page->used = false;
	/* Such as get_user_pages(), which maps what it loads with no event. */
	page->maybe_used = add->event.flags & EVENT_POPULATED || add->event.cause == CAUSE_OTHER;
	page->order = add->event.order;
	page->doubts = builder->use.doubts & DOUBTS_MASK;
	if (page->awaited)
		mark_used(builder, add, index, page);
	page->awaited = false;
}

/* A large folio can be mapped whole, so the range grows to the folios at its ends. */
bool use_reach(struct builder *builder, u32 file, u64 index, u64 end)
{
	const struct page *edge;

	if (index == end)
		return true;
	edge = page_map_get(&builder->pages, file, index);
	if (edge && edge->resident)
		index = index >> edge->order << edge->order;
	edge = page_map_get(&builder->pages, file, end - 1);
	if (edge && edge->resident)
		end = (((end - 1) >> edge->order) + 1) << edge->order;

	for (; index < end; index++) {
		struct page *page = page_map_get(&builder->pages, file, index);

		if (!page)
			return false;
		page->maybe_used = true;
	}
	return true;
}

static void find_around(struct builder *builder, u32 file, u64 index, u64 end, u32 cell)
{
	const struct model *model = builder->model;

	end = min(end, DIV_ROUND_UP(model->files.items[file].size, model->page_size));
	for (; index < end; index++) {
		struct page *page = page_map_get(&builder->pages, file, index);

		if (!page || page->resident || page->was_evicted || page->ever_used ||
		    page->maybe_found)
			continue;
		builder_values(builder, cell)[FIELD_MAYBE_ALREADY_CACHED] += model->page_size;
		page->maybe_found = true;
		page->cell = cell;
	}
}

bool use_fault(struct builder *builder, const struct record *fault, u32 cell)
{
	const struct record_event *event = &fault->event;
	u64 first = event->index - min(event->index, event->around_before);
	u64 end = event->index + 1 + event->around_after;
	struct page *page;

	if (!is_regular(builder, event->file) || !(builder->seen & SEEN_PAGE_CACHE))
		return true;
	page = page_map_get(&builder->pages, event->file, event->index);
	if (!page)
		return false;
	if (page->resident) {
		mark_used(builder, fault, event->index, page);
	} else {
		mark_found(builder, page, cell);
		find_around(builder, event->file, first, end, cell);
	}
	return use_reach(builder, event->file, first, end);
}

void use_judge(struct builder *builder, const struct page *page)
{
	struct model_cell *cell = &builder->model->cells.items[page->cell];
	enum field verdict = FIELD_UNUSED;

	if (page->used)
		verdict = FIELD_USED;
	else if (page->maybe_used || page->doubts != (builder->use.doubts & DOUBTS_MASK))
		verdict = FIELD_MAYBE_USED;
	if (is_regular(builder, cell->file))
		cell->values[verdict] += builder->model->page_size;
}

void use_complete(struct builder *builder)
{
	vector_for_each(access, &builder->use.accesses)
		close_access(builder, access);
	vector_for_each(page, &builder->pages.pages)
		if (page->resident)
			use_judge(builder, page);
}

void use_deinit(struct use *use)
{
	vector_free(&use->accesses);
}
