// SPDX-License-Identifier: GPL-2.0
#include "report/html_data.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "model/leaks.h"
#include "report/conditions.h"
#include "report/frames.h"
#include "report/html_tables.h"
#include "report/names.h"
#include "version.h"

#define for_each_side(side, subject) \
	for (const struct selection *side = (subject)->sides; \
	     side < (subject)->sides + (subject)->nr_sides; side++)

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

static void write_conditions(struct html_stream *stream, const struct model *model)
{
	struct conditions conditions = conditions_describe(model);

	html_open(stream, "conditions", '[');
	vector_for_each(line, &conditions.lines) {
		html_open(stream, NULL, '{');
		html_text(stream, "name", line->name);
		html_text(stream, "value", line->value);
		html_close(stream, '}');
	}
	html_close(stream, ']');
	conditions_free(&conditions);
}

static void write_end(struct html_stream *stream, const struct model *model)
{
	html_text(stream, "endReason", end_reason_names[model->end_reason]);
	if (model->has_exit_status && model->exit_status >> 8)
		html_number(stream, "exitCode", model->exit_status >> 8);
	if (model->crashes.count) {
		AUTO_FREE char *how = crash_describe(&model->crashes.items[model->crashes.count - 1]);

		html_text(stream, "lastDeath", how);
	}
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
	write_end(stream, model);
	if (has_main_wait(model)) {
		html_number(stream, "mainWaitNs", model->main_wait_ns);
		html_flag(stream, "mayHaveWaitedLonger", main_wait_is_partial(model));
	}
	html_number(stream, "otherFaults", model->other_faults);
	html_number(stream, "unresolvedFaults", model->unresolved_faults);
	write_conditions(stream, model);
	html_open(stream, "losses", '[');
	vector_for_each(loss, &model->losses)
		html_text(stream, NULL, loss->sentence);
	html_close(stream, ']');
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

static void write_field_set(struct html_stream *stream, const char *key, u32 field_set)
{
	html_open(stream, key, '[');
	for (int field = 0; field < NR_FIELDS; field++)
		if (field_set & FIELD_BIT(field))
			html_text(stream, NULL, fields[field].name);
	html_close(stream, ']');
}

static void write_bounds(struct html_stream *stream, const struct selection *side,
			 const struct metric *metric)
{
	struct bounds bounds = figures_bounds(&side->totals, side->model, metric);
	u64 value = metric_value(metric, side->totals.values);

	html_open(stream, NULL, '{');
	html_signed(stream, "more", bounds.high == UNBOUNDED ? -1 : (s64)(bounds.high - value));
	html_number(stream, "less", value - bounds.low);
	html_close(stream, '}');
}

/* Whether the caveat only sums up what some files say of themselves. */
static bool is_about_files(const struct selection *side, const struct model_caveat *caveat)
{
	for (size_t file = 0; file < side->model->files.count; file++)
		if (side->inexact[file].fields && strstr(caveat->reason, side->inexact[file].reason))
			return true;
	return false;
}

/* Why the metric is uncertain in every file and under every stack, or NULL. */
static const char *general_uncertainty(const struct selection *side, const struct metric *metric)
{
	const struct model *model = side->model;

	for (int field = 0; field < NR_FIELDS; field++) {
		if (!(metric->fields & FIELD_BIT(field)))
			continue;
		if (model->gaps[field].reason)
			return model->gaps[field].reason;
		vector_for_each(caveat, &model->inexact)
			if (!strcmp(caveat->field, fields[field].name) && !is_about_files(side, caveat))
				return caveat->reason;
		if (fields[field].variance)
			return figures_bounds(&side->totals, model, metric).reason;
	}
	return NULL;
}

static void write_metric(struct html_stream *stream, const struct html_subject *subject,
			 const struct metric *metric)
{
	const char *uncertainty = NULL;

	html_open(stream, NULL, '{');
	html_text(stream, "name", metric->name);
	html_text(stream, "meaning", metric->meaning);
	html_text(stream, "unit", unit_words[metric->unit]);
	html_text(stream, "scope", scope_words[fields[__builtin_ctz(metric->fields)].scope]);
	write_field_set(stream, "fields", metric->fields);
	write_field_set(stream, "maybe", metric_maybe(metric).fields);
	html_open(stream, "bounds", '[');
	for_each_side(side, subject) {
		write_bounds(stream, side, metric);
		uncertainty = uncertainty ?: general_uncertainty(side, metric);
	}
	html_close(stream, ']');
	if (uncertainty)
		html_text(stream, "uncertain", uncertainty);
	html_close(stream, '}');
}

static void write_file_uncertainty(struct html_stream *stream, const struct html_subject *subject,
				   u32 id)
{
	struct inexact both = {};

	for_each_side(side, subject) {
		both.fields |= side->inexact[id].fields;
		both.reason = both.reason ?: side->inexact[id].reason;
	}
	if (!both.fields)
		return;
	html_open(stream, "uncertain", '{');
	write_field_set(stream, "fields", both.fields);
	html_text(stream, "reason", both.reason);
	html_close(stream, '}');
}

static void write_file(struct html_stream *stream, const struct html_subject *subject, u32 id)
{
	const struct model_file *file = &subject->sides->model->files.items[id];
	char text[24];

	html_open(stream, NULL, '{');
	html_text(stream, "path", file->path);
	html_text(stream, "kind", file_kind_names[file->kind]);
	html_number(stream, "size", file->size);
	html_flag(stream, "deleted", file->flags & FILE_DELETED);
	if (file->entry_name) {
		html_number(stream, "archive", file->archive);
		html_number(stream, "offset", file->offset);
	}
	if (file->first_loader > 0 && !subject->diff && subject->sides->model->processes.count > 1)
		html_number(stream, "firstLoader", file->first_loader - 1);
	write_file_uncertainty(stream, subject, id);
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
		html_flag(stream, "unnamed", function_is_unnamed(function));
		html_flag(stream, "startup", function_is_startup(model, function));
		if (model->fields & HEAP_FIELDS)
			html_flag(stream, "standard", leaks_is_standard(model, function - model->functions.items));
		if (*function->reason)
			html_text(stream, "reason", function->reason);
		html_close(stream, '}');
	}
	html_close(stream, ']');
}

