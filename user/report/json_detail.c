// SPDX-License-Identifier: GPL-2.0
#include "report/json_detail.h"

#include "base/memory.h"

static u64 step_ns(const struct model *model)
{
	return model->duration_ns / SERIES_STEPS + 1;
}

struct file_detail *file_details_gather(const struct selection *selection)
{
	const struct model *model = selection->model;
	struct file_detail *details = xcalloc(model->files.count + 1, sizeof(*details));

	vector_for_each(cell, &selection->cells)
		if ((*cell)->file != NO_ID)
			details[(*cell)->file].loaded[load_cause(model, *cell)] +=
				(*cell)->values[FIELD_LOADED];
	vector_for_each(span, &model->spans) {
		size_t step = min(span->time_ns / step_ns(model), SERIES_STEPS - 1);

		if (!selection_has_file(selection, finest_file(span)))
			continue;
		if (span->kind == SPAN_LOADED)
			details[span->file].growth[step] += span->bytes;
		else if (span->kind == SPAN_EVICTED)
			details[span->file].growth[step] -= span->bytes;
	}
	vector_for_each(sharer, &model->sharers) {
		json_t **sharers = &details[sharer->file].sharers;

		*sharers = *sharers ?: json_array();
		json_array_append_new(*sharers, json_pack("{so so}",
							  "pid", json_figure(sharer->pid),
							  "name", json_text(sharer->name)));
	}
	return details;
}

void file_details_free(const struct model *model, struct file_detail *details)
{
	for (size_t i = 0; details && i < model->files.count; i++)
		json_decref(details[i].sharers);
	free(details);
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
static json_t *describe_series(const struct model *model, const u64 *growth, u64 resident)
{
	json_t *series = json_array();
	u64 sum = 0;

	for (u32 step = 0; step < SERIES_STEPS - 1; step++) {
		sum += growth[step];
		if (growth[step])
			add_point(series, min((step + 1) * step_ns(model), model->duration_ns),
				  (s64)sum < 0 ? 0 : sum);
	}
	add_point(series, model->duration_ns, resident);
	return series;
}

void json_add_file_detail(json_t *row, const struct selection *selection,
			  const struct file_detail *detail, u64 resident)
{
	const struct model *model = selection->model;

	json_add_causes(row, model, detail->loaded);
	/* Spans know their file, and not their stack. */
	if (field_available(model, FIELD_RESIDENT) && !filter_limits_libraries(selection->filter))
		json_object_set_new(row, "resident_series",
				    describe_series(model, detail->growth, resident));
	if (detail->sharers)
		json_object_set(row, "mapped_by", detail->sharers);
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
