// SPDX-License-Identifier: GPL-2.0
/* The report for people, and the summary that ends a recording. */
#include <string.h>

#include "report/conditions.h"
#include "report/coverage.h"
#include "report/formats.h"
#include "report/print.h"

#define OVERVIEW_ROWS	15
#define SUMMARY_ROWS	10
#define PROCESS_ROWS	8
#define SHOWN_REASONS	5

/* The width that is left for a figure, after @label and one space. */
static int width_after(const char *label)
{
	return LABEL_WIDTH + FIGURE_WIDTH - 1 - (int)strlen(label);
}

static void print_total(FILE *out, const char *label, const char *figure, const char *meaning)
{
	print_line(out, "  %s %*s  %s", label, width_after(label), figure, meaning);
}

static void print_count(FILE *out, const struct model *model, const char *field,
			const char *label, u64 count, const char *meaning)
{
	const char *reason = unavailable_reason(model, field);

	print_total(out, label, reason ? "unavailable" : format_count(count).text,
		    reason ?: meaning);
}

static void print_metric(FILE *out, const struct selection *selection, const struct metric *metric)
{
	const struct figures *totals = &selection->totals;
	u64 value = metric_value(metric, totals->values);
	struct bounds bounds = figures_bounds(totals, selection->model, metric);
	struct figure figure = metric->unit == UNIT_COUNT ? format_count(value) :
							    format_value(metric->unit, value);

	figure = format_marked(figure, figures_inexact(totals, selection->model, metric));
	print_line(out, "  %s %*s  %s%s%s", metric->name, width_after(metric->name), figure.text,
		   metric->meaning, bounds.reason ? "; " : "",
		   format_bounds(metric->unit, value, bounds).text);
}

static void print_fault_kinds(FILE *out, const struct selection *selection)
{
	const struct model *model = selection->model;
	struct metric major = field_metric(FIELD_MAJOR_FAULTS);

	major.name = "  major";
	major.meaning = "the part that had to wait for storage";
	print_metric(out, selection, &major);
	if (selection->filter->terms.count)
		return;
	print_count(out, model, "other_faults", "other faults", model->other_faults,
		    "on memory that is no file's");
	if (model->unresolved_faults)
		print_count(out, model, "unresolved_faults", "unresolved", model->unresolved_faults,
			    "faults whose mapping could not be looked up");
}

static void print_totals(FILE *out, const struct selection *selection)
{
	const struct model *model = selection->model;

	fputs("\nTotals\n", out);
	for (const struct metric *metric = metrics; metric->name; metric++) {
		const char *reason = metric_unavailable_reason(model, metric);

		if (reason && metric->fields & shown_fields(model))
			print_total(out, metric->name, "unavailable", reason);
		if (!metric_available(model, metric))
			continue;
		if (metric->fields & HEAP_FIELDS && metric->unit == UNIT_COUNT)
			print_metric(out, selection, &(struct metric){ "  blocks", metric->name, metric->unit, metric->fields });
		else
			print_metric(out, selection, metric);
		if (metric->fields & FIELD_BIT(FIELD_MAJOR_FAULTS))
			print_fault_kinds(out, selection);
	}
	if (model_has_only_samples(model) && !field_available(model, FIELD_LOADED))
		print_total(out, "page cache", "unavailable",
			    unavailable_reason(model, fields[FIELD_LOADED].name));
}

static void print_causes(FILE *out, const struct selection *selection)
{
	u64 whole = selection->totals.values[FIELD_LOADED];
	const char *separator = "\nLoaded by cause: ";

	if (!whole)
		return;
	for (u32 cause = 0; cause < NR_LOAD_CAUSES; cause++) {
		u64 bytes = selection->loaded_by_cause[cause];

		if (!bytes)
			continue;
		fprintf(out, "%s%s %s", separator, load_cause_name(cause), format_size(bytes).text);
		separator = ", ";
	}
	fputs(unavailable_reason(selection->model, "readahead") ? ", with their readahead.\n" : ".\n", out);
}

