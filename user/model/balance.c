// SPDX-License-Identifier: GPL-2.0
#include "model/balance.h"

#include "base/memory.h"

/* What the counters of a file have beyond its cells.  Pages past its end are apart. */
struct missing {
	u64 loaded;
	u64 evicted;
	u64 past_end;
	u64 major_faults;
	u64 minor_faults;
	u64 fault_wait_ns;
	u64 read_wait_ns;
	u64 initial;
	u64 initial_evicted;
	u64 resident;		/* these three are what its cells do have */
	u64 reached;		/* already cached, or maybe so */
	bool has_evicted;
};

/* For each file, a list of the numbers that belong to it.  Each link is a number plus one. */
struct lists {
	u32 *first;
	u32 *next;
};

/* To go through the files one by one, as a sum for each would cost more memory than its cells. */
struct by_file {
	const struct balance *balance;
	struct lists ids;	/* of the recording */
	struct lists cells;
};

#define list_for_each(number, lists, file) \
	for (u32 number = (lists)->first[file] - 1; (number) != NO_ID; (number) = (lists)->next[number] - 1)

static void add_lost_range(struct late_facts *facts, u32 file, u64 index, u64 pages)
{
	struct file_facts *lost = vector_at(&facts->files, file);

	lost->index = lost->end ? min(lost->index, index) : index;
	lost->end = max(lost->end, index + min(pages, UINT64_MAX - index));
}

bool balance_put(struct balance *balance, const struct record_counters *counters)
{
	struct model *model = balance->tables->model;
	u32 file = tables_file(balance->tables, counters->file);

	if (file == NO_ID)
		return false;
	*vector_at(&balance->files, counters->file) = (struct counted){
		counters->loaded_pages, counters->evicted_pages, counters->past_end_pages,
		counters->major_faults, counters->minor_faults, counters->fault_wait_ns,
		counters->read_wait_ns, counters->initial_pages, counters->initial_evicted_pages,
	};
	model->files.items[file].cached_bytes = counters->cached_pages * model->page_size;
	if (counters->lost_uses)
		add_lost_range(&balance->lost_uses, file, counters->lost_use_index,
			       counters->lost_use_pages);
	return true;
}

/* In a cut recording the events can be ahead of the counters. */
static void take(u64 *from, u64 amount)
{
	*from -= min(*from, amount);
}

static struct lists new_lists(const struct model *model, size_t count)
{
	return (struct lists){ xcalloc(model->files.count, sizeof(u32)), xcalloc(count, sizeof(u32)) };
}

static void list_add(struct lists *lists, u32 file, u32 number)
{
	if (file == NO_ID)
		return;
	lists->next[number] = lists->first[file];
	lists->first[file] = number + 1;
}

static struct by_file sort_by_file(const struct balance *balance)
{
	const struct model *model = balance->tables->model;
	struct by_file files = {
		balance, new_lists(model, balance->files.count), new_lists(model, model->cells.count),
	};

	for (u32 id = 0; id < balance->files.count; id++)
		list_add(&files.ids, tables_file(balance->tables, id), id);
	for (u32 cell = 0; cell < model->cells.count; cell++)
		list_add(&files.cells, model->cells.items[cell].file, cell);
	return files;
}

static void by_file_free(struct by_file *files)
{
	free(files->ids.first);
	free(files->ids.next);
	free(files->cells.first);
	free(files->cells.next);
}

/* With @gross, loaded and evicted include the pages past the end, as the events do. */
static struct missing missing_of(const struct by_file *files, u32 file, bool gross)
{
	const struct model *model = files->balance->tables->model;
	struct missing missing = {};
	u64 values[NR_FIELDS] = {};

	list_for_each(id, &files->ids, file) {
		const struct counted *counted = &files->balance->files.items[id];
		u64 apart = gross ? 0 : counted->past_end_pages;

		missing.loaded += (counted->loaded_pages - min(counted->loaded_pages, apart)) *
				  model->page_size;
		missing.evicted += (counted->evicted_pages - min(counted->evicted_pages, apart)) *
				   model->page_size;
		missing.past_end += counted->past_end_pages * model->page_size;
		missing.major_faults += counted->major_faults;
		missing.minor_faults += counted->minor_faults;
		missing.fault_wait_ns += counted->fault_wait_ns;
		missing.read_wait_ns += counted->read_wait_ns;
		missing.initial += (u64)counted->initial_pages * model->page_size;
		missing.initial_evicted += (u64)counted->initial_evicted_pages * model->page_size;
	}
	list_for_each(cell, &files->cells, file)
		cell_sum(&model->cells.items[cell], values);

