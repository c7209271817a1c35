// SPDX-License-Identifier: GPL-2.0
/*
 * Chrome's JSON trace format, for Perfetto.  The Firefox Profiler opens it too,
 * but of an event's arguments shows only the one named "detail".
 */
#include <inttypes.h>

#include "base/memory.h"
#include "base/strbuf.h"
#include "model/events.h"
#include "report/formats.h"
#include "report/json_overview.h"
#include "report/names.h"

#define NSEC_PER_USEC	1000

/* What a thread does to one file within this time is one event. */
#define MERGED_NS	(100 * NSEC_PER_USEC)
/* Viewers do not draw an event with no length. */
#define SHORTEST_NS	NSEC_PER_USEC
/* A counter has about this many points at most. */
#define COUNTER_POINTS	2000

/* The figures that an event has by itself.  The others tell what became of it later. */
enum timed {
	TIMED_LOADED,
	TIMED_EVICTED,
	TIMED_MAJOR_FAULTS,
	TIMED_MINOR_FAULTS,
	TIMED_FAULT_WAIT,
	TIMED_READ_WAIT,
	TIMED_ANON,
	TIMED_CPU,
	TIMED_SAMPLES,
	NR_TIMED
};

static const enum field timed_fields[NR_TIMED] = {
	FIELD_LOADED, FIELD_EVICTED, FIELD_MAJOR_FAULTS, FIELD_MINOR_FAULTS, FIELD_FAULT_WAIT,
	FIELD_READ_WAIT, FIELD_ANON, FIELD_CPU, FIELD_SAMPLES,
};

/* They wrap below zero. */
struct amounts {
	u64 of[NR_TIMED];
};

/* A thread's latest events, on one file or, by the CPU samples, in one function. */
struct work {
	const char *name;	/* NULL once it is written */
	u32 pid;
	u32 tid;
	u64 first_ns;
	u64 last_ns;
	struct amounts amounts;
};

struct counter {
	u64 value;
	u64 time_ns;		/* of its latest change */
	bool pending;		/* that is not written yet */
};

struct trace {
	FILE *out;
	const struct selection *selection;
	const struct model *model;
	bool started;
	struct index pids;	/* of the processes that pass */
	struct index tids;
	VECTOR(struct work) works;		/* in the order of @tids */
	VECTOR(struct amounts) written;		/* by file plus one, so that NO_ID comes first */
	struct counter counters[NR_FIELDS];
};

/* Viewers print names as they are, on terminals too. */
static json_t *json_printable(const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	return json_string(printable);
}

static json_t *json_microseconds(u64 ns)
{
	return json_real((double)ns / NSEC_PER_USEC);
}

static json_t *new_event(const char *phase, const char *name, u32 pid, u32 tid, u64 time_ns,
			 json_t *arguments)
{
	return json_pack("{ss so ss so so so so}",
			 "ph", phase,
			 "name", json_printable(name),
			 "cat", "pagetrail",
			 "pid", json_figure(pid),
			 "tid", json_figure(tid),
			 "ts", json_microseconds(time_ns),
			 "args", arguments);
}

static void put_event(struct trace *trace, json_t *event)
{
	json_print_item(trace->out, event, !trace->started);
	trace->started = true;
}

static void put_name(struct trace *trace, const char *kind, u32 pid, u32 tid, const char *name)
{
	put_event(trace, new_event("M", kind, pid, tid, 0,
				   json_pack("{so}", "name", json_printable(name))));
}

static void put_names(struct trace *trace)
{
	const struct model *model = trace->model;

	put_name(trace, "process_name", model->pid, model->pid, model->command);
	vector_for_each(thread, &model->threads) {
		if (thread->pid == thread->tid && thread->pid != model->pid)
			put_name(trace, "process_name", thread->pid, thread->tid, thread->name);
		if (thread->tid)
			put_name(trace, "thread_name", thread->pid, thread->tid, thread->name);
	}
}

static void put_notes(struct trace *trace)
{
	const struct model *model = trace->model;

	vector_for_each(loss, &model->losses) {
		json_t *data = json_pack("{so}", "detail", json_printable(loss->sentence));

		put_event(trace, new_event("i", "lost", model->pid, model->pid, 0, data));
	}
	vector_for_each(crash, &model->crashes) {
		AUTO_FREE char *how = crash_describe(crash);
		json_t *data = json_pack("{so so so}", "detail", json_string(how),
					 "signal", json_figure(crash->signal),
					 "stack", json_frames(model, crash->stack));

		put_event(trace, new_event("i", "crash", crash->pid, crash->tid, crash->time_ns,
					   data));
	}
}

