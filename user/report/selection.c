// SPDX-License-Identifier: GPL-2.0
#include "report/selection.h"

#include <string.h>

#include "base/bisect.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/strbuf.h"

static u32 available_fields(const struct model *model)
{
	return model->fields & ~model->unavailable_fields;
}

bool field_available(const struct model *model, enum field field)
{
	return available_fields(model) & FIELD_BIT(field);
}

bool metric_available(const struct model *model, const struct metric *metric)
{
	return !(metric->fields & ~available_fields(model));
}

u32 shown_fields(const struct model *model)
{
	return model_has_only_samples(model) ? available_fields(model) : model->fields;
}

const char *unavailable_reason(const struct model *model, const char *field)
{
	vector_for_each(caveat, &model->unavailable)
		if (!strcmp(caveat->field, field))
			return caveat->reason;
	return NULL;
}

const char *metric_unavailable_reason(const struct model *model, const struct metric *metric)
{
	for (int field = 0; field < NR_FIELDS; field++)
		if (metric->fields & model->unavailable_fields & FIELD_BIT(field))
			return unavailable_reason(model, fields[field].name) ?: "it was not seen";
	return NULL;
}

static const char *how_to_record(const struct metric *metric)
{
	if (metric->fields & (FIELD_BIT(FIELD_CPU) | FIELD_BIT(FIELD_SAMPLES)))
		return "record with --cpu, or ";
	if (metric->fields & (FIELD_BIT(FIELD_ANON) | FIELD_BIT(FIELD_ANON_RESIDENT)))
		return "record with --anon, or ";
	if (metric->fields & INITIAL_FIELDS)
		return "attach to a running process with the module, or ";
	return "";
}

int metric_require(const struct model *model, const struct metric *metric, const char *label)
{
	const char *reason = metric_unavailable_reason(model, metric);
	AUTO_FREE char *choices = NULL;
	struct strbuf list = {};

	if (metric_available(model, metric))
		return 0;
	for (const struct metric *other = metrics; other->name; other++)
		if (metric_available(model, other))
			strbuf_join(&list, ", ", other->name);
	choices = strbuf_take(&list);
	return fail("--metric %s is unavailable in %s: %s: %schoose among %s", metric->name, label,
		    reason ?: "it was not recorded", how_to_record(metric), choices);
}

const struct metric *metric_default(const struct model *model)
{
	static const char *const preferred[] = { "heap-live", "loaded", "cpu", "faults" };

	for (size_t i = 0; i < ARRAY_SIZE(preferred); i++)
		if (metric_available(model, metric_find(preferred[i])))
			return metric_find(preferred[i]);
	for (const struct metric *metric = metrics; metric->name; metric++)
		if (metric_available(model, metric))
			return metric;
	return NULL;
}

bool has_main_wait(const struct model *model)
{
	return model->pid && field_available(model, FIELD_FAULT_WAIT) && model->end_reason != END_RECOVERED;
}

bool main_wait_is_partial(const struct model *model)
{
	return model->lost_records || !field_available(model, FIELD_READ_WAIT);
}

bool metric_has_files(const struct metric *metric)
{
	return fields[__builtin_ctz(metric->fields)].scope != SCOPE_NO_FILE;
}

void selection_init(struct selection *selection, const struct model *model,
		    const struct filter *filter, const struct metric *metric)
{
	*selection = (struct selection){
		.model = model,
		.filter = filter,
		.metric = metric,
		.files = xcalloc(model->files.count + 1, sizeof(bool)),
		.libraries = xcalloc(model->libraries.count + 1, sizeof(bool)),
		.processes = xcalloc(model->processes.count + 1, sizeof(bool)),
		.inexact = xcalloc(model->files.count + 1, sizeof(struct inexact)),
	};
	for (size_t i = 0; i < model->files.count; i++) {
		const struct model_file *file = &model->files.items[i];

		selection->files[i] = filter_passes_file(filter, file);
		selection->inexact[i] = (struct inexact){ file->inexact_fields, file->inexact_reason };
	}
	for (size_t i = 0; i < model->libraries.count; i++)
		selection->libraries[i] = filter_passes_library(filter, &model->libraries.items[i]);
	for (size_t i = 0; i < model->processes.count; i++)
		selection->processes[i] = filter_passes_process(filter, &model->processes.items[i]);
}

