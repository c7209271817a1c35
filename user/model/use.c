// SPDX-License-Identifier: GPL-2.0
/*
 * A fault is recorded after the adds that it caused, but a read or write before
 * them.  So the pages that an access lacks are marked as awaited.  Those that are
 * then added were used; those that never are had been there all along.  An access
 * that never ends proves neither: its pages are only maybe used, or maybe cached.
 */
#include "model/use.h"

#include "base/bisect.h"

#define FEW_ACCESSES	4096
#define WAITING		(PAGE_AWAITED | PAGE_AWAITED_UNENDED | PAGE_PASSED)

static const char unended_reason[] = "a read or write was not seen to end";

static bool is_regular(const struct use *use, u32 file)
{
	return use->tables->model->files.items[file].kind == FILE_REGULAR;
}

static void count_page(struct use *use, u32 cell, enum field field, int sign)
{
	tables_add(use->tables, cell, field, (u64)sign * use->tables->model->page_size);
}

static void mark_used(struct use *use, const struct record *event, u64 index, struct page *page)
{
	if (!(page->flags & PAGE_USED))
		ranges_use(&use->ranges, page->cell, index, event->time_ns);
	page->flags |= PAGE_USED | PAGE_EVER_USED;
}

static void retract_maybe_found(struct use *use, struct page *page)
{
	if (page->flags & PAGE_MAYBE_FOUND)
		count_page(use, page->cell, FIELD_MAYBE_ALREADY_CACHED, -1);
	page->flags &= ~PAGE_MAYBE_FOUND;
}

/* The target has used a page that is not its own. */
static void mark_found(struct use *use, struct page *page, u32 cell)
{
	if (page->flags & PAGE_EVER_USED)
		return;
	retract_maybe_found(use, page);
	count_page(use, cell, FIELD_ALREADY_CACHED, 1);
	page->flags |= PAGE_EVER_USED;
}

static void mark_maybe_found(struct use *use, struct page *page, u32 cell)
{
	if (page->flags & (PAGE_RESIDENT | PAGE_WAS_EVICTED | PAGE_EVER_USED | PAGE_MAYBE_FOUND))
		return;
	count_page(use, cell, FIELD_MAYBE_ALREADY_CACHED, 1);
	page->flags |= PAGE_MAYBE_FOUND;
	page->cell = cell;
}

static void close_access(struct use *use, struct access *access)
{
	struct record record = { .time_ns = access->time_ns, .event = access->event };
	u16 mine = access->unended ? PAGE_AWAITED_UNENDED : PAGE_AWAITED | PAGE_PASSED;
	u64 cell_end = 0;
	u32 cell = NO_ID;

	for (u32 i = 0; access->lacks_pages && i < access->event.pages; i++) {
		struct page *page = page_map_get(&use->pages, access->event.file,
						 access->event.index + i);

		if (!page || !(page->flags & mine))
			continue;
		page->flags &= ~mine;
		/* A write may have failed, or have asked for pages that never existed. */
		if (page->flags & PAGE_EVER_USED || access->event.cause == CAUSE_WRITE)
			continue;
		record.event.index = access->event.index + i;
		if (record.event.index >= cell_end) {
			entries_find(&use->tables->entries, record.event.file, record.event.index,
				     &cell_end);
			cell = tables_event_cell(use->tables, &record);
		}
		if (access->unended)
			mark_maybe_found(use, page, cell);
		else
			mark_found(use, page, cell);
	}
	access->lacks_pages = false;
}

static struct access *find_access(struct use *use, u32 tid)
{
	u32 place = index_find(&use->tids, &tid, sizeof(tid));

	return place == NO_ID ? NULL : &use->accesses.items[place];
}

/* So that short-lived threads do not add up. */
static void forget_ended_accesses(struct use *use)
{
	size_t kept = 0;

	index_free(&use->tids);
	vector_for_each(access, &use->accesses) {
		if (access->running) {
			index_add(&use->tids, &access->event.tid, sizeof(access->event.tid), NULL);
			use->accesses.items[kept++] = *access;
		} else {
			close_access(use, access);
		}
	}
	use->accesses.count = kept;
	use->accesses_limit = 2 * kept;
}

static struct access *access_of(struct use *use, u32 tid)
{
	u32 place;

	if (use->accesses.count > max(use->accesses_limit, FEW_ACCESSES))
		forget_ended_accesses(use);
	place = index_add(&use->tids, &tid, sizeof(tid), NULL);
	return vector_at(&use->accesses, place);
}

/* Such as the next round of a sendfile(), which asks for all and takes a pipe's worth. */
static bool continues(const struct record_event *next, const struct record_event *last)
{
	return next->file == last->file && next->stack == last->stack && next->index > last->index &&
	       next->index + next->pages == last->index + last->pages;
}

static bool never_ends(const struct late_facts *facts, u64 number)
{
	size_t place = vector_bisect(unended, &facts->unended, *unended < number);

	return place < facts->unended.count && facts->unended.items[place] == number;
}

