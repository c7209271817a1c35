// SPDX-License-Identifier: GPL-2.0
#include "report/json_detail.h"

#include "base/bisect.h"
#include "report/users.h"

/* Within a file, these two keep the model's order. */
static int change_by_file(const void *first, const void *second)
{
	const struct model_change *const *a = first, *const *b = second;

	return compare((*a)->file, (*b)->file) ?: compare(*a, *b);
}

static int sharer_by_file(const void *first, const void *second)
{
	const struct model_sharer *const *a = first, *const *b = second;

	return compare((*a)->file, (*b)->file) ?: compare(*a, *b);
}

/* Over the items of a vector, sorted by file, that have this one. */
#define for_each_of_file(item, v, id)							\
	for (__typeof__(*(v)->items) *item = (v)->count ?					\
	     &(v)->items[vector_bisect(other, v, (*other)->file < (id))] : NULL;	\
	     (item) && (item) < (v)->items + (v)->count && (*(item))->file == (id); (item)++)

struct file_details file_details_gather(const struct selection *selection)
{
	struct file_details details = { .selection = selection };

	vector_for_each(change, &selection->model->changes)
		if (selection_has_file(selection, finest_file(change)))
			*vector_push(&details.changes) = change;
	vector_for_each(sharer, &selection->model->sharers)
		*vector_push(&details.sharers) = sharer;
	vector_sort(&details.changes, change_by_file);
	vector_sort(&details.sharers, sharer_by_file);
	return details;
}

void file_details_free(struct file_details *details)
{
	vector_free(&details->changes);
	vector_free(&details->sharers);
}

void json_add_causes(json_t *object, const struct model *model, const u64 loaded[NR_LOAD_CAUSES])
{
	json_t *causes = field_available(model, FIELD_LOADED) ? json_object() : json_null();

	for (u32 cause = 0; cause < NR_LOAD_CAUSES; cause++)
		if (loaded[cause])
			json_object_set_new(causes, load_cause_name(cause),
					    json_figure(loaded[cause]));
	json_object_set_new(object, "loaded_by_cause", causes);
}

static void add_point(json_t *series, u64 time_ns, u64 bytes)
{
	json_array_append_new(series, json_pack("{so so}", "time_ns", json_figure(time_ns),
						"bytes", json_figure(bytes)));
}

/* Lost records can put the steps off; the last point is the exact count. */
static json_t *describe_series(const struct file_details *details, u32 file, u64 resident)
{
	const struct model *model = details->selection->model;
	json_t *series = json_array();
	u64 sum = 0, shown = 0, end_ns = 0;

	for_each_of_file(change, &details->changes, file) {
		u64 next_ns = ((*change)->step + 1) * model->step_ns;

		if (next_ns != end_ns && sum != shown) {
			add_point(series, end_ns, (s64)sum < 0 ? 0 : sum);
			shown = sum;
		}
		end_ns = next_ns;
		sum += (*change)->loaded - (*change)->evicted;
	}
	if (sum != shown && end_ns < model->duration_ns)
		add_point(series, end_ns, (s64)sum < 0 ? 0 : sum);
	add_point(series, model->duration_ns, resident);
	return series;
}

static json_t *name_process(const struct model_process *process)
{
	return json_pack("{so so}", "pid", process->pid ? json_figure(process->pid) : json_null(),
			 "name", json_text(process->name));
}

/* Only for a file that several processes had a part in. */
static void add_users(json_t *object, const struct rows *files, const struct row *file)
{
	CLEANUP(file_users_free) struct file_users users = file_users_of(files, file);
	const struct model_process *processes = files->selection->model->processes.items;
	bool is_loaded = users.first_loader != NO_ID;
	json_t *others;

	if (is_loaded + users.others.count < 2)
		return;
	json_object_set_new(object, "first_loaded_by",
			    is_loaded ? name_process(&processes[users.first_loader]) : json_null());
	others = json_array();
	vector_for_each(process, &users.others)
		json_array_append_new(others, name_process(&processes[*process]));
	json_object_set_new(object, "also_used_by", others);
}

