// SPDX-License-Identifier: GPL-2.0
/*
 * The counters are exact and the events may not be.  Whatever the counters have
 * beyond the events goes to the file's [lost] cell.
 */
#include "model/losses.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"

/* Those that only a replay of the events can give. */
#define REPLAYED_FIELDS	  (FIELD_BIT(FIELD_RELOADED) | FIELD_BIT(FIELD_USED) | \
			   FIELD_BIT(FIELD_MAYBE_USED) | FIELD_BIT(FIELD_UNUSED) | \
			   FIELD_BIT(FIELD_ALREADY_CACHED) | FIELD_BIT(FIELD_MAYBE_ALREADY_CACHED))
#define PAGE_CACHE_FIELDS (FIELD_BIT(FIELD_LOADED) | FIELD_BIT(FIELD_EVICTED) | \
			   FIELD_BIT(FIELD_RESIDENT) | REPLAYED_FIELDS)
#define FAULT_FIELDS	  (FIELD_BIT(FIELD_MAJOR_FAULTS) | FIELD_BIT(FIELD_MINOR_FAULTS) | \
			   FIELD_BIT(FIELD_FAULT_WAIT))
#define ANON_FIELDS	  (FIELD_BIT(FIELD_ANON) | FIELD_BIT(FIELD_ANON_RESIDENT))
#define CPU_FIELDS	  (FIELD_BIT(FIELD_CPU) | FIELD_BIT(FIELD_SAMPLES))

static const char *const stack_views[] = { "stacks", "functions", "libraries" };

struct balance {
	u64 counted[NR_FIELDS];
	u64 replayed[NR_FIELDS];
	bool resident_unknown;
	bool adds_missing;
};

static void sum_up(struct builder *builder, struct balance *balances)
{
	struct model *model = builder->model;

	vector_for_each(source, &builder->source_files) {
		const struct record_counters *counters = &source->counters;
		u64 *counted;

		if (!source->known)
			continue;
		counted = balances[source->file].counted;
		counted[FIELD_LOADED] += counters->loaded_pages * model->page_size;
		counted[FIELD_EVICTED] += counters->evicted_pages * model->page_size;
		counted[FIELD_MAJOR_FAULTS] += counters->major_faults;
		counted[FIELD_MINOR_FAULTS] += counters->minor_faults;
		counted[FIELD_FAULT_WAIT] += counters->fault_wait_ns;
		model->files.items[source->file].cached_bytes =
			counters->cached_pages * model->page_size;
	}
	vector_for_each(cell, &model->cells)
		for (int field = 0; cell->file != NO_ID && field < NR_FIELDS; field++)
			balances[cell->file].replayed[field] += cell->values[field];
}

/* In a cut recording the events can be ahead of the counters. */
static bool settle_file(struct builder *builder, u32 file, struct balance *balance)
{
	u64 missing[NR_FIELDS] = {}, resident = balance->replayed[FIELD_RESIDENT], any = 0;
	u32 cell;

	for (int field = 0; field < NR_FIELDS; field++) {
		missing[field] = balance->counted[field] -
				 min(balance->counted[field], balance->replayed[field]);
		any |= missing[field];
	}
	if (!any)
		return false;

	missing[FIELD_EVICTED] = min(missing[FIELD_EVICTED], missing[FIELD_LOADED] + resident);
	/* Then some stack's pages went unseen, and there is no telling whose. */
	balance->resident_unknown = missing[FIELD_EVICTED] > missing[FIELD_LOADED];
	missing[FIELD_RESIDENT] = (balance->resident_unknown ? resident : 0) +
				  missing[FIELD_LOADED] - missing[FIELD_EVICTED];

	balance->adds_missing = missing[FIELD_LOADED];
	if (builder->model->files.items[file].kind == FILE_REGULAR)
		missing[FIELD_MAYBE_USED] = missing[FIELD_LOADED];

	cell = builder_lost_cell(builder, file);
	memcpy(builder_values(builder, cell), missing, sizeof(missing));
	builder->model->lost_bytes += missing[FIELD_LOADED];
	return true;
}

/* Returns true if any file had more than its events. */
static bool settle_files(struct builder *builder)
{
	struct model *model = builder->model;
	AUTO_FREE struct balance *balances = xcalloc(model->files.count, sizeof(*balances));
	bool incomplete = false;

	sum_up(builder, balances);
	for (u32 file = 0; file < model->files.count; file++)
		incomplete |= settle_file(builder, file, &balances[file]);
	vector_for_each(cell, &model->cells) {
		if (cell->file == NO_ID || cell->thread == builder->lost_thread)
			continue;
		if (balances[cell->file].resident_unknown)
			cell->values[FIELD_RESIDENT] = 0;
		/* A page whose add was lost looks like someone else's. */
		if (balances[cell->file].adds_missing) {
			cell->values[FIELD_MAYBE_ALREADY_CACHED] += cell->values[FIELD_ALREADY_CACHED];
			cell->values[FIELD_ALREADY_CACHED] = 0;
		}
	}
	return incomplete;
}

