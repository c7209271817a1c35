// SPDX-License-Identifier: GPL-2.0
/* What is worth acting on.  The thresholds keep a healthy run free of findings. */
#include "model/findings.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"

#define MOST_FINDINGS		5
#define LEAST_BYTES		(4ULL << 20)
/* Unless the user asked with --anon, a start-up must not pass for a leak. */
#define UNASKED_LEAST_GROWTH	(32ULL << 20)
#define UNASKED_LEAST_NS	(30 * NSEC_PER_SEC)
#define LIMIT_32_BITS		(1ULL << 32)

struct file_sums {
	u64 values[NR_FIELDS];
	u64 unused_by_cause[NR_CAUSES];
};

/* A file's trouble, before it is put into words. */
struct candidate {
	u32 file;
	enum field field;
	u64 bytes;
};

static void add_finding(struct builder *builder, const struct model_finding *finding)
{
	if (builder->model->findings.count < MOST_FINDINGS)
		*vector_push(&builder->model->findings) = *finding;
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
			weights[user_part(model, cell->stack)] += cell->values[field];
	return heaviest(weights, model->stacks.count);
}

/* The C library only acts for its caller.  In a static program, only names give it away. */
static bool is_plumbing(const struct model *model, const struct model_function *function)
{
	static const char *const names[] = {
		"read", "pread", "pread64", "write", "memcpy", "memmove", "memset", "memcmp", "malloc",
		"calloc", "realloc", "sysmalloc", "madvise", "posix_fadvise", "posix_fadvise64",
		"readahead", "syscall",
	};

	if (function->kind != FRAME_USER || function->name[0] == '_')
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(function->name, names[i]))
			return true;
	return function->library != NO_ID &&
	       !strncmp(basename(model->libraries.items[function->library].path), "libc.so", 7);
}

/*
 * The innermost function of the program's own, or else the root.  If it has no
 * symbol, a caller in the same library that has one says more.
 */
static const char *culprit(const struct model *model, u32 stack)
{
	const struct model_function *function = NULL;

	for (; stack != NO_ID; stack = model->stacks.items[stack].parent) {
		function = &model->functions.items[model->stacks.items[stack].function];
		if (!is_plumbing(model, function))
			break;
	}
	for (; stack != NO_ID; stack = model->stacks.items[stack].parent) {
		const struct model_function *caller =
			&model->functions.items[model->stacks.items[stack].function];

		if (caller->library != function->library)
			break;
		if (!strstr(caller->name, "+0x") && !is_plumbing(model, caller))
			return caller->name;
	}
	return function ? function->name : "unknown code";
}

static void describe_waste(struct builder *builder, u32 file, const struct file_sums *sums)
{
	const struct model *model = builder->model;
	const u64 *values = sums->values;
	u32 stack = heaviest_stack(model, file, FIELD_UNUSED);
	const char *how = "readahead";
	const char *advice = "try posix_fadvise(POSIX_FADV_RANDOM), or keep what is read together";

	if (heaviest(sums->unused_by_cause, NR_CAUSES) == CAUSE_ADVICE) {
		how = "prefetched";
		advice = "prefetch only the part that is needed";
	} else if (values[FIELD_MAJOR_FAULTS]) {
		how = "read-around";
		advice = "try madvise(MADV_RANDOM), or keep what is touched together";
	}
	add_finding(builder, &(struct model_finding){
		.kind = "unused",
		.summary = builder_text(builder, "%s: %s loaded, %s used, %s never touched; %s from %s",
					basename(model->files.items[file].path),
					format_size(values[FIELD_LOADED]).text,
					format_size(values[FIELD_USED]).text,
					format_size(values[FIELD_UNUSED]).text, how, culprit(model, stack)),
		.advice = advice,
		.file = file,
		.stack = stack,
	});
}

static void describe_thrashing(struct builder *builder, u32 file, const struct file_sums *sums)
{
	const struct model *model = builder->model;
	u32 stack = heaviest_stack(model, file, FIELD_RELOADED), cause;
	u64 evicted[NR_CAUSES] = {};

	vector_for_each(eviction, &model->evictions)
		if (eviction->file == file)
			evicted[eviction->cause] += eviction->bytes;
	cause = heaviest(evicted, NR_CAUSES);
	add_finding(builder, &(struct model_finding){
		.kind = "thrashing",
		.summary = builder_text(builder, "%s: %s of %s loaded had been evicted before (%s); reloaded by %s",
					basename(model->files.items[file].path),
					format_size(sums->values[FIELD_RELOADED]).text,
					format_size(sums->values[FIELD_LOADED]).text,
					cause_names[cause == NO_ID ? CAUSE_OTHER : cause],
					culprit(model, stack)),
		.advice = cause == CAUSE_KSWAPD || cause == CAUSE_RECLAIM ?
			"the working set does not fit: shrink it, allow more memory, or mlock() the hot part" :
			"stop dropping pages that are still needed",
		.file = file,
		.stack = stack,
	});
}

static int largest_first(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return compare(second->bytes, first->bytes) ?: compare(first->file, second->file);
}

