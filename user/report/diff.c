// SPDX-License-Identifier: GPL-2.0
#include "report/diff.h"

#include <string.h>

#include "base/message.h"

#define forget(vector) memset(vector, 0, sizeof(*(vector)))

/* The side takes the cells of @own, and borrows the rest from it and from @names. */
static void build_side(struct model *side, struct model *own, const struct model *names,
		       const struct id_maps *maps)
{
	*side = *own;
	side->files = names->files;
	side->libraries = names->libraries;
	side->functions = names->functions;
	side->stacks = names->stacks;
	side->processes = names->processes;
	side->threads = names->threads;
	side->events = NULL;
	forget(&own->cells);
	forget(&side->ranges);
	forget(&side->changes);
	forget(&side->evictions);
	forget(&side->initial_evictions);
	forget(&side->pressure);
	forget(&side->consumers);
	forget(&side->memory);
	forget(&side->regions);
	forget(&side->sharers);
	forget(&side->crashes);
	forget(&side->findings);

	vector_for_each(cell, &side->cells) {
		cell->file = cell->file == NO_ID ? NO_ID : maps->files[cell->file];
		cell->entry = cell->entry ? maps->files[cell->entry] : 0;
		cell->thread = maps->threads[cell->thread];
		cell->stack = maps->stacks[cell->stack];
		cell->slice = 0;
	}
}

static void mark_inexact(struct selection *selection, const struct model *own,
			 const struct id_maps *maps)
{
	vector_for_each(file, &own->files) {
		struct inexact *inexact = &selection->inexact[maps->files[file - own->files.items]];

		inexact->fields |= file->inexact_fields;
		inexact->reason = inexact->reason ?: file->inexact_reason;
	}
}

/* A path or an inode that only one recording knows picks that file in both. */
static void pass_originals(struct selection *selection, const struct model *model,
			   const struct id_maps *maps)
{
	for (size_t i = 0; i < model->files.count; i++)
		if (filter_passes_file(selection->filter, &model->files.items[i]))
			selection->files[maps->files[i]] = true;
	for (size_t i = 0; i < model->libraries.count; i++)
		if (filter_passes_library(selection->filter, &model->libraries.items[i]))
			selection->libraries[maps->libraries[i]] = true;
	for (size_t i = 0; i < model->processes.count; i++)
		if (filter_passes_process(selection->filter, &model->processes.items[i]))
			selection->processes[maps->processes[i]] = true;
}

/* Devices change their numbers, so their settings compare by the files that are on them. */
static void compare_readahead(struct diff *diff, const struct id_maps maps[NR_SIDES])
{
	const struct model *before = diff->originals[BEFORE], *after = diff->originals[AFTER];
	VECTOR(const struct record_condition *) earlier = {};

	for (size_t i = 0; i < before->files.count; i++)
		*vector_at(&earlier, maps[BEFORE].files[i]) =
			condition_readahead(before, &before->files.items[i]);
	for (size_t i = 0; i < after->files.count; i++) {
		const struct model_file *file = &after->files.items[i];
		const struct record_condition *old = *vector_at(&earlier, maps[AFTER].files[i]);
		const struct record_condition *new = condition_readahead(after, file);

		if (old && new && old->value != new->value && file->kind == FILE_REGULAR &&
		    diff->sides[AFTER].files[maps[AFTER].files[i]]) {
			conditions_compare_readahead(&diff->differences, file->path, old->value,
						     new->value, diff->sides[AFTER].metric);
			break;
		}
	}
	vector_free(&earlier);
}

int diff_resolve(struct report_options *options, const struct model models[NR_SIDES],
		 const char *const labels[NR_SIDES])
{
	struct model common = {};

	for (int side = 0; side < NR_SIDES; side++)
		if (options->metric && metric_require(&models[side], options->metric, labels[side]))
			return -1;
	common.fields = models[BEFORE].fields & models[AFTER].fields;
	common.unavailable_fields = models[BEFORE].unavailable_fields |
				    models[AFTER].unavailable_fields;
	if (!metric_default(&common))
		return fail("%s and %s have no metric in common: record both in the same way",
			    labels[BEFORE], labels[AFTER]);
	if (common.fields & FIELD_BIT(FIELD_CPU) &&
	    strcmp(models[BEFORE].event, models[AFTER].event) != 0)
		notice("%s counts %s and %s counts %s, so their figures do not compare: record both with one event",
		       labels[BEFORE], models[BEFORE].event, labels[AFTER], models[AFTER].event);
	return report_resolve(options, &common);
}