/* Returns NULL if all @values are 0. */
static json_t *describe_values(const struct model *model, const u64 values[NR_FIELDS])
{
	AUTO_FREE char *detail = NULL;
	struct strbuf words = {};
	json_t *arguments = NULL;

	for (int field = 0; field < NR_FIELDS; field++) {
		if (!values[field] || !field_available(model, field))
			continue;
		arguments = arguments ?: json_object();
		strbuf_join(&words, ", ", fields[field].name);
		strbuf_printf(&words, " %" PRId64, (s64)values[field]);
		json_object_set_new(arguments, fields[field].name, json_integer((s64)values[field]));
	}
	detail = strbuf_take(&words);
	if (arguments)
		json_object_set_new(arguments, "detail", json_string(detail));
	return arguments;
}

/* @next_ns is when the thread's next work begins. */
static void put_work(struct trace *trace, struct work *work, u64 next_ns)
{
	u64 end_ns = max(work->last_ns, min(work->first_ns + SHORTEST_NS, next_ns));
	u64 values[NR_FIELDS] = {};
	json_t *arguments, *event;

	for (int i = 0; i < NR_TIMED; i++)
		values[timed_fields[i]] = work->amounts.of[i];
	arguments = work->name ? describe_values(trace->model, values) : NULL;
	if (arguments) {
		event = new_event("X", work->name, work->pid, work->tid, work->first_ns, arguments);
		json_object_set_new(event, "dur", json_microseconds(end_ns - work->first_ns));
		put_event(trace, event);
	}
	*work = (struct work){};
}

static void put_counter(struct trace *trace, const char *name, u64 time_ns, u64 value)
{
	put_event(trace, new_event("C", name, trace->model->pid, trace->model->pid, time_ns,
				   json_pack("{so}", "value", json_figure(value))));
}

/* The moment of an eviction is known by file, and not by stack. */
static bool has_counter(const struct trace *trace, enum field field)
{
	bool is_timed = field == FIELD_RESIDENT;

	for (int i = 0; i < NR_TIMED; i++)
		is_timed |= timed_fields[i] == field;
	return is_timed && field_available(trace->model, field) &&
	       !(trace->selection->stacks && (field == FIELD_EVICTED || field == FIELD_RESIDENT));
}

static void flush_counter(struct trace *trace, enum field field)
{
	struct counter *counter = &trace->counters[field];

	/* Lost records can leave an eviction ahead of its load. */
	if (counter->pending && has_counter(trace, field))
		put_counter(trace, fields[field].name, counter->time_ns,
			    (s64)counter->value < 0 ? 0 : counter->value);
	counter->pending = false;
}

static void count(struct trace *trace, enum field field, u64 time_ns, u64 amount)
{
	u64 step_ns = trace->model->duration_ns / COUNTER_POINTS + 1;
	struct counter *counter = &trace->counters[field];

	if (!amount)
		return;
	if (time_ns / step_ns != counter->time_ns / step_ns)
		flush_counter(trace, field);
	*counter = (struct counter){ counter->value + amount, time_ns, true };
}

/* Returns false for an event that has no figure, or that the filters leave out. */
static bool measure(const struct trace *trace, const struct record *record, struct amounts *amounts)
{
	const struct record_event *event = &record->event;
	u64 bytes = (u64)event->pages * trace->model->page_size;
	const bool *stacks = trace->selection->stacks;

	switch (record->type) {
	case RECORD_ADD:
		amounts->of[TIMED_LOADED] = bytes;
		break;
	case RECORD_DELETE:
		if (event->cause == CAUSE_PAST_END)
			amounts->of[TIMED_LOADED] = -bytes;
		else
			amounts->of[TIMED_EVICTED] = bytes;
		return !filter_splits_files(trace->selection->filter);
	case RECORD_FAULT:
		amounts->of[event->flags & EVENT_MAJOR ? TIMED_MAJOR_FAULTS : TIMED_MINOR_FAULTS] = 1;
		amounts->of[TIMED_FAULT_WAIT] = event->value;
		break;
	case RECORD_READ_WAIT:
		amounts->of[TIMED_READ_WAIT] = event->value;
		break;
	case RECORD_ANON:
		amounts->of[TIMED_ANON] = bytes;
		break;
	case RECORD_SAMPLE:
		amounts->of[TIMED_CPU] = event->value;
		amounts->of[TIMED_SAMPLES] = 1;
		break;
	default:
		return false;
	}
	if (filter_limits_processes(trace->selection->filter) &&
	    index_find(&trace->pids, &event->pid, sizeof(event->pid)) == NO_ID)
		return false;
	return !stacks || (event->stack != NO_ID && stacks[event->stack]);
}

static const char *file_name(const struct model *model, u32 file)
{
	return file == NO_ID ? "[no file]" : model->files.items[file].path;
}

static struct work *find_work(struct trace *trace, const struct record *record, u32 file)
{
	const struct record_event *event = &record->event;
	u32 place = index_add(&trace->tids, &event->tid, sizeof(event->tid), NULL);
	struct work *work = vector_at(&trace->works, place);
	const char *name = file_name(trace->model, file);

