// SPDX-License-Identifier: GPL-2.0
#include "model/leaks.h"
#include "report/group.h"

#include <string.h>

#include "base/bisect.h"
#include "base/memory.h"
#include "report/names.h"

const struct grouping_info groupings[NR_GROUPINGS] = {
	[BY_FILE] = { "file", "files", false },
	[BY_FUNCTION] = { "function", "functions", true },
	[BY_LIBRARY] = { "library", "libraries", true },
	[BY_PROCESS] = { "process", "processes", false },
	[BY_THREAD] = { "thread", "threads", false },
	[BY_STACK] = { "stack", "stacks", false },
	[BY_ENTRY] = { "entry", "entries", false },
};

/* Rows in the making. */
struct grouper {
	struct rows rows;
	VECTOR(u32) places;	/* by key: its row's position plus one */
};

static bool has_figure(const struct model *model, const struct model_cell *cell)
{
	return cell_weight(cell, &(struct metric){
		.fields = model->fields & ~model->unavailable_fields });
}

static void name_row(struct row *row, const struct model *model, enum grouping by)
{
	u32 id = row->key;

	row->id = id;
	if (rows_are_files(by)) {
		row->name = model->files.items[id].path;
	} else if (by == BY_PROCESS) {
		row->name = model->processes.items[id].name;
	} else if (by == BY_THREAD) {
		row->name = model->threads.items[id].name;
	} else if (by == BY_STACK) {
		row->name = stack_function(model, id)->name;
	} else if (by == BY_FUNCTION) {
		row->name = model->functions.items[id].name;
	} else if (id < model->libraries.count) {
		row->name = model->libraries.items[id].path;
	} else {
		row->name = model->functions.items[id - model->libraries.count].name;
		row->id = NO_ID;
	}
}

/* The address holds until the next call. */
static struct row *find_row(struct grouper *grouper, u32 key)
{
	u32 *place = vector_at(&grouper->places, key);

	if (!*place) {
		struct row *row = vector_push(&grouper->rows.list);

		*row = (struct row){ .key = key, .first_cell = NO_ID, .total = NO_ID };
		name_row(row, grouper->rows.selection->model, grouper->rows.by);
		*place = grouper->rows.list.count;
	}
	return &grouper->rows.list.items[*place - 1];
}

static u32 cell_key(const struct model *model, const struct model_cell *cell, enum grouping by)
{
	if (rows_are_files(by))
		return by == BY_ENTRY ? finest_file(cell) : cell->file;
	if (by == BY_PROCESS)
		return cell_process(model, cell);
	if (by == BY_THREAD)
		return (model->threads.items[cell->thread].namesake ?: cell->thread + 1) - 1;
	return cell->stack;
}

static struct grouper new_grouper(const struct selection *selection, enum grouping by)
{
	return (struct grouper){
		.rows.selection = selection,
		.rows.by = by,
		.rows.next_cell = xcalloc(selection->cells.count, sizeof(u32)),
	};
}

static void add_cell(struct grouper *grouper, u32 key, u32 place)
{
	const struct selection *selection = grouper->rows.selection;
	struct row *row = find_row(grouper, key);

	grouper->rows.next_cell[place] = row->first_cell;
	row->first_cell = place;
	row->weight += cell_weight(selection->cells.items[place], selection->metric);
}

static struct rows sum_cells(const struct selection *selection, enum grouping by)
{
	struct grouper grouper = new_grouper(selection, by);

	/* Backwards, so that each row lists its cells in their order. */
	for (u32 place = selection->cells.count; place--;) {
		const struct model_cell *cell = selection->cells.items[place];
		u32 key = cell_key(selection->model, cell, by);

		if (key != NO_ID && has_figure(selection->model, cell))
			add_cell(&grouper, key, place);
	}
	vector_free(&grouper.places);
	return grouper.rows;
}

/*
 * By function: the key of its row, or NO_ID if --dsos hides it.  Markers of one
 * name share a row, although [truncated] is a function for each of its reasons.
 */
static u32 *frame_keys(const struct selection *selection, enum grouping by)
{
	const struct model *model = selection->model;
	u32 *keys = xcalloc(model->functions.count + 1, sizeof(*keys));
	bool show_markers = !filter_limits_libraries(selection->filter);
	VECTOR(u32) marker_keys = {};
	struct index markers = {};

	for (u32 id = 0; id < model->functions.count; id++) {
		const struct model_function *function = &model->functions.items[id];
		bool added;
		u32 marker;

		keys[id] = NO_ID;
		if (function->library != NO_ID) {
			if (selection->libraries[function->library])
				keys[id] = by == BY_FUNCTION ? id : function->library;
		} else if (show_markers) {
			marker = index_add(&markers, function->name, strlen(function->name),
					   &added);
			if (added)
				*vector_at(&marker_keys, marker) =
					by == BY_FUNCTION ? id : model->libraries.count + id;
			keys[id] = *vector_at(&marker_keys, marker);
		}
	}
	vector_free(&marker_keys);
	index_free(&markers);
	return keys;
}

