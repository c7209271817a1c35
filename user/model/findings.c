// SPDX-License-Identifier: GPL-2.0
/* What is worth acting on.  The thresholds keep a healthy run free of findings. */
#include "model/findings.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "model/culprit.h"
#include "model/program_findings.h"
#include "model/thrashing.h"

#define MOST_FINDINGS		5
#define MOST_THRASHING_FILES	2
#define LEAST_BYTES		(4ULL << 20)
/* Unless the user asked with --anon, a start-up must not pass for a leak. */
#define UNASKED_LEAST_GROWTH	(32ULL << 20)
#define UNASKED_LEAST_NS	(30 * NSEC_PER_SEC)
#define LIMIT_32_BITS		(1ULL << 32)

struct file_sums {
	u64 loaded;
	u64 reloaded;
	u64 used;
	u64 unused;
	u64 major_faults;
};

/* A file's trouble, before it is put into words. */
struct candidate {
	u32 file;
	enum field field;
	u64 bytes;
};

static void add_finding(struct model *model, const struct model_finding *finding)
{
	*vector_push(&model->findings) = *finding;
}

static u32 heaviest(const u64 *weights, size_t count)
{
	u32 best = NO_ID;

	for (u32 i = 0; i < count; i++)
		if (weights[i] && (best == NO_ID || weights[i] > weights[best]))
			best = i;
	return best;
}

/* The caller of the kernel, where one piece of user code has several kernel stacks. */
static u32 user_part(const struct model *model, u32 stack)
{
	while (model->stacks.items[stack].parent != NO_ID &&
	       model->functions.items[model->stacks.items[stack].function].kind == FRAME_KERNEL)
		stack = model->stacks.items[stack].parent;
	return stack;
}

static u32 heaviest_stack(const struct model *model, u32 file, enum field field)
{
	AUTO_FREE u64 *weights = xcalloc(model->stacks.count, sizeof(*weights));

	vector_for_each(cell, &model->cells)
		if (cell->file == file)
			weights[user_part(model, cell->stack)] += cell_value(cell, field);
	return heaviest(weights, model->stacks.count);
}

static const char *culprit(const struct model *model, u32 stack)
{
	return stack == NO_ID ? "unknown code" :
				model->functions.items[model_asking_function(model, stack)].name;
}

static u32 main_cause_of_waste(const struct model *model, u32 file)
{
	u64 unused[NR_CAUSES] = {};

	vector_for_each(cell, &model->cells)
		if (cell->file == file)
			unused[cell->cause] += cell_value(cell, FIELD_UNUSED);
	return heaviest(unused, NR_CAUSES);
}

static void describe_waste(struct model *model, u32 file, const struct file_sums *sums)
{
	u32 stack = heaviest_stack(model, file, FIELD_UNUSED);
	const char *how = "readahead";
	const char *advice = "try posix_fadvise(POSIX_FADV_RANDOM), or keep what is read together";

	if (main_cause_of_waste(model, file) == CAUSE_ADVICE) {
		how = "prefetched";
		advice = "prefetch only the part that is needed";
	} else if (sums->major_faults) {
		how = "read-around";
		advice = "try madvise(MADV_RANDOM), or keep what is touched together";
	}
	add_finding(model, &(struct model_finding){
		.kind = "unused",
		.summary = model_text(model, "%s: %s loaded, %s used, %s never touched; %s from %s",
					path_name(model->files.items[file].path),
					format_size(sums->loaded).text,
					format_size(sums->used).text,
					format_size(sums->unused).text, how, culprit(model, stack)),
		.advice = advice,
		.file = file,
		.stack = stack,
		.gain_bytes = sums->unused,
	});
}

/* With NO_ID, it is of all the files together. */
static void describe_thrashing(struct model *model, u32 file, const struct file_sums *sums)
{
	struct model_finding finding = {
		.kind = "thrashing",
		.advice = "stop dropping pages that are still needed",
		.file = file,
		.stack = file == NO_ID ? NO_ID : heaviest_stack(model, file, FIELD_RELOADED),
		.gain_bytes = sums->reloaded,
	};
	u64 evicted[NR_CAUSES] = {};
	u32 cause;

	for (int initial = 0; initial <= 1; initial++)
		vector_for_each(eviction, initial ? &model->initial_evictions : &model->evictions)
			if (file == NO_ID || eviction->file == file)
				evicted[eviction->cause] += eviction->bytes;
	cause = heaviest(evicted, NR_CAUSES);
	finding.summary = model_text(model, "%s: %s of %s loaded had been evicted before (%s)%s%s",
				     file == NO_ID ? "many files" : path_name(model->files.items[file].path),
				     format_size(sums->reloaded).text, format_size(sums->loaded).text,
				     cause_names[cause == NO_ID ? CAUSE_OTHER : cause],
				     file == NO_ID ? "" : "; reloaded by ",
				     file == NO_ID ? "" : culprit(model, finding.stack));
	if (cause == CAUSE_KSWAPD || cause == CAUSE_RECLAIM)
		thrashing_explain(model, &finding);
	add_finding(model, &finding);
}

