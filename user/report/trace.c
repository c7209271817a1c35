// SPDX-License-Identifier: GPL-2.0
/*
 * Chrome's JSON trace format, for Perfetto.  The Firefox Profiler opens it too,
 * but of an event's arguments shows only the one named "detail".
 */
#include <inttypes.h>

#include "base/memory.h"
#include "report/formats.h"
#include "report/json.h"
#include "report/names.h"

#define NSEC_PER_USEC	1000

/* These happen at their cell's time; the others tell what became of a load later. */
#define TIMED_FIELDS	(FIELD_BIT(FIELD_LOADED) | FIELD_BIT(FIELD_RELOADED) |		\
			 FIELD_BIT(FIELD_ALREADY_CACHED) | FIELD_BIT(FIELD_MAJOR_FAULTS) |	\
			 FIELD_BIT(FIELD_MINOR_FAULTS) | FIELD_BIT(FIELD_FAULT_WAIT) |	\
			 FIELD_BIT(FIELD_ANON) | FIELD_BIT(FIELD_CPU) | FIELD_BIT(FIELD_SAMPLES))

struct trace {
	FILE *out;
	const struct selection *selection;
	const struct model *model;
	bool started;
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
	fputs(trace->started ? ",\n    " : "\n    ", trace->out);
	json_print(trace->out, event);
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
		json_t *data = json_pack("{so so}", "signal", json_figure(crash->signal),
					 "stack", json_frames(model, crash->stack));

		put_event(trace, new_event("i", "crash", crash->pid, crash->tid, crash->time_ns,
					   data));
	}
}

/* What one thread did in one slice, to one file or, by the CPU samples, in one function. */
struct work {
	u32 slice;
	u32 thread;
	u32 file;
	u32 function;		/* or NO_ID */
	u64 values[NR_FIELDS];
};

struct activity {
	VECTOR(struct work) works;
};

static int in_order(const void *first, const void *second)
{
	const struct work *a = first, *b = second;

	return compare(a->slice, b->slice) ?: compare(a->thread, b->thread) ?:
	       compare(a->file, b->file) ?: compare(a->function, b->function);
}

static struct activity sum_activity(const struct selection *selection)
{
	struct activity activity = {};
	struct index keys = {};

	vector_for_each(item, &selection->cells) {
		const struct model_cell *cell = *item;
		struct work work = { cell->slice, cell->thread, finest_file(cell), NO_ID, {} };
		bool added;
		u32 id;

		if (cell->values[FIELD_SAMPLES])
			work.function = selection->model->stacks.items[cell->stack].function;
		id = index_add(&keys, &work, offsetof(struct work, values), &added);
		if (added)
			*vector_push(&activity.works) = work;
		values_add(activity.works.items[id].values, cell->values);
	}
	index_free(&keys);
	vector_sort(&activity.works, in_order);
	return activity;
}

static json_t *describe_work(const struct model *model, const struct work *work)
{
	json_t *arguments = json_object();
	AUTO_FREE char *detail = NULL;
	struct string_stream stream;
	FILE *words = string_open(&stream);

	for (int field = 0; field < NR_FIELDS; field++) {
		if (!work->values[field] || !field_available(model, field))
			continue;
		fprintf(words, "%s%s %" PRIu64, json_object_size(arguments) ? ", " : "",
			fields[field].name, work->values[field]);
		json_object_set_new(arguments, fields[field].name,
				    json_figure(work->values[field]));
	}
	detail = string_close(&stream);
	json_object_set_new(arguments, "detail", json_string(detail));
	return arguments;
}

static void put_work(struct trace *trace, const struct work *work, u64 start_ns, u64 ns)
{
	const struct model *model = trace->model;
	const struct model_thread *thread = &model->threads.items[work->thread];
	const char *name = "[no file]";
	json_t *event;

	if (work->file != NO_ID)
		name = model->files.items[work->file].path;
	else if (work->function != NO_ID)
		name = model->functions.items[work->function].name;
	event = new_event("X", name, thread->pid, thread->tid, start_ns,
			  describe_work(model, work));
	json_object_set_new(event, "dur", json_microseconds(ns));
	put_event(trace, event);
}

