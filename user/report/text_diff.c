// SPDX-License-Identifier: GPL-2.0
/* A comparison for people. */
#include "base/memory.h"
#include "report/formats.h"
#include "report/print.h"
#include "report/trials.h"

#define OVERVIEW_ROWS	15
#define CHANGE_WIDTH	(FIGURE_WIDTH + 3)

static const char *const side_names[NR_SIDES] = { "before", "after" };

static void print_change(FILE *out, const struct diff *diff, const struct metric *metric,
			 const struct figures figures[NR_SIDES])
{
	u64 before = metric_value(metric, figures[BEFORE].values);
	u64 after = metric_value(metric, figures[AFTER].values);
	struct figure size = format_value(metric->unit, max(before, after) - min(before, after));
	struct figure change = { "0" };

	if (before != after)
		snprintf(change.text, sizeof(change.text), "%c%.28s", after > before ? '+' : '-',
			 size.text);
	change = format_marked(change,
			       figures_inexact(&figures[BEFORE], &diff->models[BEFORE], metric) ||
			       figures_inexact(&figures[AFTER], &diff->models[AFTER], metric));
	fprintf(out, " %*s", CHANGE_WIDTH - 1, change.text);
}

static int print_heading(FILE *out)
{
	return fprintf(out, " %*s %*s%*s", FIGURE_WIDTH, "before", FIGURE_WIDTH, "after",
		       CHANGE_WIDTH, "change");
}

static void print_both(FILE *out, const struct diff *diff, const struct metric *metric,
		       const struct figures figures[NR_SIDES])
{
	for (int side = 0; side < NR_SIDES; side++)
		fprintf(out, " %*s", FIGURE_WIDTH,
			format_figure(&figures[side], &diff->models[side], metric).text);
	print_change(out, diff, metric, figures);
}

static void print_upper_bounds(FILE *out, const struct diff *diff, const struct metric *metric)
{
	struct figure highs[NR_SIDES];
	bool any = false;

	for (int side = 0; side < NR_SIDES; side++) {
		const struct figures *totals = &diff->sides[side].totals;
		struct bounds bounds = figures_bounds(totals, &diff->models[side], metric);

		any |= bounds.high > metric_value(metric, totals->values);
		highs[side] = bounds.high == UNBOUNDED ? (struct figure){ "unknown" } :
							 format_value(metric->unit, bounds.high);
	}
	if (any)
		fprintf(out, "  %-*s %*s %*s\n", LABEL_WIDTH, "  may be up to", FIGURE_WIDTH,
			highs[BEFORE].text, FIGURE_WIDTH, highs[AFTER].text);
}

static void print_total(FILE *out, const struct diff *diff, const struct metric *metric)
{
	const struct figures totals[] = { diff->sides[BEFORE].totals, diff->sides[AFTER].totals };
	u64 before = metric_value(metric, totals[BEFORE].values);
	u64 after = metric_value(metric, totals[AFTER].values);
	bool has_before = metric_available(&diff->models[BEFORE], metric);
	bool has_after = metric_available(&diff->models[AFTER], metric);

	if (!has_before && !has_after)
		return;
	fprintf(out, "  %-*s", LABEL_WIDTH, metric->name);
	if (has_before && has_after) {
		print_both(out, diff, metric, totals);
		if (before && before != after)
			fprintf(out, "  %+.1f%%",
				100.0 * ((double)after - (double)before) / (double)before);
		fputc('\n', out);
		print_upper_bounds(out, diff, metric);
		return;
	}
	print_line(out, " %*s %*s%*s  %s",
		   FIGURE_WIDTH, has_before ? format_value(metric->unit, before).text : "-",
		   FIGURE_WIDTH, has_after ? format_value(metric->unit, after).text : "-",
		   CHANGE_WIDTH, "-",
		   metric_unavailable_reason(&diff->models[has_before ? AFTER : BEFORE], metric) ?:
		   "only one recording has it");
}

static void print_differences(FILE *out, const struct diff *diff)
{
	if (diff->differences.list.count)
		fputs("\nDifferent conditions\n", out);
	vector_for_each(difference, &diff->differences.list)
		print_line(out, "  %s%s%s", difference->text,
			   difference->forbids ? "; that alone can change " : "",
			   difference->forbids ? diff->sides[AFTER].metric->name : "");
}

static void print_lost(FILE *out, const struct diff *diff)
{
	print_losses_heading(out, has_losses(&diff->models[BEFORE]) ||
				  has_losses(&diff->models[AFTER]));
	print_losses(out, &diff->models[BEFORE], "  before: ");
	print_losses(out, &diff->models[AFTER], "  after: ");
}

struct changes {
	FILE *out;
	const struct diff *diff;
	struct diff_rows rows;
	bool inclusive;
	bool lists_all;
	struct metric maybe;	/* has a column, if it has fields */
	int indent;
};

static bool differs(const struct metric *metric, const struct figures figures[NR_SIDES])
{
	return metric_value(metric, figures[BEFORE].values) !=
	       metric_value(metric, figures[AFTER].values);
}