static bool is_thrashing(const struct file_sums *sums)
{
	return sums->reloaded >= max(LEAST_BYTES, sums->loaded / 4);
}

static int largest_first(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return compare(second->bytes, first->bytes) ?: compare(first->file, second->file);
}

/* With fault-around, touching one page in each read-around leaves a bare half of it unused. */
static bool is_wasteful(const struct file_sums *sums)
{
	u64 loaded = sums->loaded, unused = sums->unused;

	if (unused >= max(LEAST_BYTES, loaded / 2))
		return true;
	return loaded >= LEAST_BYTES && unused >= loaded / 5 * 2 && unused / 3 >= sums->used;
}

static void find_in_files(struct model *model)
{
	AUTO_FREE struct file_sums *files = xcalloc(model->files.count, sizeof(*files));
	VECTOR(struct candidate) candidates = {};
	struct file_sums all = {};
	u32 nr_thrashing = 0;
	bool together;

	vector_for_each(cell, &model->cells) {
		if (cell->file == NO_ID)
			continue;
		all.loaded += cell_value(cell, FIELD_LOADED);
		all.reloaded += cell_value(cell, FIELD_RELOADED);
		files[cell->file].loaded += cell_value(cell, FIELD_LOADED);
		files[cell->file].reloaded += cell_value(cell, FIELD_RELOADED);
		files[cell->file].used += cell_value(cell, FIELD_USED);
		files[cell->file].unused += cell_value(cell, FIELD_UNUSED);
		files[cell->file].major_faults += cell_value(cell, FIELD_MAJOR_FAULTS);
	}
	for (u32 file = 0; file < model->files.count; file++)
		nr_thrashing += is_thrashing(&files[file]);
	/* They have one cause, and would crowd out every other finding. */
	together = (!nr_thrashing || nr_thrashing > MOST_THRASHING_FILES) && is_thrashing(&all);
	for (u32 file = 0; file < model->files.count; file++) {
		const struct file_sums *sums = &files[file];

		if (is_wasteful(sums))
			*vector_push(&candidates) =
				(struct candidate){ file, FIELD_UNUSED, sums->unused };
		if (is_thrashing(sums) && !together)
			*vector_push(&candidates) =
				(struct candidate){ file, FIELD_RELOADED, sums->reloaded };
	}
	if (together)
		*vector_push(&candidates) = (struct candidate){ NO_ID, FIELD_RELOADED, all.reloaded };

	vector_sort(&candidates, largest_first);
	candidates.count = min(candidates.count, MOST_FINDINGS);
	vector_for_each(candidate, &candidates) {
		if (candidate->field == FIELD_UNUSED)
			describe_waste(model, candidate->file, &files[candidate->file]);
		else
			describe_thrashing(model, candidate->file,
					   candidate->file == NO_ID ? &all : &files[candidate->file]);
		model->findings.items[model->findings.count - 1].share =
			(double)candidate->bytes / (double)all.loaded;
	}
	vector_free(&candidates);
}

static u64 quarter_ns(const struct model *model)
{
	u64 first_ns = model->memory.items[0].time_ns;

	return (max(model->memory.items[model->memory.count - 1].time_ns, first_ns) - first_ns) / 4;
}

/*
 * Bytes a second, or 0 unless each quarter of the series peaks well above the one
 * before.  Peaks see past a start-up, a collector's sawtooth and a final clean-up.
 */
static u64 steady_rate(const struct growth *growth, size_t member)
{
	const struct model *model = growth->tables->model;
	bool asked = growth->tables->seen & SEEN_ANON;
	u64 peaks[4] = {}, quarter, total;

	quarter = model->memory.count < ARRAY_SIZE(peaks) ? 0 : quarter_ns(model);
	if (!quarter || (!asked && quarter < UNASKED_LEAST_NS / 4))
		return 0;
	vector_for_each(sample, &model->memory) {
		u64 age_ns = sample->time_ns - model->memory.items[0].time_ns;

		for (u64 i = min((max(age_ns, 1) - 1) / quarter, 3); i < ARRAY_SIZE(peaks); i++)
			peaks[i] = max(peaks[i], memory_member(sample, member));
	}

	total = peaks[3] - peaks[0];
	if (total < (asked ? LEAST_BYTES : UNASKED_LEAST_GROWTH))
		return 0;
	for (size_t i = 1; i < ARRAY_SIZE(peaks); i++)
		if (peaks[i] - peaks[i - 1] < total / 10)
			return 0;
	return (u64)min((double)total * NSEC_PER_SEC / (3 * (double)quarter), 0x1p62);
}