static void add_to_total(struct grouper *grouper, u32 key, const struct figures *stack)
{
	struct row *row = find_row(grouper, key);
	struct figures *total;

	if (row->total == NO_ID) {
		row->total = grouper->rows.totals.count;
		/* If a later stack is under [lost] too, the bounds are only wider than need be. */
		values_add(vector_push(&grouper->rows.totals)->lost, stack->lost);
	}
	total = &grouper->rows.totals.items[row->total];
	values_add(total->values, stack->values);
	total->inexact.fields |= stack->inexact.fields;
	total->inexact.reason = total->inexact.reason ?: stack->inexact.reason;
	row->total_weight += metric_value(grouper->rows.selection->metric, stack->values);
}

/* Whether a figure is laid on @function, rather than on the code that called it. */
static bool can_own(const struct selection *selection, u32 function)
{
	const struct model *model = selection->model;

	if (selection->metric->fields & HEAP_FIELDS)
		return !leaks_is_standard(model, function);
	return !model_is_sampled(model) && model->functions.items[function].kind != FRAME_KERNEL;
}

static struct rows sum_frames(const struct selection *selection, enum grouping by)
{
	const struct model *model = selection->model;
	struct grouper grouper = new_grouper(selection, by);
	struct rows stacks = sum_cells(selection, BY_STACK);
	AUTO_FREE u32 *keys = frame_keys(selection, by);
	VECTOR(const struct row *) counted = {};	/* by key: the last stack in its total */

	vector_for_each(stack, &stacks.list) {
		struct figures figures = row_figures(&stacks, stack);
		u32 innermost = NO_ID, owner = NO_ID;

		for (u32 node = stack->id; node != NO_ID; node = model->stacks.items[node].parent) {
			u32 key = keys[model->stacks.items[node].function];

			if (key == NO_ID)
				continue;
			if (innermost == NO_ID)
				innermost = key;
			if (owner == NO_ID && can_own(selection, model->stacks.items[node].function))
				owner = key;
			if (*vector_at(&counted, key) != stack)
				add_to_total(&grouper, key, &figures);
			counted.items[key] = stack;
		}
		/* A selected stack has a frame that shows, if only the kernel's. */
		row_for_each_cell(place, &stacks, stack)
			add_cell(&grouper, owner == NO_ID ? innermost : owner, place);
	}
	vector_free(&counted);
	vector_free(&grouper.places);
	rows_free(&stacks);
	return grouper.rows;
}

static int heaviest_first(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return compare(b->weight, a->weight) ?: compare(b->total_weight, a->total_weight) ?:
	       strcmp(a->name, b->name) ?: compare(a->key, b->key);
}

struct rows group_rows(const struct selection *selection, enum grouping by)
{
	struct rows rows = groupings[by].inclusive ? sum_frames(selection, by) :
						     sum_cells(selection, by);

	vector_sort(&rows.list, heaviest_first);
	return rows;
}

static int by_key(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return compare(a->key, b->key) ?: heaviest_first(a, b) ?: compare(a->id, b->id);
}

struct rows group_entries(const struct selection *selection)
{
	struct rows rows = sum_cells(selection, BY_ENTRY);
	size_t kept = 0;

	vector_for_each(row, &rows.list) {
		const struct model_file *file = &selection->model->files.items[row->id];

		row->key = file->archive;
		if (file->entry_name)
			rows.list.items[kept++] = *row;
	}
	rows.list.count = kept;
	vector_sort(&rows.list, by_key);
	return rows;
}

const struct row *entries_of(const struct rows *entries, u32 archive, size_t *count)
{
	size_t first = vector_bisect(row, &entries->list, row->key < archive);

	*count = vector_bisect(row, &entries->list, row->key <= archive) - first;
	return *count ? &entries->list.items[first] : NULL;
}

void rows_free(struct rows *rows)
{
	vector_free(&rows->list);
	vector_free(&rows->totals);
	free(rows->next_cell);
}

struct figures rows_rest(const struct rows *rows)
{
	struct figures rest = {};

	if (!rows_are_files(rows->by))
		values_add(rest.lost, rows->selection->lost);
	return rest;
}

void rows_add_to_rest(const struct rows *rows, struct figures *rest, const struct row *row)
{
	const struct selection *selection = rows->selection;

	if (rows_are_files(rows->by)) {
		const struct model_file *file = &selection->model->files.items[row->id];

		selection_sum_lost(selection, file->entry_name ? file->archive : row->id, rest->lost);
	}
	row_for_each_cell(place, rows, row)
		selection_add(selection, rest, selection->cells.items[place]);
}

struct figures row_figures(const struct rows *rows, const struct row *row)
{
	struct figures figures = rows_rest(rows);

	rows_add_to_rest(rows, &figures, row);
	return figures;
}

struct figures row_total(const struct rows *rows, const struct row *row)
{
	return row->total == NO_ID ? rows_rest(rows) : rows->totals.items[row->total];
}

enum presence row_presence(const struct model *model, enum grouping by, const struct row *row,
			   const u64 values[NR_FIELDS], enum field field)
{
	enum field_scope scope = rows_are_files(by) ? fields[field].scope : SCOPE_ANY_FILE;

	if (!(model->fields & FIELD_BIT(field)) || scope == SCOPE_NO_FILE)
		return VALUE_ABSENT;
	if (!field_available(model, field))
		return VALUE_NULL;
	/* A figure is never hidden, lest the rows fall short of the total. */
	if (row && scope == SCOPE_REGULAR_FILE && !values[field] &&
	    model->files.items[row->id].kind != FILE_REGULAR)
		return VALUE_NULL;
	return VALUE_KNOWN;
}
