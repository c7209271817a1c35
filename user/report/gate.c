// SPDX-License-Identifier: GPL-2.0
#include "report/gate.h"

#include "base/memory.h"
#include "base/message.h"
#include "report/spell.h"

/* Far above any figure, and small enough to add and subtract. */
#define INFINITE (INT64_MAX / 8)

/* What one run says of the metric. */
struct evidence {
	s64 low;
	s64 high;
	s64 usual;	/* the part of high - low that any run has, such as fault-around's */
	char *reason;	/* for the rest of it; else NULL */
};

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
		evidence.reason = xasprintf("in %s %s", diff->labels[side], inexact);
	return evidence;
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
static u64 head_start(const struct diff *diff, enum side side, u64 limit)
{
	const u64 *own = diff->sides[side].totals.values, *other = diff->sides[!side].totals.values;
	const struct metric *metric = diff->sides[side].metric;
	u64 more = own[FIELD_ALREADY_CACHED] - min(own[FIELD_ALREADY_CACHED],
						   other[FIELD_ALREADY_CACHED]);

	if ((was_cold(&diff->models[BEFORE]) && was_cold(&diff->models[AFTER])) ||
	    !metric_has_files(metric) || metric->fields & FIELD_BIT(FIELD_ALREADY_CACHED))
		return 0;
	if (metric->unit != UNIT_BYTES)
		limit = (other[FIELD_LOADED] + other[FIELD_ALREADY_CACHED]) / 10;
	return more > limit ? more : 0;
}

static bool has_head_start(const struct diff *diff, enum side side, u64 limit)
{
	u64 more = head_start(diff, side, limit);

	if (more)
		notice("--fail-above cannot decide: %s found %s more in the page cache than %s: record both with --cold",
		       diff->labels[side], format_size(more).text, diff->labels[!side]);
	return more;
}

static bool were_made_differently(const struct diff *diff)
{
	bool any = false;

	vector_for_each(difference, &diff->differences.list) {
		if (difference->forbids)
			notice("--fail-above cannot decide: the conditions differ (%s): record both in the same way",
			       difference->text);
		any |= difference->forbids;
	}
	return any;
}

static void explain_bounds(const struct metric *metric, const struct evidence evidence[NR_SIDES],
			   struct growth_bounds growth)
{
	const char *reason = evidence[AFTER].reason ?: evidence[BEFORE].reason;

	if (growth.most > INFINITE / 2)
		notice("--fail-above cannot decide: %s may have grown by any amount: %s: record it again",
		       metric->name, reason ?: "it has no upper bound");
	else
		notice("--fail-above cannot decide: %s may have grown by up to %s: %s", metric->name,
		       format_value(metric->unit, growth.most).text,
		       reason ?: "pagetrail cannot tell which of those pages or stacks count");
}

enum verdict gate_judge(const struct diff *diff, u64 limit)
{
	const struct metric *metric = diff->sides[AFTER].metric;
	struct evidence evidence[NR_SIDES];
	enum verdict verdict = VERDICT_UNDECIDED;
	struct growth_bounds growth;

	if (were_made_differently(diff))
		return VERDICT_UNDECIDED;
	evidence[BEFORE] = weigh(diff, BEFORE);
	evidence[AFTER] = weigh(diff, AFTER);
	growth = bound_growth(&evidence[BEFORE], &evidence[AFTER]);

	if (growth.least > capped(limit)) {
		if (!has_head_start(diff, BEFORE, limit))
			verdict = VERDICT_GREW;
	} else if (growth.most > min(capped(limit), INFINITE / 2)) {
		explain_bounds(metric, evidence, growth);
	} else if (!has_head_start(diff, AFTER, limit)) {
		verdict = VERDICT_PASSED;
	}
	if (verdict == VERDICT_GREW)
		notice("%s grew by %s%s, and --fail-above allows %s", metric->name,
		       growth.least < growth.most ? "at least " : "",
		       format_value(metric->unit, growth.least).text,
		       format_value(metric->unit, limit).text);
	free(evidence[BEFORE].reason);
	free(evidence[AFTER].reason);
	return verdict;
}
