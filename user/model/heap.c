// SPDX-License-Identifier: GPL-2.0
#include "model/heap.h"

#include <math.h>
#include <search.h>

#include "base/memory.h"
#include "base/message.h"

#define FIRST_STEP_NS	(32 * NSEC_PER_MSEC)
#define MAX_POINTS	1024
/* Beyond any address space. */
#define MAX_SIZE	(1ULL << 57)

struct block {
	u64 start;
	u64 size;
	double chance;
	u64 count;		/* about 1 / chance */
	u32 cell;
	u32 site;
};

/* The fields that one set of blocks adds to. */
struct estimate {
	enum field bytes;
	enum field count;
};

static const struct estimate live = { FIELD_HEAP_LIVE, FIELD_HEAP_LIVE_BLOCKS };
static const struct estimate allocated = { FIELD_HEAP_ALLOCATED, FIELD_HEAP_ALLOCATED_BLOCKS };

double heap_chance(u64 size, u64 interval)
{
	return interval > 1 ? -expm1(-(double)max(size, 1) / (double)interval) : 1;
}

static u64 whole(double number)
{
	return (u64)min(number, 0x1p62);
}

static double bytes_of(const struct block *block)
{
	return (double)block->size / block->chance;
}

static double variance_of(const struct block *block, double weight)
{
	return weight * weight * (1 - block->chance);
}

static void add_figure(struct heap *heap, const struct block *block, enum field field, u64 amount, int sign)
{
	double variance = variance_of(block, (double)amount / (1U << fields[field].variance_shift));

	tables_add(heap->tables, block->cell, field, sign * amount);
	tables_add(heap->tables, block->cell, fields[field].variance, sign * whole(ceil(variance)));
}

static void add_to_cell(struct heap *heap, const struct block *block, struct estimate estimate, int sign)
{
	u64 bytes = whole(round(bytes_of(block)));

	add_figure(heap, block, estimate.bytes, bytes, sign);
	add_figure(heap, block, estimate.count, block->count, sign);
	*(estimate.bytes == FIELD_HEAP_LIVE ? &heap->point->live : &heap->point->allocated) += sign * bytes;
}

static u64 point_ns(const struct heap *heap)
{
	return NSEC_PER_MSEC << heap->nr_halvings;
}

/* Until heap_complete(), a point holds only the changes of its own step. */
static struct model_heap *point_at(struct heap *heap, u64 time_ns)
{
	struct model *model = heap->tables->model;

	for (; time_ns / point_ns(heap) >= MAX_POINTS; heap->nr_halvings++) {
		for (size_t i = 1; i < model->heap.count; i++) {
			model->heap.items[i / 2].live += model->heap.items[i].live;
			model->heap.items[i / 2].allocated += model->heap.items[i].allocated;
			model->heap.items[i] = (struct model_heap){};
		}
		model->heap.count = DIV_ROUND_UP(model->heap.count, 2);
	}
	return vector_at(&model->heap, time_ns / point_ns(heap));
}

static u32 step_at(struct heap *heap, struct heap_program *program, u64 time_ns)
{
	u64 age_ns = time_ns - min(time_ns, program->start_ns);

	for (; age_ns / program->step_ns >= HEAP_STEPS; program->step_ns *= 2) {
		double *bytes = program->allocated;

		for (size_t i = 0; i < HEAP_STEPS; i++)
			bytes[i] = i < HEAP_STEPS / 2 ? bytes[2 * i] + bytes[2 * i + 1] : 0;
		vector_for_each(site, &program->sites) {
			float *changes = heap->sites.items[*site].changes;

			for (size_t i = 0; i < HEAP_STEPS; i++)
				changes[i] = i < HEAP_STEPS / 2 ? changes[2 * i] + changes[2 * i + 1] : 0;
		}
	}
	return age_ns / program->step_ns;
}

static void add_live(struct heap *heap, const struct block *block, u32 step, int sign)
{
	struct heap_site *site = &heap->sites.items[block->site];

	add_to_cell(heap, block, live, sign);
	site->changes[step] += (float)(sign * bytes_of(block));
	site->live_blocks += sign / block->chance;
	site->variance += sign * variance_of(block, bytes_of(block));
	site->peak_variance = max(site->peak_variance, site->variance);
}

/* Blocks that overlap are equal. */
static int by_address(const void *a, const void *b)
{
	const struct block *first = a, *second = b;

	if (first->start < second->start)
		return second->start - first->start < first->size ? 0 : -1;
	return first->start - second->start < max(second->size, 1) ? 0 : 1;
}

static void insert(struct heap *heap, struct heap_program *program, struct block block, u32 step)
{
	struct block *copy = xcalloc(1, sizeof(*copy));

	*copy = block;
	if (!tsearch(copy, &program->blocks, by_address))
		die("out of memory");
	add_live(heap, copy, step, 1);
}

