// SPDX-License-Identifier: GPL-2.0
#include "source/import/import.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/import/features.h"
#include "source/perf/queue.h"
#include "source/perf/tracing.h"
#include "source/perf/translate.h"

#define MAX_QUEUE_SIZE		(64U << 20)
#define MAX_MAPPINGS		(1U << 23)
#define MAX_NAMED_EVENTS	8
/* Only a tracepoint's description tells the real one, and only its samples need it. */
#define ASSUMED_PAGE_SIZE	4096

/* What a first look at the records finds. */
struct survey {
	u64 nr_samples;
	u64 first_ns;
	u32 pid;		/* of the first sample */
	u64 highest_address;	/* that a process has mapped */
	char *anchor_name;
	u64 anchor_address;
	bool has_kernel_frames;
	bool has_stacks;
	u64 lost;
	u64 lost_by_event;	/* mostly the same losses, as perf sums them up at its end */
};

struct import {
	struct perf_visitor visitor;
	struct perf_data data;
	struct perf_names names;
	struct perf_translator translator;
	struct survey survey;
	struct filemap_format filemap;	/* not present unless the capture is of that event */
	u64 nr_skipped_adds;

	struct perf_queue queue;
	u64 latest_ns;
	u64 settled_ns;		/* no later round brings anything earlier */
};

static struct import *import_of(struct perf_visitor *visitor)
{
	return container_of(visitor, struct import, visitor);
}

static void survey_mapping(struct import *import, const struct perf_record *record)
{
	const struct perf_mapping *mapping = &record->mapping;
	struct survey *survey = &import->survey;
	struct record_mapping unused;

	if (perf_in_user_mode(record)) {
		if (mapping->start <= INT64_MAX)
			survey->highest_address = max(survey->highest_address, mapping->start);
		/* A file is loaded before it is mapped, and it should have its name by then. */
		perf_files_map(&import->translator.files, mapping, &unused);
	} else if (!strncmp(mapping->path, PERF_KERNEL_PATH, strlen(PERF_KERNEL_PATH)) &&
		   !survey->anchor_name) {
		/* "[kernel.kallsyms]_text", with that symbol's address as the offset. */
		survey->anchor_name = xasprintf("%.64s", mapping->path + strlen(PERF_KERNEL_PATH));
		survey->anchor_address = mapping->offset ?: mapping->start;
	}
}

static int survey_record(struct perf_visitor *visitor, const struct perf_record *record,
			 u32 event __attribute__((unused)))
{
	struct survey *survey = &import_of(visitor)->survey;

	if (record->type == PERF_RECORD_MMAP)
		survey_mapping(import_of(visitor), record);
	else if (record->type == PERF_RECORD_LOST)
		survey->lost += record->lost;
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		survey->lost_by_event += record->lost;
	if (record->type != PERF_RECORD_SAMPLE)
		return 0;
	survey->has_stacks |= record->sample.chain.size || record->sample.stack.size;
	survey->has_kernel_frames |= !perf_in_user_mode(record);
	if (!survey->nr_samples++ || record->time_ns < survey->first_ns) {
		survey->first_ns = record->time_ns;
		survey->pid = record->pid;
	}
	return 0;
}

static int read_stored_names(struct import *import)
{
	const struct bytes *features = import->data.features;

	if (!perf_names_read_build_ids(&import->names, features[PERF_FEATURE_BUILD_IDS]))
		return perf_data_damaged(&import->data, "build ids");
	if (!perf_names_read_files(&import->names, features[PERF_FEATURE_FILES]) ||
	    !perf_names_read_file_messages(&import->names, features[PERF_FEATURE_FILE_MESSAGES]))
		return perf_data_damaged(&import->data, "symbols");
	return 0;
}

/* perf stores none, but if it ran in this boot they are at hand. */
static void read_kernel_names(struct import *import)
{
	const struct survey *survey = &import->survey;
	struct perf_names *names = &import->names;
	struct utsname here;

	perf_names_read_kallsyms(names, import->data.kallsyms);
	if (!names->kernel.count && survey->has_kernel_frames && survey->anchor_address && !uname(&here) &&
	    !strcmp(here.release, perf_feature_text(&import->data, PERF_FEATURE_RELEASE))) {
		perf_names_read_running_kernel(names);
		if (perf_names_kernel_address(names, survey->anchor_name) != survey->anchor_address)
			names->kernel.count = 0;
	}
	perf_names_sort(names);
}

