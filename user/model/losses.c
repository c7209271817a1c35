// SPDX-License-Identifier: GPL-2.0
#include "model/losses.h"

#include <string.h>

#include "base/units.h"

#define ALL_FIELDS (~0U)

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

static void mark_stacks_inexact(struct model *model, const char *reason)
{
	mark_inexact(model, "stacks", reason);
	mark_inexact(model, "functions", reason);
	mark_inexact(model, "libraries", reason);
}

/* Events worth up to @amount are missing, of any file and stack. */
static void add_gap(struct model *model, u32 which, u64 amount, const char *reason)
{
	for (int field = 0; amount && field < NR_FIELDS; field++) {
		struct model_gap *gap = &model->gaps[field];

		if (!(which & FIELD_BIT(field)))
			continue;
		if (amount > gap->more)
			gap->reason = reason;
		gap->more += min(amount, UNBOUNDED - gap->more);
		if (fields[field].can_fall)
			gap->less = gap->more;
		mark_fields_inexact(model, FIELD_BIT(field), reason);
	}
}

static void add_sentence(struct model *model, const char *cause, u64 count, const char *sentence)
{
	*vector_push(&model->losses) = (struct model_loss){ cause, count, sentence };
}

/* The count follows @what, so that the words suit any number. */
static void add_loss(struct model *model, const char *cause, u64 count, const char *what,
		     const char *consequence)
{
	if (count)
		add_sentence(model, cause, count,
			     model_text(model, "%s: %s; %s", what, format_count(count).text, consequence));
}

static void explain_lost_events(struct model *model, const struct balance *balance,
				bool counters_only)
{
	const struct record_totals *totals = &balance->totals;
	u64 oversize = min(totals->oversize_records, totals->lost_records);

	model->lost_records = totals->lost_records;
	add_loss(model, "ring_full", totals->lost_records - oversize,
		 "events lost because the buffer was full",
		 "totals by file are exact, but their stacks are under [lost]: raise --buffer-size");
	add_loss(model, "max_size", oversize,
		 "events left out of the spool",
		 "totals by file are exact, but their stacks are under [lost]: raise --max-size");
	if (counters_only) {
		model->lost_bytes = totals->lost_added_pages * model->page_size;
		return;
	}

	if (balance->incomplete && !totals->lost_records && model->end_reason != END_CUT)
		add_sentence(model, "not_drained", 1,
			     "some events came after this dump or went to an earlier one; totals by file are exact, but their stacks are under [lost]");
	if (!balance->incomplete && !totals->lost_records)
		return;
	mark_stacks_inexact(model, "lost events are counted under [lost]");
	mark_inexact(model, "threads", "lost events are counted under [lost]");
	mark_inexact(model, "processes", "lost events are counted under [lost]");
	add_gap(model, ANON_FIELDS, UNBOUNDED, "it is worked out from events, and some were lost");
}

static void explain_recovery(struct model *model, u32 end_flags)
{
	add_sentence(model, "recovered", 1,
		     "this was recovered from reserved memory: totals by file are as last saved, only the latest events have a thread and a time, and all stacks are under [lost]");
	mark_stacks_inexact(model, "reserved memory keeps no stacks");
	mark_inexact(model, "threads", "all but the latest events are counted under [lost]");
	if (end_flags & END_TORN)
		add_sentence(model, "torn", 1,
			     "one of the two snapshots was torn or damaged: these figures are from the whole one, which may be the earlier by half a second");
	/* The sentence above says so already, so the fields get no note of their own. */
	for (int field = 0; field < NR_FIELDS; field++)
		model->gaps[field] = (struct model_gap){
			fields[field].can_fall ? UNBOUNDED : 0, UNBOUNDED,
			"the figures are those last saved to reserved memory",
		};
}

