// SPDX-License-Identifier: GPL-2.0
#include "source/import/inventory.h"

#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "source/import/features.h"
#include "source/perf/files.h"

#define MAX_NAMED_EVENTS	16

static void note_mapping(struct inventory *inventory, const struct perf_record *record)
{
	const struct perf_mapping *mapping = &record->mapping;

	if (perf_in_user_mode(record)) {
		if (mapping->start <= INT64_MAX)
			inventory->highest_address = max(inventory->highest_address, mapping->start);
		/* An entry of an archive is not the file that has those numbers. */
		if (mapping->inode.number && !perf_is_anonymous(mapping->path) &&
		    !strstr(mapping->path, ENTRY_MARK))
			inode_table_add(&inventory->mapped, &mapping->inode, mapping->path, 0);
	} else if (!strncmp(mapping->path, PERF_KERNEL_PATH, strlen(PERF_KERNEL_PATH)) &&
		   !inventory->anchor_name) {
		/* "[kernel.kallsyms]_text", with that symbol's address as the offset. */
		inventory->anchor_name = xasprintf("%.64s", mapping->path + strlen(PERF_KERNEL_PATH));
		inventory->anchor_address = mapping->offset ?: mapping->start;
	}
}

static void note_sample(struct inventory *inventory, const struct perf_record *record, u32 event)
{
	const struct perf_sample *sample = &record->sample;
	struct cursor counts = cursor_over(sample->counts.data, sample->counts.size);
	u64 id, total;

	vector_grow(&inventory->events, inventory->data->events.count);
	inventory->events.items[event].has_samples = true;
	inventory->events.items[event].lacks_fields |= !sample->raw.size;
	while (perf_next_count(&inventory->data->events.items[event], &counts, &id, &total)) {
		u32 member = perf_data_event(inventory->data, id);

		if (member != NO_ID)
			inventory->events.items[member].has_counts = true;
	}
	inventory->has_stacks |= sample->chain.size || sample->stack.size;
	inventory->has_branches |= sample->branches.size && !sample->branches_are_calls;
	inventory->has_kernel_frames |= perf_in_kernel_mode(record);
	if (!inventory->nr_samples++ || record->time_ns < inventory->first_ns) {
		inventory->first_ns = record->time_ns;
		inventory->pid = record->pid;
	}
}

static int note_record(struct perf_visitor *visitor, const struct perf_record *record, u32 event)
{
	struct inventory *inventory = container_of(visitor, struct inventory, visitor);

	if (record->type == PERF_KIND_SAMPLE)
		note_sample(inventory, record, event);
	else if (record->type == PERF_KIND_MMAP)
		note_mapping(inventory, record);
	else if (record->type == PERF_KIND_LOST)
		inventory->lost += record->lost;
	else if (record->type == PERF_KIND_LOST_SAMPLES)
		inventory->lost_by_event += record->lost;
	inventory->has_processor_trace |= record->type == PERF_KIND_AUX;
	inventory->was_throttled |= record->type == PERF_KIND_THROTTLE;
	return 0;
}

static bool is_wanted(const struct inventory_event *event)
{
	return event->wanted;
}

static bool has_figures(const struct inventory_event *event)
{
	return event->has_samples || event->has_counts;
}

static bool is_left_out(const struct inventory_event *event)
{
	return has_figures(event) && !event->wanted;
}

/* One event can be there many times, as for each kind of core. */
static char *list_names(const struct inventory *inventory, bool (*include)(const struct inventory_event *event))
{
	CLEANUP(index_free) struct index seen = {};
	char *names = xstrdup("");

	vector_for_each(event, &inventory->events) {
		AUTO_FREE char *so_far = NULL;
		bool added;

		if (!include(event) ||
		    index_add(&seen, event->name, strlen(event->name), &added) >= MAX_NAMED_EVENTS || !added)
			continue;
		so_far = names;
		names = xasprintf("%s%s%s", so_far, *so_far ? ", " : "", event->name);
	}
	return names;
}

char *inventory_wanted_names(const struct inventory *inventory)
{
	return list_names(inventory, is_wanted);
}

static bool tells_loads(const struct inventory *inventory, const struct inventory_event *event)
{
	const struct perf_attr *attr = &inventory->data->events.items[event - inventory->events.items];

	return inventory->filemap.present && attr->type == PERF_EVENT_TRACEPOINT &&
	       attr->config == inventory->filemap.id && !event->lacks_fields &&
	       (event->has_samples || !event->has_counts);
}

