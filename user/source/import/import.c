// SPDX-License-Identifier: GPL-2.0
#include "source/import/import.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/text_file.h"
#include "base/units.h"
#include "source/import/features.h"
#include "source/import/inventory.h"
#include "source/perf/causes.h"
#include "source/perf/queue.h"
#include "source/perf/translate.h"

#define MAX_QUEUE_SIZE		(48U << 20)
#define MAX_MAPPINGS		(1U << 23)
/* Only a tracepoint's description tells the real one, and only its samples need it. */
#define ASSUMED_PAGE_SIZE	4096

struct import {
	struct perf_visitor visitor;
	const struct source_options *options;
	struct perf_data data;
	struct inventory inventory;
	struct inode_table table;
	struct perf_names names;
	struct perf_translator translator;
	struct perf_causes causes;
	u64 nr_skipped_adds;
	u32 nr_unnamed;		/* loaded files with no path */

	struct index counters;
	VECTOR(u64) totals;	/* the latest that a sample gave for each of those */

	struct perf_queue queue;
	u64 latest_ns;
	u64 complete_ns;	/* no later round brings anything earlier */
	u64 forced_ns;		/* of the latest record that left the queue for lack of room */
	bool out_of_order;
};

static struct import *import_of(struct perf_visitor *visitor)
{
	return container_of(visitor, struct import, visitor);
}

/* perf stores none, but if it ran in this boot /proc/kallsyms has them. */
static void read_running_kernel(struct import *import)
{
	const char *recorded = perf_feature_text(&import->data, PERF_FEATURE_RELEASE);
	AUTO_FREE char *line = xasprintf("%s\n", recorded);
	CLEANUP(buffer_free) struct buffer release = {};
	const struct inventory *inventory = &import->inventory;

	if (!inventory->has_kernel_frames || !inventory->anchor_address ||
	    text_file_read("/proc/sys/kernel/osrelease", SIZE_MAX, &release) ||
	    strcmp((char *)release.data, line))
		return;
	perf_names_read_running_kernel(&import->names);
	if (perf_names_kernel_address(&import->names, inventory->anchor_name) != inventory->anchor_address)
		import->names.kernel.count = 0;
}

static int read_names(struct import *import)
{
	const struct perf_data *data = &import->data;
	struct perf_names *names = &import->names;

	if (!perf_names_read_build_ids(names, perf_data_feature(data, PERF_FEATURE_BUILD_IDS)))
		return perf_data_damaged(data, "build ids");
	if (!perf_names_read_files(names, perf_data_feature(data, PERF_FEATURE_FILES)) ||
	    !perf_names_read_file_messages(names, perf_data_feature(data, PERF_FEATURE_FILE_MESSAGES)))
		return perf_data_damaged(data, "symbols");
	perf_names_read_kallsyms(names, (struct bytes){ data->kallsyms.data, data->kallsyms.size });
	if (!names->kernel.count)
		read_running_kernel(import);
	perf_names_sort(names);
	return 0;
}

static int put(struct import *import, struct record *record)
{
	record->time_ns = import->translator.time_ns;
	return import->translator.sink->put(import->translator.sink, record);
}

static int put_info(struct import *import)
{
	const char *machine = perf_feature_text(&import->data, PERF_FEATURE_MACHINE);
	AUTO_FREE char *command = perf_feature_command(&import->data);
	const struct inventory *inventory = &import->inventory;
	AUTO_FREE char *events = inventory_wanted_names(inventory);
	bool filemap = inventory->filemap.present;

	import->translator.time_ns = inventory->first_ns;
	return put(import, &(struct record){
		.type = RECORD_INFO,
		.info = {
			.raw = true,
			.seen = (filemap ? SEEN_PAGE_CACHE | SEEN_ONLY_ADDS : SEEN_CPU) |
				(inventory->has_kernel_frames ? SEEN_KERNEL_STACKS : 0) |
				(import->names.kernel.count ? SEEN_KERNEL_NAMES : 0),
			.page_size = inventory->filemap.page_size ?: ASSUMED_PAGE_SIZE,
			.pid = inventory->pid,
			.wall_ns = perf_feature_wall_ns(&import->data, inventory->first_ns),
			.pointer_auth_mask = perf_pointer_auth_mask(machine, inventory->highest_address),
			.anchor_address = inventory->anchor_address,
			.anchor_name = inventory->anchor_name ?: "",
			.machine = machine,
			.kernel = perf_feature_text(&import->data, PERF_FEATURE_RELEASE),
			.command = command,
			.event = events,
		},
	});
}

