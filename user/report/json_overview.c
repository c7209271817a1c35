// SPDX-License-Identifier: GPL-2.0
#include "report/json_overview.h"

#include <inttypes.h>

#include "report/conditions.h"
#include "report/coverage.h"
#include "report/json_detail.h"

#define JSON_FORMAT 1

json_t *json_preamble(const struct selection *selection)
{
	json_t *filters = json_array();

	vector_for_each(term, &selection->filter->terms)
		json_array_append_new(filters, json_pack("{ss so}",
							 "option", filter_options[term->kind],
							 "value", json_text(term->text)));
	return json_pack("{si so ss so}",
			 "format", JSON_FORMAT,
			 "page_size", json_figure(selection->model->page_size),
			 "metric", selection->metric->name,
			 "filters", filters);
}

json_t *json_recording(const struct model *model)
{
	return json_pack("{so so so so so so ss so so so}",
			 "command", json_text(model->command),
			 "pid", json_figure(model->pid),
			 "kernel", json_text(model->kernel),
			 "machine", json_text(model->machine),
			 "start_unix_ms", model->wall_ns ? json_figure(model->wall_ns / NSEC_PER_MSEC) :
							   json_null(),
			 "duration_ns", json_figure(model->duration_ns),
			 "end_reason", end_reason_names[model->end_reason],
			 "found", model->found ? json_string(found_names[model->found]) : json_null(),
			 "event", *model->event ? json_text(model->event) : json_null(),
			 "conditions", conditions_json(model));
}

static void add_losses(json_t *report, const struct model *model)
{
	json_t *by_cause = json_object(), *messages = json_array();

	vector_for_each(loss, &model->losses) {
		json_object_set_new(by_cause, loss->cause, json_figure(loss->count));
		json_array_append_new(messages, json_text(loss->sentence));
	}
	json_object_set_new(report, "lost", json_pack("{so so so}",
						      "records", json_figure(model->lost_records),
						      "bytes", json_figure(model->lost_bytes),
						      "by_cause", by_cause));
	json_object_set_new(report, "warnings", messages);
}

static json_t *describe_caveats(const struct model_caveat *caveats, size_t count)
{
	json_t *object = json_object();

	for (size_t i = 0; i < count; i++) {
		const char *earlier = json_string_value(json_object_get(object, caveats[i].field));
		json_t *reason = json_text(caveats[i].reason);

		json_object_set_new(object, caveats[i].field,
				    json_sprintf("%s%s%s", earlier ?: "", earlier ? "; " : "",
						 json_string_value(reason)));
		json_decref(reason);
	}
	return object;
}

static void add_fault_count(json_t *totals, const struct model *model, const char *name, u64 count)
{
	bool known = field_available(model, FIELD_MAJOR_FAULTS) && !unavailable_reason(model, name);

	if (model->fields & FIELD_BIT(FIELD_MAJOR_FAULTS))
		json_object_set_new(totals, name, known ? json_figure(count) : json_null());
}

void json_add_bounds(json_t *object, const struct model *model, const struct figures *figures)
{
	json_t *all = NULL;

	for (int field = 0; field < NR_FIELDS; field++) {
		struct metric metric = field_metric(field);
		const char *reason = figures_inexact(figures, model, &metric);
		struct bounds bounds;

		if (!reason || !json_is_integer(json_object_get(object, metric.name)))
			continue;
		bounds = figures_bounds(figures, model, &metric);
		/* Then all that is known is that it is not exact. */
		if (!bounds.reason)
			bounds = (struct bounds){ 0, UNBOUNDED, reason };
		all = all ?: json_object();
		json_object_set_new(all, metric.name, json_pack("{so so so}",
			"low", json_figure(bounds.low),
			"high", bounds.high == UNBOUNDED ? json_null() : json_figure(bounds.high),
			"reason", json_text(reason)));
	}
	if (all)
		json_object_set_new(object, "bounds", all);
}

static json_t *describe_totals(const struct selection *selection)
{
	const struct model *model = selection->model;
	json_t *totals = json_object();

	for (int field = 0; field < NR_FIELDS; field++) {
		if (field_available(model, field))
			json_object_set_new(totals, fields[field].name,
					    json_figure(selection->totals.values[field]));
		else if (model->fields & FIELD_BIT(field))
			json_object_set_new(totals, fields[field].name, json_null());
	}
	add_fault_count(totals, model, "other_faults", model->other_faults);
	add_fault_count(totals, model, "unresolved_faults", model->unresolved_faults);
	json_add_bounds(totals, model, &selection->totals);
	return totals;
}

static json_t *json_share(u64 part, u64 whole)
{
	return whole ? json_real((double)part / (double)whole) : json_null();
}