	if (record->type == RECORD_SAMPLE && event->stack != NO_ID)
		name = stack_function(trace->model, event->stack)->name;
	if (work->name != name || record->time_ns - work->first_ns >= MERGED_NS) {
		put_work(trace, work, record->time_ns);
		*work = (struct work){ name, event->pid, event->tid, record->time_ns, 0, {} };
	}
	work->last_ns = record->time_ns;
	return work;
}

static void take_event(void *context, const struct record *record, u32 entry)
{
	u32 file = entry ?: record->event.file;
	struct trace *trace = context;
	struct amounts amounts = {}, *written;
	struct work *work;

	if (!selection_has_file(trace->selection, file) || !measure(trace, record, &amounts))
		return;
	work = find_work(trace, record, file);
	written = vector_at(&trace->written, file + 1);
	for (int i = 0; i < NR_TIMED; i++) {
		work->amounts.of[i] += amounts.of[i];
		written->of[i] += amounts.of[i];
		count(trace, timed_fields[i], record->time_ns, amounts.of[i]);
	}
	count(trace, FIELD_RESIDENT, record->time_ns,
	      amounts.of[TIMED_LOADED] - amounts.of[TIMED_EVICTED]);
}

/* What has no time of its own: what was lost, and what became of the pages. */
static void put_remainder(struct trace *trace, u32 file, u64 values[NR_FIELDS])
{
	const struct amounts *written = vector_at(&trace->written, file + 1);
	const struct model *model = trace->model;
	json_t *arguments;

	for (int i = 0; i < NR_TIMED; i++)
		values[timed_fields[i]] -= written->of[i];
	arguments = describe_values(model, values);
	if (arguments)
		put_event(trace, new_event("i", file_name(model, file), model->pid, 0,
					   model->duration_ns, arguments));
}

static void put_remainders(struct trace *trace)
{
	struct rows files = group_rows(trace->selection, BY_ENTRY);
	u64 no_file[NR_FIELDS] = {};

	put_name(trace, "thread_name", trace->model->pid, 0, "[whole run]");
	vector_for_each(file, &files.list) {
		struct figures figures = row_figures(&files, file);

		put_remainder(trace, file->id, figures.values);
	}
	rows_free(&files);
	vector_for_each(cell, &trace->selection->cells)
		if ((*cell)->file == NO_ID)
			cell_sum(*cell, no_file);
	put_remainder(trace, NO_ID, no_file);
}

static void put_timeline(struct trace *trace)
{
	const struct model *model = trace->model;

	for (int field = 0; field < NR_FIELDS; field++)
		if (has_counter(trace, field))
			put_counter(trace, fields[field].name, 0, 0);
	vector_for_each(process, &model->processes)
		if (trace->selection->processes[process - model->processes.items])
			index_add(&trace->pids, &process->pid, sizeof(process->pid), NULL);
	model_stream_events(model, take_event, trace);
	vector_for_each(work, &trace->works)
		put_work(trace, work, UINT64_MAX);
	/* The last point has what was lost too. */
	for (int field = 0; field < NR_FIELDS; field++) {
		flush_counter(trace, field);
		if (has_counter(trace, field))
			put_counter(trace, fields[field].name, model->duration_ns,
				    trace->selection->totals.values[field]);
	}
	/* Like evictions, frees are not kept by stack and time. */
	for (size_t i = 0; i < model->heap.count && !filter_splits_files(trace->selection->filter); i++) {
		const struct model_heap *heap = &model->heap.items[i];

		put_counter(trace, fields[FIELD_HEAP_LIVE].name, heap->time_ns, heap->live);
		put_counter(trace, fields[FIELD_HEAP_ALLOCATED].name, heap->time_ns, heap->allocated);
	}
	vector_for_each(memory, &model->memory) {
		put_counter(trace, "file_rss_bytes", memory->time_ns, memory->file_rss);
		put_counter(trace, "anon_rss_bytes", memory->time_ns, memory->anon_rss);
		put_counter(trace, "shared_rss_bytes", memory->time_ns, memory->shared_rss);
		put_counter(trace, "address_space_bytes", memory->time_ns, memory->address_space);
	}
}

int trace_write(FILE *out, const struct selection *selection)
{
	struct trace trace = { .out = out, .selection = selection, .model = selection->model };

	fputs("{\n  \"traceEvents\": [", out);
	put_names(&trace);
	put_notes(&trace);
	put_timeline(&trace);
	put_remainders(&trace);
	fputs("\n  ],\n  \"displayTimeUnit\": \"ms\",\n  \"otherData\": {\n", out);
	json_print_members(out, json_overview(selection));
	json_print_evictions(out, selection);
	fputs("\n  }\n}\n", out);
	index_free(&trace.pids);
	index_free(&trace.tids);
	vector_free(&trace.works);
	vector_free(&trace.written);
	return 0;
}