void json_add_file_detail(json_t *object, const struct file_details *details,
			  const struct rows *files, const struct row *file)
{
	const struct selection *selection = details->selection;
	const struct model *model = selection->model;
	u64 loaded[NR_LOAD_CAUSES] = {}, resident = 0;
	json_t *sharers = json_array();

	row_for_each_cell(place, files, file) {
		const struct model_cell *cell = selection->cells.items[place];

		loaded[load_cause(model, cell)] += cell_value(cell, FIELD_LOADED);
		resident += cell_value(cell, FIELD_RESIDENT);
	}
	json_add_causes(object, model, loaded);
	/* Changes know their file, and not their stack or process. */
	if (field_available(model, FIELD_RESIDENT) && !filter_splits_files(selection->filter))
		json_object_set_new(object, "resident_series",
				    describe_series(details, file->id, resident));
	for_each_of_file(sharer, &details->sharers, file->id)
		json_array_append_new(sharers, json_pack("{so so}",
							 "pid", json_figure((*sharer)->pid),
							 "name", json_text((*sharer)->name)));
	if (json_array_size(sharers))
		json_object_set(object, "mapped_by", sharers);
	json_decref(sharers);
	add_users(object, files, file);
}

json_t *json_memory(const struct model_memory *memory)
{
	return json_pack("{so so so so so}",
			 "time_ns", json_figure(memory->time_ns),
			 "file_rss_bytes", json_figure(memory->file_rss),
			 "anon_rss_bytes", json_figure(memory->anon_rss),
			 "shared_rss_bytes", json_figure(memory->shared_rss),
			 "address_space_bytes", json_figure(memory->address_space));
}

static json_t *describe_growth(const struct model_growth *growth)
{
	return json_pack("{so so so so}",
			 "file_rss_bytes_per_s", json_integer(growth->file_rss),
			 "anon_rss_bytes_per_s", json_integer(growth->anon_rss),
			 "shared_rss_bytes_per_s", json_integer(growth->shared_rss),
			 "address_space_bytes_per_s", json_integer(growth->address_space));
}

static json_t *describe_region(const struct model_region *region)
{
	return json_pack("{so so so so so so}",
			 "name", json_text(region->name),
			 "pid", json_figure(region->pid),
			 "size_bytes", json_figure(region->size),
			 "rss_bytes", json_figure(region->rss),
			 "size_bytes_per_s", json_integer(region->size_rate),
			 "rss_bytes_per_s", json_integer(region->rss_rate));
}

void json_add_growth(json_t *report, const struct model *model)
{
	json_t *regions;

	if (!model->memory.count && !model->regions.count)
		return;
	json_object_set_new(report, "growth", model->memory.count < 2 ? json_null() :
					      describe_growth(&model->growth));
	regions = json_array();
	vector_for_each(region, &model->regions)
		json_array_append_new(regions, describe_region(region));
	json_object_set_new(report, "growing_mappings", regions);
}

json_t *json_consumer(const struct record_consumer *consumer)
{
	return json_pack("{so so so so so}",
			 "pid", json_figure(consumer->pid),
			 "name", json_text(consumer->name),
			 "held_bytes", json_figure(consumer->held),
			 "grown_bytes", json_figure(consumer->grown),
			 "io_bytes", json_figure(consumer->loaded));
}

static json_t *figure_if(bool known, u64 value)
{
	return known ? json_figure(value) : json_null();
}

static json_t *describe_pressure(const struct model_pressure *sample)
{
	const struct record_pressure *figures = &sample->figures;
	bool has_stalls = figures->flags & PRESSURE_HAS_STALLS;

	return json_pack("{so so so so so sb so so}",
			 "time_ns", json_figure(sample->time_ns),
			 "room_bytes", json_figure(figures->room),
			 "cgroup", figures->limit ? json_text(figures->cgroup) : json_null(),
			 "limit_bytes", figure_if(figures->limit, figures->limit),
			 "usage_bytes", figure_if(figures->limit, figures->usage),
			 "at_limit", !!(figures->flags & PRESSURE_AT_LIMIT),
			 "some_stall_ns", figure_if(has_stalls, figures->some_stall_ns),
			 "full_stall_ns", figure_if(has_stalls, figures->full_stall_ns));
}

void json_add_pressure(json_t *report, const struct model *model)
{
	json_t *samples, *consumers;

	if (!model->pressure.count)
		return;
	samples = json_array();
	consumers = json_array();
	vector_for_each(sample, &model->pressure)
		json_array_append_new(samples, describe_pressure(sample));
	vector_for_each(consumer, &model->consumers)
		json_array_append_new(consumers, json_consumer(consumer));
	json_object_set_new(report, "pressure", json_pack("{so so so}",
		"worst", describe_pressure(&model->pressure.items[model->tightest]),
		"processes", consumers, "samples", samples));
}
