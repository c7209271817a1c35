// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const cause_names[NR_CAUSES] = {
	[CAUSE_OTHER] = "other",
	[CAUSE_FAULT] = "fault",
	[CAUSE_READ] = "read",
	[CAUSE_WRITE] = "write",
	[CAUSE_ADVICE] = "advice",
	[CAUSE_EXEC] = "exec",
	[CAUSE_READAHEAD] = "readahead",
	[CAUSE_KSWAPD] = "kswapd",
	[CAUSE_RECLAIM] = "reclaim",
	[CAUSE_DROP_CACHES] = "drop_caches",
	[CAUSE_TRUNCATE] = "truncate",
	[CAUSE_PAST_END] = "past_end",
};

const char *const end_reason_names[NR_END_REASONS] = {
	[END_CUT] = "cut",
	[END_TARGET_EXITED] = "target exited",
	[END_TIME_LIMIT] = "time limit",
	[END_INTERRUPTED] = "interrupted",
	[END_SNAPSHOT] = "dump",
	[END_RECOVERED] = "recovered",
	[END_IMPORTED] = "imported",
};

const char *const death_names[NR_DEATHS] = {
	[DEATH_FAULT] = "fault",
	[DEATH_ABORT] = "abort",
	[DEATH_OUT_OF_MEMORY] = "out of memory",
	[DEATH_SIGNAL] = "signal",
};

const char *const found_names[NR_FOUND] = {
	[FOUND_NOT] = "",
	[FOUND_RUNNING] = "running",
	[FOUND_AT_FORK] = "at fork",
	[FOUND_AT_EXEC] = "at exec",
	[FOUND_AT_RENAME] = "at rename",
	[FOUND_LATE] = "late",
};

const char *model_keep(struct model *model, const char *text)
{
	return index_intern(&model->strings, text);
}

const char *model_text(struct model *model, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return model_keep(model, text);
}

void model_mark_file(struct model *model, u32 file, u32 inexact_fields, const char *reason)
{
	struct model_file *row = &model->files.items[file];

	row->inexact_fields |= inexact_fields;
	row->inexact_reason = row->inexact_reason ?: reason;
}

u64 cell_value(const struct model_cell *cell, enum field field)
{
	return sums_get(&cell->sums, field);
}

u64 cell_weight(const struct model_cell *cell, const struct metric *metric)
{
	return sums_total(&cell->sums, metric->fields);
}

void cell_sum(const struct model_cell *cell, u64 sum[NR_FIELDS])
{
	sums_add_to(&cell->sums, sum);
}

void cell_add(struct model_cell *cell, enum field field, u64 amount)
{
	sums_add(&cell->sums, field, amount);
}

bool cell_is_lost(const struct model *model, const struct model_cell *cell)
{
	return model->functions.items[model->stacks.items[cell->stack].root].kind == FRAME_LOST;
}

bool model_is_reduced(const struct model *model)
{
	return model->unavailable_fields & FIELD_BIT(FIELD_LOADED) && !model_has_only_samples(model);
}

bool model_has_only_samples(const struct model *model)
{
	return model_is_sampled(model) ||
	       (model->fields & HEAP_FIELDS && model->unavailable_fields & FIELD_BIT(FIELD_MAJOR_FAULTS));
}

bool model_is_wide(const struct model *model)
{
	vector_for_each(condition, &model->conditions)
		if (condition->kind == CONDITION_TARGET)
			return !strcmp(condition->text, "all") || !strcmp(condition->text, "cgroup");
	return false;
}

bool model_is_sampled(const struct model *model)
{
	return model->fields & FIELD_BIT(FIELD_CPU);
}

void model_free(struct model *model)
{
	if (model->events)
		model->events->close(model->events);
	model->events = NULL;
	vector_free(&model->conditions);
	vector_free(&model->unavailable);
	vector_free(&model->inexact);
	vector_free(&model->losses);
	vector_free(&model->files);
	vector_free(&model->libraries);
	vector_free(&model->functions);
	vector_free(&model->stacks);
	vector_free(&model->processes);
	vector_free(&model->threads);
	vector_for_each(cell, &model->cells)
		sums_free(&cell->sums);
	vector_free(&model->cells);
	vector_free(&model->ranges);
	vector_free(&model->sections);
	vector_free(&model->large_functions);
	vector_free(&model->changes);
	vector_free(&model->evictions);
	vector_free(&model->initial_evictions);
	vector_free(&model->pressure);
	vector_free(&model->consumers);
	vector_free(&model->memory);
	vector_free(&model->heap);
	vector_free(&model->regions);
	vector_free(&model->sharers);
	vector_free(&model->crashes);
	vector_free(&model->findings);
	index_free(&model->strings);
}