static void name_loaded(struct import *import, const struct perf_inode *inode, struct perf_file *file)
{
	const struct inode_row *row = inode_table_find(&import->table, inode) ?:
				      inode_table_find(&import->inventory.mapped, inode);

	import->nr_unnamed += !row;
	if (!row)
		return;
	perf_files_name(&import->translator.files, file, row->path);
	file->record.size = row->size;
}

static int translate_add(struct import *import, const struct perf_record *sample)
{
	struct perf_translator *translator = &import->translator;
	struct filemap_folio folio;
	struct perf_file *file;
	struct record event;

	if (!filemap_folio_read(&import->inventory.filemap, sample->sample.raw, &folio))
		return perf_data_damaged(&import->data, "filemap events");
	import->nr_skipped_adds += max(sample->sample.period, 1) - 1;
	file = perf_files_loaded(&translator->files, &folio.inode);
	if (!file->written)
		name_loaded(import, &folio.inode, file);
	event = filemap_add_event(file->record.id, &folio);
	event.event.cause = perf_cause(&import->causes, &import->names, RECORD_ADD, sample->sample.chain);
	return perf_translate_file(translator, event.event.file) ?:
	       perf_translate_event(translator, sample, &event);
}

static int translate(struct import *import, const struct perf_record *record)
{
	if (import->translator.nr_mappings > MAX_MAPPINGS)
		return fail("%s has more than %s mappings, counting inherited ones: record fewer processes",
			    import->data.path, format_count(MAX_MAPPINGS).text);
	if (record->type != PERF_KIND_SAMPLE)
		return perf_translate_change(&import->translator, record);
	return import->inventory.filemap.present ? translate_add(import, record) :
						perf_translate_sample(&import->translator, record);
}

static int translate_queued(struct import *import, u64 latest_ns, size_t size_to_keep)
{
	while (import->queue.size > size_to_keep) {
		AUTO_FREE struct perf_record *record = perf_queue_take(&import->queue, latest_ns);

		if (!record)
			break;
		if (size_to_keep)
			import->forced_ns = record->time_ns;
		if (translate(import, record))
			return -1;
	}
	return 0;
}

/* simpleperf has put its records in order, and perf has copied them from one CPU after another. */
static int take_in_order(struct import *import, const struct perf_record *record)
{
	if (import->data.is_simpleperf || !record->time_ns)
		return translate(import, record);
	perf_queue_add(&import->queue, record);
	import->latest_ns = max(import->latest_ns, record->time_ns);
	import->out_of_order |= record->time_ns < import->forced_ns;
	return translate_queued(import, UINT64_MAX, MAX_QUEUE_SIZE);
}

/* An inherited event counts each thread by itself, under one id. */
static u64 count_since_last(struct import *import, u64 id, u32 tid, u64 total)
{
	const u64 key[] = { id, tid };
	u32 number = index_add(&import->counters, key, sizeof(key), NULL);
	u64 *last = vector_at(&import->totals, number), before = *last;

	*last = total;
	return total >= before ? total - before : total;
}

/* A sample that has its group's totals stands for all that each has counted since the last. */
static int take_counts(struct import *import, struct perf_record record, u32 event)
{
	struct cursor counts = cursor_over(record.sample.counts.data, record.sample.counts.size);
	const struct perf_attr *attr = &import->data.events.items[event];
	u64 id, total;

	while (perf_next_count(attr, &counts, &id, &total)) {
		u32 member = perf_data_event(&import->data, id);

		if (member == NO_ID || !import->inventory.events.items[member].wanted ||
		    (import->inventory.filemap.present && member != event))
			continue;
		record.sample.period = count_since_last(import, id, attr->inherited ? record.tid : 0, total);
		if (record.sample.period && take_in_order(import, &record))
			return -1;
	}
	return 0;
}

