// SPDX-License-Identifier: GPL-2.0
#include "model/builder.h"

#include "base/message.h"
#include "model/availability.h"
#include "model/findings.h"
#include "model/heap_findings.h"
#include "model/losses.h"
#include "model/sections.h"
#include "model/thrashing.h"

#define MAX_CONDITIONS 256

static void put_info(struct builder *builder, const struct record *record)
{
	const struct record_info *info = &record->info;
	struct tables *tables = &builder->tables;
	struct model *model = tables->model;
	u64 duration_ns;

	tables->start_ns = record->time_ns;
	tables->seen = info->seen;
	model->page_size = info->page_size;
	model->pid = info->pid;
	model->wall_ns = info->wall_ns;
	model->command = model_keep(model, info->command);
	model->kernel = model_keep(model, info->kernel);
	model->machine = model_keep(model, info->machine);
	model->event = model_keep(model, info->event ?: "");

	duration_ns = min(tables_time(tables, builder->latest_ns), UINT64_MAX - 1);
	model->nr_slices = max(tables->options.nr_slices, 1);
	model->slice_ns = duration_ns / model->nr_slices + 1;
	model->nr_steps = tables->options.nr_steps;
	model->step_ns = duration_ns / max(model->nr_steps, 1) + 1;
}

static void put_condition(struct model *model, struct record_condition condition)
{
	if (condition.kind >= NR_CONDITIONS)
		return;
	condition.text = model_keep(model, condition.text ?: "");
	vector_for_each(known, &model->conditions) {
		if (known->kind == condition.kind && known->major == condition.major &&
		    known->minor == condition.minor) {
			*known = condition;
			return;
		}
	}
	if (model->conditions.count < MAX_CONDITIONS)
		*vector_push(&model->conditions) = condition;
}

static bool has_file_on(const struct model *model, const struct record_condition *device)
{
	vector_for_each(file, &model->files)
		if (file->flags & FILE_HAS_DEVICE && file->major == device->major && file->minor == device->minor)
			return true;
	return false;
}

static void drop_unused_devices(struct model *model)
{
	size_t kept = 0;

	vector_for_each(condition, &model->conditions)
		if (condition->kind != CONDITION_READAHEAD || has_file_on(model, condition))
			model->conditions.items[kept++] = *condition;
	model->conditions.count = kept;
}

static bool put_sharer(struct tables *tables, const struct record_sharer *sharer)
{
	u32 file = tables_file(tables, sharer->file);

	if (file != NO_ID)
		*vector_push(&tables->model->sharers) =
			(struct model_sharer){ file, sharer->pid, model_keep(tables->model, sharer->name) };
	return file != NO_ID;
}

static bool put_event(struct builder *builder, struct record event)
{
	if (!tables_translate(&builder->tables, &event))
		return false;
	timing_note(&builder->timing, &event);

	switch (event.type) {
	case RECORD_ANON:
		growth_put_anon(&builder->growth, &event);
		return true;
	case RECORD_UNMAP:
		growth_put_unmap(&builder->growth, &event.event);
		return true;
	case RECORD_SIGNAL:
		crashes_put_signal(&builder->crashes, &event);
		return true;
	case RECORD_EXIT:
		crashes_put_exit(&builder->crashes, &event);
		growth_put_exit(&builder->growth, &event);
		return true;
	default:
		return replay_event(&builder->replay, &event);
	}
}

