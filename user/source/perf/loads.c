// SPDX-License-Identifier: GPL-2.0
#include "source/perf/loads.h"

#include <unistd.h>

#include "base/units.h"
#include "source/perf/running.h"
#include "system/maps.h"

#define GROUP_PAGES	64
/* More than any event's records take, less its stack. */
#define EVENT_SIZE	512

void loads_init(struct loads *loads, struct perf_translator *translator)
{
	*loads = (struct loads){ .translator = translator, .page_size = sysconf(_SC_PAGESIZE) };
	paths_init(&loads->paths, translator);
}

static NOINLINE void add_file(struct loads *loads, u32 id, u32 pid)
{
	*vector_at(&loads->files, id) = (struct loads_file){ .counters.file = id, .seen = true };
	loads->nr_files++;
	paths_add(&loads->paths, id, pid);
}

static inline struct record_counters *counters_of(struct loads *loads, u32 id, u32 pid)
{
	if (id >= loads->files.count || !loads->files.items[id].seen)
		add_file(loads, id, pid);
	loads->files.items[id].changed = true;
	return &loads->files.items[id].counters;
}

/* Returns whether the page was resident before. */
static bool set_resident(struct loads *loads, u32 file, u64 index, bool resident)
{
	const u64 key[] = { file, index / GROUP_PAGES }, bit = 1ULL << index % GROUP_PAGES;
	u32 number = resident ? index_add(&loads->page_groups, key, sizeof(key), NULL) :
				index_find(&loads->page_groups, key, sizeof(key));
	u64 *group, before;

	if (number == NO_ID)
		return false;
	group = vector_at(&loads->resident, number);
	before = *group;
	*group = resident ? before | bit : before & ~bit;
	return before & bit;
}

/* The counters still have it, so reports show it under [lost]. */
static void leave_out(struct loads *loads, const struct record *event)
{
	struct record_totals *totals = &loads->totals;

	totals->lost_records++;
	totals->oversize_records += loads->spool->full;
	if (event->type == RECORD_ADD)
		totals->lost_added_pages += event->event.pages;
	else if (event->type == RECORD_DELETE)
		totals->lost_deleted_pages += event->event.pages;
	else
		totals->lost_faults++;
}

static inline int put_event(struct loads *loads, const struct perf_record *sample, struct record *event)
{
	struct perf_translator *translator = loads->translator;

	if (!spool_has_room(loads->spool, EVENT_SIZE + sample->sample.stack.size) ||
	    sample->sample.stack_lost) {
		leave_out(loads, event);
		return 0;
	}
	return perf_translate_file(translator, event->event.file) ?:
	       perf_translate_event(translator, sample, event);
}

int loads_add(struct loads *loads, const struct perf_record *sample, const struct filemap_folio *folio)
{
	struct perf_translator *translator = loads->translator;
	u32 file = perf_files_loaded(&translator->files, &folio->inode)->record.id;
	struct record_counters *counters = counters_of(loads, file, sample->pid);
	struct record event = filemap_add_event(file, folio);
	bool in_fault = sample->sample.cause == CAUSE_FAULT && !sample->sample.stack_lost;

	event.event.cause = sample->sample.cause;
	counters->loaded_pages += event.event.pages;
	loads->loaded_pages += event.event.pages;
	/* If a page is there already, we missed its eviction. */
	for (u32 i = 0; i < event.event.pages; i++)
		counters->evicted_pages += set_resident(loads, file, folio->index + i, true);
	perf_translator_thread(translator, sample->pid, sample->tid)->loading_pc =
		in_fault ? perf_stacks_user_pc(&translator->stacks, sample) : 0;
	return put_event(loads, sample, &event);
}

static int put_delete(struct loads *loads, const struct perf_record *sample, struct record *event)
{
	struct record_counters *counters = counters_of(loads, event->event.file, sample->pid);

	counters->evicted_pages += event->event.pages;
	if (event->event.cause == CAUSE_PAST_END)
		counters->past_end_pages += event->event.pages;
	if (!perf_translator_thread(loads->translator, sample->pid, sample->tid)->name &&
	    perf_read_thread_name(loads->translator, (pid_t)sample->pid, (pid_t)sample->tid))
		return -1;
	return put_event(loads, sample, event);
}

