// SPDX-License-Identifier: GPL-2.0
/* The input of flamegraph.pl and speedscope: "root;...;leaf VALUE". */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "report/formats.h"
#include "report/names.h"

struct line {
	u32 stack;		/* any of those that read the same */
	u64 weight;
};

/* By stack: a number that is equal for those that differ only in libraries or reasons. */
static u32 *number_spellings(const struct model *model)
{
	u32 *numbers = xcalloc(model->stacks.count + 1, sizeof(*numbers));
	struct index names = {}, spellings = {};

	for (size_t i = 0; i < model->stacks.count; i++) {
		const struct model_function *function = stack_function(model, i);
		u32 parent = model->stacks.items[i].parent;
		u32 key[] = {
			parent == NO_ID ? NO_ID : numbers[parent],
			index_add(&names, function->name, strlen(function->name), NULL),
			function->kind == FRAME_KERNEL,
		};

		numbers[i] = index_add(&spellings, key, sizeof(key), NULL);
	}
	index_free(&names);
	index_free(&spellings);
	return numbers;
}

int folded_write(FILE *out, const struct selection *selection)
{
	AUTO_FREE u32 *spellings = number_spellings(selection->model);
	VECTOR(struct line) lines = {};

	vector_for_each(cell, &selection->cells) {
		struct line *line = vector_at(&lines, spellings[(*cell)->stack]);

		line->stack = (*cell)->stack;
		line->weight += cell_weight(*cell, selection->metric);
	}
	vector_for_each(line, &lines) {
		AUTO_FREE char *frames = NULL;

		if (!line->weight)
			continue;
		frames = stack_folded(selection->model, line->stack);
		fprintf(out, "%s %" PRIu64 "\n", frames, line->weight);
	}
	vector_free(&lines);
	return 0;
}