	take(&missing.loaded, values[FIELD_LOADED] + (gross ? values[FIELD_PAST_END] : 0));
	take(&missing.evicted, values[FIELD_EVICTED] + (gross ? values[FIELD_PAST_END] : 0));
	take(&missing.past_end, values[FIELD_PAST_END]);
	take(&missing.major_faults, values[FIELD_MAJOR_FAULTS]);
	take(&missing.minor_faults, values[FIELD_MINOR_FAULTS]);
	take(&missing.fault_wait_ns, values[FIELD_FAULT_WAIT]);
	take(&missing.read_wait_ns, values[FIELD_READ_WAIT]);
	take(&missing.initial_evicted, values[FIELD_INITIAL_EVICTED]);
	missing.resident = values[FIELD_RESIDENT];
	missing.reached = values[FIELD_ALREADY_CACHED] + values[FIELD_MAYBE_ALREADY_CACHED];
	missing.has_evicted = values[FIELD_EVICTED];
	return missing;
}

/*
 * Why the counters cannot tell which files lost uses, or NULL.  In format 1 a lost read
 * leaves no trace, so each lost record must be shown to be a fault, an add or a delete.
 */
static const char *why_unplaced(const struct by_file *files, u64 nr_unresolved)
{
	const struct balance *balance = files->balance;
	const struct record_totals *totals = &balance->totals;
	const struct model *model = balance->tables->model;
	u64 added = 0, deleted = 0, faults = 0, with_adds = 0, with_deletes = 0;

	for (u32 file = 0; file < model->files.count; file++) {
		struct missing missing = missing_of(files, file, true);

		added += missing.loaded / model->page_size;
		deleted += missing.evicted / model->page_size;
		faults += missing.major_faults + missing.minor_faults;
		with_adds += missing.loaded != 0;
		with_deletes += missing.evicted != 0;
	}
	if (deleted > totals->lost_deleted_pages)
		with_deletes = 0;

	if (totals->missed_accesses)
		return "some reads or writes were missed, of unknown files";
	if (totals->untracked_processes)
		return "some child processes were not followed";
	if (totals->late_cpus)
		return "a CPU came online while recording";
	if (totals->lost_samples || added > totals->lost_added_pages ||
	    faults > totals->lost_faults || totals->unresolved_faults > nr_unresolved)
		return "some events are missing, of unknown files";
	if (balance->tables->seen & SEEN_LOST_USES)
		return NULL;
	if (totals->oversize_records ||
	    totals->lost_records > totals->lost_faults + with_adds + with_deletes)
		return "some events were lost, and the recording does not say of which files";
	return NULL;
}

/* Returns the file's facts, or NULL if it has none. */
static const struct file_facts *note_missing(struct late_facts *facts, u32 file,
					     const struct missing *missing, u32 page_size)
{
	bool lost_faults = missing->major_faults || missing->minor_faults;
	struct file_facts *lost;

	if (!lost_faults && !missing->past_end)
		return file_facts_of(facts, file);
	lost = vector_at(&facts->files, file);
	lost->past_end_pages = missing->past_end / page_size;
	if (lost_faults && !lost->end)
		lost->end = UINT64_MAX;
	return lost;
}

bool balance_find_losses(const struct balance *balance, u64 nr_unresolved,
			 struct late_facts *facts)
{
	const struct tables *tables = balance->tables;
	CLEANUP(by_file_free) struct by_file files = sort_by_file(balance);
	bool too_late = false;

	facts->touches_complete = balance->totals.touches_complete;
	facts->unplaced = why_unplaced(&files, nr_unresolved);
	vector_for_each(lost, &balance->lost_uses.files)
		*vector_push(&facts->files) = *lost;
	for (u32 file = 0; file < tables->model->files.count; file++)
		if (tables->model->files.items[file].flags & FILE_UNSEEN_TOUCHES)
			vector_at(&facts->files, file)->unseen_touches = true;

	for (u32 file = 0; file < tables->model->files.count; file++) {
		struct missing missing = missing_of(&files, file, true);
		const struct file_facts *lost = note_missing(facts, file, &missing, tables->model->page_size);

		too_late |= missing.has_evicted && tables->model->files.items[file].kind == FILE_REGULAR &&
			    (facts->unplaced || (lost && (lost->end || lost->past_end_pages)) ||
			     tables->model->files.items[file].flags & FILE_UNSEEN_IO);
	}
	return too_late;
}

