// SPDX-License-Identifier: GPL-2.0
#include "model/ranges.h"

#include "base/memory.h"

/* A file with so few is not made coarser. */
#define FEW_RANGES 8

static u32 finest(const struct model_range *range)
{
	return range->entry ?: range->file;
}

/* Whether @next is another load of the one page that @earlier has counted already. */
static bool is_kept_apart(const struct ranges *ranges, const struct model_range *earlier,
			  const struct model_range *next)
{
	return ranges->tables->options.ranges_by_load && !ranges->shifts.items[finest(next)] &&
	       earlier->size && next->load_ns != NEVER;
}

static void merge(struct model_range *into, const struct model_range *from)
{
	into->merged |= from->merged;
	if (from->load_ns != NEVER && (from->stack != into->stack || from->thread != into->thread))
		into->merged = true;
	if (from->load_ns < into->load_ns) {
		into->load_ns = from->load_ns;
		into->stack = from->stack;
		into->thread = from->thread;
	}
	/* Only pages that were counted give it a size, so those past a file's end do not. */
	if (from->size) {
		u64 end = max(from->offset + from->size, into->size ? into->offset + into->size : 0);

		into->offset = into->size ? min(into->offset, from->offset) : from->offset;
		into->size = end - into->offset;
	}
	into->use_ns = min(into->use_ns, from->use_ns);
	into->evict_ns = min(into->evict_ns, from->evict_ns);
	into->loaded += from->loaded;
	into->used += from->used;
	into->maybe_used += from->maybe_used;
	into->unused += from->unused;
	into->evicted += from->evicted;
}

static void insert(struct ranges *ranges, struct model_range range)
{
	struct model *model = ranges->tables->model;
	u8 shift = *vector_at(&ranges->shifts, finest(&range));
	const u64 key[] = { finest(&range), range.offset / model->page_size >> shift };
	bool added;
	u32 number = index_add(&ranges->keys, key, sizeof(key), &added);
	u32 *place = vector_at(&ranges->places, number);

	if (added || is_kept_apart(ranges, &model->ranges.items[*place], &range)) {
		*place = model->ranges.count;
		*vector_push(&model->ranges) = range;
	} else {
		merge(&model->ranges.items[*place], &range);
	}
}

/* Returns false if every file has few ranges already. */
static bool coarsen(struct ranges *ranges)
{
	struct model *model = ranges->tables->model;
	AUTO_FREE u32 *counts = xcalloc(ranges->shifts.count, sizeof(*counts));
	size_t count = model->ranges.count;
	u32 most = 0;

	vector_for_each(range, &model->ranges) {
		counts[finest(range)]++;
		most = max(most, counts[finest(range)]);
	}
	if (most <= FEW_RANGES)
		return false;
	for (size_t file = 0; file < ranges->shifts.count; file++)
		ranges->shifts.items[file] += counts[file] > max(most / 2, FEW_RANGES);

	index_free(&ranges->keys);
	/* In place: each range is read before its slot is written. */
	model->ranges.count = 0;
	for (size_t i = 0; i < count; i++)
		insert(ranges, model->ranges.items[i]);
	return true;
}

static void put(struct ranges *ranges, u32 cell, u64 index, struct model_range range)
{
	struct model *model = ranges->tables->model;
	const struct model_cell *load = &model->cells.items[cell];
	size_t wanted = ranges->tables->options.max_ranges;

	range.file = load->file;
	range.entry = load->entry;
	range.stack = load->stack;
	range.thread = load->thread;
	range.offset = index * model->page_size;
	insert(ranges, range);
	if (model->ranges.count <= max(ranges->limit, wanted))
		return;
	while (model->ranges.count > wanted - wanted / 4 && coarsen(ranges))
		;
	ranges->limit = model->ranges.count + model->ranges.count / 3;
}

void ranges_load(struct ranges *ranges, u32 cell, u64 index, u64 time_ns)
{
	if (ranges->tables->options.max_ranges)
		put(ranges, cell, index,
		    (struct model_range){ .load_ns = time_ns, .use_ns = NEVER, .evict_ns = NEVER });
}

void ranges_use(struct ranges *ranges, u32 cell, u64 index, u64 time_ns)
{
	if (ranges->tables->options.max_ranges)
		put(ranges, cell, index,
		    (struct model_range){ .load_ns = NEVER, .use_ns = time_ns, .evict_ns = NEVER });
}

void ranges_count(struct ranges *ranges, u32 cell, u64 index, enum field verdict, u64 evict_ns)
{
	u64 bytes = ranges->tables->model->page_size;

	if (ranges->tables->options.max_ranges)
		put(ranges, cell, index, (struct model_range){
			.size = bytes,
			.load_ns = NEVER,
			.use_ns = NEVER,
			.evict_ns = evict_ns,
			.loaded = bytes,
			.used = verdict == FIELD_USED ? bytes : 0,
			.maybe_used = verdict == FIELD_MAYBE_USED ? bytes : 0,
			.unused = verdict == FIELD_UNUSED ? bytes : 0,
			.evicted = evict_ns != NEVER ? bytes : 0,
		});
}

static int by_place(const void *first, const void *second)
{
	const struct model_range *a = first, *b = second;

	return compare(a->file, b->file) ?: compare(a->offset, b->offset) ?: compare(a->entry, b->entry) ?:
	       compare(a->load_ns, b->load_ns);
}

/* Whether both have all of that figure, or both none. */
static bool agree(u64 part, u64 whole, u64 other_part, u64 other_whole)
{
	return (!part && !other_part) || (part == whole && other_part == other_whole);
}

/* Whether @b continues @a, so that one range says as much as the two. */
static bool continues(const struct model_range *a, const struct model_range *b)
{
	return a->file == b->file && a->entry == b->entry && a->offset + a->size == b->offset &&
	       a->stack == b->stack && a->thread == b->thread && a->merged == b->merged &&
	       a->load_ns == b->load_ns && a->use_ns == b->use_ns && a->evict_ns == b->evict_ns &&
	       a->loaded == a->size && b->loaded == b->size &&
	       agree(a->used, a->size, b->used, b->size) &&
	       agree(a->maybe_used, a->size, b->maybe_used, b->size) &&
	       agree(a->evicted, a->size, b->evicted, b->size);
}

void ranges_complete(struct ranges *ranges)
{
	struct model *model = ranges->tables->model;
	size_t kept = 0;

	ranges_deinit(ranges);
	vector_sort(&model->ranges, by_place);
	vector_for_each(range, &model->ranges) {
		if (kept && continues(&model->ranges.items[kept - 1], range))
			merge(&model->ranges.items[kept - 1], range);
		else if (range->size)
			model->ranges.items[kept++] = *range;
	}
	model->ranges.count = kept;
}

void ranges_deinit(struct ranges *ranges)
{
	index_free(&ranges->keys);
	vector_free(&ranges->places);
	vector_free(&ranges->shifts);
}