static bool is_filemap(const struct import *import, u32 event)
{
	const struct perf_event_attr *attr = &import->data.events.items[event].attr;

	return import->filemap.present && attr->type == PERF_TYPE_TRACEPOINT &&
	       attr->config == import->filemap.id;
}

static int find_filemap(struct import *import)
{
	const struct perf_data *data = &import->data;
	struct bytes tracing = data->features[PERF_FEATURE_TRACING_DATA];
	bool found = false;

	if (tracing.size && !filemap_format_read(&import->filemap, tracing))
		return perf_data_damaged(data, "description of tracepoints");
	for (u32 i = 0; i < data->events.count; i++) {
		AUTO_FREE char *name = perf_feature_event_name(data, i);
		bool has_fields = data->events.items[i].attr.sample_type & PERF_SAMPLE_RAW;

		if (is_filemap(import, i) ? !has_fields : !strcmp(name, FILEMAP_EVENT))
			return fail("%s lacks the fields of " FILEMAP_EVENT " or their description: record it again, with tracefs mounted",
				    data->path);
		found |= is_filemap(import, i);
	}
	import->filemap.present = found;
	return 0;
}

/* The events that have samples, less filemap's.  Returns how many there are. */
static u32 name_events(const struct import *import, char **names)
{
	CLEANUP(index_free) struct index seen = {};

	*names = xstrdup("");
	for (u32 i = 0; i < import->data.events.count; i++) {
		AUTO_FREE char *name = perf_feature_event_name(&import->data, i);
		char *so_far = *names;

		if (!import->data.events.items[i].nr_samples || is_filemap(import, i) ||
		    index_find(&seen, name, strlen(name)) != NO_ID ||
		    index_add(&seen, name, strlen(name), NULL) >= MAX_NAMED_EVENTS)
			continue;
		*names = xasprintf("%s%s%s", so_far, *so_far ? ", " : "", name);
		free(so_far);
	}
	return seen.keys.count;
}

static int put(struct import *import, struct record *record)
{
	record->time_ns = import->translator.time_ns;
	return import->translator.sink->put(import->translator.sink, record);
}

static int put_info(struct import *import, const char *events)
{
	const char *machine = perf_feature_text(&import->data, PERF_FEATURE_MACHINE);
	AUTO_FREE char *command = perf_feature_command(&import->data);
	const struct survey *survey = &import->survey;
	bool filemap = import->filemap.present;

	import->translator.time_ns = survey->first_ns;
	return put(import, &(struct record){
		.type = RECORD_INFO,
		.info = {
			.raw = true,
			.seen = (filemap ? SEEN_PAGE_CACHE | SEEN_ONLY_ADDS : SEEN_CPU) |
				(survey->has_kernel_frames ? SEEN_KERNEL_STACKS : 0) |
				(import->names.kernel.count ? SEEN_KERNEL_NAMES : 0),
			.page_size = import->filemap.page_size ?: ASSUMED_PAGE_SIZE,
			.pid = survey->pid,
			.wall_ns = perf_feature_wall_ns(&import->data, survey->first_ns),
			.pointer_auth_mask = perf_pointer_auth_mask(machine, survey->highest_address),
			.anchor_address = survey->anchor_address,
			.anchor_name = survey->anchor_name ?: "",
			.machine = machine,
			.kernel = perf_feature_text(&import->data, PERF_FEATURE_RELEASE),
			.command = command,
			.event = filemap ? FILEMAP_EVENT : events,
		},
	});
}

static int translate_add(struct import *import, const struct perf_record *sample)
{
	struct perf_translator *translator = &import->translator;
	struct record event = { .type = RECORD_ADD };
	struct filemap_add add;

	if (!filemap_add_read(&import->filemap, sample->sample.raw, &add))
		return perf_data_damaged(&import->data, "filemap events");
	import->nr_skipped_adds += max(sample->sample.period, 1) - 1;
	event.event = (struct record_event){
		.file = perf_files_inode(&translator->files, add.device, add.inode),
		.index = add.index,
		.pages = 1U << add.order,
		.order = add.order,
	};
	return perf_files_write(&translator->files, event.event.file, translator->sink,
				translator->time_ns) ?:
	       perf_translate_event(translator, sample, &event);
}