static bool put_record(struct builder *builder, const struct record *record)
{
	struct tables *tables = &builder->tables;
	struct model *model = tables->model;

	if ((record->type == RECORD_INFO) != !model->page_size)
		return false;
	if (record->type == RECORD_INFO)
		put_info(builder, record);
	model->duration_ns = max(model->duration_ns, tables_time(tables, record->time_ns));

	switch (record->type) {
	case RECORD_END:
		model->end_reason = record->end.reason < NR_END_REASONS ? record->end.reason :
									  END_INTERRUPTED;
		builder->end_flags = record->end.flags;
		return true;
	case RECORD_TARGET:
		model->pid = record->target.pid;
		model->found = record->target.found < NR_FOUND ? record->target.found : FOUND_LATE;
		return true;
	case RECORD_CONDITION:
		put_condition(model, record->condition);
		return true;
	case RECORD_FILE:
		return tables_put_file(tables, &record->file);
	case RECORD_COUNTERS:
		return balance_put(&builder->balance, &record->counters);
	case RECORD_TOTALS:
		builder->balance.totals = record->totals;
		return true;
	case RECORD_THREAD:
		tasks_put_thread(&tables->tasks, &record->thread);
		return true;
	case RECORD_PROCESS:
		tasks_put_process(&tables->tasks, &record->process);
		return true;
	case RECORD_PRESSURE:
		thrashing_put_pressure(tables, record);
		return true;
	case RECORD_CONSUMER:
		thrashing_put_consumer(model, &record->consumer);
		return true;
	case RECORD_LIBRARY:
		tables_put_library(tables, &record->library);
		return true;
	case RECORD_FRAME:
		return tables_put_frame(tables, &record->frame);
	case RECORD_STACK:
		return tables_put_stack(tables, &record->stack);
	case RECORD_ENTRY:
		return tables_put_entry(tables, &record->entry);
	case RECORD_SECTION:
		return !tables->options.max_ranges || sections_put(tables, &record->section);
	case RECORD_SHARER:
		return put_sharer(tables, &record->sharer);
	case RECORD_MEMORY:
		if (record->memory.flags & MEMORY_AT_SIGNAL)
			crashes_put_memory(&builder->crashes, record->memory.pid,
					   growth_sample(tables, record));
		growth_put_memory(&builder->growth, record);
		return true;
	case RECORD_ANON_STATE:
		growth_put_anon_state(&builder->growth, &record->anon_state);
		return true;
	case RECORD_REGION:
		growth_put_region(&builder->growth, record);
		return true;
	case RECORD_HEAP:
		return heap_put(&builder->heap, record);
	case RECORD_HEAP_TOTALS:
		builder->heap.totals = record->heap_totals;
		return true;
	default:
		return !record_is_event(record->type) || put_event(builder, *record);
	}
}

static int put(struct record_sink *sink, const struct record *record)
{
	struct builder *builder = container_of(sink, struct builder, sink);

	if (put_record(builder, record))
		return 0;
	return fail("%s has a record of type %u that is senseless or past pagetrail's limits: record it again",
		    builder->name, record->type);
}

void builder_init(struct builder *builder, struct model *model, const char *name)
{
	*model = (struct model){ .end_reason = END_CUT };
	*builder = (struct builder){
		.sink.put = put,
		.name = name,
		.balance.tables = &builder->tables,
		.growth.tables = &builder->tables,
		.crashes.tables = &builder->tables,
		.heap.tables = &builder->tables,
		.timing.tables = &builder->tables,
	};
	tables_init(&builder->tables, model);
	replay_init(&builder->replay, &builder->tables, &builder->facts);
}

bool builder_look_back(struct builder *builder)
{
	struct late_facts *facts = &builder->facts;

	if (facts->known)
		return false;
	facts->known = true;
	use_find_unended(&builder->replay.use);
	/* Memory peaks here, and a lookup is made again if it is needed. */
	lookup_free(&builder->tables.file_lookup);
	lookup_free(&builder->tables.cell_lookup);
	lookup_free(&builder->replay.use.pages.lookup);
	return balance_find_losses(&builder->balance, builder->replay.nr_unresolved, facts) ||
	       facts->unended.count || (facts->touches_complete && builder->replay.use.judged_mapped);
}

void builder_complete(struct builder *builder)
{
	struct model *model = builder->tables.model;

	builder_look_back(builder);
	replay_complete(&builder->replay);
	growth_complete(&builder->growth);
	balance_reconcile(&builder->balance, &builder->facts);
	availability_decide(model, builder->tables.seen, builder->balance.totals.initial_noted,
			    builder->counters_only);
	losses_explain(&builder->balance, &builder->replay, builder->end_flags, builder->counters_only);
	losses_explain_heap(model, &builder->heap.totals);
	drop_unused_devices(model);
	entries_complete(model);
	heap_complete(&builder->heap);
	heap_findings_draw(&builder->heap, &builder->growth.fullest);
	sections_complete(model);
	findings_draw(&builder->growth, &builder->timing);
}

void builder_deinit(struct builder *builder)
{
	tables_deinit(&builder->tables);
	late_facts_free(&builder->facts);
	balance_deinit(&builder->balance);
	replay_deinit(&builder->replay);
	growth_deinit(&builder->growth);
	crashes_deinit(&builder->crashes);
	heap_deinit(&builder->heap);
	timing_deinit(&builder->timing);
}
