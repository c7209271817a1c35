// SPDX-License-Identifier: GPL-2.0
#include "report/gate.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/strbuf.h"
#include "report/spell.h"

/* Far above any figure, and small enough to add and subtract. */
#define INFINITE (INT64_MAX / 8)

struct growth_bounds {
	s64 least;
	s64 most;
};

static s64 capped(u64 value)
{
	return (s64)min(value, (u64)INFINITE);
}

static s64 usual_uncertainty(const struct selection *selection)
{
	const struct metric *metric = selection->metric, maybe = metric_maybe(metric);
	u64 sum = 0;

	vector_for_each(cell, &selection->cells)
		if ((*cell)->file != NO_ID &&
		    !(selection->inexact[(*cell)->file].fields & metric->fields))
			sum += cell_weight(*cell, &maybe);
	return capped(sum);
}

/* With --dsos: the stacks that stop early, and may have gone on into one of those libraries. */
static s64 truncated_outside(const struct selection *selection)
{
	const struct model *model = selection->model;
	u64 sum = 0;

	vector_for_each(cell, &model->cells)
		if (selection->stacks && !selection->stacks[cell->stack] &&
		    selection_has_file(selection, finest_file(cell)) &&
		    stack_root(model, cell->stack)->kind == FRAME_TRUNCATED)
			sum += cell_weight(cell, selection->metric);
	return capped(sum);
}

/* Whether it loaded, in its last step, at more than a quarter of its average rate. */
static bool was_still_loading(const struct model *model)
{
	u64 all = 0, last = 0;

	vector_for_each(change, &model->changes) {
		all += change->loaded;
		if (change->step + 1 == model->nr_steps)
			last += change->loaded;
	}
	return last && last > all / model->nr_steps / 4;
}

static char *explain_death(const struct model *model, const struct model *other)
{
	vector_for_each(crash, &model->crashes) {
		AUTO_FREE char *how = crash_describe(crash);

		/* Programs end their helpers with signals as a matter of course. */
		if (crash->kind != DEATH_SIGNAL ||
		    (crash->pid == model->pid && model->exit_status != other->exit_status))
			return xasprintf("pid %u died (%s)", crash->pid, how);
	}
	if (model->has_exit_status && model->exit_status >> 8 &&
	    model->exit_status != other->exit_status)
		return xasprintf("the target failed with exit status %u", model->exit_status >> 8);
	return NULL;
}

/*
 * Why the recording may lack a part of the run, or NULL.  An app or a service never
 * exits, so two that were ended in the same way count as whole once they are quiet.
 */
static char *explain_early_end(const struct model *model, const struct model *other)
{
	const char *end = end_reason_names[model->end_reason];
	char *death = explain_death(model, other);

	if (death || model->end_reason == END_TARGET_EXITED || model->end_reason == END_IMPORTED)
		return death;
	if (model->end_reason != other->end_reason)
		return xasprintf("the recording ended (%s) while the target still ran", end);
	if (model->duration_ns < other->duration_ns - other->duration_ns / GATE_STEPS)
		return xasprintf("the recording ended (%s) sooner than the other", end);
	if (was_still_loading(model))
		return xasprintf("the recording ended (%s) while the target was still loading", end);
	return NULL;
}

static struct evidence weigh(const struct diff *diff, enum side side)
{
	const struct selection *selection = &diff->sides[side];
	const struct metric *metric = selection->metric;
	struct bounds bounds = figures_bounds(&selection->totals, selection->model, metric);
	const char *inexact = figures_inexact(&selection->totals, selection->model, metric);
	AUTO_FREE char *early = explain_early_end(diff->originals[side], diff->originals[!side]);
	s64 truncated = truncated_outside(selection);
	struct evidence evidence = {
		.low = capped(bounds.low),
		.high = capped(bounds.high) + truncated,
		.usual = usual_uncertainty(selection) + truncated,
	};

	if (early || (inexact && bounds.low == bounds.high)) {
		evidence.high = INFINITE;
		if (!early || fields[__builtin_ctz(metric->fields)].can_fall)
			evidence.low = evidence.usual = 0;
	}
	/* A cut recording has its own, better, words. */
	if (early && bounds.high != UNBOUNDED)
		inexact = early;
	if (inexact)
		evidence.reason = xasprintf("in %s %s%s", diff->labels[side],
					    inexact == selection->totals.inexact.reason ? "a file is uncertain: " : "",
					    inexact);
	return evidence;
}