/* With @keep_rest, what lies outside @range stays, as after munmap(). */
static void release(struct heap *heap, struct heap_program *program, struct block range, bool keep_rest,
		    u32 step)
{
	for (struct block **found; (found = tfind(&range, &program->blocks, by_address));) {
		AUTO_FREE struct block *block = *found;
		struct block before = *block, after = *block;
		u64 end = block->start + block->size;

		tdelete(block, &program->blocks, by_address);
		add_live(heap, block, step, -1);
		before.size = range.start - min(range.start, block->start);
		after.start = range.start + range.size;
		after.size = end - min(end, after.start);
		if (keep_rest && before.size)
			insert(heap, program, before, step);
		if (keep_rest && after.size)
			insert(heap, program, after, step);
	}
}

static void allocate(struct heap *heap, u32 number, const struct record_heap *sample,
		     const struct record *event, u32 step)
{
	struct heap_program *program = &heap->programs.items[number];
	struct block block = {
		.start = sample->address,
		.size = sample->size,
		.chance = heap_chance(sample->size, sample->interval),
		.cell = tables_event_cell(heap->tables, event),
	};
	const u32 key[] = { number, event->event.stack };
	bool added;

	block.site = index_add(&heap->site_index, key, sizeof(key), &added);
	if (added) {
		*vector_push(&heap->sites) = (struct heap_site){ .program = number, .stack = key[1] };
		*vector_push(&program->sites) = block.site;
	}
	block.count = whole(1 / block.chance + heap->fraction);
	heap->fraction = fmod(1 / block.chance + heap->fraction, 1);
	heap->sites.items[block.site].allocated += bytes_of(&block);
	program->allocated[step] += bytes_of(&block);
	add_to_cell(heap, &block, allocated, 1);
	/* Whatever was there has been freed, if unseen. */
	release(heap, program, block, false, step);
	insert(heap, program, block, step);
}

static void note_failure(struct heap *heap, const struct record_heap *sample, const struct record *event)
{
	u32 number = index_add(&heap->failure_index, &sample->pid, sizeof(sample->pid), NULL);
	struct heap_failure *failure = vector_at(&heap->failures, number);

	*failure = (struct heap_failure){
		sample->pid, failure->count + 1, event->time_ns, sample->size, event->event.stack
	};
}

/* They stay in the figures. */
static void forget_blocks(struct heap_program *program)
{
	while (program->blocks) {
		AUTO_FREE struct block *block = *(struct block **)program->blocks;

		tdelete(block, &program->blocks, by_address);
	}
}

bool heap_put(struct heap *heap, const struct record *record)
{
	const struct record_heap *sample = &record->heap;
	struct record event = {
		.type = RECORD_SAMPLE,
		.time_ns = record->time_ns,
		.event = { .pid = sample->pid, .tid = sample->tid, .stack = sample->stack },
	};
	bool is_new, has_range = sample->size < MAX_SIZE && sample->address <= UINT64_MAX - sample->size;
	u32 number = index_add(&heap->program_index, &sample->program, sizeof(sample->program), &is_new);
	struct heap_program *program = vector_at(&heap->programs, number);
	u32 step;

	if (!tables_translate(heap->tables, &event))
		return false;
	if (is_new)
		*program = (struct heap_program){ sample->pid, event.time_ns, .step_ns = FIRST_STEP_NS };
	if (event.event.stack == NO_ID && (sample->change == HEAP_ALLOCATED || sample->change == HEAP_FAILED))
		event.event.stack = tables_lost_stack(heap->tables);
	step = step_at(heap, program, event.time_ns);
	heap->point = point_at(heap, event.time_ns);

	if (sample->change == HEAP_ALLOCATED && has_range) {
		allocate(heap, number, sample, &event, step);
	} else if (sample->change == HEAP_RELEASED && has_range) {
		release(heap, program, (struct block){ .start = sample->address, .size = sample->size },
			sample->size, step);
	} else if (sample->change == HEAP_FAILED) {
		note_failure(heap, sample, &event);
	} else if (sample->change == HEAP_ENDED) {
		program->end_ns = event.time_ns;
		forget_blocks(program);
	}
	return true;
}

void heap_complete(struct heap *heap)
{
	struct model *model = heap->tables->model;
	struct model_heap sum = {};

	vector_for_each(point, &model->heap) {
		sum.time_ns = min(sum.time_ns + point_ns(heap), model->duration_ns);
		sum.live += point->live;
		sum.allocated += point->allocated;
		*point = sum;
		/* In a damaged recording, a free can come before its allocation. */
		point->live = max((s64)sum.live, 0);
	}
}

void heap_deinit(struct heap *heap)
{
	vector_for_each(program, &heap->programs) {
		forget_blocks(program);
		vector_free(&program->sites);
	}
	vector_free(&heap->programs);
	vector_free(&heap->sites);
	vector_free(&heap->failures);
	index_free(&heap->program_index);
	index_free(&heap->site_index);
	index_free(&heap->failure_index);
}