/* The bytes that lost uses could have found in the cache, beside those that are counted. */
static u64 maybe_found(const struct model *model, u32 file, const struct file_facts *lost,
		       const struct missing *missing)
{
	u64 pages = DIV_ROUND_UP(model->files.items[file].size, model->page_size);
	u64 end = min(lost->end, pages), rest = pages * model->page_size;

	take(&rest, missing->reached);
	return min((end - min(end, lost->index)) * model->page_size, rest);
}

static void move_figure(struct model_cell *cell, enum field from, enum field to)
{
	cell_add(cell, to, cell_value(cell, from));
	cell_add(cell, from, -cell_value(cell, from));
}

static void reconcile_file(struct balance *balance, const struct by_file *files, u32 file,
			   const struct file_facts *lost)
{
	const struct missing missing = missing_of(files, file, false);
	struct tables *tables = balance->tables;
	struct model *model = tables->model;
	bool regular = model->files.items[file].kind == FILE_REGULAR;
	u64 values[NR_FIELDS] = {
		[FIELD_LOADED] = missing.loaded,
		[FIELD_EVICTED] = min(missing.evicted, missing.loaded + missing.resident),
		[FIELD_MAYBE_USED] = regular ? missing.loaded : 0,
		[FIELD_MAJOR_FAULTS] = missing.major_faults,
		[FIELD_MINOR_FAULTS] = missing.minor_faults,
		[FIELD_FAULT_WAIT] = missing.fault_wait_ns,
		[FIELD_READ_WAIT] = missing.read_wait_ns,
		[FIELD_PAST_END] = missing.past_end,
	};
	/* Then some stack's pages were evicted unseen, and there is no telling whose. */
	bool resident_unknown = values[FIELD_EVICTED] > missing.loaded;

	list_for_each(number, &files->cells, file) {
		struct model_cell *cell = &model->cells.items[number];

		if (resident_unknown)
			cell_add(cell, FIELD_RESIDENT, -cell_value(cell, FIELD_RESIDENT));
		/* A page whose ADD was lost looks like someone else's. */
		if (missing.loaded)
			move_figure(cell, FIELD_ALREADY_CACHED, FIELD_MAYBE_ALREADY_CACHED);
	}

	values[FIELD_RESIDENT] = (resident_unknown ? missing.resident : 0) +
				 missing.loaded - values[FIELD_EVICTED];
	values[FIELD_LOST_LOADED] = values[FIELD_LOADED];
	values[FIELD_LOST_EVICTED] = values[FIELD_EVICTED];
	if (missing.loaded || values[FIELD_EVICTED])
		model_mark_file(model, file, REPLAYED_FIELDS, "some of its loads or evictions were lost");
	if (regular && lost && lost->end) {
		values[FIELD_MAYBE_ALREADY_CACHED] = maybe_found(model, file, lost, &missing);
		model_mark_file(model, file, USE_FIELDS | CACHED_FIELDS,
				"some of its faults, reads or writes were lost");
	}

	for (int field = 0; field < NR_FIELDS; field++) {
		if (!values[field])
			continue;
		tables_add(tables, tables_lost_cell(tables, file), field, values[field]);
		balance->incomplete = true;
	}
	model->lost_bytes += missing.loaded;
	if (missing.initial) {
		u32 cell = tables_initial_cell(tables, file, 0);

		tables_add(tables, cell, FIELD_INITIAL, missing.initial);
		tables_add(tables, cell, FIELD_INITIAL_EVICTED, missing.initial_evicted);
		balance->lost_initial_evicted += missing.initial_evicted;
	}
}

void balance_reconcile(struct balance *balance, const struct late_facts *facts)
{
	CLEANUP(by_file_free) struct by_file files = sort_by_file(balance);
	struct model *model = balance->tables->model;

	for (u32 file = 0; file < model->files.count; file++)
		reconcile_file(balance, &files, file, file_facts_of(facts, file));

	vector_for_each(cell, &model->cells)
		if (cell_value(cell, FIELD_PAST_END))
			model->fields |= FIELD_BIT(FIELD_PAST_END);
	model->other_faults = balance->totals.other_faults;
	model->unresolved_faults = balance->totals.unresolved_faults;
}

void balance_deinit(struct balance *balance)
{
	vector_free(&balance->files);
	late_facts_free(&balance->lost_uses);
}