bool use_access(struct use *use, const struct record *record)
{
	const struct record_event *event = &record->event;
	struct access *access = access_of(use, event->tid);
	bool regular = is_regular(use, event->file);

	if (event->pages && continues(event, &access->event))
		access->event.pages -= event->pages;
	close_access(use, access);
	use->nr_accesses++;
	*access = (struct access){
		.event = *event,
		.time_ns = record->time_ns,
		.number = use->nr_accesses,
		.running = regular,
		.unended = never_ends(use->facts, use->nr_accesses),
	};
	if (access->unended)
		model_mark_file(use->tables->model, event->file, USE_FIELDS | CACHED_FIELDS,
				unended_reason);

	for (u64 index = event->index; regular && index < event->index + event->pages; index++) {
		struct page *page = page_map_get(&use->pages, event->file, index);

		if (!page)
			return false;
		if (!(page->flags & PAGE_RESIDENT)) {
			page->flags |= access->unended ? PAGE_AWAITED_UNENDED : PAGE_AWAITED;
			access->lacks_pages = true;
		} else if (access->unended) {
			page->flags |= PAGE_MAYBE_USED;
		} else {
			mark_used(use, record, index, page);
		}
	}
	return true;
}

/*
 * A later add is no longer this access's.  Counting its other pages as already cached
 * has to wait, since the next access may show that it stopped short of them.
 */
void use_access_end(struct use *use, const struct record *end)
{
	struct access *access = find_access(use, end->event.tid);

	if (!access || !access->running)
		return;
	access->running = false;
	for (u32 i = 0; access->lacks_pages && i < access->event.pages; i++) {
		struct page *page = page_map_get(&use->pages, access->event.file,
						 access->event.index + i);

		if (page && page->flags & PAGE_AWAITED)
			page->flags = (page->flags & ~PAGE_AWAITED) | PAGE_PASSED;
	}
}

void use_before_add(struct use *use, const struct record *add)
{
	const struct record_event *event = &add->event;
	struct access *access = find_access(use, event->tid);
	u64 index, end;

	if (!access || !access->lacks_pages || event->file != access->event.file)
		return;
	index = max(event->index, access->event.index);
	end = min(event->index + event->pages, access->event.index + access->event.pages);
	if (index >= end)
		return;
	/* If something else adds pages in an access's range, that access is long over. */
	if (event->cause != access->event.cause && event->cause != CAUSE_EXEC) {
		if (!(use->tables->seen & SEEN_ENDS))
			access->running = false;
		if (!access->running)
			close_access(use, access);
		return;
	}
	/* Another thread's access of the same pages may have closed meanwhile. */
	for (; index < end; index++) {
		struct page *page = page_map_get(&use->pages, event->file, index);

		if (page)
			page->flags |= access->unended ? PAGE_AWAITED_UNENDED : PAGE_AWAITED;
	}
}

void use_add(struct use *use, const struct record *add, u64 index, struct page *page, u32 cell)
{
	u16 before = page->flags;

	retract_maybe_found(use, page);
	page->flags = (before & (PAGE_EVER_USED | PAGE_WAS_EVICTED)) | PAGE_RESIDENT;
	page->order = add->event.order;
	page->cell = cell;
	/* With CAUSE_OTHER: such as get_user_pages(), which can map what it loads with no event. */
	if (add->event.flags & EVENT_POPULATED || add->event.cause == CAUSE_OTHER ||
	    before & PAGE_AWAITED_UNENDED)
		page->flags |= PAGE_MAYBE_USED;
	/* The read that passed it still has to count its earlier copy as already cached. */
	page->flags |= before & PAGE_PASSED;
	ranges_load(&use->ranges, cell, index, add->time_ns);
	if (before & PAGE_AWAITED) {
		page->flags &= ~WAITING;
		mark_used(use, add, index, page);
	}
}

/* A large folio can be mapped whole, so the range grows to the folios at its ends. */
bool use_reach(struct use *use, u32 file, u64 index, u64 end, u16 flag)
{
	const struct page *edge;

	if (index == end)
		return true;
	edge = page_map_get(&use->pages, file, index);
	if (edge && edge->flags & PAGE_RESIDENT)
		index = index >> edge->order << edge->order;
	edge = page_map_get(&use->pages, file, end - 1);
	if (edge && edge->flags & PAGE_RESIDENT)
		end = (((end - 1) >> edge->order) + 1) << edge->order;

	for (; index < end; index++) {
		struct page *page = page_map_get(&use->pages, file, index);

		if (!page)
			return false;
		if (page->flags & PAGE_RESIDENT)
			page->flags |= flag;
	}
	return true;
}

