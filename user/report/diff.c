// SPDX-License-Identifier: GPL-2.0
#include "report/diff.h"

#include <string.h>

#include "base/message.h"
#include "report/formats.h"
#include "report/merge.h"
#include "report/warnings.h"

#define forget(vector) memset(vector, 0, sizeof(*(vector)))

/* The side borrows all but its cells, from @own and from @names. */
static void build_side(struct model *side, const struct model *own, const struct model *names,
		       const struct id_maps *maps)
{
	*side = *own;
	side->files = names->files;
	side->libraries = names->libraries;
	side->functions = names->functions;
	side->stacks = names->stacks;
	side->threads = names->threads;
	forget(&side->cells);
	forget(&side->spans);
	forget(&side->evictions);
	forget(&side->memory);
	forget(&side->regions);
	forget(&side->sharers);
	forget(&side->crashes);
	forget(&side->findings);

	vector_for_each(cell, &own->cells) {
		struct model_cell *copy = vector_push(&side->cells);

		*copy = *cell;
		copy->file = cell->file == NO_ID ? NO_ID : maps->files[cell->file];
		copy->entry = cell->entry ? maps->files[cell->entry] : 0;
		copy->thread = maps->threads[cell->thread];
		copy->stack = maps->stacks[cell->stack];
		copy->slice = 0;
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
}

int diff_settle(struct report_options *options, const struct model *const models[NR_SIDES],
		const char *const labels[NR_SIDES])
{
	struct model common = {};

	for (int side = 0; side < NR_SIDES; side++)
		if (options->metric && metric_require(models[side], options->metric, labels[side]))
			return -1;
	common.fields = models[BEFORE]->fields & models[AFTER]->fields;
	common.unavailable_fields = models[BEFORE]->unavailable_fields |
				    models[AFTER]->unavailable_fields;
	if (!metric_default(&common))
		return fail("%s and %s have no metric in common: record both in the same way",
			    labels[BEFORE], labels[AFTER]);
	if (common.fields & FIELD_BIT(FIELD_CPU) &&
	    strcmp(models[BEFORE]->event, models[AFTER]->event) != 0)
		notice("%s counts %s and %s counts %s, so their figures do not compare: record both with one event",
		       labels[BEFORE], models[BEFORE]->event, labels[AFTER], models[AFTER]->event);
	return report_settle(options, &common);
}

int diff_init(struct diff *diff, const struct model *const models[NR_SIDES],
	      const char *const labels[NR_SIDES], const struct report_options *options)
{
	const struct model *searched[] = { models[BEFORE], models[AFTER], &diff->names };
	struct id_maps maps[NR_SIDES];

	*diff = (struct diff){};
	merge_names(&diff->names, models, maps);
	for (int side = 0; side < NR_SIDES; side++) {
		struct selection *selection = &diff->sides[side];

		diff->labels[side] = labels[side];
		build_side(&diff->models[side], models[side], &diff->names, &maps[side]);
		selection_init(selection, &diff->models[side], &options->filter, options->metric);
		pass_originals(selection, models[BEFORE], &maps[BEFORE]);
		pass_originals(selection, models[AFTER], &maps[AFTER]);
		selection_fill(selection);
	}
	id_maps_free(&maps[BEFORE]);
	id_maps_free(&maps[AFTER]);

	/* A gate that compares nothing must not pass. */
	if (filter_check(&options->filter, searched, ARRAY_SIZE(searched)))
		return 0;
	diff_free(diff);
	return -1;
}

void diff_free(struct diff *diff)
{
	for (int side = 0; side < NR_SIDES; side++) {
		selection_free(&diff->sides[side]);
		vector_free(&diff->models[side].cells);
	}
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
	struct index keys = {};

	for (int side = 0; side < NR_SIDES; side++) {
		struct rows rows = group_rows(&diff->sides[side], by);

		vector_for_each(row, &rows.list) {
			bool added;
			u32 place = index_add(&keys, &row->key, sizeof(row->key), &added);
			struct diff_row *pair = vector_at(&joined.list, place);

			if (added)
				pair->sides[!side] = (struct row){
					.key = row->key, .id = row->id, .name = row->name,
				};
			pair->sides[side] = *row;
			pair->delta = (s64)(pair->sides[AFTER].weight - pair->sides[BEFORE].weight);
		}
		rows_free(&rows);
	}
	index_free(&keys);
	vector_sort(&joined.list, largest_change_first);
	return joined;
}

void diff_rows_free(struct diff_rows *rows)
{
	vector_free(&rows->list);
}

bool diff_has_format(enum report_format format)
{
	return format == FORMAT_TEXT || format == FORMAT_JSON || format == FORMAT_CSV ||
	       format == FORMAT_HTML;
}

int diff_write(FILE *out, const struct diff *diff, const struct report_options *options)
{
	switch (options->format) {
	case FORMAT_JSON:
		return json_write_diff(out, diff, options->by);
	case FORMAT_CSV:
		for (int side = 0; side < NR_SIDES; side++)
			warnings_announce(&diff->models[side], diff->labels[side]);
		return csv_write_diff(out, diff, options->by);
	case FORMAT_HTML:
		return html_write_diff(out, diff);
	default:
		return text_write_diff(out, diff, options);
	}
}