/* A thread's works share their slice evenly, since viewers take overlap for nesting. */
static void put_activity(struct trace *trace, const struct activity *activity)
{
	const struct work *works = activity->works.items;
	u64 slice_ns = trace->model->slice_ns;

	for (size_t first = 0, end; first < activity->works.count; first = end) {
		u64 share;

		for (end = first + 1; end < activity->works.count; end++)
			if (works[end].slice != works[first].slice ||
			    works[end].thread != works[first].thread)
				break;
		share = slice_ns / (end - first);
		/* The gap keeps a reader's rounding from making neighbours overlap. */
		for (size_t i = first; i < end; i++)
			put_work(trace, &works[i], works[i].slice * slice_ns + (i - first) * share,
				 share - share / 8);
	}
}

static void put_counter(struct trace *trace, const char *name, u64 time_ns, u64 value)
{
	put_event(trace, new_event("C", name, trace->model->pid, trace->model->pid, time_ns,
				   json_pack("{so}", "value", json_figure(value))));
}

/* By slice: how much @field grew in it. */
static u64 *measure_growth(const struct trace *trace, enum field field)
{
	const struct selection *selection = trace->selection;
	const struct model *model = trace->model;
	u64 *growth = xcalloc(model->nr_slices + 1, sizeof(*growth));

	if (field != FIELD_EVICTED)
		vector_for_each(cell, &selection->cells)
			growth[(*cell)->slice] +=
				(*cell)->values[field == FIELD_RESIDENT ? FIELD_LOADED : field];
	if (field != FIELD_EVICTED && field != FIELD_RESIDENT)
		return growth;
	vector_for_each(span, &model->spans)
		if (span->kind == SPAN_EVICTED && selection_has_file(selection, finest_file(span)))
			growth[min(span->time_ns / model->slice_ns, model->nr_slices - 1)] +=
				field == FIELD_EVICTED ? span->bytes : -span->bytes;
	return growth;
}

static void put_running_total(struct trace *trace, enum field field)
{
	AUTO_FREE u64 *growth = measure_growth(trace, field);
	const struct model *model = trace->model;
	const char *name = fields[field].name;
	u64 sum = 0;

	put_counter(trace, name, 0, 0);
	for (u32 slice = 0; slice + 1 < model->nr_slices; slice++) {
		sum += growth[slice];
		/* Lost records can leave an eviction ahead of its load. */
		if (growth[slice])
			put_counter(trace, name, (slice + 1) * model->slice_ns,
				    (s64)sum < 0 ? 0 : sum);
	}
	/* Even so the total is exact. */
	put_counter(trace, name, model->nr_slices * model->slice_ns,
		    trace->selection->totals[field]);
}

static void put_counters(struct trace *trace)
{
	u32 wanted = TIMED_FIELDS;

	/* The moment of an eviction is known by file, and not by stack. */
	if (!filter_limits_libraries(trace->selection->filter))
		wanted |= FIELD_BIT(FIELD_EVICTED) | FIELD_BIT(FIELD_RESIDENT);
	for (int field = 0; field < NR_FIELDS; field++)
		if ((wanted & FIELD_BIT(field)) && field_available(trace->model, field))
			put_running_total(trace, field);
	vector_for_each(memory, &trace->model->memory) {
		put_counter(trace, "file_rss_bytes", memory->time_ns, memory->file_rss);
		put_counter(trace, "anon_rss_bytes", memory->time_ns, memory->anon_rss);
		put_counter(trace, "shared_rss_bytes", memory->time_ns, memory->shared_rss);
		put_counter(trace, "address_space_bytes", memory->time_ns, memory->address_space);
	}
}

int trace_write(FILE *out, const struct selection *selection)
{
	struct trace trace = { .out = out, .selection = selection, .model = selection->model };
	struct activity activity = sum_activity(selection);

	fputs("{\n  \"traceEvents\": [", out);
	put_names(&trace);
	put_notes(&trace);
	put_activity(&trace, &activity);
	put_counters(&trace);
	fputs("\n  ],\n  \"displayTimeUnit\": \"ms\",\n  \"otherData\": ", out);
	json_print(out, json_overview(selection));
	fputs("\n}\n", out);
	vector_free(&activity.works);
	return 0;
}
