// SPDX-License-Identifier: GPL-2.0
#include "report/trials.h"

#include <strings.h>

#include "report/json.h"
#include "report/print.h"

#define SPREAD_WIDTH 36

/* Far above any figure, and small enough to subtract. */
#define LARGEST (INT64_MAX / 4)

static const struct metric figure_metrics[TRIAL_METRIC] = {
	[TRIAL_ELAPSED] = { .name = "elapsed", .unit = UNIT_NANOSECONDS },
	[TRIAL_MAIN_WAIT] = { .name = "main-wait", .unit = UNIT_NANOSECONDS, .fields = WAIT_FIELDS },
	[TRIAL_WAIT] = { .name = "wait", .unit = UNIT_NANOSECONDS,
			 .fields = FIELD_BIT(FIELD_FAULT_WAIT) },
	[TRIAL_READ_WAIT] = { .name = "read-wait", .unit = UNIT_NANOSECONDS,
			      .fields = FIELD_BIT(FIELD_READ_WAIT) },
	[TRIAL_MAJOR_FAULTS] = { .name = "major-faults", .unit = UNIT_COUNT,
				 .fields = FIELD_BIT(FIELD_MAJOR_FAULTS) },
	[TRIAL_LOADED] = { .name = "loaded", .unit = UNIT_BYTES, .fields = FIELD_BIT(FIELD_LOADED) },
};

enum trial_figure trial_figure_find(const char *name)
{
	for (int figure = TRIAL_ELAPSED; figure <= TRIAL_MAIN_WAIT; figure++)
		if (!strcasecmp(name, figure_metrics[figure].name))
			return figure;
	return TRIAL_METRIC;
}

const char *trial_figure_name(enum trial_figure figure)
{
	return figure_metrics[figure].name;
}

static const struct metric *metric_of(const struct trials *trials, enum trial_figure figure)
{
	return figure == TRIAL_METRIC ? trials->metric : &figure_metrics[figure];
}

bool trial_elapsed(const struct model *model, u64 *elapsed_ns)
{
	*elapsed_ns = model->finish_ns - min(model->finish_ns, model->begin_ns);
	return model->end_reason == END_TARGET_EXITED;
}

bool trial_main_wait(const struct model *model, u64 *wait_ns)
{
	*wait_ns = model->main_wait_ns;
	return has_main_wait(model) && metric_available(model, &figure_metrics[TRIAL_MAIN_WAIT]);
}

static bool find_value(const struct trials *trials, const struct diff *diff, enum side side,
		       enum trial_figure figure, u64 *value)
{
	if (figure == TRIAL_ELAPSED)
		return trial_elapsed(diff->originals[side], value);
	if (figure == TRIAL_MAIN_WAIT)
		return trial_main_wait(diff->originals[side], value);
	*value = metric_value(metric_of(trials, figure), diff->sides[side].totals.values);
	return metric_available(diff->sides[side].model, metric_of(trials, figure));
}

void trials_add(struct trials *trials, const struct diff *diff, enum side side)
{
	const struct selection *selection = &diff->sides[side];

	trials->metric = selection->metric;
	trials->nr_runs[side]++;
	for (int figure = 0; figure < NR_TRIAL_FIGURES; figure++) {
		const struct metric *metric = metric_of(trials, figure);
		u64 value;

		if (!find_value(trials, diff, side, figure, &value))
			continue;
		*vector_push(&trials->series[figure][side].values) = (s64)min(value, (u64)LARGEST);
		if (metric->fields && figures_inexact(&selection->totals, selection->model, metric))
			trials->inexact[figure] = true;
	}
	trials->inexact[TRIAL_MAIN_WAIT] |= diff->originals[side]->lost_records != 0;
}

static bool is_whole(const struct trials *trials, enum trial_figure figure)
{
	return trials->series[figure][BEFORE].values.count == trials->nr_runs[BEFORE] &&
	       trials->series[figure][AFTER].values.count == trials->nr_runs[AFTER];
}

static bool is_shown(const struct trials *trials, enum trial_figure figure)
{
	for (int other = 0; figure == TRIAL_METRIC && other < TRIAL_METRIC; other++)
		if (figure_metrics[other].fields == trials->metric->fields)
			return false;
	return is_whole(trials, figure);
}

size_t trials_median(const struct trials *trials, enum side side, enum trial_figure figure)
{
	const struct series *series = &trials->series[is_whole(trials, figure) ? figure : TRIAL_METRIC][side];
	const s64 *values = series->values.items;
	size_t count = series->values.count;

	for (size_t run = 0; run < count; run++) {
		size_t rank = 0;

		for (size_t other = 0; other < count; other++)
			rank += (compare(values[other], values[run]) ?: compare(other, run)) < 0;
		if (rank == (count - 1) / 2)
			return run;
	}
	return 0;
}

