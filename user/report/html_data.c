// SPDX-License-Identifier: GPL-2.0
#include "report/html_data.h"

#include <inttypes.h>

#include "report/html_stream.h"
#include "report/names.h"
#include "version.h"

/* The long tables go by columns, which are shorter and faster to parse than rows. */
#define WRITE_COLUMN(stream, key, each, write, value)	\
	do {						\
		html_open(stream, key, '[');		\
		each					\
			write(stream, NULL, value);	\
		html_close(stream, ']');		\
	} while (0)

#define for_each_side(side, subject) \
	for (const struct selection *side = (subject)->sides; \
	     side < (subject)->sides + (subject)->nr_sides; side++)

#define for_each_cell(cell, side, subject) \
	for_each_side(side, subject) vector_for_each(cell, &side->cells)

#define for_each_span(span, selection) \
	vector_for_each(span, &(selection)->model->spans) \
		if (selection_has_file(selection, finest_file(span)))

static const char *const unit_words[] = {
	[UNIT_BYTES] = "bytes",
	[UNIT_COUNT] = "count",
	[UNIT_NANOSECONDS] = "nanoseconds",
};

static const char *const scope_words[] = {
	[SCOPE_ANY_FILE] = "any file",
	[SCOPE_REGULAR_FILE] = "regular file",
	[SCOPE_NO_FILE] = "no file",
};

