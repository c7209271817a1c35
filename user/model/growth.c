// SPDX-License-Identifier: GPL-2.0
#include "model/growth.h"

#define LEAST_REGION_GROWTH	(256U << 10)
#define MOST_REGIONS		20
#define MOST_MEMORY_SAMPLES	4096

struct model_memory growth_sample(const struct tables *tables, const struct record *record)
{
	u32 page_size = tables->model->page_size;

	return (struct model_memory){
		.time_ns = tables_time(tables, record->time_ns),
		.file_rss = record->memory.file_rss * page_size,
		.anon_rss = record->memory.anon_rss * page_size,
		.shared_rss = record->memory.shared_rss * page_size,
		.address_space = record->memory.address_space * page_size,
	};
}

static double fullness(const struct record_memory *memory)
{
	return memory->limit ? (double)memory->fullest / (double)memory->limit : 0;
}

/* Of two samples in one step, the larger stays.  So do the first and the latest of the series. */
static void append_thinly(struct growth *growth, struct model_memory sample)
{
	struct model *model = growth->tables->model;
	u64 step_ns = growth->series_step_ns;

	if (step_ns && model->memory.count > 2) {
		struct model_memory *pair = &model->memory.items[model->memory.count - 2];

		if (pair[0].time_ns / step_ns == pair[1].time_ns / step_ns) {
			if (pair[1].anon_rss + pair[1].file_rss >= pair[0].anon_rss + pair[0].file_rss)
				pair[0] = pair[1];
			model->memory.count--;
		}
	}
	*vector_push(&model->memory) = sample;
}

static void add_to_series(struct growth *growth, struct model_memory sample)
{
	struct model *model = growth->tables->model;
	size_t count;

	append_thinly(growth, sample);
	count = model->memory.count;
	if (count < MOST_MEMORY_SAMPLES)
		return;
	growth->series_step_ns = model->duration_ns / (MOST_MEMORY_SAMPLES / 2) + 1;
	model->memory.count = 0;
	/* In place: each sample is read before its slot is written. */
	for (size_t i = 0; i < count; i++)
		append_thinly(growth, model->memory.items[i]);
}

void growth_put_memory(struct growth *growth, const struct record *record)
{
	if (fullness(&record->memory) >= fullness(&growth->fullest))
		growth->fullest = record->memory;
	if (!(record->memory.flags & MEMORY_AT_SIGNAL))
		add_to_series(growth, growth_sample(growth->tables, record));
}

static void set_resident(struct growth *growth, struct anon_sample *sample, bool resident)
{
	if (sample->resident != resident)
		tables_add(growth->tables, sample->cell, FIELD_ANON_RESIDENT,
			   resident ? sample->bytes : -sample->bytes);
	sample->resident = resident;
}

void growth_put_anon(struct growth *growth, const struct record *anon)
{
	const u64 key[] = { anon->event.pid, anon->event.index };
	u32 id = index_add(&growth->sample_index, key, sizeof(key), NULL);
	struct anon_sample *sample = vector_at(&growth->samples, id);

	set_resident(growth, sample, false);
	sample->cell = tables_event_cell(growth->tables, anon);
	sample->time_ns = anon->time_ns;
	sample->in_heap = anon->event.flags & EVENT_HEAP;
	sample->bytes = (u64)anon->event.pages * growth->tables->model->page_size;
	tables_add(growth->tables, sample->cell, FIELD_ANON, sample->bytes);
}

void growth_put_anon_state(struct growth *growth, const struct record_anon_state *state)
{
	const u64 key[] = { state->pid, state->index };
	u32 id = index_find(&growth->sample_index, key, sizeof(key));

	if (id != NO_ID)
		set_resident(growth, &growth->samples.items[id], state->present);
}

void growth_put_region(struct growth *growth, const struct record *record)
{
	const struct record_region *region = &record->region;
	const char *name = index_intern(&growth->tables->model->strings, region->name);
	const u64 key[] = { region->pid, (uintptr_t)name };
	bool first_look;
	u32 process = index_add(&growth->process_index, &region->pid, sizeof(u32), &first_look);
	u32 id = index_add(&growth->region_index, key, sizeof(key), NULL);
	struct process_looks *looks = vector_at(&growth->processes, process);
	struct region_history *history = vector_at(&growth->regions, id);

	if (first_look)
		looks->first_ns = record->time_ns;
	looks->last_ns = record->time_ns;
	history->process = process;
	history->region = (struct model_region){
		.name = name,
		.pid = region->pid,
		.size = region->size,
		.rss = region->rss,
	};
	if (record->time_ns == looks->first_ns) {
		history->first_size = region->size;
		history->first_rss = region->rss;
	}
}

u64 memory_member(const struct model_memory *memory, size_t member)
{
	return *(const u64 *)((const u8 *)memory + member);
}

static s64 per_second(double bytes, double ns)
{
	double rate = ns > 0 ? bytes / ns * NSEC_PER_SEC : 0;

	return (s64)max(min(rate, 0x1p62), -0x1p62);
}

static s64 fit_rate(const struct model *model, size_t member)
{
	double mean_time = 0, mean = 0, covariance = 0, variance = 0;

	vector_for_each(sample, &model->memory) {
		mean_time += (double)sample->time_ns / (double)model->memory.count;
		mean += (double)memory_member(sample, member) / (double)model->memory.count;
	}
	vector_for_each(sample, &model->memory) {
		double time = (double)sample->time_ns - mean_time;

		covariance += time * ((double)memory_member(sample, member) - mean);
		variance += time * time;
	}
	return per_second(covariance, variance);
}

static int fastest_first(const void *a, const void *b)
{
	const struct model_region *first = a, *second = b;

	return compare(max(second->size_rate, second->rss_rate), max(first->size_rate, first->rss_rate));
}

static void choose_regions(struct growth *growth)
{
	struct model *model = growth->tables->model;

	vector_for_each(history, &growth->regions) {
		const struct process_looks *looks = &growth->processes.items[history->process];
		double ns = (double)looks->last_ns - (double)looks->first_ns;
		double size = (double)history->region.size - (double)history->first_size;
		double rss = (double)history->region.rss - (double)history->first_rss;

		if (max(size, rss) < LEAST_REGION_GROWTH)
			continue;
		history->region.size_rate = per_second(size, ns);
		history->region.rss_rate = per_second(rss, ns);
		*vector_push(&model->regions) = history->region;
	}
	vector_sort(&model->regions, fastest_first);
	model->regions.count = min(model->regions.count, MOST_REGIONS);
}

void growth_complete(struct growth *growth)
{
	struct model *model = growth->tables->model;

	model->growth = (struct model_growth){
		.file_rss = fit_rate(model, offsetof(struct model_memory, file_rss)),
		.anon_rss = fit_rate(model, offsetof(struct model_memory, anon_rss)),
		.shared_rss = fit_rate(model, offsetof(struct model_memory, shared_rss)),
		.address_space = fit_rate(model, offsetof(struct model_memory, address_space)),
	};
	choose_regions(growth);
}

void growth_deinit(struct growth *growth)
{
	index_free(&growth->sample_index);
	index_free(&growth->region_index);
	index_free(&growth->process_index);
	vector_free(&growth->samples);
	vector_free(&growth->regions);
	vector_free(&growth->processes);
}