/* With no @row, @own is the sum of several. */
static void print_figures(const struct changes *changes, const struct diff_row *row,
			  const struct figures own[NR_SIDES])
{
	const struct metric *metric = changes->diff->sides[AFTER].metric;
	struct figures totals[NR_SIDES];
	FILE *out = changes->out;

	if (row && changes->inclusive && !row->sides[BEFORE].weight && !row->sides[AFTER].weight)
		fprintf(out, "%*s", 2 * (FIGURE_WIDTH + 1) + CHANGE_WIDTH, "");
	else
		print_both(out, changes->diff, metric, own);
	if (row && changes->inclusive) {
		for (int side = 0; side < NR_SIDES; side++)
			totals[side] = row_total(&changes->rows.sides[side], &row->sides[side]);
		print_change(out, changes->diff, metric, totals);
	} else if (changes->inclusive) {
		fprintf(out, "%*s", CHANGE_WIDTH, "");
	}
	if (changes->maybe.fields)
		print_change(out, changes->diff, &changes->maybe, own);
	fputs("  ", out);
}

static void print_changed_rows(const struct changes *changes, enum grouping by)
{
	const struct metric *metric = changes->diff->sides[AFTER].metric;
	const struct rows *sides = changes->rows.sides;
	struct figures rest[] = { rows_rest(&sides[BEFORE]), rows_rest(&sides[AFTER]) };
	size_t shown = 0, hidden = 0;

	vector_for_each(row, &changes->rows.list) {
		const struct row *before = &row->sides[BEFORE], *after = &row->sides[AFTER];
		const struct figures own[] = {
			row_figures(&sides[BEFORE], before), row_figures(&sides[AFTER], after),
		};
		bool changed = differs(metric, own) || differs(&changes->maybe, own) ||
			       (changes->lists_all && before->total_weight != after->total_weight);

		if (!changed || (!changes->lists_all && shown == OVERVIEW_ROWS)) {
			rows_add_to_rest(&sides[BEFORE], &rest[BEFORE], before);
			rows_add_to_rest(&sides[AFTER], &rest[AFTER], after);
			hidden += changed;
			continue;
		}
		print_figures(changes, row, own);
		print_row_name(changes->out, &changes->diff->models[AFTER], by, after,
			       changes->indent);
		shown++;
	}
	if (!hidden && shown && !metric_value(metric, rest[BEFORE].values))
		return;
	print_figures(changes, NULL, rest);
	if (hidden)
		fprintf(changes->out, "(the rest, with %s more changed: --by %s lists them)\n",
			format_count(hidden).text, groupings[by].name);
	else
		fputs("(unchanged)\n", changes->out);
}

static void print_changes(FILE *out, const struct diff *diff, enum grouping by, bool lists_all)
{
	const struct metric *metric = diff->sides[AFTER].metric;
	struct changes changes = {
		.out = out,
		.diff = diff,
		.rows = diff_group(diff, by),
		.inclusive = groupings[by].inclusive,
		.lists_all = lists_all,
	};

	fprintf(out, "\nChanges in %s, by %s\n", metric->name, groupings[by].name);
	changes.indent = print_heading(out) + 2;
	if (changes.inclusive)
		changes.indent += fprintf(out, "%*s", CHANGE_WIDTH, "with callees");
	if (metric_maybe(metric).fields & FIELD_BIT(FIELD_MAYBE_USED)) {
		changes.maybe = field_metric(FIELD_MAYBE_USED);
		changes.indent += fprintf(out, "%*s", CHANGE_WIDTH, "maybe-used");
	}
	fprintf(out, "  %s\n", groupings[by].name);
	print_changed_rows(&changes, by);
	diff_rows_free(&changes.rows);
}

static void print_side(FILE *out, const struct diff *diff, enum side side)
{
	const struct model *model = diff->originals[side];

	print_line(out, "%-8s%s: %s", side_names[side], diff->labels[side], model->command);
	print_run(out, model, "        ");
	vector_for_each(crash, &model->crashes) {
		AUTO_FREE char *how = crash_describe(crash);

		fprintf(out, "        crash: %s in pid %u\n", how, crash->pid);
	}
}

int text_write_diff(FILE *out, const struct diff *diff, const struct report_options *options)
{
	if (diff->trials) {
		trials_print(out, diff->trials);
		fputs("\nThe rest compares the middle run of each side.\n", out);
	}
	print_side(out, diff, BEFORE);
	print_side(out, diff, AFTER);
	print_filter(out, &options->filter);
	print_differences(out, diff);

	fprintf(out, "\n%-*s", LABEL_WIDTH + 2, "Totals");
	print_heading(out);
	fputc('\n', out);
	for (const struct metric *metric = metrics; metric->name; metric++)
		print_total(out, diff, metric);
	print_lost(out, diff);

	print_changes(out, diff, options->by, options->by_given);
	if (!options->by_given && options->by == BY_FILE)
		print_changes(out, diff, BY_FUNCTION, false);
	return 0;
}
