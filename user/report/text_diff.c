// SPDX-License-Identifier: GPL-2.0
/* A comparison for people. */
#include "report/formats.h"
#include "report/print.h"

#define OVERVIEW_ROWS	15
#define CHANGE_WIDTH	(FIGURE_WIDTH + 2)

static const char *const side_names[NR_SIDES] = { "before", "after" };

static void print_change(FILE *out, enum unit unit, u64 before, u64 after)
{
	struct figure size = format_value(unit, max(before, after) - min(before, after));
	char change[sizeof(size.text) + 1] = "0";

	if (before != after)
		snprintf(change, sizeof(change), "%c%s", after > before ? '+' : '-', size.text);
	fprintf(out, " %*s", CHANGE_WIDTH - 1, change);
}

static int print_heading(FILE *out)
{
	return fprintf(out, "%*s%*s%*s", FIGURE_WIDTH, "before", FIGURE_WIDTH, "after",
		       CHANGE_WIDTH, "change");
}

static void print_both(FILE *out, enum unit unit, u64 before, u64 after)
{
	fprintf(out, " %*s %*s", FIGURE_WIDTH - 1, format_value(unit, before).text,
		FIGURE_WIDTH - 1, format_value(unit, after).text);
	print_change(out, unit, before, after);
}

static void print_total(FILE *out, const struct diff *diff, const struct metric *metric)
{
	u64 before = metric_value(metric, diff->sides[BEFORE].totals);
	u64 after = metric_value(metric, diff->sides[AFTER].totals);
	bool has_before = metric_available(&diff->models[BEFORE], metric);
	bool has_after = metric_available(&diff->models[AFTER], metric);

	if (!has_before && !has_after)
		return;
	fprintf(out, "  %-*s", LABEL_WIDTH, metric->name);
	if (has_before && has_after) {
		print_both(out, metric->unit, before, after);
		if (before && before != after)
			fprintf(out, "  %+.1f%%",
				100.0 * ((double)after - (double)before) / (double)before);
		fputc('\n', out);
		return;
	}
	print_line(out, "%*s%*s%*s  %s",
		   FIGURE_WIDTH, has_before ? format_value(metric->unit, before).text : "-",
		   FIGURE_WIDTH, has_after ? format_value(metric->unit, after).text : "-",
		   CHANGE_WIDTH, "-",
		   metric_unavailable_reason(&diff->models[has_before ? AFTER : BEFORE], metric) ?:
		   "only one recording has it");
}

static void print_lost(FILE *out, const struct diff *diff)
{
	bool any = diff->models[BEFORE].losses.count || diff->models[AFTER].losses.count;

	fputs(any ? "\nLost\n" : "\nNothing was lost.\n", out);
	print_losses(out, &diff->models[BEFORE], "  before: ");
	print_losses(out, &diff->models[AFTER], "  after: ");
}

static bool has_changed(const struct diff_row *row)
{
	return row->delta || row->sides[BEFORE].total_weight != row->sides[AFTER].total_weight;
}

static void print_changes(FILE *out, const struct diff *diff, enum grouping by, size_t limit)
{
	const struct metric *metric = diff->sides[AFTER].metric;
	struct diff_rows rows = diff_group(diff, by);
	int extra = groupings[by].inclusive ? CHANGE_WIDTH : 0;
	size_t shown = 0, hidden = 0;
	u64 rest[NR_SIDES] = {};
	int indent;

	fprintf(out, "\nChanges in %s, by %s\n", metric->name, groupings[by].name);
	indent = print_heading(out) + extra + 2;
	fprintf(out, "%*s  %s\n", extra, extra ? "of total" : "", groupings[by].name);
	vector_for_each(row, &rows.list) {
		const struct row *before = &row->sides[BEFORE], *after = &row->sides[AFTER];

		if (!has_changed(row) || shown == limit) {
			rest[BEFORE] += before->weight;
			rest[AFTER] += after->weight;
			hidden += has_changed(row);
			continue;
		}
		print_both(out, metric->unit, before->weight, after->weight);
		if (extra)
			print_change(out, metric->unit, before->total_weight, after->total_weight);
		fputs("  ", out);
		print_row_name(out, &diff->models[AFTER], by, after, indent);
		shown++;
	}
	if (hidden || rest[BEFORE] || !shown) {
		print_both(out, metric->unit, rest[BEFORE], rest[AFTER]);
		if (hidden)
			fprintf(out, "%*s  (the rest, with %s more changed: --by %s lists them)\n",
				extra, "", format_count(hidden).text, groupings[by].name);
		else
			fprintf(out, "%*s  (unchanged)\n", extra, "");
	}
	diff_rows_free(&rows);
}

int text_write_diff(FILE *out, const struct diff *diff, const struct report_options *options)
{
	for (int side = 0; side < NR_SIDES; side++) {
		print_line(out, "%-8s%s: %s", side_names[side], diff->labels[side],
			   diff->models[side].command);
		print_run(out, &diff->models[side], "        ");
	}
	print_filter(out, &options->filter);

	fprintf(out, "\n%-*s", LABEL_WIDTH + 2, "Totals");
	print_heading(out);
	fputc('\n', out);
	for (const struct metric *metric = metrics; metric->name; metric++)
		print_total(out, diff, metric);
	print_lost(out, diff);

	print_changes(out, diff, options->by, options->by_given ? ALL_ROWS : OVERVIEW_ROWS);
	if (!options->by_given && options->by == BY_FILE)
		print_changes(out, diff, BY_FUNCTION, OVERVIEW_ROWS);
	return 0;
}