static const char *rate_text(struct model *model, u64 rate)
{
	return model_text(model, "%s a second", format_size(rate).text);
}

static void describe_growth(const struct growth *growth, const char *rate)
{
	struct model *model = growth->tables->model;
	AUTO_FREE u64 *weights = xcalloc(model->stacks.count, sizeof(*weights));
	AUTO_FREE u64 *kept = xcalloc(model->stacks.count, sizeof(*kept));
	const char *region = model->regions.count ? model->regions.items[0].name : "no one mapping";
	struct model_finding finding = { .kind = "growth", .file = NO_ID, .stack = NO_ID };
	u64 started_ns = model->memory.items[0].time_ns + quarter_ns(model);
	u64 in_heap = 0, elsewhere = 0;

	vector_for_each(sample, &growth->samples) {
		u32 stack = user_part(model, model->cells.items[sample->cell].stack);

		if (!sample->resident)
			continue;
		kept[stack] += sample->bytes;
		/* What the start-up took also stays, but it is not what grows. */
		if (sample->time_ns < started_ns)
			continue;
		*(sample->in_heap ? &in_heap : &elsewhere) += sample->bytes;
		if (!sample->in_heap)
			weights[stack] += sample->bytes;
	}

	if (elsewhere > in_heap) {
		finding.kind = "leak";
		finding.stack = heaviest(weights, model->stacks.count);
		finding.summary = model_text(model, "anonymous memory grows by %s, in %s; %s first touched by %s is still there",
					       rate, region, format_size(kept[finding.stack]).text,
					       culprit(model, finding.stack));
		finding.advice = "check that what this code allocates is freed";
	} else if (in_heap) {
		finding.kind = "heap-growth";
		finding.summary = model_text(model, "the heap grows by %s, in %s", rate, region);
		finding.advice = "malloc recycles pages, so first touchers may not be the owners: record with --heap";
	} else {
		finding.summary = model_text(model, "anonymous memory grows by %s", rate);
		finding.advice = growth->tables->seen & SEEN_ANON ?
			"no sampled page was seen to stay: record for longer" :
			"record with --anon to see where, or with --heap to see who allocates it";
	}
	add_finding(model, &finding);
}

static void find_address_shortage(const struct growth *growth)
{
	const struct record_memory *memory = &growth->fullest;
	struct model *model = growth->tables->model;
	u64 limit = memory->limit * model->page_size, mapped = memory->fullest * model->page_size;
	u64 rate = steady_rate(growth, offsetof(struct model_memory, address_space));
	const char *outlook = "";

	if (!limit || limit > LIMIT_32_BITS || mapped > limit || (!rate && mapped < limit / 4 * 3))
		return;
	if (rate)
		outlook = model_text(model, "; at %s, the rest lasts %s s",
				       rate_text(model, rate),
				       format_count((limit - mapped) / rate).text);
	add_finding(model, &(struct model_finding){
		.kind = "address-space",
		.summary = model_text(model, "the 32-bit address space of pid %u is running out: %s of %s is mapped%s",
					memory->pid, format_size(mapped).text, format_size(limit).text,
					outlook),
		.advice = "allocations will fail, however much RAM is free: find what grows (--heap, --anon), or build for 64 bits",
		.file = NO_ID,
		.stack = NO_ID,
	});
}

/* A program that is still opening new files after a few seconds is starting, not leaking. */
static bool is_start_up(const struct model *model, const struct timing *timing)
{
	return quarter_ns(model) < UNASKED_LEAST_NS / 4 &&
	       timing_was_starting(timing, model->memory.items[0].time_ns + 2 * quarter_ns(model));
}

static int greatest_gain_first(const void *first, const void *second)
{
	const struct model_finding *a = first, *b = second;

	return compare(b->share, a->share) ?: compare(a->file, b->file) ?: strcmp(a->summary, b->summary);
}

void findings_draw(const struct growth *growth, const struct timing *timing)
{
	struct model *model = growth->tables->model;
	u64 rate = steady_rate(growth, offsetof(struct model_memory, anon_rss));
	size_t urgent;

	/* A heap's finding has said more already. */
	vector_for_each(finding, &model->findings)
		if (!strncmp(finding->kind, "heap-", strlen("heap-")))
			rate = 0;
	if (rate && !is_start_up(model, timing))
		describe_growth(growth, rate_text(model, rate));
	find_address_shortage(growth);

	urgent = model->findings.count;
	find_in_files(model);
	/* Their advice is for one program's start. */
	if (!model_is_wide(model))
		program_findings_draw(timing);
	if (model->findings.count > urgent)
		qsort(&model->findings.items[urgent], model->findings.count - urgent,
		      sizeof(*model->findings.items), greatest_gain_first);
	model->findings.count = min(model->findings.count, MOST_FINDINGS);
}