static void explain_lost_counts(struct model *model, const struct record_totals *totals)
{
	add_loss(model, "pool_full", totals->untracked_pages,
		 "pages counted but not followed",
		 "the module's tables were full, so their eviction is not seen: raise --max-files");
	add_gap(model, PAGE_CACHE_FIELDS & ~FIELD_BIT(FIELD_LOADED),
		totals->untracked_pages * model->page_size,
		"the module's tables were full, so some pages were not followed");

	add_loss(model, "process_table_full", totals->untracked_processes,
		 "child processes not followed",
		 "too many were alive at once: record fewer, or use --no-children");
	if (totals->untracked_processes)
		add_gap(model, ALL_FIELDS, UNBOUNDED, "some child processes were not followed");

	add_loss(model, "cpu_online", totals->late_cpus,
		 "CPUs that came online",
		 "their faults may have gone unseen for a moment: keep CPUs online while recording");
	if (totals->late_cpus)
		add_gap(model, FAULT_FIELDS, UNBOUNDED, "a CPU came online while recording");

	model->lost_records += totals->lost_samples;
	add_loss(model, "samples", totals->lost_samples, "samples lost",
		 "every figure lacks them: record with a larger buffer, or sample less often");
	add_gap(model, FIELD_BIT(FIELD_SAMPLES), totals->lost_samples, "some samples were lost");
	if (totals->lost_samples)
		add_gap(model, ~FIELD_BIT(FIELD_SAMPLES), UNBOUNDED, "some samples were lost");
}

static void explain_missing_time(struct model *model)
{
	if (model->found == FOUND_LATE) {
		add_sentence(model, "found_late", 1,
			     "the process was found only after it had begun, so its start may be missing: name its parent with --parent");
		add_gap(model, ALL_FIELDS, UNBOUNDED,
			"the process was found late, and its start may be missing");
	}
	if (model->end_reason == END_CUT) {
		add_sentence(model, "cut", 1,
			     model_text(model, "the recording is cut short after %s, and the figures end there: for the rest, copy or record it again",
					format_duration(model->duration_ns).text));
		add_gap(model, ALL_FIELDS, UNBOUNDED, "the recording is cut short");
	}
}

static void explain_unresolved(struct model *model, const struct replay *replay)
{
	static const char reason[] = "some faults were on an unknown mapping, and count for no file";
	u64 faults = model->unresolved_faults;

	add_gap(model, FIELD_BIT(FIELD_MAJOR_FAULTS) | FIELD_BIT(FIELD_MINOR_FAULTS), faults, reason);
	add_gap(model, FIELD_BIT(FIELD_FAULT_WAIT),
		replay->nr_timed_unresolved < faults ? UNBOUNDED : replay->unresolved_wait_ns, reason);
	if (faults || replay->nr_unresolved)
		add_gap(model, FIELD_BIT(FIELD_ALREADY_CACHED), UNBOUNDED, reason);
}

static void explain_initial(struct model *model, const struct balance *balance)
{
	add_loss(model, "initial_missed", balance->totals.initial_missed,
		 "files not looked at on attaching",
		 "the module's tables were half full, or a process was busy: raise --max-files");
	if (balance->totals.initial_missed)
		add_gap(model, INITIAL_FIELDS | FIELD_BIT(FIELD_RELOADED), UNBOUNDED,
			"some files were not looked at on attaching");
	add_gap(model, FIELD_BIT(FIELD_RELOADED), balance->lost_initial_evicted,
		"some evictions of what was cached at the start were lost");
}

/* A total is inexact if one of its files is. */
static void explain_files(struct model *model)
{
	u32 explained = 0;

	vector_for_each(file, &model->files) {
		file->inexact_fields &= model->fields & ~model->unavailable_fields;
		if (!file->inexact_fields)
			file->inexact_reason = NULL;
		if (!(file->inexact_fields & ~explained))
			continue;
		mark_fields_inexact(model, file->inexact_fields,
				    model_text(model, "in some files, such as %s: %s", file->path,
					       file->inexact_reason));
		explained |= file->inexact_fields;
	}
}