/* By stack: does it run through a library that passes? */
static bool *mark_stacks(const struct selection *selection)
{
	const struct model *model = selection->model;
	bool *passes = xcalloc(model->stacks.count + 1, sizeof(*passes));

	for (size_t i = 0; i < model->stacks.count; i++) {
		u32 library = stack_function(model, i)->library;
		u32 parent = model->stacks.items[i].parent;

		passes[i] = (parent != NO_ID && passes[parent]) ||
			    (library != NO_ID && selection->libraries[library]);
	}
	return passes;
}

static int by_file(const void *first, const void *second)
{
	const struct model_cell *const *a = first, *const *b = second;

	return compare((*a)->file, (*b)->file);
}

/* A lost event of an archive may have been in any entry, and under any stack. */
static void collect_lost(struct selection *selection)
{
	const struct model *model = selection->model;
	AUTO_FREE bool *in_part = xcalloc(model->files.count + 1, sizeof(*in_part));

	vector_for_each(file, &model->files)
		if (file->entry_name && selection->files[file - model->files.items])
			in_part[file->archive] = true;
	vector_for_each(cell, &model->cells) {
		if (!cell_is_lost(model, cell))
			continue;
		if (selection_has_file(selection, finest_file(cell)) ||
		    (cell->file != NO_ID && !cell->entry && in_part[cell->file])) {
			*vector_push(&selection->lost_cells) = cell;
			cell_sum(cell, selection->lost);
		}
	}
	vector_sort(&selection->lost_cells, by_file);
}

/* A row that stands for many files may have had one that the filter asks for. */
static bool is_of_unknown_file(const struct model *model, const struct model_cell *cell)
{
	return cell->file != NO_ID && (model->files.items[cell->file].kind == FILE_OTHER ||
				       model->files.items[cell->file].kind == FILE_LOST);
}

void selection_fill(struct selection *selection)
{
	const struct model *model = selection->model;

	vector_for_each(file, &model->files)
		if (file->entry_name && selection->files[file->archive])
			selection->files[file - model->files.items] = true;
	if (filter_limits_libraries(selection->filter))
		selection->stacks = mark_stacks(selection);
	collect_lost(selection);
	values_add(selection->totals.lost, selection->lost);
	vector_for_each(cell, &model->cells) {
		if (!selection_has_file(selection, finest_file(cell))) {
			if (is_of_unknown_file(model, cell))
				cell_sum(cell, selection->totals.lost);
			continue;
		}
		if ((selection->stacks && !selection->stacks[cell->stack]) ||
		    !selection->processes[cell_process(model, cell)])
			continue;
		*vector_push(&selection->cells) = cell;
		selection_add(selection, &selection->totals, cell);
		selection->loaded_by_cause[load_cause(model, cell)] += cell_value(cell, FIELD_LOADED);
	}
}

void selection_free(struct selection *selection)
{
	free(selection->files);
	free(selection->libraries);
	free(selection->processes);
	free(selection->stacks);
	free(selection->inexact);
	vector_free(&selection->cells);
	vector_free(&selection->lost_cells);
}

void selection_add(const struct selection *selection, struct figures *figures,
		   const struct model_cell *cell)
{
	figures_add(figures, selection->model, cell,
		    cell->file == NO_ID ? &(struct inexact){} : &selection->inexact[cell->file]);
}

void selection_sum_lost(const struct selection *selection, u32 file, u64 sum[NR_FIELDS])
{
	for (size_t i = vector_bisect(cell, &selection->lost_cells, (*cell)->file < file);
	     i < selection->lost_cells.count && selection->lost_cells.items[i]->file == file; i++)
		cell_sum(selection->lost_cells.items[i], sum);
}

bool selection_has_file(const struct selection *selection, u32 file)
{
	return file == NO_ID ? !filter_limits_files(selection->filter) : selection->files[file];
}

bool selection_has_eviction(const struct selection *selection, const struct model_eviction *eviction)
{
	if (!selection_has_file(selection, finest_file(eviction)))
		return false;
	if (eviction->thread == NO_ID)
		return !filter_limits_processes(selection->filter);
	return selection->processes[selection->model->threads.items[eviction->thread].process];
}

bool selection_has_finding(const struct selection *selection, const struct model_finding *finding)
{
	return selection_has_file(selection, finding->file) && !filter_limits_processes(selection->filter);
}

u64 selection_weight(const struct selection *selection)
{
	return metric_value(selection->metric, selection->totals.values);
}
