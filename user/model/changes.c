// SPDX-License-Identifier: GPL-2.0
#include "model/changes.h"

/* Beside two for each file. */
#define MAX_CHANGES 65536

static struct model_change change_of(const struct changes *changes, const struct record *record)
{
	const struct tables *tables = changes->tables;

	return (struct model_change){
		.file = record->event.file,
		.entry = entries_find(&tables->entries, record->event.file, record->event.index, NULL),
		.step = min(record->time_ns / tables->model->step_ns, tables->model->nr_steps - 1),
	};
}

static void insert(struct changes *changes, struct model_change change)
{
	const u32 key[] = { change.entry ?: change.file, change.step };
	u32 place = index_add(&changes->keys, key, sizeof(key), NULL);
	struct model_change *sum = vector_at(&changes->tables->model->changes, place);

	change.loaded += sum->loaded;
	change.evicted += sum->evicted;
	*sum = change;
}

static void coarsen(struct changes *changes)
{
	struct model *model = changes->tables->model;
	size_t count = model->changes.count;

	model->nr_steps = DIV_ROUND_UP(model->nr_steps, 2);
	model->step_ns += min(model->step_ns, UINT64_MAX - model->step_ns);
	index_free(&changes->keys);
	/* In place: each change is read before its slot is written. */
	model->changes.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct model_change change = model->changes.items[i];

		change.step /= 2;
		insert(changes, change);
	}
}

void changes_count(struct changes *changes, const struct record *record)
{
	struct model *model = changes->tables->model;
	struct model_change change;

	if (!model->nr_steps)
		return;
	change = change_of(changes, record);
	*(record->type == RECORD_ADD ? &change.loaded : &change.evicted) =
		(u64)record->event.pages * model->page_size;
	insert(changes, change);
	while (model->changes.count > MAX_CHANGES + 2 * model->files.count)
		coarsen(changes);
}

void changes_take_back(struct changes *changes, const struct record *record)
{
	struct model *model = changes->tables->model;
	struct model_change latest;

	if (!model->nr_steps)
		return;
	latest = change_of(changes, record);
	for (u32 steps = latest.step + 1; steps; steps--) {
		const u32 key[] = { latest.entry ?: latest.file, steps - 1 };
		u32 place = index_find(&changes->keys, key, sizeof(key));

		if (place != NO_ID && model->changes.items[place].loaded) {
			model->changes.items[place].loaded -= model->page_size;
			return;
		}
	}
}

static int by_step(const void *first, const void *second)
{
	const struct model_change *a = first, *b = second;

	return compare(a->step, b->step) ?: compare(a->file, b->file) ?: compare(a->entry, b->entry);
}

void changes_complete(struct changes *changes)
{
	changes_deinit(changes);
	vector_sort(&changes->tables->model->changes, by_step);
}

void changes_deinit(struct changes *changes)
{
	index_free(&changes->keys);
}