static json_t *describe_coverage(const struct selection *selection)
{
	struct coverage coverage = coverage_measure(selection);
	u64 expected = coverage_expected(&coverage);
	json_t *reasons = json_array();

	vector_for_each(truncation, &coverage.reasons) {
		json_t *reason = json_pack("{so so so}",
					   "reason", json_text(truncation->reason),
					   "value", json_figure(truncation->weight),
					   "share", json_share(truncation->weight, expected));

		json_array_append_new(reasons, reason);
	}
	coverage_free(&coverage);
	return json_pack("{so so so so so so}",
			 "complete_share", json_share(coverage.complete, expected),
			 "complete", json_figure(coverage.complete),
			 "truncated", json_figure(coverage.truncated),
			 "lost", json_figure(coverage.lost),
			 "no_user_stack", json_figure(coverage.no_user_stack),
			 "truncated_by_reason", reasons);
}

static json_t *json_path(const struct model *model, u32 file)
{
	return file == NO_ID ? json_null() : json_text(model->files.items[file].path);
}

static json_t *describe_finding(const struct model *model, const struct model_finding *finding)
{
	return json_pack("{ss so so so so so so so*}",
			 "kind", finding->kind,
			 "summary", json_text(finding->summary),
			 "advice", json_text(finding->advice),
			 "gain_bytes", finding->gain_bytes ? json_figure(finding->gain_bytes) : json_null(),
			 "gain_ns", finding->gain_ns ? json_figure(finding->gain_ns) : json_null(),
			 "path", json_path(model, finding->file),
			 "stack", finding->stack == NO_ID ? json_null() :
							    json_frames(model, finding->stack),
			 "displaced_by", finding->rival ? json_consumer(finding->rival) : NULL);
}

static json_t *describe_crash(const struct model *model, const struct model_crash *crash)
{
	return json_pack("{ss so so so so so so so}",
			 "kind", death_names[crash->kind],
			 "pid", json_figure(crash->pid),
			 "tid", json_figure(crash->tid),
			 "signal", json_figure(crash->signal),
			 "address", crash->kind == DEATH_FAULT ?
				    json_sprintf("0x%" PRIx64, crash->address) : json_null(),
			 "time_ns", json_figure(crash->time_ns),
			 "stack", json_frames(model, crash->stack),
			 "memory", crash->memory.address_space ? json_memory(&crash->memory) :
								 json_null());
}

json_t *json_crashes(const struct model *model)
{
	json_t *crashes = unavailable_reason(model, "crashes") ? json_null() : json_array();

	vector_for_each(crash, &model->crashes)
		json_array_append_new(crashes, describe_crash(model, crash));
	return crashes;
}

static json_t *describe_eviction(const struct model *model, const struct model_eviction *eviction)
{
	const char *entry = eviction->entry ? model->files.items[eviction->entry].entry_name : NULL;

	return json_pack("{so so* ss so so so}",
			 "path", json_path(model, eviction->file),
			 "entry", entry ? json_text(entry) : NULL,
			 "cause", cause_names[eviction->cause],
			 "task", *eviction->task ? json_text(eviction->task) : json_null(),
			 "pid", *eviction->task ? json_figure(eviction->pid) : json_null(),
			 "bytes", json_figure(eviction->bytes));
}

static void print_evictions(FILE *out, const struct selection *selection, bool initial)
{
	const struct model *model = selection->model;
	bool first = true;

	fprintf(out, "  \"%sevictions\": [", initial ? "start_" : "");
	vector_for_each(eviction, initial ? &model->initial_evictions : &model->evictions) {
		if (!selection_has_eviction(selection, eviction))
			continue;
		json_print_item(out, describe_eviction(model, eviction), first);
		first = false;
	}
	fputs("\n  ]", out);
}

void json_print_evictions(FILE *out, const struct selection *selection)
{
	print_evictions(out, selection, false);
	if (!field_available(selection->model, FIELD_INITIAL))
		return;
	fputs(",\n", out);
	print_evictions(out, selection, true);
}

static json_t *describe_findings(const struct selection *selection)
{
	json_t *findings = json_array();

	vector_for_each(finding, &selection->model->findings)
		if (selection_has_finding(selection, finding))
			json_array_append_new(findings, describe_finding(selection->model, finding));
	return findings;
}

json_t *json_overview(const struct selection *selection)
{
	const struct model *model = selection->model;
	json_t *report = json_preamble(selection);

	json_object_set_new(report, "recording", json_recording(model));
	add_losses(report, model);
	json_object_set_new(report, "inexact",
			    describe_caveats(model->inexact.items, model->inexact.count));
	json_object_set_new(report, "unavailable",
			    describe_caveats(model->unavailable.items, model->unavailable.count));
	json_object_set_new(report, "totals", describe_totals(selection));
	json_object_set_new(report, "stack_coverage", describe_coverage(selection));
	json_object_set_new(report, "findings", describe_findings(selection));
	json_object_set_new(report, "crashes", json_crashes(model));
	return report;
}
