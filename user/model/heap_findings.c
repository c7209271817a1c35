// SPDX-License-Identifier: GPL-2.0
#include "model/heap_findings.h"

#include "base/units.h"
#include "model/bounds.h"
#include "model/leaks.h"

#define MOST_LEAKS	3
#define LIMIT_32_BITS	(1ULL << 32)
/* Android's debugger may hold a crashed process for some seconds. */
#define CRASH_WITHIN_NS	(10 * NSEC_PER_SEC)

static struct figure size_text(double bytes)
{
	return format_size((u64)min(max(bytes, 0), 0x1p62));
}

static struct figure count_text(double count)
{
	return format_count((u64)min(max(count, 0) + 0.5, 0x1p62));
}

static const char *outlook(struct model *model, const struct leak *leak, const struct record_memory *memory)
{
	u64 limit = memory->limit * model->page_size, mapped = memory->fullest * model->page_size;
	double seconds = (double)(limit - mapped) / leak->rate;

	if (memory->pid != leak->pid || !limit || limit > LIMIT_32_BITS || mapped > limit)
		return "";
	return model_text(model, "; at that rate, its 32-bit address space runs out within %s %s",
			  count_text(seconds < 120 ? seconds : seconds < 7200 ? seconds / 60 : seconds / 3600).text,
			  seconds < 120 ? "s" : seconds < 7200 ? "minutes" : "hours");
}

static void describe_leak(struct model *model, const struct leak *leak, const struct record_memory *fullest)
{
	const char *name = model->functions.items[leak->function].name, *error = "", *fate;
	bool is_kept = leak->live >= leak->peak / 2;

	if (leak->error >= 1)
		error = model_text(model, " (give or take %s)", size_text(STANDARD_ERRORS * leak->error).text);
	if (is_kept)
		fate = model_text(model, "%s%s in %s blocks was never freed", size_text(leak->live).text, error,
				  count_text(leak->live_blocks).text);
	else
		fate = model_text(model, "it reached %s, and was freed only at the end", size_text(leak->peak).text);
	*vector_push(&model->findings) = (struct model_finding){
		.kind = is_kept ? "heap-leak" : "heap-freed-late",
		.summary = model_text(model, "the heap that %s allocates grows by %s a second in pid %u: %s%s",
				      name, size_text(leak->rate).text, leak->pid, fate, outlook(model, leak, fullest)),
		.advice = is_kept ? "free these blocks; if they are a cache or a start-up, record until it should have levelled off" :
				    "free these blocks earlier, or limit their number",
		.file = NO_ID,
		.stack = leak->stack,
	};
}

static const struct model_crash *crash_after(const struct model *model, const struct heap_failure *failure)
{
	vector_for_each(crash, &model->crashes)
		if (crash->pid == failure->pid && crash->time_ns >= failure->time_ns &&
		    crash->time_ns - failure->time_ns < CRASH_WITHIN_NS)
			return crash;
	return NULL;
}

static void describe_failure(struct model *model, const struct heap_failure *failure)
{
	const struct model_crash *crash = crash_after(model, failure);
	const struct model_stack *asker = &model->stacks.items[leaks_skip_wrappers(model, failure->stack)];
	const char *who = model->functions.items[asker->function].name, *others = "", *sequel = "";

	if (asker->parent != NO_ID)
		who = model_text(model, "%s, called by %s,", who,
				 model->functions.items[model->stacks.items[asker->parent].function].name);
	if (failure->count > 1)
		others = model_text(model, ", the last of %s failures", format_count(failure->count).text);
	if (crash)
		sequel = model_text(model, "; %s later the process died of signal %u",
				    format_duration(crash->time_ns - failure->time_ns).text, crash->signal);
	*vector_push(&model->findings) = (struct model_finding){
		.kind = crash ? "crash-after-failed-allocation" : "failed-allocation",
		.summary = model_text(model, "%s could not allocate %s in pid %u at %s%s%s",
				      who, format_size(failure->size).text, failure->pid,
				      format_duration(failure->time_ns).text, others, sequel),
		.advice = "unless the size is wrong, this code only came last: --metric heap-live shows what holds the memory",
		.file = NO_ID,
		.stack = failure->stack,
	};
}

void heap_findings_draw(const struct heap *heap, const struct record_memory *fullest)
{
	struct model *model = heap->tables->model;
	const struct heap_failure *worst = NULL;
	struct leaks leaks = {};

	leaks_find(&leaks, heap);
	for (size_t i = 0; i < min(leaks.all.count, MOST_LEAKS); i++)
		describe_leak(model, &leaks.all.items[i], fullest);
	vector_free(&leaks.all);

	vector_for_each(failure, &heap->failures)
		if (!worst || (!crash_after(model, worst) && crash_after(model, failure)))
			worst = failure;
	if (worst)
		describe_failure(model, worst);
}