int loads_delete(struct loads *loads, const struct perf_record *sample,
		 const struct filemap_folio *folio)
{
	struct perf_files *files = &loads->translator->files;
	struct perf_file *file = perf_files_find_loaded(files, &folio->inode);
	u64 end = folio->index + (1ULL << folio->order);
	u32 cause, id, pages = 0;

	if (!file)
		return 0;
	id = file->record.id;
	cause = perf_cause(&loads->causes, files->names, RECORD_DELETE, sample->sample.chain);
	if (cause == CAUSE_UNLINK) {
		perf_file_unlink(file, sample->time_ns);
		cause = CAUSE_TRUNCATE;
	}
	for (u64 index = folio->index; index <= end; index++) {
		struct record event = {
			.type = RECORD_DELETE,
			.event = { .file = id, .cause = cause, .index = index - pages, .pages = pages },
		};

		pages = index < end && set_resident(loads, id, index, false) ? pages + 1 : 0;
		if (!pages && event.event.pages && put_delete(loads, sample, &event))
			return -1;
	}
	return 0;
}

/* As after an mremap.  A file that /proc shows there may have come later, so that proves nothing. */
static NOINLINE bool is_anonymous_now(struct loads *loads, const struct perf_record *sample)
{
	if (loads->anonymous_pid != sample->pid || loads->anonymous_ns < sample->time_ns) {
		CLEANUP(maps_close) struct maps maps;
		struct maps_entry line;

		areas_free(&loads->anonymous);
		loads->anonymous_pid = sample->pid;
		loads->anonymous_ns = monotonic_ns();
		for (maps_open(&maps, sample->pid, false); maps_next(&maps, &line);)
			if (perf_is_anonymous(line.name))
				areas_map(&loads->anonymous,
					  (struct area){ line.start, line.start + line.size, 0, AREA_ANONYMOUS });
	}
	return areas_find(&loads->anonymous, sample->sample.address).file == AREA_ANONYMOUS;
}

int loads_fault(struct loads *loads, const struct perf_record *sample, bool major)
{
	struct perf_translator *translator = loads->translator;
	struct perf_thread *thread = perf_translator_thread(translator, sample->pid, sample->tid);
	struct area area = perf_translator_area(translator, sample->pid, sample->sample.address);
	struct record event = {
		.type = RECORD_FAULT,
		.event = {
			.flags = major ? EVENT_MAJOR : 0,
			.file = area.file,
			.index = area.offset / loads->page_size,
			.pages = 1,
		},
	};
	struct record_counters *counters;

	/* No fault has ended since one loaded a page from this instruction, so this is that one. */
	if (thread->loading_pc && thread->loading_pc == perf_stacks_user_pc(&translator->stacks, sample))
		event.event.flags |= EVENT_USER_STACK;
	thread->loading_pc = 0;
	if (area.file == AREA_UNKNOWN && !is_anonymous_now(loads, sample)) {
		loads->totals.unresolved_faults++;
		return 0;
	}
	if (area.file >= AREA_UNKNOWN) {
		loads->totals.other_faults++;
		return 0;
	}
	counters = counters_of(loads, area.file, sample->pid);
	counters->major_faults += major;
	counters->minor_faults += !major;
	loads->nr_faults++;
	return put_event(loads, sample, &event);
}

int loads_put_counters(struct loads *loads)
{
	struct perf_translator *translator = loads->translator;
	struct record record = { .type = RECORD_COUNTERS, .time_ns = translator->time_ns };

	vector_for_each(file, &loads->files) {
		if (!file->seen)
			continue;
		record.counters = file->counters;
		if (perf_translate_file(translator, file->counters.file) ||
		    (file->changed && translator->sink->put(translator->sink, &record)))
			return -1;
		file->changed = false;
	}
	record.type = RECORD_TOTALS;
	record.totals = loads->totals;
	return translator->sink->put(translator->sink, &record);
}

void loads_deinit(struct loads *loads)
{
	areas_free(&loads->anonymous);
	vector_free(&loads->resident);
	index_free(&loads->page_groups);
	vector_free(&loads->files);
	paths_deinit(&loads->paths);
	perf_causes_free(&loads->causes);
}