static struct evidence weigh_elapsed(const struct diff *diff, enum side side)
{
	AUTO_FREE char *death = explain_death(diff->originals[side], diff->originals[!side]);
	u64 elapsed_ns;

	if (trial_elapsed(diff->originals[side], &elapsed_ns) && !death)
		return (struct evidence){ .low = capped(elapsed_ns), .high = capped(elapsed_ns) };
	return (struct evidence){
		.low = capped(elapsed_ns),
		.high = INFINITE,
		.reason = xasprintf("in %s %s", diff->labels[side],
				    death ?: "the target did not exit while it was recorded"),
	};
}

static struct evidence weigh_main_wait(const struct diff *diff, enum side side)
{
	const struct model *model = diff->originals[side];
	AUTO_FREE char *early = explain_early_end(model, diff->originals[!side]);
	const struct metric waits = { .fields = WAIT_FIELDS };
	const char *doubt;
	u64 wait_ns;

	if (!trial_main_wait(model, &wait_ns))
		doubt = "the waits of a main thread were not timed in both faults and reads";
	else if (model->lost_records)
		doubt = "some events were lost";
	else
		doubt = early ?: figures_inexact(&diff->sides[side].totals, diff->sides[side].model, &waits);
	return (struct evidence){
		.low = capped(wait_ns),
		.high = doubt ? INFINITE : capped(wait_ns),
		.reason = doubt ? xasprintf("in %s %s", diff->labels[side], doubt) : NULL,
	};
}

/*
 * A quarter to a half of mapped pages are maybe-used in every run, so the plain bounds of
 * two equal runs overlap widely.  That usual part is taken to go the same way in both:
 * all out, or all in.  What was lost is taken at its worst.
 */
static struct growth_bounds bound_growth(const struct evidence *before,
					 const struct evidence *after)
{
	s64 usual = after->usual - before->usual;

	return (struct growth_bounds){
		.least = after->low - (before->high - before->usual) + min(usual, 0),
		.most = after->high - after->usual - before->low + max(usual, 0),
	};
}

static bool was_cold(const struct model *model)
{
	const struct record_condition *cold = condition_find(model, CONDITION_COLD);

	return cold && cold->value;
}

/*
 * Without --cold, the figures depend on what the cache happened to hold.  Returns
 * how much more of what it used @side found there than the other, if that matters.
 */
static u64 head_start(const struct gate *gate, const struct diff *diff, enum side side)
{
	const u64 *own = diff->sides[side].totals.values, *other = diff->sides[!side].totals.values;
	const struct metric *metric = diff->sides[side].metric;
	u64 more = own[FIELD_ALREADY_CACHED] - min(own[FIELD_ALREADY_CACHED],
						   other[FIELD_ALREADY_CACHED]);
	u64 limit = gate->limit;

	if ((was_cold(&diff->models[BEFORE]) && was_cold(&diff->models[AFTER])) ||
	    !metric_has_files(metric) || metric->fields & FIELD_BIT(FIELD_ALREADY_CACHED))
		return 0;
	if (gate->unit != UNIT_BYTES)
		limit = (other[FIELD_LOADED] + other[FIELD_ALREADY_CACHED]) / 10;
	return more > limit ? more : 0;
}

static char *describe_mismatch(const struct diff *diff)
{
	struct strbuf text = {};

	vector_for_each(difference, &diff->differences.list)
		if (difference->forbids)
			strbuf_join(&text, "; ", difference->text);
	return text.bytes.size ? strbuf_take(&text) : NULL;
}

void gate_add(struct gate *gate, const struct diff *diff, enum side side)
{
	const struct metric *metric = diff->sides[side].metric;
	u64 more;

	gate->name = gate->figure == TRIAL_METRIC ? metric->name : trial_figure_name(gate->figure);
	gate->unit = gate->figure == TRIAL_METRIC ? metric->unit : UNIT_NANOSECONDS;
	*vector_push(&gate->runs[side]) = gate->figure == TRIAL_ELAPSED ? weigh_elapsed(diff, side) :
					  gate->figure == TRIAL_MAIN_WAIT ? weigh_main_wait(diff, side) :
					  weigh(diff, side);
	gate->mismatch = gate->mismatch ?: describe_mismatch(diff);
	more = head_start(gate, diff, side);
	if (more && !gate->head_starts[side])
		gate->head_starts[side] = xasprintf("%s found %s more in the page cache than %s",
						    diff->labels[side], format_size(more).text,
						    diff->labels[!side]);
}

