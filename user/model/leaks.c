// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks are grouped from the allocator outwards: by the function that called it,
 * then by that function's caller, and so on.  A leak is laid on the innermost function
 * whose callers leak alike.  One that also serves callers that do not is a wrapper.
 */
#include "model/leaks.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define LEAST_LIFE_NS		(2 * NSEC_PER_SEC)
#define LEAST_GROWTH		(256 << 10)
#define LEAST_STANDARD_ERRORS	4
#define MAX_DEPTH		32

/* A site, and how far up its stack the grouping has come. */
struct member {
	const struct heap_site *site;
	u32 stack;		/* NO_ID beyond the root */
	u32 function;
};

struct search {
	struct leaks *leaks;
	const struct heap *heap;
	const struct model *model;
	const struct heap_program *program;
	u64 life_ns;
	size_t eighths[8];	/* the first step after each eighth of its life */
};

static bool matches_any(const char *text, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, text, 0))
		patterns++;
	return *patterns;
}

bool leaks_is_standard(const struct model *model, u32 id)
{
	static const char *const names[] = {
		"operator new*", "std::*", "void std::*", "__gnu_cxx::*", "alloc::*", "__rust_*", "__rdl_*", NULL
	};
	static const char *const libraries[] = {
		"libc.so*", "libc-2.*.so", "ld-musl-*", "libstdc++.so*", "libc++.so*", "libc++_shared.so", NULL
	};
	const struct model_function *function = &model->functions.items[id];

	return matches_any(function->name, names) ||
	       (function->library != NO_ID &&
		matches_any(path_name(model->libraries.items[function->library].path), libraries));
}

static bool is_wrapper(const struct model *model, u32 id)
{
	static const char *const names[] = {
		"*[Mm]alloc", "*[Mm]alloc[0-9_A-Z(]*", "*[Cc]alloc", "*[Cc]alloc[0-9_A-Z(]*",
		"*[Rr]ealloc", "*[Rr]ealloc[0-9_A-Z(]*", "*[_z]alloc", "*memalign*", "*strdup", "*strndup", NULL
	};

	return leaks_is_standard(model, id) || matches_any(model->functions.items[id].name, names);
}

/* In a stripped library, a wrapper such as sqlite3Malloc() works through unnamed functions. */
u32 leaks_skip_wrappers(const struct model *model, u32 stack)
{
	const struct model_stack *stacks = model->stacks.items;
	const struct model_function *functions = model->functions.items, *unnamed = NULL;

	for (u32 at = stack; stacks[at].parent != NO_ID; at = stacks[at].parent) {
		const struct model_function *function = &functions[stacks[at].function];

		if (unnamed && (function->library != unnamed->library || leaks_is_standard(model, stacks[at].function)))
			break;
		unnamed = is_wrapper(model, stacks[at].function) ? NULL : function;
		if (!unnamed)
			stack = stacks[at].parent;
		else if (!strstr(function->name, "+0x"))
			break;
	}
	return stack;
}

static double live_bytes(const struct heap_site *site)
{
	double sum = 0;

	for (size_t i = 0; i < HEAP_STEPS; i++)
		sum += site->changes[i];
	return sum;
}

static int ascending(const void *a, const void *b)
{
	return compare(*(const double *)a, *(const double *)b);
}

/* Nothing leaks in a pause, so steps that allocate less than three quarters of all do count for less. */
static void divide_life(struct search *search)
{
	const struct heap_program *program = search->program;
	size_t count = min(search->life_ns / program->step_ns + 1, HEAP_STEPS), step = 0;
	double weights[HEAP_STEPS], usual, total = 0, passed = 0;

	memcpy(weights, program->allocated, sizeof(weights));
	qsort(weights, count, sizeof(*weights), ascending);
	usual = weights[count / 4];
	for (size_t i = 0; i < count; i++) {
		weights[i] = program->allocated[i] < usual ? program->allocated[i] / usual : 1;
		total += weights[i];
	}
	for (int i = 0; i < 7; i++) {
		for (; step < count && passed + weights[step] / 2 < total * (i + 1) / 8; step++)
			passed += weights[step];
		search->eighths[i] = step;
	}
	search->eighths[7] = HEAP_STEPS;
}

/* The most that was live by the end of each eighth. */
static void find_peaks(const struct search *search, const double *changes, double peaks[8])
{
	double live = 0, peak = 0;
	size_t step = 0;

	for (int i = 0; i < 8; i++) {
		for (; step < search->eighths[i]; step++) {
			live += changes[step];
			peak = max(peak, live);
		}
		peaks[i] = peak;
	}
}

/* Fills in all but the function.  Peaks see past a sawtooth, and a clean-up at the exit. */
static bool measure(const struct search *search, const struct member *members, size_t count,
		    struct leak *leak)
{
	const struct record_heap_totals *totals = &search->heap->totals;
	double changes[HEAP_STEPS] = {}, peaks[8], variance = 0, peak_variance = 0, most = -1, least;
	double step_ns = (double)search->program->step_ns;

