// SPDX-License-Identifier: GPL-2.0
/* From a snapshot to the records that every source shares. */
#include "source/flight/convert.h"

#include <string.h>

#include "base/memory.h"
#include "source/flight/remount.h"
#include "source/module/translate.h"

struct converter {
	const struct snapshot *snapshot;
	struct record_sink *sink;
	struct remount remount;
	u64 time_ns;		/* of the latest record */
};

static int put(struct converter *converter, struct record record)
{
	record.time_ns = converter->time_ns;
	return converter->sink->put(converter->sink, &record);
}

static int put_info(struct converter *converter)
{
	const struct pagetrail_snapshot *header = &converter->snapshot->header;
	const struct pagetrail_info module = { .features = header->features };
	const u64 duration_ns = header->time_ns - header->start_ns;
	AUTO_FREE char *pid = xasprintf("pid %d", header->target_pid);

	return put(converter, (struct record){
		.type = RECORD_INFO,
		.info = {
			.seen = translate_features(&module),
			.page_size = header->page_size,
			.pid = max(header->target_pid, 0),
			.wall_ns = header->wall_ns - min(header->wall_ns, duration_ns),
			.machine = header->machine,
			.kernel = header->release,
			.command = *header->command ? header->command : pid,
		},
	});
}

static int put_target(struct converter *converter)
{
	const struct pagetrail_snapshot *header = &converter->snapshot->header;

	if (header->found == PAGETRAIL_FOUND_NOT)
		return 0;
	return put(converter, (struct record){
		.type = RECORD_TARGET,
		.target = {
			.pid = max(header->target_pid, 0),
			.found = header->found,
			.start_ns = header->start_ns,
		},
	});
}

static int put_name(struct converter *converter, const struct snapshot_file *row)
{
	struct record record = { .type = RECORD_FILE };
	AUTO_FREE char *name = remount_name(&converter->remount, &row->file, row->path, &record.file);

	record.file.id = row->id;
	record.file.path = name;
	return put(converter, record);
}

static int put_counters(struct converter *converter, const struct snapshot_file *row)
{
	return put(converter, (struct record){
		.type = RECORD_COUNTERS,
		.counters = {
			.file = row->id,
			.loaded_pages = row->file.loaded_pages,
			.evicted_pages = row->file.evicted_pages,
			.cached_pages = row->file.cached_pages,
			.major_faults = row->file.major_faults,
			.minor_faults = row->file.minor_faults,
			.fault_wait_ns = row->file.fault_wait_ns,
		},
	});
}

static int for_each_file(struct converter *converter,
			 int (*put_one)(struct converter *, const struct snapshot_file *))
{
	const struct snapshot *snapshot = converter->snapshot;

	if (put_one(converter, &(struct snapshot_file){ PAGETRAIL_FILE_OTHER, snapshot->header.other, "" }))
		return -1;
	vector_for_each(row, &snapshot->files)
		if (put_one(converter, row))
			return -1;
	return 0;
}

static int put_thread(struct converter *converter, const struct pagetrail_snapshot_event *saved)
{
	return put(converter, (struct record){
		.type = RECORD_THREAD,
		.thread = {
			.pid = saved->event.header.pid,
			.tid = saved->event.header.tid,
			.name = saved->comm,
		},
	});
}

static int put_events(struct converter *converter)
{
	const struct snapshot *snapshot = converter->snapshot;
	const struct pagetrail_snapshot_event *named = NULL;

	vector_for_each(saved, &snapshot->events) {
		struct record record;

		if (!translate_record(&saved->event.header, 0, &record))
			continue;
		record.event.flags &= EVENT_MAJOR | EVENT_POPULATED;
		if (!snapshot_find_file(snapshot, record.event.file))
			record.event.file = PAGETRAIL_FILE_OTHER;
		converter->time_ns = max(converter->time_ns,
					 min(record.time_ns, snapshot->header.time_ns));

		if (*saved->comm && (!named || named->event.header.tid != saved->event.header.tid ||
				     strcmp(named->comm, saved->comm) != 0)) {
			named = saved;
			if (put_thread(converter, saved))
				return -1;
		}
		if (put(converter, record))
			return -1;
	}
	return 0;
}

/* What the session's rings lost is left out, as no event here came through them. */
static int put_totals(struct converter *converter)
{
	const struct pagetrail_status *status = &converter->snapshot->header.status;

	return put(converter, (struct record){
		.type = RECORD_TOTALS,
		.totals = {
			.other_faults = status->other_faults,
			.unresolved_faults = status->unresolved_faults,
			.untracked_pages = status->untracked_pages,
			.untracked_processes = status->untracked_processes,
			.late_cpus = status->late_cpus,
		},
	});
}

static int put_all(struct converter *converter)
{
	const struct snapshot *snapshot = converter->snapshot;

	converter->time_ns = snapshot->header.start_ns;
	if (put_info(converter) || put_target(converter) || for_each_file(converter, put_name) ||
	    put_events(converter))
		return -1;
	converter->time_ns = snapshot->header.time_ns;
	if (for_each_file(converter, put_counters) || put_totals(converter))
		return -1;
	return put(converter, (struct record){
		.type = RECORD_END,
		.end = { .reason = END_RECOVERED, .flags = snapshot->other_is_damaged ? END_TORN : 0 },
	});
}

int snapshot_convert(const struct snapshot *snapshot, struct record_sink *sink)
{
	struct converter converter = { .snapshot = snapshot, .sink = sink };
	int result;

	remount_init(&converter.remount, snapshot);
	result = put_all(&converter);
	remount_deinit(&converter.remount);
	return result;
}
