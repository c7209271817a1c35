// SPDX-License-Identifier: GPL-2.0
/* docs/metrics.md has the thresholds. */
#include "model/program_findings.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "model/culprit.h"

#define LEAST_WASTE	(4ULL << 20)
#define LEAST_LIBRARY	(1ULL << 20)
#define LEAST_JUMPS	200
#define SMALL_READ	(32ULL << 10)
#define LEAST_WAITS	100
#define LEAST_WAIT_NS	(100 * NSEC_PER_MSEC)
#define MOST_NAMED	3U

#define PREFETCH "start it with 'pagetrail prefetch RECORDING -- COMMAND'"

enum waste { WASTE_READ_AROUND, WASTE_READAHEAD, WASTE_ADVICE, NR_WASTES };

struct file_survey {
	u64 loaded;
	u64 needed;		/* used or maybe used */
	u64 waste[NR_WASTES];
	u64 major_faults;
	bool used_by_program;	/* some figure is of a stack that the dynamic loader is not in */
	bool waste_is_named;	/* by a finding of its own */
	u32 opener;		/* the stack of the first read, plus one */
};

struct survey {
	struct model *model;
	const struct timing *timing;
	struct file_survey *files;
	u32 *loader_entries;	/* by stack: its outermost part in the dynamic loader, or NO_ID */
	u64 loaded;
	u64 prefetched;
};

/* A package's folder, or a file that is in none. */
struct owner {
	const char *path;	/* of one of its files */
	size_t length;		/* the part of that which is its own */
	u64 bytes;
	u64 nr_files;
};

struct owners {
	VECTOR(struct owner) list;
	struct index paths;
};

static const char *file_name(const struct model *model, u32 file)
{
	return path_name(model->files.items[file].path);
}

static void find_loader_entries(struct survey *survey)
{
	const struct model *model = survey->model;
	u32 *entries = xcalloc(model->stacks.count + 1, sizeof(*entries));

	for (u32 id = 0; id < model->stacks.count; id++) {
		const struct model_stack *stack = &model->stacks.items[id];

		entries[id] = stack->parent == NO_ID ? NO_ID : entries[stack->parent];
		if (entries[id] == NO_ID && function_is_loader(model, &model->functions.items[stack->function]))
			entries[id] = id;
	}
	survey->loader_entries = entries;
}

static void survey_cell(struct survey *survey, const struct model_cell *cell)
{
	struct file_survey *file = &survey->files[cell->file];

	survey->loaded += cell_value(cell, FIELD_LOADED);
	survey->prefetched += cell->cause == CAUSE_ADVICE ? cell_value(cell, FIELD_LOADED) : 0;
	file->loaded += cell_value(cell, FIELD_LOADED);
	file->needed += cell_value(cell, FIELD_USED) + cell_value(cell, FIELD_MAYBE_USED);
	file->waste[cell->cause == CAUSE_ADVICE ? WASTE_ADVICE : WASTE_READAHEAD] +=
		cell_value(cell, FIELD_UNUSED);
	file->major_faults += cell_value(cell, FIELD_MAJOR_FAULTS);
	file->used_by_program |= survey->loader_entries[cell->stack] == NO_ID;
	if (!file->opener && cell->cause == CAUSE_READ)
		file->opener = cell->stack + 1;
}

static void survey_files(struct survey *survey)
{
	const struct model *model = survey->model;

	survey->files = xcalloc(model->files.count + 1, sizeof(*survey->files));
	vector_for_each(cell, &model->cells)
		if (cell->file != NO_ID)
			survey_cell(survey, cell);
	for (struct file_survey *file = survey->files; file < survey->files + model->files.count; file++) {
		if (file->major_faults) {
			file->waste[WASTE_READ_AROUND] = file->waste[WASTE_READAHEAD];
			file->waste[WASTE_READAHEAD] = 0;
		}
	}
	vector_for_each(finding, &model->findings)
		if (!strcmp(finding->kind, "unused"))
			survey->files[finding->file].waste_is_named = true;
}

static void add_finding(const struct survey *survey, struct model_finding finding)
{
	finding.share = finding.share ?: (double)finding.gain_bytes / (double)survey->loaded;
	*vector_push(&survey->model->findings) = finding;
}

/* The length of the path of the innermost package's folder that holds @path, or else all of it. */
static size_t owner_length(const char *path)
{
	static const char *const shelves[] = {
		"/dist-packages/", "/site-packages/", "/node_modules/", "/gems/", "/jvm/", "/opt/", "/apex/",
	};
	const char *end = NULL;

	for (const char *at = strchr(path, '/'); at; at = strchr(at + 1, '/')) {
		for (size_t i = 0; i < ARRAY_SIZE(shelves); i++) {
			size_t length = strlen(shelves[i]);

			if (!strncmp(at, shelves[i], length))
				end = strchr(at + length, '/') ?: end;
		}
	}
	return end ? (size_t)(end - path) : strlen(path);
}

