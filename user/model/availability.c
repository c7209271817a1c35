// SPDX-License-Identifier: GPL-2.0
#include "model/availability.h"

#include <string.h>

static void add_caveat(struct model *model, const char *name, const char *reason)
{
	*vector_push(&model->unavailable) = (struct model_caveat){ name, reason };
}

static void mark_unavailable(struct model *model, u32 which, const char *reason)
{
	which &= model->fields & ~model->unavailable_fields;
	model->unavailable_fields |= which;
	for (int field = 0; field < NR_FIELDS; field++)
		if (which & FIELD_BIT(field))
			add_caveat(model, fields[field].name, reason);
}

/* For the sources that are not a whole session of the module's. */
static void limit_to_source(struct model *model, u32 seen)
{
	if (seen & SEEN_CPU && !(seen & SEEN_PAGE_CACHE))
		mark_unavailable(model, PAGE_CACHE_FIELDS | FAULT_FIELDS,
				 "a CPU recording has only samples: record without --cpu");
	if (seen & SEEN_HEAP && !(seen & (SEEN_PAGE_CACHE | SEEN_FAULTS)))
		mark_unavailable(model, PAGE_CACHE_FIELDS | FAULT_FIELDS,
				 "this recording has only the heap: load the module to record both");
	if (seen & SEEN_ONLY_ADDS)
		mark_unavailable(model, (PAGE_CACHE_FIELDS | FAULT_FIELDS) & ~FIELD_BIT(FIELD_LOADED),
				 "the imported capture has only adds to the page cache: use 'pagetrail record'");
	if (seen & SEEN_NO_MODULE) {
		mark_unavailable(model, REPLAYED_FIELDS & ~FIELD_BIT(FIELD_RELOADED),
				 "perf events do not show which pages are read or written: load the module");
		mark_unavailable(model, FIELD_BIT(FIELD_FAULT_WAIT),
				 "faults are not timed with perf events: load the module");
		mark_unavailable(model, FIELD_BIT(FIELD_READ_WAIT) | INITIAL_FIELDS,
				 "perf events do not show it: load the module");
		add_caveat(model, "crashes", "perf events do not show how a process ended: load the module");
		add_caveat(model, "readahead",
			   "with perf events, it counts under the fault or read that began it: load the module");
	}
	if (model->end_reason == END_RECOVERED && seen & SEEN_PAGE_CACHE)
		mark_unavailable(model, REPLAYED_FIELDS,
				 "reserved memory keeps only counters and the latest events");
}

/* A replay of some kinds of event leaves figures that mean nothing, and must yield no finding. */
static void clear_unavailable(struct model *model)
{
	vector_for_each(cell, &model->cells)
		for (int field = 0; field < NR_FIELDS; field++)
			if (model->unavailable_fields & FIELD_BIT(field))
				cell_add(cell, field, -cell_value(cell, field));
}

static bool was_running(const struct model *model)
{
	vector_for_each(condition, &model->conditions)
		if (condition->kind == CONDITION_TARGET && !strcmp(condition->text, "pid"))
			return true;
	return model_is_wide(model);
}

void availability_decide(struct model *model, u32 seen, bool has_initial, bool counters_only)
{
	/* These two kinds are null, with a reason, where they were not seen. */
	model->fields |= PAGE_CACHE_FIELDS | FAULT_FIELDS;
	for (int field = 0; field < NR_FIELDS; field++)
		if (fields[field].seen & seen)
			model->fields |= FIELD_BIT(field);
	if (seen & SEEN_PAGE_CACHE)
		model->fields |= FIELD_BIT(FIELD_READ_WAIT);
	if (has_initial || (seen & SEEN_NO_MODULE && (model->found == FOUND_RUNNING || was_running(model))))
		model->fields |= INITIAL_FIELDS;
	if (counters_only)
		model->fields &= ~(REPLAYED_FIELDS | ANON_FIELDS);

	limit_to_source(model, seen);
	if (!(seen & SEEN_PAGE_CACHE))
		mark_unavailable(model, PAGE_CACHE_FIELDS,
				 "this kernel has no tracepoints: 'pagetrail doctor' names the options");
	if (!(seen & SEEN_ACCESSES))
		mark_unavailable(model, FIELD_BIT(FIELD_UNUSED),
				 "without kprobes, any page may have been read unseen: build the kernel with CONFIG_KPROBES");
	if (!(seen & SEEN_FAULTS))
		mark_unavailable(model, FAULT_FIELDS, "faults were not recorded");
	if (!(seen & SEEN_FAULT_WAIT))
		mark_unavailable(model, FIELD_BIT(FIELD_FAULT_WAIT),
				 "this kernel reports a fault only after handling it");
	if (!(seen & SEEN_READ_WAIT) || model->end_reason == END_RECOVERED)
		mark_unavailable(model, FIELD_BIT(FIELD_READ_WAIT),
				 "it was not recorded: it needs this version's module, and a kernel with kprobes");
	clear_unavailable(model);
}