int diff_init(struct diff *diff, struct model models[NR_SIDES], const char *const labels[NR_SIDES],
	      const struct report_options *options)
{
	const struct model *searched[] = { &models[BEFORE], &models[AFTER], &diff->names };
	struct id_maps maps[NR_SIDES];

	*diff = (struct diff){ .originals = { &models[BEFORE], &models[AFTER] } };
	merge_names(&diff->names, diff->originals, maps);
	for (int side = 0; side < NR_SIDES; side++) {
		struct selection *selection = &diff->sides[side];

		diff->labels[side] = labels[side];
		build_side(&diff->models[side], &models[side], &diff->names, &maps[side]);
		selection_init(selection, &diff->models[side], &options->filter, options->metric);
		mark_inexact(selection, &models[side], &maps[side]);
		pass_originals(selection, &models[BEFORE], &maps[BEFORE]);
		pass_originals(selection, &models[AFTER], &maps[AFTER]);
		selection_fill(selection);
	}
	conditions_compare(&diff->differences, &models[BEFORE], &models[AFTER], options->metric);
	compare_readahead(diff, maps);
	id_maps_free(&maps[BEFORE]);
	id_maps_free(&maps[AFTER]);

	/* A gate that compares nothing must not pass. */
	if (!filter_check(&options->filter, searched, ARRAY_SIZE(searched))) {
		diff_free(diff);
		return -1;
	}
	vector_free(&models[BEFORE].files);
	vector_free(&models[AFTER].files);
	return 0;
}

void diff_free(struct diff *diff)
{
	for (int side = 0; side < NR_SIDES; side++) {
		selection_free(&diff->sides[side]);
		model_free(&(struct model){ .cells = diff->models[side].cells });
	}
	differences_free(&diff->differences);
	model_free(&diff->names);
}

static u64 distance(u64 a, u64 b)
{
	return max(a, b) - min(a, b);
}

static int largest_change_first(const void *first, const void *second)
{
	const struct row *a = ((const struct diff_row *)first)->sides;
	const struct row *b = ((const struct diff_row *)second)->sides;

	return compare(distance(b[BEFORE].weight, b[AFTER].weight),
		       distance(a[BEFORE].weight, a[AFTER].weight)) ?:
	       compare(distance(b[BEFORE].total_weight, b[AFTER].total_weight),
		       distance(a[BEFORE].total_weight, a[AFTER].total_weight)) ?:
	       compare(b[AFTER].weight, a[AFTER].weight) ?:
	       strcmp(a->name, b->name) ?: compare(a->key, b->key);
}

struct diff_rows diff_group(const struct diff *diff, enum grouping by)
{
	struct diff_rows joined = {};
	VECTOR(u32) places = {};	/* by key: its row's position plus one */

	for (int side = 0; side < NR_SIDES; side++) {
		joined.sides[side] = group_rows(&diff->sides[side], by);
		vector_for_each(row, &joined.sides[side].list) {
			u32 *place = vector_at(&places, row->key);

			if (!*place) {
				vector_push(&joined.list)->sides[!side] = (struct row){
					row->key, row->id, NO_ID, NO_ID, row->name, 0, 0,
				};
				*place = joined.list.count;
			}
			joined.list.items[*place - 1].sides[side] = *row;
		}
		vector_free(&joined.sides[side].list);
	}
	vector_free(&places);
	vector_sort(&joined.list, largest_change_first);
	return joined;
}

void diff_rows_free(struct diff_rows *rows)
{
	vector_free(&rows->list);
	rows_free(&rows->sides[BEFORE]);
	rows_free(&rows->sides[AFTER]);
}