/* It does not tell when.  A page that was populated has the access flag, used or not. */
bool use_touched(struct use *use, const struct record_event *touched)
{
	for (u64 bits = is_regular(use, touched->file) ? touched->value : 0; bits; bits &= bits - 1) {
		struct page *page = page_map_get(&use->pages, touched->file,
						 touched->index + __builtin_ctzll(bits));

		if (!page)
			return false;
		if (touched->flags & EVENT_POPULATED)
			page->flags |= page->flags & PAGE_MAPPED ? PAGE_MAYBE_USED : 0;
		else if (page->flags & PAGE_MAYBE_FOUND)
			mark_found(use, page, page->cell);
		else if (page->flags & PAGE_RESIDENT && !(page->flags & PAGE_MAYBE_USED))
			page->flags |= PAGE_USED | PAGE_EVER_USED;
	}
	return true;
}

static void find_around(struct use *use, u32 file, u64 index, u64 end, u32 cell)
{
	const struct model *model = use->tables->model;

	end = min(end, DIV_ROUND_UP(model->files.items[file].size, model->page_size));
	for (; index < end; index++) {
		struct page *page = page_map_get(&use->pages, file, index);

		if (page)
			mark_maybe_found(use, page, cell);
	}
}

bool use_fault(struct use *use, const struct record *fault, u32 cell)
{
	const struct record_event *event = &fault->event;
	u64 first = event->index - min(event->index, event->around_before);
	u64 end = event->index + 1 + event->around_after;
	struct page *page;

	if (!is_regular(use, event->file) || !(use->tables->seen & SEEN_PAGE_CACHE))
		return true;
	page = page_map_get(&use->pages, event->file, event->index);
	if (!page)
		return false;
	if (page->flags & PAGE_RESIDENT) {
		mark_used(use, fault, event->index, page);
	} else {
		mark_found(use, page, cell);
		find_around(use, event->file, first, end, cell);
	}
	return use_reach(use, event->file, first, end, PAGE_MAPPED);
}

/* Why a use of the page could have had no event, or NULL. */
static const char *why_uncertain(const struct use *use, u32 file, u64 index, const struct page *page)
{
	const struct file_facts *lost = file_facts_of(use->facts, file);
	u64 folio = index >> page->order << page->order;

	if (!(use->tables->seen & SEEN_ACCESSES))
		return "reads and writes were not recorded";
	if (lost && folio < lost->end && folio + (1U << page->order) > lost->index)
		return "some of its faults, reads or writes were lost";
	if (use->tables->model->files.items[file].flags & FILE_UNSEEN_IO)
		return "its filesystem can read and write it with no event";
	if (page->flags & PAGE_UNRESOLVED)
		return "it was in memory during a fault on an unknown mapping";
	return use->facts->unplaced;
}

static bool would_show_touch(struct use *use, u32 file, const struct page *page)
{
	const struct file_facts *facts = file_facts_of(use->facts, file);

	/* One entry can map a huge folio, and the kernel clears that unseen to split it. */
	if (sizeof(u64) << page->order >= use->tables->model->page_size)
		return false;
	use->judged_mapped = true;
	return use->facts->touches_complete && !(facts && facts->unseen_touches);
}

static enum field verdict_on(struct use *use, u32 file, u64 index, const struct page *page)
{
	const char *reason;

	if (page->flags & PAGE_USED)
		return FIELD_USED;
	if (page->flags & PAGE_MAYBE_USED || (page->flags & PAGE_MAPPED && !would_show_touch(use, file, page)))
		return FIELD_MAYBE_USED;
	reason = why_uncertain(use, file, index, page);
	if (!reason)
		return FIELD_UNUSED;
	model_mark_file(use->tables->model, file, USE_FIELDS, reason);
	return FIELD_MAYBE_USED;
}

void use_judge(struct use *use, u64 index, const struct page *page, u64 evict_ns)
{
	u32 file = use->tables->model->cells.items[page->cell].file;
	enum field verdict = FIELD_LOADED;

	if (is_regular(use, file)) {
		verdict = verdict_on(use, file, index, page);
		count_page(use, page->cell, verdict, 1);
	}
	ranges_count(&use->ranges, page->cell, index, verdict, evict_ns);
}

/* With no ACCESS_END to go by, an access is over once nothing is left to wait for. */
static bool is_unended(struct use *use, const struct access *access)
{
	const struct page *last;

	if (!access->running || !access->event.pages)
		return false;
	if (use->tables->seen & SEEN_ENDS)
		return true;
	if (use->tables->model->end_reason == END_TARGET_EXITED || !access->lacks_pages)
		return false;
	last = page_map_get(&use->pages, access->event.file,
			    access->event.index + access->event.pages - 1);
	return last && last->flags & PAGE_AWAITED;
}

static int ascending(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

void use_find_unended(struct use *use)
{
	vector_for_each(access, &use->accesses)
		if (is_unended(use, access))
			*vector_push(&use->facts->unended) = access->number;
	vector_sort(&use->facts->unended, ascending);
}

void use_close_accesses(struct use *use)
{
	vector_for_each(access, &use->accesses)
		close_access(use, access);
}

void use_deinit(struct use *use)
{
	page_map_free(&use->pages);
	ranges_deinit(&use->ranges);
	index_free(&use->tids);
	vector_free(&use->accesses);
}
