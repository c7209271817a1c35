// SPDX-License-Identifier: GPL-2.0
#include "model/sections.h"

#include <string.h>

/* Those of some 4,000 libraries. */
#define MAX_SECTIONS (1U << 17)

bool sections_put(struct tables *tables, const struct record_section *section)
{
	struct model *model = tables->model;
	__typeof__(model->sections) *list = section->kind == SECTION_ELF ? &model->sections :
									   &model->large_functions;
	u32 file = tables_file(tables, section->file);

	if (file != NO_ID && section->kind <= SECTION_FUNCTION && list->count < MAX_SECTIONS &&
	    section->offset + section->size > section->offset)
		*vector_push(list) = (struct model_section){
			file, model_keep(model, section->name), section->offset, section->size,
		};
	return file != NO_ID;
}

static int by_place(const void *first, const void *second)
{
	const struct model_section *a = first, *b = second;

	return compare(a->file, b->file) ?: compare(a->offset, b->offset) ?:
	       compare(a->size, b->size) ?: strcmp(a->name, b->name);
}

static int by_size(const void *first, const void *second)
{
	const struct model_section *a = first, *b = second;

	return compare(a->file, b->file) ?: compare(b->size, a->size) ?: by_place(a, b);
}

/* A file with two ids has each of them twice. */
static size_t drop_overlaps(struct model_section *items, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!kept || items[kept - 1].file != items[i].file ||
		    items[kept - 1].offset + items[kept - 1].size <= items[i].offset)
			items[kept++] = items[i];
	return kept;
}

void sections_complete(struct model *model)
{
	vector_sort(&model->sections, by_place);
	model->sections.count = drop_overlaps(model->sections.items, model->sections.count);
	vector_sort(&model->large_functions, by_place);
	model->large_functions.count = drop_overlaps(model->large_functions.items,
						     model->large_functions.count);
	vector_sort(&model->large_functions, by_size);
}