static void explain_unseen_uses(struct model *model, u32 seen, const char *unplaced)
{
	u32 cached = FIELD_BIT(FIELD_ALREADY_CACHED);

	if (!(seen & SEEN_ACCESSES)) {
		static const char reason[] = "reads and writes were not recorded, so only faults count as use";

		mark_fields_inexact(model, FIELD_BIT(FIELD_USED), reason);
		add_gap(model, cached, UNBOUNDED, reason);
	} else if (unplaced) {
		mark_fields_inexact(model, USE_FIELDS, unplaced);
		add_gap(model, cached, UNBOUNDED, unplaced);
	}
	vector_for_each(file, &model->files)
		if (file->kind == FILE_REGULAR && file->flags & FILE_UNSEEN_IO && !file->entry_name)
			add_gap(model, cached, DIV_ROUND_UP(file->size, model->page_size) * model->page_size,
				"the filesystem of some files can read them with no event");
}

/* Code can allocate this many intervals with no sample, about once in 1,000 runs. */
#define UNSAMPLED_INTERVALS 7

void losses_explain_heap(struct model *model, const struct record_heap_totals *totals)
{
	static const char frees[] = "some frees were lost";
	const char *sampled;

	model->lost_records += totals->lost_allocations + totals->lost_frees;
	add_loss(model, "heap_allocations", totals->lost_allocations, "sampled allocations lost",
		 "the heap's figures lack them: keep the recorder running, and raise --buffer-size or --max-size");
	add_loss(model, "heap_processes", totals->lost_processes, "processes whose heap was not followed",
		 "they got no buffer in time, or overwrote it: keep the recorder running, and free some memory");
	add_loss(model, "heap_allocators", totals->other_allocators, "processes with an allocator of their own",
		 "their malloc() or new was not seen: build them with the C library's");
	if (totals->lost_allocations || totals->lost_processes || totals->other_allocators)
		add_gap(model, HEAP_FIELDS, UNBOUNDED, "some allocations were not seen");

	add_loss(model, "heap_frees", totals->lost_frees, "frees lost",
		 "their blocks still count as live: keep the recorder running, and raise --buffer-size");
	for (int field = 0; totals->lost_frees && field < NR_FIELDS; field++) {
		if (HEAP_LIVE_FIELDS & FIELD_BIT(field)) {
			model->gaps[field].less = UNBOUNDED;
			model->gaps[field].reason = frees;
			mark_fields_inexact(model, FIELD_BIT(field), frees);
		}
	}
	if (totals->interval <= 1)
		return;
	sampled = model_text(model, "estimated from one sample in %s: for more, lower --heap-interval",
			     format_size(totals->interval).text);
	mark_fields_inexact(model, HEAP_FIELDS, sampled);
	for (int field = 0; field < NR_FIELDS; field++) {
		struct model_gap *gap = &model->gaps[field];

		if (HEAP_FIELDS & FIELD_BIT(field) && fields[field].unit == UNIT_BYTES) {
			gap->more = max(gap->more, UNSAMPLED_INTERVALS * min(totals->interval, UINT32_MAX));
			gap->reason = gap->reason ?: sampled;
		}
	}
}

void losses_explain(const struct balance *balance, const struct replay *replay, u32 end_flags,
		    bool counters_only)
{
	const struct tables *tables = balance->tables;
	struct model *model = tables->model;

	if (model->end_reason == END_RECOVERED)
		explain_recovery(model, end_flags);
	else
		explain_lost_events(model, balance, counters_only);
	explain_lost_counts(model, &balance->totals);
	explain_missing_time(model);
	explain_unseen_uses(model, tables->seen, replay->use.facts->unplaced);
	explain_files(model);
	explain_unresolved(model, replay);
	explain_initial(model, balance);
	if (tables->tasks.threads_share)
		mark_inexact(model, "threads", "there were too many, so the later ones share the row [other threads]");
	if (tables->tasks.processes_share)
		mark_inexact(model, "processes", "there were too many, so the later ones of one name share a row");
	mark_fields_inexact(model, ANON_FIELDS,
			    "sampled; a stack is a page's first toucher, which in a heap may not be its owner: for that, record with --heap");
}