	*leak = (struct leak){ .pid = search->program->pid };
	for (const struct member *member = members; member < members + count; member++) {
		const struct heap_site *site = member->site;
		double live = live_bytes(site);

		for (size_t i = 0; i < HEAP_STEPS; i++)
			changes[i] += site->changes[i];
		leak->allocated += site->allocated;
		leak->live += live;
		leak->live_blocks += site->live_blocks;
		variance += site->variance;
		peak_variance += site->peak_variance;
		if (member == members || live > most) {
			most = live;
			leak->stack = site->stack;
		}
	}
	find_peaks(search, changes, peaks);
	leak->peak = peaks[7];
	leak->growth = peaks[7] - peaks[3];
	leak->rate = leak->growth * NSEC_PER_SEC / max((double)search->life_ns - step_ns * (double)search->eighths[3], step_ns);
	leak->error = sqrt(max(variance, 0));

	least = LEAST_STANDARD_ERRORS * sqrt(peak_variance) + (double)totals->lost_frees * (double)totals->interval;
	return leak->growth >= max(least, LEAST_GROWTH) && peaks[5] - peaks[3] >= leak->growth / 5 &&
	       peaks[7] - peaks[5] >= leak->growth / 5 && peaks[7] - peaks[6] >= leak->growth / 16;
}

static int by_function(const void *a, const void *b)
{
	return compare(((const struct member *)a)->function, ((const struct member *)b)->function);
}

static void search_callers(struct search *search, struct member *members, size_t count, int depth,
			   double proven);

/* Whether those found from @first on have far more of the growth than of the allocations. */
static bool stand_apart(const struct leaks *leaks, size_t first, const struct leak *whole)
{
	double other_growth = 1, other_allocations = 1;

	for (size_t i = first; i < leaks->all.count; i++) {
		other_growth -= leaks->all.items[i].growth / whole->growth;
		other_allocations -= leaks->all.items[i].allocated / whole->allocated;
	}
	return other_allocations > 2 * max(other_growth, 0) + 0.05;
}

/*
 * The members have all come to the same function.  @proven is the steady growth of
 * the one that it calls: to have most of that is evidence enough.
 */
static void search_function(struct search *search, struct member *members, size_t count, int depth,
			    double proven)
{
	const struct model *model = search->model;
	struct leaks *leaks = search->leaks;
	size_t first = leaks->all.count;
	u32 function = members->function;
	bool wraps = leaks_skip_wrappers(model, members->stack) != members->stack;
	struct leak leak;
	bool grows = measure(search, members, count, &leak) || leak.growth >= proven * 3 / 4;

	if (leak.allocated < LEAST_GROWTH || model->functions.items[function].kind == FRAME_TRUNCATED)
		return;
	for (size_t i = 0; i < count; i++)
		members[i].stack = model->stacks.items[members[i].stack].parent;
	search_callers(search, members, count, depth + 1, grows ? leak.growth : HUGE_VAL);
	if (!grows || (leaks->all.count > first && (wraps || stand_apart(leaks, first, &leak))))
		return;
	leak.function = function;
	leaks->all.count = first;
	*vector_push(&leaks->all) = leak;
}

static void search_callers(struct search *search, struct member *members, size_t count, int depth,
			   double proven)
{
	if (depth == MAX_DEPTH || !count)
		return;
	for (size_t i = 0; i < count; i++)
		members[i].function = members[i].stack == NO_ID ? NO_ID :
				      search->model->stacks.items[members[i].stack].function;
	qsort(members, count, sizeof(*members), by_function);
	for (size_t start = 0, end = 0; start < count && members[start].function != NO_ID; start = end) {
		while (end < count && members[end].function == members[start].function)
			end++;
		search_function(search, members + start, end - start, depth, proven);
	}
}

static int fastest_first(const void *a, const void *b)
{
	return compare(((const struct leak *)b)->rate, ((const struct leak *)a)->rate);
}

void leaks_find(struct leaks *leaks, const struct heap *heap)
{
	struct search search = { leaks, heap, .model = heap->tables->model };

	vector_for_each(program, &heap->programs) {
		AUTO_FREE struct member *members = xcalloc(program->sites.count, sizeof(*members));
		u64 end_ns = program->end_ns ?: search.model->duration_ns;

		search.program = program;
		search.life_ns = end_ns - min(end_ns, program->start_ns);
		for (size_t i = 0; i < program->sites.count; i++) {
			members[i].site = &heap->sites.items[program->sites.items[i]];
			members[i].stack = members[i].site->stack;
		}
		divide_life(&search);
		if (search.life_ns >= LEAST_LIFE_NS)
			search_callers(&search, members, program->sites.count, 0, HUGE_VAL);
	}
	vector_sort(&leaks->all, fastest_first);
}