static int translate(struct import *import, const struct perf_record *record)
{
	if (import->translator.nr_mappings > MAX_MAPPINGS)
		return fail("%s has more than %s mappings, counting inherited ones: record fewer processes",
			    import->data.path, format_count(MAX_MAPPINGS).text);
	if (record->type != PERF_RECORD_SAMPLE)
		return perf_translate_change(&import->translator, record);
	return import->filemap.present ? translate_add(import, record) :
					 perf_translate_sample(&import->translator, record);
}

static int translate_queued(struct import *import, u64 latest_ns, size_t size_to_keep)
{
	while (import->queue.size > size_to_keep) {
		AUTO_FREE struct perf_record *record = perf_queue_take(&import->queue, latest_ns);

		if (!record)
			break;
		if (translate(import, record))
			return -1;
	}
	return 0;
}

/* simpleperf has put its records in order, and perf has copied them from one CPU after another. */
static int take_record(struct perf_visitor *visitor, const struct perf_record *record, u32 event)
{
	struct import *import = import_of(visitor);

	if (record->type == PERF_RECORD_SAMPLE && import->filemap.present && !is_filemap(import, event))
		return 0;
	if (import->data.is_simpleperf || !record->time_ns)
		return translate(import, record);
	perf_queue_add(&import->queue, record);
	import->latest_ns = max(import->latest_ns, record->time_ns);
	return translate_queued(import, UINT64_MAX, MAX_QUEUE_SIZE);
}

static int end_round(struct perf_visitor *visitor)
{
	struct import *import = import_of(visitor);
	u64 settled_ns = import->settled_ns;

	import->settled_ns = import->latest_ns;
	return translate_queued(import, settled_ns, 0);
}

static void advise(const struct import *import, u32 nr_events, const char *events)
{
	const struct perf_files *files = &import->translator.files;
	const char *path = import->data.path;

	if (import->filemap.present && nr_events)
		notice("%s also has samples of %s, which are left out", path, events);
	else if (nr_events > 1)
		notice("%s has several events (%s), and cpu adds up their periods: record one at a time to tell them apart",
		       path, events);
	if (!import->survey.nr_samples)
		notice("%s has no samples: check that its target ran while it was recorded", path);
	else if (import->filemap.present && !import->survey.has_stacks)
		notice("%s has no call stacks, so it cannot tell which code loaded what: record it with -g",
		       path);
	if (files->nr_unnamed && !files->table)
		notice("%s has no paths for %s of its files, which are shown as dev_inode: name them with --inode-file",
		       path, format_count(files->nr_unnamed).text);
}

static int convert(struct import *import)
{
	struct perf_stacks *stacks = &import->translator.stacks;
	struct perf_data *data = &import->data;
	AUTO_FREE char *events = NULL;
	u32 nr_events;

	import->visitor = (struct perf_visitor){ survey_record, NULL };
	if (read_stored_names(import) || perf_data_scan(data, &import->visitor))
		return -1;
	if (!data->events.count)
		return perf_data_damaged(data, "list of events");
	if (find_filemap(import))
		return -1;
	read_kernel_names(import);
	stacks->family = perf_family_of(perf_feature_text(data, PERF_FEATURE_MACHINE));
	stacks->calls_not_returns = data->is_simpleperf;
	nr_events = name_events(import, &events);

	import->visitor = (struct perf_visitor){ take_record, end_round };
	if (put_info(import, events) || perf_data_replay(data, &import->visitor) ||
	    translate_queued(import, UINT64_MAX, 0))
		return -1;
	advise(import, nr_events, events);
	return put(import, &(struct record){
		.type = RECORD_TOTALS,
		.totals.lost_samples = max(import->survey.lost, import->survey.lost_by_event) +
				       import->nr_skipped_adds,
	}) ?: put(import, &(struct record){ .type = RECORD_END, .end.reason = END_IMPORTED });
}

int perf_import_bytes(const char *path, struct bytes contents, const struct inode_table *table,
		      struct record_sink *sink)
{
	AUTO_FREE struct import *import = xcalloc(1, sizeof(*import));
	int error;

	perf_translator_init(&import->translator, sink, &import->names, "");
	import->translator.files.table = table;
	error = perf_data_open(&import->data, path, contents) ?: convert(import);
	free(import->survey.anchor_name);
	perf_queue_free(&import->queue);
	perf_translator_deinit(&import->translator);
	perf_names_free(&import->names);
	perf_data_close(&import->data);
	return error;
}