static struct spread change_of(const struct trials *trials, enum trial_figure figure)
{
	return spread_of_change(&trials->series[figure][BEFORE], &trials->series[figure][AFTER]);
}

static bool has_enough(const struct trials *trials)
{
	return spread_has_enough(trials->nr_runs[BEFORE], trials->nr_runs[AFTER]);
}

static bool is_clear(const struct trials *trials, struct spread change)
{
	return has_enough(trials) && (change.low > 0 || change.high < 0);
}

static struct figure format_signed(enum unit unit, s64 value, bool with_sign)
{
	const char *sign = value < 0 ? "-" : with_sign && value ? "+" : "";
	struct figure figure;

	snprintf(figure.text, sizeof(figure.text), "%s%.28s", sign,
		 format_value(unit, value < 0 ? -value : value).text);
	return figure;
}

static struct phrase format_spread(const struct trials *trials, enum trial_figure figure,
				   struct spread spread, bool with_sign)
{
	enum unit unit = metric_of(trials, figure)->unit;
	struct figure median = format_marked(format_signed(unit, spread.median, with_sign),
					     trials->inexact[figure]);
	struct phrase phrase;

	snprintf(phrase.text, sizeof(phrase.text), "%.28s (%.28s to %.28s)", median.text,
		 format_signed(unit, spread.low, with_sign).text,
		 format_signed(unit, spread.high, with_sign).text);
	return phrase;
}

static void print_figure(FILE *out, const struct trials *trials, enum trial_figure figure)
{
	struct spread change = change_of(trials, figure);

	fprintf(out, "  %-*s", LABEL_WIDTH, metric_of(trials, figure)->name);
	for (int side = 0; side < NR_SIDES; side++)
		fprintf(out, "%-*s ", SPREAD_WIDTH,
			format_spread(trials, figure, spread_of(&trials->series[figure][side]), false).text);
	if (!has_enough(trials))
		fputs("too few runs to tell\n", out);
	else
		fprintf(out, "%s%s\n", is_clear(trials, change) ? "" : "no clear change: ",
			format_spread(trials, figure, change, true).text);
}

void trials_print(FILE *out, const struct trials *trials)
{
	struct figure headings[NR_SIDES];

	for (int side = 0; side < NR_SIDES; side++)
		snprintf(headings[side].text, sizeof(headings[side].text), "%s, %u run%s",
			 side == BEFORE ? "before" : "after", (unsigned int)trials->nr_runs[side],
			 trials->nr_runs[side] == 1 ? "" : "s");
	fprintf(out, "%-*s%-*s %-*s change\n", LABEL_WIDTH + 2, "Runs", SPREAD_WIDTH,
		headings[BEFORE].text, SPREAD_WIDTH, headings[AFTER].text);
	for (int figure = 0; figure < NR_TRIAL_FIGURES; figure++)
		if (is_shown(trials, figure))
			print_figure(out, trials, figure);
	fputs("Each side has its median, lowest and highest; a change has its 95% confidence interval.\n",
	      out);
	if (!is_whole(trials, TRIAL_ELAPSED))
		fputs("There is no elapsed time, as the target did not exit in every run.\n", out);
	if (!has_enough(trials))
		fprintf(out, "To tell a change from chance, record each side with --repeat %d or more.\n",
			FEWEST_RUNS);
}

static json_t *series_json(const struct series *series)
{
	json_t *list = json_array();

	vector_for_each(value, &series->values)
		json_array_append_new(list, json_integer(*value));
	return list;
}

json_t *trials_json(const struct trials *trials)
{
	json_t *object = json_object();

	for (int figure = 0; figure < NR_TRIAL_FIGURES; figure++) {
		struct spread change;

		if (!is_shown(trials, figure))
			continue;
		change = change_of(trials, figure);
		json_object_set_new(object, metric_of(trials, figure)->name, json_pack(
			"{so so sI so so sb sb}",
			"before", series_json(&trials->series[figure][BEFORE]),
			"after", series_json(&trials->series[figure][AFTER]),
			"delta", (json_int_t)change.median,
			"low", has_enough(trials) ? json_integer(change.low) : json_null(),
			"high", has_enough(trials) ? json_integer(change.high) : json_null(),
			"clear", is_clear(trials, change), "inexact", trials->inexact[figure]));
	}
	return object;
}

void trials_free(struct trials *trials)
{
	for (int figure = 0; figure < NR_TRIAL_FIGURES; figure++)
		for (int side = 0; side < NR_SIDES; side++)
			vector_free(&trials->series[figure][side].values);
}