static int take_record(struct perf_visitor *visitor, const struct perf_record *record, u32 event)
{
	struct import *import = import_of(visitor);
	const struct inventory_event *known = &import->inventory.events.items[event];

	if (record->type != PERF_KIND_SAMPLE)
		return take_in_order(import, record);
	if (record->sample.counts.size && known->has_counts)
		return take_counts(import, *record, event);
	return known->wanted ? take_in_order(import, record) : 0;
}

static int end_round(struct perf_visitor *visitor)
{
	struct import *import = import_of(visitor);
	u64 complete_ns = import->complete_ns;

	import->complete_ns = import->latest_ns;
	return translate_queued(import, complete_ns, 0);
}

static void advise(const struct import *import)
{
	const char *path = import->data.path;

	inventory_advise(&import->inventory, import->options->event);
	if (import->out_of_order)
		notice("warning: %s has more than %s of records out of order, so some frames may be unknown or misnamed: record it with a smaller -m",
		       path, format_size(MAX_QUEUE_SIZE).text);
	if (import->nr_unnamed && !import->options->inode_file)
		notice("%s has no paths for %s of its files, which are shown as dev_inode: name them with --inode-file",
		       path, format_count(import->nr_unnamed).text);
}

static int convert(struct import *import)
{
	struct perf_stacks *stacks = &import->translator.stacks;
	const struct inventory *inventory = &import->inventory;
	struct perf_data *data = &import->data;

	if (inventory_take(&import->inventory, data, import->options->event) || read_names(import))
		return -1;
	stacks->family = perf_family_of(perf_feature_text(data, PERF_FEATURE_MACHINE));
	stacks->calls_not_returns = data->is_simpleperf;
	if (put_info(import) || perf_data_replay(data, &import->visitor) ||
	    translate_queued(import, UINT64_MAX, 0))
		return -1;
	advise(import);
	return put(import, &(struct record){
		.type = RECORD_TOTALS,
		.totals.lost_samples = perf_feature_lost(data, max(inventory->lost, inventory->lost_by_event)) +
				       import->nr_skipped_adds,
	}) ?: put(import, &(struct record){ .type = RECORD_END, .end.reason = END_IMPORTED });
}

int import_file(FILE *file, const struct source_options *options, struct record_sink *sink)
{
	AUTO_FREE struct import *import = xcalloc(1, sizeof(*import));
	int error = 0;

	import->visitor = (struct perf_visitor){ take_record, end_round };
	import->options = options;
	perf_translator_init(&import->translator, sink, &import->names, "");
	if ((options->inode_file && inode_table_read(&import->table, options->inode_file)) ||
	    perf_data_open(&import->data, options->input, file) || convert(import))
		error = -1;
	perf_queue_free(&import->queue);
	vector_free(&import->totals);
	index_free(&import->counters);
	perf_translator_deinit(&import->translator);
	perf_causes_free(&import->causes);
	perf_names_free(&import->names);
	inode_table_free(&import->table);
	inventory_deinit(&import->inventory);
	perf_data_close(&import->data);
	return error;
}

static FILE *open_capture(const char *path)
{
	struct stat status;
	int fd = open_regular(path, &status);

	return fd < 0 ? NULL : fdopen(fd, "rb");
}

static int import_drain(struct source *source)
{
	const char *path = source->options->input;
	FILE *file = open_capture(path);
	int error;

	if (!file)
		return fail("cannot open %s: %s: name a capture that can be read", path, strerror(errno));
	error = import_file(file, source->options, source->sink);
	fclose(file);
	return error;
}

const struct source_type import_source = {
	.name = "import",
	.size = sizeof(struct source),
	.drain = import_drain,
};

bool import_recognizes(const char *path)
{
	FILE *file = open_capture(path);
	u8 start[PERF_MAGIC_SIZE];
	size_t got;

	if (!file)
		return false;
	got = fread(start, 1, sizeof(start), file);
	fclose(file);
	return perf_data_has_magic((struct bytes){ start, got });
}
