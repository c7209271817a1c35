// SPDX-License-Identifier: GPL-2.0
#include "report/plan.h"

#include <string.h>

#include "base/message.h"
#include "base/units.h"

/* Flash storage reads so much in less time than another request takes. */
#define MAX_GAP		(8U << 10)
/* Within so many bytes, the order is the storage's. */
#define BATCH_SIZE	(256U << 10)

u32 plan_add_file(struct plan *plan, const struct plan_file *file)
{
	u32 path = index_add(&plan->paths, file->path, strlen(file->path) + 1, NULL);
	const u64 key[] = { path, file->size, file->mtime_ns };
	bool added;
	u32 number = index_add(&plan->keys, key, sizeof(key), &added);

	if (added) {
		*vector_push(&plan->files) = *file;
		plan->files.items[number].path = index_key(&plan->paths, path);
	}
	return number;
}

static u32 add_file(struct plan *plan, const struct model_file *file)
{
	return plan_add_file(plan, &(struct plan_file){
		file->path, file->flags, file->major, file->minor, file->inode, file->size, file->mtime_ns,
	});
}

static void add_range(struct plan *plan, const struct model *model, const struct model_range *range)
{
	const struct model_file *file = &model->files.items[range->file];
	u64 need_ns = range->use_ns != NEVER ? range->use_ns : range->load_ns;
	u64 end = min(range->offset + range->size,
		      DIV_ROUND_UP(file->size, model->page_size) * model->page_size);

	if (file->kind != FILE_REGULAR || file->flags & FILE_DELETED || *file->path != '/' ||
	    !(range->used || range->maybe_used || plan->with_unused))
		return;
	/* In pieces that never cross a multiple of MAX_READ_SIZE, so that all runs cut alike. */
	for (u64 at = range->offset, next; at < end; at = next) {
		next = min(end, (at / MAX_READ_SIZE + 1) * MAX_READ_SIZE);
		*vector_push(&plan->reads) = (struct plan_read){
			add_file(plan, file), at, next - at, need_ns - min(need_ns, model->begin_ns), 0,
		};
	}
}

int plan_add(struct plan *plan, const struct selection *selection, const char *label)
{
	const struct model *model = selection->model;
	const u64 *totals = selection->totals.values;

	if (metric_require(model, metric_find(plan->with_unused ? "loaded" : "used"), label))
		return -1;
	if (totals[FIELD_ALREADY_CACHED] > totals[FIELD_USED])
		notice("%s found %s in the page cache, which is left out: record with --cold", label,
		       format_size(totals[FIELD_ALREADY_CACHED]).text);
	if (selection->lost[FIELD_LOADED])
		notice("%s lost the events of %s, which is left out: record with a larger --buffer-size",
		       label, format_size(selection->lost[FIELD_LOADED]).text);
	vector_for_each(range, &model->ranges)
		if (selection_has_file(selection, finest_file(range)))
			add_range(plan, model, range);
	return 0;
}

static int by_place(const void *first, const void *second)
{
	const struct plan_read *a = first, *b = second;

	return compare(a->turn_ns, b->turn_ns) ?: compare(a->file, b->file) ?:
	       compare(a->offset, b->offset) ?: compare(a->size, b->size);
}

static int by_need(const void *first, const void *second)
{
	const struct plan_read *a = first, *b = second;

	return compare(a->need_ns, b->need_ns) ?: by_place(a, b);
}

static void merge_reads(struct plan *plan)
{
	struct plan_read *last = NULL;
	size_t kept = 0;

	vector_sort(&plan->reads, by_place);
	vector_for_each(read, &plan->reads) {
		if (last && last->file == read->file &&
		    read->offset <= last->offset + last->size + MAX_GAP &&
		    read->offset / MAX_READ_SIZE == last->offset / MAX_READ_SIZE) {
			last->size = max(last->size, read->offset + read->size - last->offset);
			last->need_ns = min(last->need_ns, read->need_ns);
		} else {
			last = &plan->reads.items[kept++];
			*last = *read;
		}
	}
	plan->reads.count = kept;
}

static void apply_limit(struct plan *plan, u64 limit)
{
	size_t kept = 0;

	vector_for_each(read, &plan->reads) {
		u64 size = min(read->size, limit - plan->bytes);

		plan->bytes += size;
		plan->left_out += read->size - size;
		read->size = size;
		kept += size != 0;
	}
	plan->reads.count = kept;
}

/* The reads are in the order of need.  Brings each file's together, by their offsets. */
static void order_batch(struct plan_read *batch, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t first = 0;

		while (batch[first].file != batch[i].file)
			first++;
		batch[i].turn_ns = batch[first].need_ns;
	}
	qsort(batch, count, sizeof(*batch), by_place);
}

void plan_complete(struct plan *plan, u64 limit)
{
	merge_reads(plan);
	vector_sort(&plan->reads, by_need);
	apply_limit(plan, limit);
	for (size_t first = 0, end = 0; first < plan->reads.count; first = end) {
		for (u64 bytes = 0; end < plan->reads.count && bytes < BATCH_SIZE; end++)
			bytes += plan->reads.items[end].size;
		order_batch(&plan->reads.items[first], end - first);
	}
}

void plan_free(struct plan *plan)
{
	vector_free(&plan->files);
	vector_free(&plan->reads);
	index_free(&plan->keys);
	index_free(&plan->paths);
}
