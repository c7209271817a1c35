// SPDX-License-Identifier: GPL-2.0
#include "report/call_path.h"

#include "base/memory.h"
#include "model/culprit.h"
#include "report/frames.h"
#include "report/names.h"

/* A program's own function may have the name of a start-up function, but not at this depth. */
#define STARTUP_DEPTH	4
/* These are kept first, and those at the other end last. */
#define INNER_STEPS	3
#define OUTER_STEPS	2

struct steps {
	VECTOR(struct path_step) list;
	struct index known;
};

/* Only once: an interpreter repeats the same few functions for each call. */
static void add_step(struct steps *steps, const struct model *model, u32 id)
{
	const struct model_function *function = &model->functions.items[id];
	struct path_step step = { id, function->library, false };
	bool added;

	if (function_is_unnamed(function))
		step.function = NO_ID;
	index_add(&steps->known, &step, sizeof(step), &added);
	if (added)
		*vector_push(&steps->list) = step;
}

static bool is_library_code(const struct model *model, u32 id)
{
	return function_is_runtime(model, &model->functions.items[id]);
}

/* Returns the position of the first function after the C library's way into the thread. */
static u32 skip_startup(const struct model *model, const u32 *functions, u32 count)
{
	u32 first = 0;

	for (u32 i = 0; i < min(count, STARTUP_DEPTH); i++)
		if (function_is_startup(model, &model->functions.items[functions[i]]))
			first = i + 1;
	while (first && first < count && is_library_code(model, functions[first]) &&
	       !function_is_loader(model, &model->functions.items[functions[first]]))
		first++;
	/* In a fault of that code itself, it is all there is. */
	return first < count ? first : 0;
}

/* Of a run in the C library or the loader, only the function that was called tells anything. */
static void collect_steps(struct steps *steps, const struct model *model, u32 stack)
{
	u32 count, first;
	AUTO_FREE u32 *functions = stack_functions(model, stack, &count);

	while (count && model->functions.items[functions[count - 1]].kind == FRAME_KERNEL)
		count--;
	first = skip_startup(model, functions, count);
	for (u32 i = count; i-- > first;)
		if (i == first || !is_library_code(model, functions[i]) ||
		    !is_library_code(model, functions[i - 1]))
			add_step(steps, model, functions[i]);
}

/* The higher, the more it is worth its place.  A call into another library says who asked. */
static int rank_step(const struct steps *steps, size_t i)
{
	const struct path_step *step = &steps->list.items[i];
	bool is_last = i + 1 == steps->list.count;

	if (i < INNER_STEPS)
		return 3;
	if (step[-1].library != step->library || (!is_last && step[1].library != step->library))
		return 2;
	return i + OUTER_STEPS >= steps->list.count;
}

struct call_path call_path_find(const struct model *model, u32 stack)
{
	struct call_path path = {};
	struct steps steps = {};
	AUTO_FREE bool *kept = NULL;
	u32 room = MAX_PATH_STEPS;

	collect_steps(&steps, model, stack);
	kept = xcalloc(steps.list.count + 1, sizeof(*kept));
	for (int rank = 3; rank >= 0; rank--) {
		for (size_t i = 0; i < steps.list.count && room; i++) {
			if (rank_step(&steps, i) == rank) {
				kept[i] = true;
				room--;
			}
		}
	}
	for (size_t i = 0; i < steps.list.count; i++) {
		steps.list.items[i].is_before_gap = i + 1 < steps.list.count && !kept[i + 1];
		if (kept[i])
			path.steps[path.nr_steps++] = steps.list.items[i];
	}
	vector_free(&steps.list);
	index_free(&steps.known);
	return path;
}
