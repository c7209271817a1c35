// SPDX-License-Identifier: GPL-2.0
#include "model/growth.h"

#define LEAST_REGION_GROWTH	(256U << 10)
#define MOST_REGIONS		20
#define MOST_MEMORY_SAMPLES	4096
#define MOST_HEAPS		256
#define HEAP_STACK		"[heap, owner unknown]"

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

/* After an exit, the pid is a new process's. */
static u32 process_of(struct growth *growth, u32 pid, bool is_running)
{
	bool added;
	u32 *id = vector_at(&growth->pid_processes, index_add(&growth->pid_index, &pid, sizeof(pid), &added));

	if (added || (is_running && growth->processes.items[*id].exited)) {
		*id = growth->processes.count;
		*vector_push(&growth->processes) = (struct growth_process){};
	}
	return *id;
}

static struct anon_sample *find_sample(struct growth *growth, u32 process, u64 index)
{
	const u64 key[] = { process, index };
	u32 id = index_find(&growth->sample_index, key, sizeof(key));

	return id == NO_ID ? NULL : &growth->samples.items[id];
}

static bool is_in_heap(const struct growth_process *process, u64 index)
{
	vector_for_each(heap, &process->heaps)
		if (heap->index <= index && index < heap->end)
			return true;
	return false;
}

/* With no room left, the nearest heap grows over the gap: that only names fewer owners. */
static void add_heap(struct growth_process *process, struct page_range added)
{
	struct page_range *nearest = NULL;
	u64 least_gap = UINT64_MAX;

	vector_for_each(heap, &process->heaps) {
		u64 from = min(heap->end, added.end), to = max(heap->index, added.index);
		u64 gap = to - min(from, to);

		if (gap <= least_gap) {
			least_gap = gap;
			nearest = heap;
		}
	}
	if (nearest && (!least_gap || process->heaps.count == MOST_HEAPS))
		*nearest = (struct page_range){ min(nearest->index, added.index), max(nearest->end, added.end) };
	else
		*vector_push(&process->heaps) = added;
}

void growth_put_anon(struct growth *growth, const struct record *anon)
{
	struct tables *tables = growth->tables;
	u32 process = process_of(growth, anon->event.pid, true);
	const u64 key[] = { process, anon->event.index };
	u32 id = index_add(&growth->sample_index, key, sizeof(key), NULL);
	struct anon_sample *sample = vector_at(&growth->samples, id);

	set_resident(growth, sample, false);
	*sample = (struct anon_sample){
		.cell = tables_event_cell(tables, anon),
		.process = process,
		.index = anon->event.index,
		.in_heap = anon->event.flags & EVENT_HEAP ||
			   is_in_heap(&growth->processes.items[process], anon->event.index),
		.bytes = (u64)anon->event.pages * tables->model->page_size,
		.time_ns = anon->time_ns,
	};
	tables_add(tables, sample->cell, FIELD_ANON, sample->bytes);

	/* An allocator hands a page on, so the code that touched it first may not own it now. */
	if (sample->in_heap) {
		struct record unowned = *anon;

		unowned.event.stack = tables_root_stack(tables, FRAME_MARKER, HEAP_STACK);
		sample->cell = tables_event_cell(tables, &unowned);
	}
	set_resident(growth, sample, tables->seen & SEEN_UNMAPS);
}

void growth_put_unmap(struct growth *growth, const struct record_event *unmap)
{
	struct page_range range = { unmap->index, unmap->index + min(unmap->value, ~unmap->index) };
	u32 process = process_of(growth, unmap->pid, true);

	if (unmap->flags & EVENT_HEAP)
		add_heap(&growth->processes.items[process], range);
	if (range.end - range.index > growth->samples.count) {
		vector_for_each(sample, &growth->samples)
			if (sample->process == process && range.index <= sample->index && sample->index < range.end)
				set_resident(growth, sample, false);
		return;
	}
	for (u64 index = range.index; index < range.end; index++) {
		struct anon_sample *sample = find_sample(growth, process, index);

		if (sample)
			set_resident(growth, sample, false);
	}
}

void growth_put_exit(struct growth *growth, const struct record *exit)
{
	u32 id;

	if (!(growth->tables->seen & SEEN_ANON))
		return;
	id = process_of(growth, exit->event.pid, false);
	growth->processes.items[id].exited = true;
	growth->processes.items[id].exit_ns = exit->time_ns;
}

void growth_put_anon_state(struct growth *growth, const struct record_anon_state *state)
{
	struct anon_sample *sample = find_sample(growth, process_of(growth, state->pid, false), state->index);

	if (sample)
		set_resident(growth, sample, state->present);
}

void growth_put_region(struct growth *growth, const struct record *record)
{
	const struct record_region *region = &record->region;
	const char *name = index_intern(&growth->tables->model->strings, region->name);
	u32 process = process_of(growth, region->pid, false);
	const u64 key[] = { process, (uintptr_t)name };
	u32 id = index_add(&growth->region_index, key, sizeof(key), NULL);
	struct growth_process *owner = &growth->processes.items[process];
	struct region_history *history = vector_at(&growth->regions, id);

	if (!owner->looked_at)
		owner->first_look_ns = record->time_ns;
	owner->looked_at = true;
	owner->last_look_ns = record->time_ns;
	history->process = process;
	history->region = (struct model_region){
		.name = name,
		.pid = region->pid,
		.size = region->size,
		.rss = region->rss,
	};
	if (record->time_ns == owner->first_look_ns) {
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
		const struct growth_process *owner = &growth->processes.items[history->process];
		double ns = (double)owner->last_look_ns - (double)owner->first_look_ns;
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

	vector_for_each(sample, &growth->samples) {
		const struct growth_process *process = &growth->processes.items[sample->process];

		if (process->exited && model->duration_ns - process->exit_ns > ANON_KEPT_AFTER_EXIT_NS)
			set_resident(growth, sample, false);
	}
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
	index_free(&growth->pid_index);
	vector_free(&growth->pid_processes);
	vector_free(&growth->samples);
	vector_free(&growth->regions);
	vector_for_each(process, &growth->processes)
		vector_free(&process->heaps);
	vector_free(&growth->processes);
}