/* The ranks let a few runs be outliers, but not a run whose figure has no upper bound. */
static struct growth_bounds bound_all_growth(const struct gate *gate)
{
	size_t nr_before = gate->runs[BEFORE].count, nr_after = gate->runs[AFTER].count;
	struct series least = {}, most = {};
	struct growth_bounds growth;

	vector_for_each(before, &gate->runs[BEFORE]) {
		vector_for_each(after, &gate->runs[AFTER]) {
			growth = bound_growth(before, after);
			*vector_push(&least.values) = growth.least;
			*vector_push(&most.values) = growth.most;
		}
	}
	growth.least = spread_of_differences(&least, nr_before, nr_after).low;
	growth.most = spread_of(&most).high;
	if (growth.most <= INFINITE / 2)
		growth.most = spread_of_differences(&most, nr_before, nr_after).high;
	vector_free(&least.values);
	vector_free(&most.values);
	return growth;
}

static const char *first_reason(const struct gate *gate)
{
	for (int side = AFTER; side >= BEFORE; side--)
		vector_for_each(evidence, &gate->runs[side])
			if (evidence->reason)
				return evidence->reason;
	return NULL;
}

static void explain_bounds(const struct gate *gate, struct growth_bounds growth)
{
	const char *usual = gate->runs[BEFORE].count + gate->runs[AFTER].count > NR_SIDES ?
			    "the runs spread too widely: record more of them, or allow more" :
			    "pagetrail cannot tell which of those pages or stacks count";

	if (growth.most > INFINITE / 2)
		notice("--fail-above cannot decide: %s may have grown by any amount: %s: record it again",
		       gate->name, first_reason(gate) ?: "it has no upper bound");
	else
		notice("--fail-above cannot decide: %s may have grown by up to %s: %s", gate->name,
		       format_value(gate->unit, growth.most).text, first_reason(gate) ?: usual);
}

static bool has_head_start(const struct gate *gate, enum side side)
{
	if (gate->head_starts[side])
		notice("--fail-above cannot decide: %s: record both with --cold", gate->head_starts[side]);
	return gate->head_starts[side];
}

enum verdict gate_judge(const struct gate *gate)
{
	struct growth_bounds growth = bound_all_growth(gate);
	s64 limit = min(capped(gate->limit), INFINITE / 2);

	if (gate->mismatch) {
		notice("--fail-above cannot decide: the conditions differ (%s): record both in the same way",
		       gate->mismatch);
		return VERDICT_UNDECIDED;
	}
	if (gate->figure != TRIAL_METRIC &&
	    !spread_has_enough(gate->runs[BEFORE].count, gate->runs[AFTER].count)) {
		notice("--fail-above cannot decide: so few runs cannot tell a change in time from chance: record each side with --repeat %d or more",
		       FEWEST_RUNS);
		return VERDICT_UNDECIDED;
	}
	if (growth.most <= limit)
		return has_head_start(gate, AFTER) ? VERDICT_UNDECIDED : VERDICT_PASSED;
	if (growth.least <= limit) {
		explain_bounds(gate, growth);
		return VERDICT_UNDECIDED;
	}
	if (has_head_start(gate, BEFORE))
		return VERDICT_UNDECIDED;
	notice("%s grew by %s%s, and --fail-above allows %s", gate->name,
	       growth.least < growth.most ? "at least " : "",
	       format_value(gate->unit, growth.least).text, format_value(gate->unit, gate->limit).text);
	return VERDICT_GREW;
}

void gate_free(struct gate *gate)
{
	for (int side = 0; side < NR_SIDES; side++) {
		vector_for_each(evidence, &gate->runs[side])
			free(evidence->reason);
		vector_free(&gate->runs[side]);
		free(gate->head_starts[side]);
	}
	free(gate->mismatch);
}