static void print_findings(FILE *out, const struct selection *selection)
{
	int number = 0;

	vector_for_each(finding, &selection->model->findings) {
		if (!selection_has_finding(selection, finding))
			continue;
		if (!number)
			fputs("\nFindings\n", out);
		print_line(out, "  %d. %s", ++number, finding->summary);
		print_line(out, "     %s", finding->advice);
	}
}

static void print_lost(FILE *out, const struct model *model)
{
	print_losses_heading(out, has_losses(model));
	print_losses(out, model, "  ");
}

static void print_gap(FILE *out, u64 part, u64 whole, const char *marker, const char *reason)
{
	if (part)
		print_line(out, "%*s  %s %s", SHARE_WIDTH, format_share(part, whole).text, marker,
			   reason);
}

static void print_coverage(FILE *out, const struct selection *selection)
{
	struct coverage coverage = coverage_measure(selection);
	u64 expected = coverage_expected(&coverage), rest = coverage.truncated;
	enum unit unit = selection->metric->unit;

	if (expected) {
		fprintf(out, "Complete stacks: %s of %s",
			format_share(coverage.complete, expected).text, selection->metric->name);
		if (coverage.no_user_stack)
			fprintf(out, ", not counting %s with no user stack to take, as in exec",
				format_value(unit, coverage.no_user_stack).text);
		fputs(".\n", out);
	}
	for (size_t i = 0; i < min(coverage.reasons.count, SHOWN_REASONS); i++) {
		const struct truncation *truncation = &coverage.reasons.items[i];

		print_gap(out, truncation->weight, expected, "[truncated]", truncation->reason);
		rest -= truncation->weight;
	}
	print_gap(out, rest, expected, "[truncated]", "for other reasons, which the JSON lists");
	print_gap(out, coverage.lost, expected, "[lost]", "counted, but with no record");
	coverage_free(&coverage);
}

static const char *why_nothing_was_loaded(const struct model *model, const u64 *totals)
{
	const struct record_condition *children = condition_find(model, CONDITION_CHILDREN);
	const struct record_condition *target = condition_find(model, CONDITION_TARGET);
	const struct record_condition *cold = condition_find(model, CONDITION_COLD);
	bool was_cold = cold && cold->value;
	bool used_files = totals[FIELD_MAJOR_FAULTS] || totals[FIELD_MINOR_FAULTS] ||
			  totals[FIELD_ALREADY_CACHED];

	if (used_files && !was_cold)
		return "the files that the target used were cached already, so record with --cold";
	if (children && !children->value)
		return "its child processes may do the work, so record without --no-children";
	if (used_files)
		return "the pages that the target used stayed cached, as mapped ones do, so stop the processes that map them";
	/* Reads of cached pages may have gone unseen. */
	if (!was_cold && (!target || !field_available(model, FIELD_ALREADY_CACHED)))
		return "the target was idle or its files were cached, so give it work, and record with --cold";
	if (target && !strcmp(target->text, "command"))
		return "the target's files may be on tmpfs or read with O_DIRECT, which is not counted";
	return "the target used no file, so give it work while recording, or record its start with -- COMMAND or -n NAME";
}

static void print_empty_hint(FILE *out, const struct selection *selection)
{
	const u64 *totals = selection->totals.values;

	if (field_available(selection->model, FIELD_LOADED) && !totals[FIELD_LOADED] &&
	    !selection->filter->terms.count)
		fprintf(out, "Nothing was loaded: %s.\n", why_nothing_was_loaded(selection->model, totals));
}

static void print_idle_hint(FILE *out, const struct selection *selection)
{
	if (model_is_sampled(selection->model) && !selection->model->cells.count)
		fputs("No sample was taken: the target hardly ran, so record for longer or raise --freq.\n",
		      out);
}