static int choose_events(struct inventory *inventory, const char *name)
{
	AUTO_FREE char *names = NULL;
	bool found = false, loads = false;

	vector_for_each(event, &inventory->events)
		loads |= tells_loads(inventory, event) && (!name || !strcmp(name, FILEMAP_EVENT));
	vector_for_each(event, &inventory->events) {
		if (loads)
			event->wanted = tells_loads(inventory, event);
		else
			event->wanted = name ? !strcmp(name, event->name) : event->has_samples;
		found |= event->wanted;
	}
	inventory->filemap.present = loads;
	if (found || !name)
		return 0;
	names = list_names(inventory, has_figures);
	return fail("--event: %s has no event %s: choose one of those that it has (%s)",
		    inventory->data->path, name, *names ? names : "none");
}

int inventory_take(struct inventory *inventory, struct perf_data *data, const char *event)
{
	struct bytes tracing;

	*inventory = (struct inventory){ .visitor.record = note_record, .data = data };
	if (perf_data_scan(data, &inventory->visitor))
		return -1;
	if (!data->events.count)
		return perf_data_damaged(data, "list of events");
	tracing = perf_data_feature(data, PERF_FEATURE_TRACING_DATA);
	if (tracing.size && !filemap_format_read(&inventory->filemap, tracing))
		return perf_data_damaged(data, "description of tracepoints");

	vector_grow(&inventory->events, data->events.count);
	for (u32 i = 0; i < data->events.count; i++) {
		const struct perf_attr *attr = &data->events.items[i];
		bool is_filemap = inventory->filemap.present && attr->type == PERF_EVENT_TRACEPOINT &&
				  attr->config == inventory->filemap.id;

		inventory->events.items[i].name =
			is_filemap ? xstrdup(FILEMAP_EVENT) : perf_feature_event_name(data, i);
	}
	return choose_events(inventory, event);
}

static void advise_on_events(const struct inventory *inventory, bool event_was_named)
{
	AUTO_FREE char *wanted = inventory_wanted_names(inventory);
	AUTO_FREE char *others = list_names(inventory, is_left_out);
	const char *path = inventory->data->path;

	if (strstr(wanted, ", "))
		notice("%s has several events (%s), and cpu adds up their periods: choose one with --event",
		       path, wanted);
	if (*others && !event_was_named)
		notice("%s also has figures for %s, which are left out: choose one with --event", path,
		       others);
	if (!inventory->filemap.present && strstr(wanted, FILEMAP_EVENT))
		notice("%s has " FILEMAP_EVENT " without its files and sizes, so cpu only counts those events: %s",
		       path, inventory->data->is_simpleperf ?
		       "simpleperf records them only as root, so run 'adb root' and record again" :
		       "record it again, as root and with tracefs mounted");
}

void inventory_advise(const struct inventory *inventory, bool event_was_named)
{
	const char *path = inventory->data->path;

	advise_on_events(inventory, event_was_named);
	if (inventory->has_processor_trace)
		notice("%s has a processor trace (Intel PT, ETM or the like), which is left out: decode it with the tool that recorded it",
		       path);
	else if (!inventory->nr_samples)
		notice("%s has no samples: check that its target ran while it was recorded", path);
	if (inventory->has_branches)
		notice("%s has branch records, which are left out: only those of --call-graph lbr are call stacks",
		       path);
	if (perf_feature_has_off_cpu(inventory->data))
		notice("%s has the time that threads spent off the CPU, which is left out: read that with simpleperf",
		       path);
	if (inventory->was_throttled && !inventory->filemap.present)
		notice("warning: the kernel paused the sampling of %s to limit its cost, so cpu is too low: record at a lower frequency",
		       path);
	if (inventory->filemap.present && inventory->nr_samples && !inventory->has_stacks)
		notice("%s has no call stacks, so it cannot tell which code loaded what: record it with -g",
		       path);
}

void inventory_deinit(struct inventory *inventory)
{
	vector_for_each(event, &inventory->events)
		free(event->name);
	vector_free(&inventory->events);
	inode_table_free(&inventory->mapped);
	free(inventory->anchor_name);
}
