// SPDX-License-Identifier: GPL-2.0
#include "report/coverage.h"

#include <string.h>

#include "report/names.h"

static int heaviest_first(const void *first, const void *second)
{
	const struct truncation *a = first, *b = second;

	return compare(b->weight, a->weight) ?: strcmp(a->reason, b->reason);
}

static void add_truncation(struct coverage *coverage, struct index *reasons, const char *reason,
			   u64 weight)
{
	u32 id = index_add(reasons, reason, strlen(reason), NULL);
	struct truncation *truncation = vector_at(&coverage->reasons, id);

	truncation->reason = reason;
	truncation->weight += weight;
	coverage->truncated += weight;
}

struct coverage coverage_measure(const struct selection *selection)
{
	struct coverage coverage = {};
	struct index reasons = {};

	vector_for_each(cell, &selection->cells) {
		const struct model_function *root = stack_root(selection->model, (*cell)->stack);
		u64 weight = cell_weight(*cell, selection->metric);

		if (root->kind == FRAME_USER)
			coverage.complete += weight;
		else if (root->kind == FRAME_LOST)
			coverage.lost += weight;
		else if (root->kind != FRAME_TRUNCATED)
			coverage.no_user_stack += weight;
		else if (weight)
			add_truncation(&coverage, &reasons, root->reason, weight);
	}
	index_free(&reasons);
	vector_sort(&coverage.reasons, heaviest_first);
	return coverage;
}

u64 coverage_expected(const struct coverage *coverage)
{
	return coverage->complete + coverage->truncated + coverage->lost;
}

void coverage_free(struct coverage *coverage)
{
	vector_free(&coverage->reasons);
}