static void mark_inexact(struct model *model, const char *field, const char *reason)
{
	vector_for_each(caveat, &model->inexact)
		if (!strcmp(caveat->field, field))
			return;
	*vector_push(&model->inexact) = (struct model_caveat){ field, reason };
}

static void mark_fields_inexact(struct model *model, u32 which, const char *reason)
{
	for (int field = 0; field < NR_FIELDS; field++)
		if (which & model->fields & ~model->unavailable_fields & FIELD_BIT(field))
			mark_inexact(model, fields[field].name, reason);
}

static void mark_unavailable(struct model *model, u32 which, const char *reason)
{
	which &= model->fields & ~model->unavailable_fields;
	model->unavailable_fields |= which;
	for (int field = 0; field < NR_FIELDS; field++)
		if (which & FIELD_BIT(field))
			*vector_push(&model->unavailable) =
				(struct model_caveat){ fields[field].name, reason };
}

/* For the sources that are not a whole session of the module's. */
static void limit_to_source(struct builder *builder)
{
	struct model *model = builder->model;

	if (builder->seen & SEEN_CPU) {
		model->fields |= CPU_FIELDS;
		if (!(builder->seen & SEEN_PAGE_CACHE))
			mark_unavailable(model, PAGE_CACHE_FIELDS | FAULT_FIELDS,
					 "a CPU recording has only samples: record without --cpu");
	}
	if (builder->seen & SEEN_ONLY_ADDS)
		mark_unavailable(model, (PAGE_CACHE_FIELDS | FAULT_FIELDS) & ~FIELD_BIT(FIELD_LOADED),
				 "the imported capture has only adds to the page cache: use 'pagetrail record'");
	if (model->end_reason == END_RECOVERED && builder->seen & SEEN_PAGE_CACHE)
		mark_unavailable(model, REPLAYED_FIELDS,
				 "reserved memory keeps only counters and the latest events");
}

static void choose_fields(struct builder *builder)
{
	struct model *model = builder->model;

	model->fields = PAGE_CACHE_FIELDS | FAULT_FIELDS;
	if (builder->counters_only)
		model->fields &= ~REPLAYED_FIELDS;
	else if (builder->seen & SEEN_ANON)
		model->fields |= ANON_FIELDS;

	limit_to_source(builder);
	if (!(builder->seen & SEEN_PAGE_CACHE))
		mark_unavailable(model, PAGE_CACHE_FIELDS,
				 "this kernel has no tracepoints: 'pagetrail doctor' names the options");
	if (!(builder->seen & SEEN_ACCESSES))
		mark_unavailable(model, FIELD_BIT(FIELD_UNUSED),
				 "without kprobes, any page may have been read unseen: build the kernel with CONFIG_KPROBES");
	if (!(builder->seen & SEEN_FAULTS))
		mark_unavailable(model, FAULT_FIELDS, "faults were not recorded");
	if (!(builder->seen & SEEN_FAULT_WAIT))
		mark_unavailable(model, FIELD_BIT(FIELD_FAULT_WAIT),
				 "this kernel reports a fault only after handling it");
}

/* The count follows @what, so that the words suit any number. */
static void add_loss(struct builder *builder, const char *cause, u64 count, const char *what,
		     const char *consequence)
{
	if (count)
		*vector_push(&builder->model->losses) = (struct model_loss){
			cause, count,
			builder_text(builder, "%s: %s; %s", what, format_count(count).text, consequence),
		};
}

static void explain_lost_events(struct builder *builder, bool incomplete)
{
	const struct record_totals *totals = &builder->totals;
	struct model *model = builder->model;
	u64 oversize = min(totals->oversize_records, totals->lost_records);

	model->lost_records = totals->lost_records;
	add_loss(builder, "ring_full", totals->lost_records - oversize,
		 "events that found the buffer full",
		 "totals by file are exact, but their stacks are under [lost]: raise --buffer-size");
	add_loss(builder, "max_size", oversize,
		 "events left out of the spool",
		 "totals by file are exact, but their stacks are under [lost]: raise --max-size");
	if (builder->counters_only) {
		model->lost_bytes = totals->lost_added_pages * model->page_size;
		return;
	}

	if (incomplete && !totals->lost_records && model->end_reason != END_CUT)
		*vector_push(&model->losses) = (struct model_loss){
			"not_drained", 1,
			"some events came after this dump or went to an earlier one; totals by file are exact, but their stacks are under [lost]",
		};
	if (!incomplete && !totals->lost_records)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(stack_views); i++)
		mark_inexact(model, stack_views[i], "lost events are counted under [lost]");
	mark_inexact(model, "threads", "lost events are counted under [lost]");
	mark_fields_inexact(model, REPLAYED_FIELDS | ANON_FIELDS,
			    "it is worked out from events, and some were lost");
}