static void print_rows(FILE *out, const struct selection *selection, enum grouping by, size_t limit)
{
	if (!selection->cells.count)
		return;
	fputc('\n', out);
	print_table(out, selection, by, limit);
}

/* Only where there are several. */
static void print_processes(FILE *out, const struct selection *selection)
{
	struct rows processes = group_rows(selection, BY_PROCESS);
	size_t count = 0;

	vector_for_each(row, &processes.list)
		count += row->weight && selection->model->processes.items[row->id].pid;
	rows_free(&processes);
	if (count > 1 || (count && model_is_wide(selection->model)))
		print_rows(out, selection, BY_PROCESS, PROCESS_ROWS);
}

static void print_main_wait(FILE *out, const struct selection *selection)
{
	const struct model *model = selection->model;
	u64 run_ns = max(model->duration_ns, model->main_wait_ns);

	if (has_main_wait(model) && model->main_wait_ns && !selection->filter->terms.count)
		fprintf(out, "The %smain thread waited for storage for %s%s, %s of the run.\n",
			model_is_wide(model) ? "command's " : "", main_wait_is_partial(model) ? "at least " : "",
			format_duration(model->main_wait_ns).text, format_share(model->main_wait_ns, run_ns).text);
}

int text_write(FILE *out, const struct selection *selection, const struct report_options *options)
{
	bool overview = !options->by_given && !options->counters_only;
	const struct model *model = selection->model;

	if (*model->command)
		print_line(out, "%s", model->command);
	print_run(out, model, "");
	print_filter(out, selection->filter);
	print_totals(out, selection);
	if (!options->counters_only)
		print_causes(out, selection);
	print_main_wait(out, selection);
	if (overview)
		print_findings(out, selection);
	print_crashes(out, model);
	print_lost(out, model);
	if (!options->counters_only) {
		print_coverage(out, selection);
		print_empty_hint(out, selection);
		print_idle_hint(out, selection);
	}
	print_rows(out, selection, options->by, overview ? OVERVIEW_ROWS : ALL_ROWS);
	if (!overview)
		return 0;
	print_processes(out, selection);
	print_archives(out, selection);
	print_call_paths(out, selection);
	if (!filter_limits_libraries(selection->filter))
		print_evictions(out, selection);
	print_pressure(out, model);
	print_shared_files(out, selection);
	print_sharers(out, selection);
	print_memory(out, model);
	return 0;
}

static void print_brief_totals(FILE *out, const struct selection *selection)
{
	static const char *const wanted[] = {
		"heap-live", "heap-allocated", "loaded", "cached-at-start", "unused", "evicted", "faults", "anon",
		"samples",
	};
	const struct figures *totals = &selection->totals;
	const struct model *model = selection->model;
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		const struct metric *metric = metric_find(wanted[i]);
		struct bounds bounds = figures_bounds(totals, model, metric);

		if (!metric_available(model, metric))
			continue;
		fprintf(out, "%s%s %s", separator, format_figure(totals, model, metric).text,
			metric->name);
		if (bounds.reason && metric_maybe(metric).fields)
			fprintf(out, " (%s)", format_bounds(metric->unit,
				metric_value(metric, totals->values), bounds).text);
		separator = ", ";
	}
	fprintf(out, " in %s\n", format_duration(model->duration_ns).text);
}

void text_write_summary(FILE *out, const struct selection *selection, enum grouping by)
{
	print_brief_totals(out, selection);
	print_main_wait(out, selection);
	print_empty_hint(out, selection);
	print_idle_hint(out, selection);
	print_rows(out, selection, by, SUMMARY_ROWS);
	if (model_is_wide(selection->model))
		print_processes(out, selection);
	/* The largest part of a heap is seldom the one that leaks. */
	if (selection->metric->fields & HEAP_FIELDS)
		print_findings(out, selection);
	print_crashes(out, selection->model);
	print_lost(out, selection->model);
}