/* With fault-around, touching one page in each read-around leaves a bare half of it unused. */
static bool is_wasteful(const u64 *values)
{
	u64 loaded = values[FIELD_LOADED], unused = values[FIELD_UNUSED];

	if (unused >= max(LEAST_BYTES, loaded / 2))
		return true;
	return loaded >= LEAST_BYTES && unused >= loaded / 5 * 2 && unused / 3 >= values[FIELD_USED];
}

static void find_in_files(struct builder *builder)
{
	const struct model *model = builder->model;
	AUTO_FREE struct file_sums *sums = xcalloc(model->files.count, sizeof(*sums));
	VECTOR(struct candidate) candidates = {};

	vector_for_each(cell, &model->cells) {
		if (cell->file == NO_ID)
			continue;
		for (int field = 0; field < NR_FIELDS; field++)
			sums[cell->file].values[field] += cell->values[field];
		sums[cell->file].unused_by_cause[cell->cause] += cell->values[FIELD_UNUSED];
	}
	for (u32 file = 0; file < model->files.count; file++) {
		const u64 *values = sums[file].values;

		if (is_wasteful(values))
			*vector_push(&candidates) =
				(struct candidate){ file, FIELD_UNUSED, values[FIELD_UNUSED] };
		if (values[FIELD_RELOADED] >= max(LEAST_BYTES, values[FIELD_LOADED] / 4))
			*vector_push(&candidates) =
				(struct candidate){ file, FIELD_RELOADED, values[FIELD_RELOADED] };
	}

	vector_sort(&candidates, largest_first);
	candidates.count = min(candidates.count, MOST_FINDINGS);
	vector_for_each(candidate, &candidates) {
		if (candidate->field == FIELD_UNUSED)
			describe_waste(builder, candidate->file, &sums[candidate->file]);
		else
			describe_thrashing(builder, candidate->file, &sums[candidate->file]);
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
static u64 steady_rate(const struct builder *builder, size_t member)
{
	const struct model *model = builder->model;
	bool asked = builder->seen & SEEN_ANON;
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

static const char *rate_text(struct builder *builder, u64 rate)
{
	return builder_text(builder, "%s a second", format_size(rate).text);
}

static void describe_growth(struct builder *builder, const char *rate)
{
	const struct model *model = builder->model;
	AUTO_FREE u64 *weights = xcalloc(model->stacks.count, sizeof(*weights));
	AUTO_FREE u64 *kept = xcalloc(model->stacks.count, sizeof(*kept));
	const char *region = model->regions.count ? model->regions.items[0].name : "no one mapping";
	struct model_finding finding = { .kind = "growth", .file = NO_ID, .stack = NO_ID };
	u64 started_ns = model->memory.items[0].time_ns + quarter_ns(model);
	u64 in_heap = 0, elsewhere = 0;

	vector_for_each(sample, &builder->growth.samples) {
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
		finding.summary = builder_text(builder, "anonymous memory grows by %s, in %s; %s first touched by %s is still there",
					       rate, region, format_size(kept[finding.stack]).text,
					       culprit(model, finding.stack));
		finding.advice = "check that what this code allocates is freed";
	} else if (in_heap) {
		finding.kind = "heap-growth";
		finding.summary = builder_text(builder, "the heap grows by %s, in %s", rate, region);
		finding.advice = "malloc recycles pages, so first touchers may not be the owners: use a heap profiler, such as heaptrack or heapprofd";
	} else {
		finding.summary = builder_text(builder, "anonymous memory grows by %s", rate);
		finding.advice = builder->seen & SEEN_ANON ?
			"no sampled page was seen to stay: record for longer" :
			"record with --anon to see where";
	}
	add_finding(builder, &finding);
}

static void find_address_shortage(struct builder *builder)
{
	const struct record_memory *memory = &builder->growth.fullest;
	const struct model *model = builder->model;
	u64 limit = memory->limit * model->page_size, mapped = memory->fullest * model->page_size;
	u64 rate = steady_rate(builder, offsetof(struct model_memory, address_space));
	const char *outlook = "";

	if (!limit || limit > LIMIT_32_BITS || mapped > limit || (!rate && mapped < limit / 4 * 3))
		return;
	if (rate)
		outlook = builder_text(builder, "; at %s, the rest lasts %s s",
				       rate_text(builder, rate),
				       format_count((limit - mapped) / rate).text);
	add_finding(builder, &(struct model_finding){
		.kind = "address-space",
		.summary = builder_text(builder, "the 32-bit address space of pid %u is running out: %s of %s is mapped%s",
					memory->pid, format_size(mapped).text, format_size(limit).text,
					outlook),
		.advice = "allocations will fail, however much RAM is free: find what grows (--anon), or build for 64 bits",
		.file = NO_ID,
		.stack = NO_ID,
	});
}

void findings_draw(struct builder *builder)
{
	u64 rate = steady_rate(builder, offsetof(struct model_memory, anon_rss));

	if (rate)
		describe_growth(builder, rate_text(builder, rate));
	find_address_shortage(builder);
	find_in_files(builder);
}