static void write_caveats(struct html_stream *stream, const char *key,
			  const struct model_caveat *caveats, size_t count)
{
	html_open(stream, key, '[');
	for (size_t i = 0; i < count; i++) {
		html_open(stream, NULL, '{');
		html_text(stream, "field", caveats[i].field);
		html_text(stream, "reason", caveats[i].reason);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_recording(struct html_stream *stream, const struct model *model,
			    const char *label)
{
	html_open(stream, NULL, '{');
	html_text(stream, "label", label);
	html_text(stream, "command", model->command);
	html_text(stream, "kernel", model->kernel);
	html_text(stream, "machine", model->machine);
	html_text(stream, "event", model->event);
	html_number(stream, "pid", model->pid);
	html_number(stream, "pageSize", model->page_size);
	html_number(stream, "startMs", model->wall_ns / NSEC_PER_MSEC);
	html_number(stream, "durationNs", model->duration_ns);
	html_text(stream, "endReason", end_reason_names[model->end_reason]);
	html_number(stream, "otherFaults", model->other_faults);
	html_number(stream, "unresolvedFaults", model->unresolved_faults);
	WRITE_COLUMN(stream, "losses", vector_for_each(loss, &model->losses),
		     html_text, loss->sentence);
	write_caveats(stream, "inexact", model->inexact.items, model->inexact.count);
	write_caveats(stream, "unavailable", model->unavailable.items, model->unavailable.count);
	html_close(stream, '}');
}

static void write_filter(struct html_stream *stream, const struct filter *filter)
{
	html_open(stream, "filters", '[');
	vector_for_each(term, &filter->terms) {
		html_open(stream, NULL, '{');
		html_text(stream, "option", filter_options[term->kind]);
		html_text(stream, "text", term->text);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_metrics(struct html_stream *stream, u32 applying)
{
	html_open(stream, "metrics", '[');
	for (const struct metric *metric = metrics; metric->name; metric++) {
		if (metric->fields & ~applying)
			continue;
		html_open(stream, NULL, '{');
		html_text(stream, "name", metric->name);
		html_text(stream, "meaning", metric->meaning);
		html_text(stream, "unit", unit_words[metric->unit]);
		html_text(stream, "scope", scope_words[fields[__builtin_ctz(metric->fields)].scope]);
		html_open(stream, "fields", '[');
		for (int field = 0; field < NR_FIELDS; field++)
			if (metric->fields & FIELD_BIT(field))
				html_text(stream, NULL, fields[field].name);
		html_close(stream, ']');
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_file(struct html_stream *stream, const struct model_file *file)
{
	char text[24];

	html_open(stream, NULL, '{');
	html_text(stream, "path", file->path);
	html_text(stream, "kind", file_kind_names[file->kind]);
	html_number(stream, "size", file->size);
	if (file->flags & FILE_DELETED)
		html_number(stream, "deleted", 1);
	if (file->flags & FILE_HAS_DEVICE) {
		snprintf(text, sizeof(text), "%u:%u", file->major, file->minor);
		html_text(stream, "dev", text);
	}
	/* As text, because JavaScript's numbers hold only 53 bits. */
	if (file->flags & FILE_HAS_INODE) {
		snprintf(text, sizeof(text), "%" PRIu64, file->inode);
		html_text(stream, "inode", text);
	}
	html_close(stream, '}');
}

static void write_code(struct html_stream *stream, const struct selection *selection)
{
	const struct model *model = selection->model;

	html_open(stream, "libraries", '[');
	vector_for_each(library, &model->libraries) {
		html_open(stream, NULL, '{');
		html_text(stream, "path", library->path);
		html_text(stream, "buildId", library->build_id);
		html_number(stream, "passes", selection->libraries[library - model->libraries.items]);
		html_close(stream, '}');
	}
	html_close(stream, ']');

	html_open(stream, "functions", '[');
	vector_for_each(function, &model->functions) {
		html_open(stream, NULL, '{');
		html_text(stream, "name", function->name);
		html_text(stream, "kind", frame_kind_names[function->kind]);
		html_id(stream, "library", function->library);
		if (*function->reason)
			html_text(stream, "reason", function->reason);
		html_close(stream, '}');
	}
	html_close(stream, ']');

	html_open(stream, "stacks", '{');
	WRITE_COLUMN(stream, "up", vector_for_each(stack, &model->stacks), html_number,
		     stack->parent == NO_ID ? 0 : (u32)(stack - model->stacks.items) - stack->parent);
	WRITE_COLUMN(stream, "function", vector_for_each(stack, &model->stacks), html_number,
		     stack->function);
	html_close(stream, '}');
}

static void write_names(struct html_stream *stream, const struct selection *selection)
{
	const struct model *model = selection->model;

	WRITE_COLUMN(stream, "causes", for (int cause = 0; cause < NR_CAUSES; cause++),
		     html_text, cause_names[cause]);

	html_open(stream, "files", '[');
	vector_for_each(file, &model->files)
		write_file(stream, file);
	html_close(stream, ']');

	html_open(stream, "threads", '[');
	vector_for_each(thread, &model->threads) {
		html_open(stream, NULL, '{');
		html_text(stream, "name", thread->name);
		html_number(stream, "tid", thread->tid);
		html_close(stream, '}');
	}
	html_close(stream, ']');

	write_code(stream, selection);
}

static void write_cells(struct html_stream *stream, const struct html_subject *subject,
			u32 available)
{
#define WRITE_CELLS(key, write, value) \
	WRITE_COLUMN(stream, key, for_each_cell(cell, side, subject), write, value)

	html_open(stream, "cells", '{');
	WRITE_CELLS("file", html_id, finest_file(*cell));
	WRITE_CELLS("thread", html_number, (*cell)->thread);
	WRITE_CELLS("stack", html_number, (*cell)->stack);
	WRITE_CELLS("slice", html_number, (*cell)->slice);
	WRITE_CELLS("cause", html_number, (*cell)->cause);
	if (subject->nr_sides > 1)
		WRITE_CELLS("after", html_number, side != subject->sides);

	html_open(stream, "values", '{');
	for (int field = 0; field < NR_FIELDS; field++)
		if (available & FIELD_BIT(field))
			WRITE_CELLS(fields[field].name, html_number, (*cell)->values[field]);
	html_close(stream, '}');
	html_close(stream, '}');
#undef WRITE_CELLS
}

/* Moves *@last_us on to the span.  One that is out of order takes the time of the last. */
static u64 step_to(const struct model_span *span, u64 *last_us)
{
	u64 step = max(span->time_ns / 1000, *last_us) - *last_us;

	*last_us += step;
	return step;
}

/* An entry's pages count from its own first. */
static u64 first_page(const struct model *model, const struct model_span *span)
{
	u64 page = span->offset / model->page_size;

	return page - min(page, model->files.items[finest_file(span)].offset / model->page_size);
}

static void write_spans(struct html_stream *stream, const struct selection *selection)
{
#define WRITE_SPANS(key, value) \
	WRITE_COLUMN(stream, key, for_each_span(span, selection), html_number, value)

	u32 page_size = selection->model->page_size;
	u64 last_us = 0;

	html_open(stream, "spans", '{');
	WRITE_SPANS("file", finest_file(span));
	WRITE_SPANS("kind", span->kind);
	WRITE_SPANS("stepUs", step_to(span, &last_us));
	WRITE_SPANS("page", first_page(selection->model, span));
	WRITE_SPANS("pages", DIV_ROUND_UP(span->bytes, page_size));
	html_close(stream, '}');
#undef WRITE_SPANS
}

static void write_memory(struct html_stream *stream, const struct model *model)
{
#define WRITE_SAMPLES(key, member) \
	WRITE_COLUMN(stream, key, vector_for_each(sample, &model->memory), html_number, \
		     sample->member)

	html_open(stream, "memory", '{');
	WRITE_SAMPLES("timeNs", time_ns);
	WRITE_SAMPLES("file", file_rss);
	WRITE_SAMPLES("anon", anon_rss);
	WRITE_SAMPLES("shared", shared_rss);
	WRITE_SAMPLES("addressSpace", address_space);
	html_close(stream, '}');
#undef WRITE_SAMPLES
}

/* @from is a struct model_memory or a struct model_growth. */
#define WRITE_MEMORY_KINDS(stream, key, write, from)			\
	do {								\
		html_open(stream, key, '{');				\
		write(stream, "file", (from).file_rss);			\
		write(stream, "anon", (from).anon_rss);			\
		write(stream, "shared", (from).shared_rss);		\
		write(stream, "addressSpace", (from).address_space);	\
		html_close(stream, '}');				\
	} while (0)

static void write_growth(struct html_stream *stream, const struct model *model)
{
	WRITE_MEMORY_KINDS(stream, "growth", html_signed, model->growth);

	html_open(stream, "regions", '[');
	vector_for_each(region, &model->regions) {
		html_open(stream, NULL, '{');
		html_text(stream, "name", region->name);
		html_number(stream, "pid", region->pid);
		html_number(stream, "size", region->size);
		html_number(stream, "rss", region->rss);
		html_signed(stream, "sizeRate", region->size_rate);
		html_signed(stream, "rssRate", region->rss_rate);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_sharers(struct html_stream *stream, const struct selection *selection)
{
	html_open(stream, "sharers", '[');
	vector_for_each(sharer, &selection->model->sharers) {
		if (!selection_has_file(selection, sharer->file))
			continue;
		html_open(stream, NULL, '{');
		html_number(stream, "file", sharer->file);
		html_number(stream, "pid", sharer->pid);
		html_text(stream, "name", sharer->name);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_evictions(struct html_stream *stream, const struct selection *selection)
{
	html_open(stream, "evictions", '[');
	vector_for_each(eviction, &selection->model->evictions) {
		if (!selection_has_file(selection, finest_file(eviction)))
			continue;
		html_open(stream, NULL, '{');
		html_id(stream, "file", finest_file(eviction));
		html_number(stream, "cause", eviction->cause);
		html_text(stream, "task", eviction->task);
		html_number(stream, "pid", eviction->pid);
		html_number(stream, "bytes", eviction->bytes);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_crashes(struct html_stream *stream, const struct model *model)
{
	char address[24];

	html_open(stream, "crashes", '[');
	vector_for_each(crash, &model->crashes) {
		snprintf(address, sizeof(address), "0x%" PRIx64, crash->address);
		html_open(stream, NULL, '{');
		html_number(stream, "timeNs", crash->time_ns);
		html_number(stream, "pid", crash->pid);
		html_number(stream, "tid", crash->tid);
		html_number(stream, "signal", crash->signal);
		html_text(stream, "address", address);
		html_id(stream, "stack", crash->stack);
		WRITE_MEMORY_KINDS(stream, "memory", html_number, crash->memory);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_findings(struct html_stream *stream, const struct selection *selection)
{
	html_open(stream, "findings", '[');
	vector_for_each(finding, &selection->model->findings) {
		if (!selection_has_file(selection, finding->file))
			continue;
		html_open(stream, NULL, '{');
		html_text(stream, "kind", finding->kind);
		html_text(stream, "summary", finding->summary);
		html_text(stream, "advice", finding->advice);
		html_id(stream, "file", finding->file);
		html_id(stream, "stack", finding->stack);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

void html_write_data(FILE *out, const struct html_subject *subject)
{
	/* The sides of a diff share their names, and have nothing that is in time. */
	const struct selection *first = subject->sides;
	u32 applying = ~0U, unavailable = 0;
	struct html_stream stream;

	html_stream_init(&stream, out);
	html_open(&stream, NULL, '{');
	html_text(&stream, "version", PAGETRAIL_VERSION);

	html_open(&stream, "recordings", '[');
	for_each_side(side, subject) {
		write_recording(&stream, side->model,
				subject->labels ? subject->labels[side - first] : "");
		applying &= shown_fields(side->model);
		unavailable |= side->model->unavailable_fields;
	}
	html_close(&stream, ']');

	write_filter(&stream, first->filter);
	html_text(&stream, "metric", first->metric->name);
	write_metrics(&stream, applying);
	html_number(&stream, "sliceNs", first->model->slice_ns);
	html_number(&stream, "sliceCount", first->model->nr_slices);
	write_names(&stream, first);
	write_cells(&stream, subject, applying & ~unavailable);
	write_spans(&stream, first);
	write_memory(&stream, first->model);
	write_growth(&stream, first->model);
	write_sharers(&stream, first);
	write_evictions(&stream, first);
	write_crashes(&stream, first->model);
	write_findings(&stream, first);

	html_close(&stream, '}');
	html_stream_deinit(&stream);
}