static void owners_add(struct owners *owners, const char *path, u64 bytes)
{
	size_t length = owner_length(path);
	struct owner *owner = vector_at(&owners->list, index_add(&owners->paths, path, length, NULL));

	*owner = (struct owner){ path, length, owner->bytes + bytes, owner->nr_files + 1 };
}

static void owners_free(struct owners *owners)
{
	vector_free(&owners->list);
	index_free(&owners->paths);
}

static int by_bytes(const void *first, const void *second)
{
	const struct owner *a = first, *b = second;

	return compare(b->bytes, a->bytes) ?: strcmp(a->path, b->path);
}

static const char *name_owner(struct model *model, const struct owner *owner)
{
	AUTO_FREE char *folder = xasprintf("%.*s", (int)owner->length, owner->path);

	if (owner->nr_files == 1 || !owner->path[owner->length])
		return model_text(model, "%s (%s)", path_name(owner->path), format_size(owner->bytes).text);
	return model_text(model, "%s/ (%s in %s files)", path_name(folder), format_size(owner->bytes).text,
			  format_count(owner->nr_files).text);
}

/* The largest, and those after it that have @least bytes. */
static const char *name_largest(struct model *model, struct owners *owners, u64 least)
{
	const char *names;

	vector_sort(&owners->list, by_bytes);
	names = name_owner(model, owners->list.items);
	for (size_t i = 1; i < min(owners->list.count, MOST_NAMED) && owners->list.items[i].bytes >= least; i++)
		names = model_text(model, "%s, %s", names, name_owner(model, &owners->list.items[i]));
	return names;
}

static void find_small_wastes(const struct survey *survey, enum waste waste)
{
	static const char *const words[NR_WASTES][2] = {
		[WASTE_READ_AROUND] = { "read-around", PREFETCH ", which leaves no fault to read around; or lower the disk's read_ahead_kb" },
		[WASTE_READAHEAD] = { "readahead", PREFETCH ", or call posix_fadvise(POSIX_FADV_RANDOM) on files that are read in part" },
		[WASTE_ADVICE] = { "prefetching", "prefetch only what is used: 'pagetrail report --format ranges' lists it" },
	};
	struct model *model = survey->model;
	CLEANUP(owners_free) struct owners owners = {};
	u64 bytes = 0, count = 0;

	for (u32 id = 0; id < model->files.count; id++) {
		const struct file_survey *file = &survey->files[id];

		if (file->waste_is_named || !file->waste[waste])
			continue;
		bytes += file->waste[waste];
		count++;
		owners_add(&owners, model->files.items[id].path, file->waste[waste]);
	}
	if (count < 2 || bytes < max(LEAST_WASTE, survey->loaded / 10))
		return;
	add_finding(survey, (struct model_finding){
		.kind = "unused-in-many",
		.summary = model_text(model, "%s of the %s loaded was never touched, from %s in %s files; the most in %s",
				      format_size(bytes).text, format_size(survey->loaded).text,
				      words[waste][0], format_count(count).text,
				      name_largest(model, &owners, bytes / 10)),
		.advice = words[waste][1],
		.file = NO_ID,
		.stack = NO_ID,
		.gain_bytes = bytes,
	});
}

/* The loader opens it, relocates it and runs its constructors, and no other code faults on it. */
static void find_idle_library(const struct survey *survey, u32 id)
{
	const struct file_survey *file = &survey->files[id];
	struct model *model = survey->model;
	const char *by = "the program is linked with it";
	const char *advice = "if most runs are like this one, load it with dlopen() when it is first needed, or link with --as-needed";
	u32 caller;

	if (file->used_by_program || !file->opener || !file->major_faults ||
	    model->files.items[id].inexact_fields || !strstr(file_name(model, id), ".so") ||
	    file->loaded < max(LEAST_LIBRARY, survey->loaded / 50))
		return;
	caller = model->stacks.items[survey->loader_entries[file->opener - 1]].parent;
	if (caller != NO_ID) {
		const struct model_function *function =
			&model->functions.items[model_asking_function(model, caller)];

		if (function->kind != FRAME_USER)
			return;
		by = model_text(model, "%s pulled it in", function->name);
		advice = "if most runs are like this one, delay that dlopen() until the library is needed";
	}
	add_finding(survey, (struct model_finding){
		.kind = "idle-library",
		.summary = model_text(model, "%s: %s loaded, and only the dynamic loader and constructors faulted on it; %s",
				      file_name(model, id), format_size(file->loaded).text, by),
		.advice = advice,
		.file = id,
		.stack = file->opener - 1,
		.gain_bytes = file->loaded,
	});
}