static void explain_recovery(struct builder *builder)
{
	struct model *model = builder->model;

	*vector_push(&model->losses) = (struct model_loss){
		"recovered", 1,
		"this was recovered from reserved memory: totals by file are as last saved, only the latest events have a thread and a time, and all stacks are under [lost]",
	};
	for (size_t i = 0; i < ARRAY_SIZE(stack_views); i++)
		mark_inexact(model, stack_views[i], "reserved memory keeps no stacks");
	mark_inexact(model, "threads", "all but the latest events are counted under [lost]");
	if (builder->end_flags & END_TORN)
		*vector_push(&model->losses) = (struct model_loss){
			"torn", 1,
			"one of the two snapshots was torn or damaged: these figures are from the whole one, which may be the earlier by half a second",
		};
}

static void explain_lost_counts(struct builder *builder)
{
	const struct record_totals *totals = &builder->totals;
	struct model *model = builder->model;

	add_loss(builder, "pool_full", totals->untracked_pages,
		 "pages counted but not followed",
		 "the module's tables were full, so their eviction is not seen: raise --max-files");
	if (totals->untracked_pages)
		mark_fields_inexact(model, PAGE_CACHE_FIELDS & ~FIELD_BIT(FIELD_LOADED),
				    "the module's tables were full, so some pages were not followed");

	add_loss(builder, "process_table_full", totals->untracked_processes,
		 "child processes not followed",
		 "too many were alive at once: record fewer, or use --no-children");
	if (totals->untracked_processes)
		mark_fields_inexact(model, ~0U, "some child processes were not followed");

	add_loss(builder, "cpu_online", totals->late_cpus,
		 "CPUs that came online",
		 "their faults may have gone unseen for a moment: keep CPUs online while recording");
	if (totals->late_cpus)
		mark_fields_inexact(model, FAULT_FIELDS, "a CPU came online while recording");

	model->lost_records += totals->lost_samples;
	add_loss(builder, "samples", totals->lost_samples, "samples lost",
		 "every figure lacks them: record with a larger buffer, or sample less often");
	if (totals->lost_samples)
		mark_fields_inexact(model, ~0U, "some samples were lost");

	if (model->found == FOUND_LATE) {
		*vector_push(&model->losses) = (struct model_loss){
			"found_late", 1,
			"the process was found only after it had begun, so its start may be missing: name its parent with --parent",
		};
		mark_fields_inexact(model, ~0U, "the process was found late, and its start may be missing");
	}

	if (model->end_reason == END_CUT) {
		*vector_push(&model->losses) = (struct model_loss){
			"cut", 1,
			builder_text(builder, "the recording is cut short after %s, and the figures end there: for the rest, copy or record it again",
				     format_duration(model->duration_ns).text),
		};
		mark_fields_inexact(model, ~0U, "the recording is cut short");
	}
}

/* A page is never called unused if a use of it could have gone unrecorded. */
static void doubt_unused(struct builder *builder, bool incomplete)
{
	const struct record_totals *totals = &builder->totals;
	struct model *model = builder->model;
	bool blind = !(builder->seen & SEEN_ACCESSES) || incomplete || totals->lost_records ||
		     totals->missed_accesses || totals->untracked_processes || totals->late_cpus;
	u64 doubted = 0;

	vector_for_each(cell, &model->cells) {
		if (cell->file == NO_ID ||
		    (!blind && !(model->files.items[cell->file].flags & FILE_UNSEEN_IO)))
			continue;
		doubted += cell->values[FIELD_UNUSED];
		cell->values[FIELD_MAYBE_USED] += cell->values[FIELD_UNUSED];
		cell->values[FIELD_UNUSED] = 0;
	}
	if (!(builder->seen & SEEN_ACCESSES))
		mark_fields_inexact(model, FIELD_BIT(FIELD_USED),
				    "without kprobes, only faults count as use");
	if (doubted)
		mark_fields_inexact(model, FIELD_BIT(FIELD_UNUSED),
				    "some uses may have gone unseen, so pages with no seen use count as maybe-used");
	if (builder->use.doubts)
		mark_fields_inexact(model, FIELD_BIT(FIELD_UNUSED),
				    "some faults were on an unknown mapping, so pages cached at the time count as maybe-used");
}

/* A replay of some kinds of event leaves figures that mean nothing, and must yield no finding. */
static void clear_unavailable(struct model *model)
{
	vector_for_each(cell, &model->cells)
		for (int field = 0; field < NR_FIELDS; field++)
			if (model->unavailable_fields & FIELD_BIT(field))
				cell->values[field] = 0;
}

void losses_settle(struct builder *builder)
{
	bool incomplete = settle_files(builder);

	builder->model->other_faults = builder->totals.other_faults;
	builder->model->unresolved_faults = builder->totals.unresolved_faults;
	choose_fields(builder);
	if (builder->model->end_reason == END_RECOVERED)
		explain_recovery(builder);
	else
		explain_lost_events(builder, incomplete);
	explain_lost_counts(builder);
	doubt_unused(builder, incomplete);
	clear_unavailable(builder->model);
	mark_fields_inexact(builder->model, ANON_FIELDS,
			    "sampled; a stack is a page's first toucher, which in a heap may not be its owner: for that, use a heap profiler");
}