static void write_names(struct html_stream *stream, const struct html_subject *subject)
{
	const struct model *model = subject->sides->model;

	html_open(stream, "causes", '[');
	for (int cause = 0; cause < NR_CAUSES; cause++)
		html_text(stream, NULL, cause_names[cause]);
	html_close(stream, ']');

	html_open(stream, "files", '[');
	for (u32 id = 0; id < model->files.count; id++)
		write_file(stream, subject, id);
	html_close(stream, ']');

	html_open(stream, "processes", '[');
	vector_for_each(process, &model->processes) {
		html_open(stream, NULL, '{');
		html_text(stream, "name", process->name);
		html_number(stream, "pid", process->pid);
		html_id(stream, "parent", process->parent);
		html_text(stream, "command", process->command ?: "");
		html_close(stream, '}');
	}
	html_close(stream, ']');

	html_open(stream, "threads", '[');
	vector_for_each(thread, &model->threads) {
		html_open(stream, NULL, '{');
		html_text(stream, "name", thread->name);
		html_number(stream, "tid", thread->tid);
		html_number(stream, "process", thread->process);
		html_close(stream, '}');
	}
	html_close(stream, ']');

	write_code(stream, subject->sides);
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

static void write_pressure(struct html_stream *stream, const struct model *model)
{
	const struct model_pressure *worst = &model->pressure.items[model->tightest];
	const struct record_pressure *last = &model->pressure.items[model->pressure.count - 1].figures;

	html_open(stream, "pressure", '{');
	html_number(stream, "timeNs", worst->time_ns);
	html_number(stream, "room", worst->figures.room);
	html_text(stream, "cgroup", worst->figures.cgroup);
	html_number(stream, "limit", worst->figures.limit);
	html_number(stream, "usage", worst->figures.usage);
	if (last->flags & PRESSURE_HAS_STALLS) {
		html_number(stream, "someStallNs", last->some_stall_ns);
		html_number(stream, "fullStallNs", last->full_stall_ns);
	}
	html_open(stream, "consumers", '[');
	vector_for_each(consumer, &model->consumers) {
		html_open(stream, NULL, '{');
		html_text(stream, "name", consumer->name);
		html_number(stream, "pid", consumer->pid);
		html_number(stream, "held", consumer->held);
		html_number(stream, "grown", consumer->grown);
		html_number(stream, "loaded", consumer->loaded);
		html_close(stream, '}');
	}
	html_close(stream, ']');
	html_close(stream, '}');
}

static void write_sections(struct html_stream *stream, const struct model *model)
{
#define SECTIONS vector_for_each(section, &model->sections)

	html_open(stream, "sectionNames", '[');
	SECTIONS
		html_text(stream, NULL, section->name);
	html_close(stream, ']');

	html_open(stream, "sections", '{');
	HTML_COLUMN(stream, "file", SECTIONS, section->file);
	HTML_COLUMN(stream, "offset", SECTIONS, section->offset);
	HTML_COLUMN(stream, "size", SECTIONS, section->size);
	html_close(stream, '}');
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

static void write_crashes(struct html_stream *stream, const struct model *model)
{
	html_open(stream, "crashes", '[');
	vector_for_each(crash, &model->crashes) {
		AUTO_FREE char *how = crash_describe(crash);

		html_open(stream, NULL, '{');
		html_number(stream, "timeNs", crash->time_ns);
		html_number(stream, "pid", crash->pid);
		html_number(stream, "tid", crash->tid);
		html_text(stream, "how", how);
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
		if (!selection_has_finding(selection, finding))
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
	struct html_stream stream = { .out = out };

	html_open(&stream, NULL, '{');
	html_text(&stream, "version", PAGETRAIL_VERSION);

	html_open(&stream, "recordings", '[');
	for_each_side(side, subject) {
		if (subject->diff)
			write_recording(&stream, subject->diff->originals[side - first],
					subject->diff->labels[side - first]);
		else
			write_recording(&stream, side->model, "");
		applying &= shown_fields(side->model);
		unavailable |= side->model->unavailable_fields;
	}
	html_close(&stream, ']');

	html_open(&stream, "differences", '[');
	for (size_t i = 0; subject->diff && i < subject->diff->differences.list.count; i++)
		html_text(&stream, NULL, subject->diff->differences.list.items[i].text);
	html_close(&stream, ']');

	write_filter(&stream, first->filter);
	html_text(&stream, "metric", first->metric->name);
	html_open(&stream, "metrics", '[');
	for (const struct metric *metric = metrics; metric->name; metric++)
		if (!(metric->fields & ~applying))
			write_metric(&stream, subject, metric);
	html_close(&stream, ']');
	html_number(&stream, "sliceNs", first->model->slice_ns);
	html_number(&stream, "sliceCount", first->model->nr_slices);
	write_names(&stream, subject);
	html_write_tables(&stream, first, subject->nr_sides, applying & ~unavailable);
	write_sections(&stream, first->model);
	write_growth(&stream, first->model);
	if (first->model->pressure.count)
		write_pressure(&stream, first->model);
	write_sharers(&stream, first);
	write_crashes(&stream, first->model);
	write_findings(&stream, first);

	html_close(&stream, '}');
}