/* The time from the target's first event to its last load. */
static u64 start_duration(const struct survey *survey)
{
	u64 end_ns = survey->timing->last_load_ns;

	return end_ns - min(end_ns, survey->model->begin_ns);
}

/* Several threads can wait for longer than the start took. */
static double share_of_start(const struct survey *survey, u64 wait_ns)
{
	return wait_ns ? (double)wait_ns / (double)max(start_duration(survey), wait_ns) : 0;
}

static void find_scattered_reads(const struct survey *survey)
{
	const struct timing *timing = survey->timing;
	struct model *model = survey->model;
	u64 jumps = 0, bytes = 0, count = 0, wait_ns = 0;
	const char *waited = "";

	for (u32 id = 0; id < timing->files.count; id++) {
		u64 own = timing->files.items[id].nr_jumps, needed = survey->files[id].needed;

		if (!needed || needed > own * SMALL_READ)
			continue;
		jumps += own;
		bytes += needed;
		wait_ns += timing->files.items[id].wait_ns;
		count++;
	}
	if (jumps < LEAST_JUMPS)
		return;
	/* With a part of the wait unknown, it has no gain and comes last. */
	if (~model->fields & WAIT_FIELDS || model->unavailable_fields & WAIT_FIELDS)
		wait_ns = 0;
	if (wait_ns)
		waited = model_text(model, ", and waited %s in all", format_duration(wait_ns).text);
	add_finding(survey, (struct model_finding){
		.kind = "scattered-reads",
		.summary = model_text(model, "it stopped for storage %s times in %s file%s, for %s each on average%s",
				      format_count(jumps).text, format_count(count).text,
				      count == 1 ? "" : "s", format_size(bytes / jumps).text, waited),
		.advice = PREFETCH ", which joins those reads and makes them early",
		.file = NO_ID,
		.stack = NO_ID,
		.gain_ns = wait_ns,
		.share = share_of_start(survey, wait_ns),
	});
}

static const char *describe_waits(struct model *model, const struct timing *timing)
{
	const char *faults = model_text(model, "%s in major faults", format_duration(timing->major_wait_ns).text);
	const char *reads = model_text(model, "%s blocked in reads", format_duration(timing->read_wait_ns).text);

	if (timing->major_wait_ns && timing->read_wait_ns)
		return model_text(model, "%s and %s", faults, reads);
	return timing->read_wait_ns ? reads : faults;
}

static void find_waiting(const struct survey *survey)
{
	const struct timing *timing = survey->timing;
	struct model *model = survey->model;
	u64 wait_ns = timing->major_wait_ns + timing->read_wait_ns;
	u64 start_ns = start_duration(survey);

	if (timing->nr_major_faults + timing->nr_read_waits < LEAST_WAITS ||
	    wait_ns < max(LEAST_WAIT_NS, start_ns / 3))
		return;
	add_finding(survey, (struct model_finding){
		.kind = "io-bound",
		.summary = model_text(model, "the start is bound by I/O: its threads spent %s, in the %s up to its last load",
				      describe_waits(model, timing), format_duration(start_ns).text),
		.advice = PREFETCH ", and check the gain with 'record --repeat 5' and 'diff'",
		.file = NO_ID,
		.stack = NO_ID,
		.gain_ns = wait_ns,
		.share = share_of_start(survey, wait_ns),
	});
}

/* Prefetching only makes things worse for a program whose pages do not stay. */
static bool is_thrashing(const struct model *model)
{
	vector_for_each(finding, &model->findings)
		if (!strcmp(finding->kind, "thrashing"))
			return true;
	return false;
}

void program_findings_draw(const struct timing *timing)
{
	struct survey survey = { .model = timing->tables->model, .timing = timing };

	find_loader_entries(&survey);
	survey_files(&survey);
	if (survey.loaded && !(survey.model->unavailable_fields & FIELD_BIT(FIELD_USED))) {
		for (int waste = 0; waste < NR_WASTES; waste++)
			find_small_wastes(&survey, waste);
		for (u32 id = 0; id < survey.model->files.count; id++)
			find_idle_library(&survey, id);
		/* Both advise prefetching, and the waits of a prefetcher hold nobody up. */
		if (!is_thrashing(survey.model) && survey.prefetched <= survey.loaded / 2) {
			find_scattered_reads(&survey);
			find_waiting(&survey);
		}
	}
	free(survey.files);
	free(survey.loader_entries);
}
