// SPDX-License-Identifier: GPL-2.0
#include "source/module/counters.h"

#include <unistd.h>

#include "base/memory.h"
#include "source/module/names.h"

#define BATCH		64
/* Finishing a recording then takes no more than about a quarter of the RAM. */
#define RAM_FOR_A_FILE	1536

typedef char *namer(struct mounts *mounts, const struct pagetrail_file *file,
		    const char *path, struct record_file *out);

static int put_name(struct counters *counters, u32 id, const struct pagetrail_file *file,
		    namer *name_it)
{
	struct record record = { .type = RECORD_FILE, .time_ns = counters->time_ns };
	char path[PAGETRAIL_PATH_SIZE];
	AUTO_FREE char *name = NULL;

	if (device_path(counters->device, id, path))
		return -1;
	name = name_it(counters->mounts, file, path, &record.file);
	record.file.id = counters->files.items[id].id;
	return name ? counters->sink->put(counters->sink, &record) : 0;
}

static void add_lost_uses(struct lost_uses *lost, u64 count, u64 index, u64 end)
{
	if (!count)
		return;
	lost->index = lost->count ? min(lost->index, index) : index;
	lost->end = max(lost->end, end);
	lost->count += count;
}

void counters_leave_out_use(struct counters *counters, const struct record_event *use)
{
	if (use->file < RECORD_MAX_FILES)
		add_lost_uses(vector_at(&counters->left_out, use->file), 1,
			      use->index - min(use->index, use->around_before),
			      use->index + use->pages + use->around_after);
}

static struct lost_uses lost_uses_of(const struct counters *counters, u32 id,
				     const struct pagetrail_file_details *details)
{
	struct lost_uses lost = {};

	if (id < counters->left_out.count)
		lost = counters->left_out.items[id];
	add_lost_uses(&lost, details->lost_uses, details->lost_use_index,
		      details->lost_use_index + details->lost_use_pages);
	return lost;
}

static struct record_counters translate(const struct counters *counters, u32 id,
					const struct pagetrail_file_details *details)
{
	const struct pagetrail_file *file = &details->file;
	struct lost_uses lost = lost_uses_of(counters, id, details);

	return (struct record_counters){
		.file = counters->files.items[id].id,
		.loaded_pages = file->loaded_pages,
		.evicted_pages = file->evicted_pages,
		.cached_pages = file->cached_pages,
		.major_faults = file->major_faults,
		.minor_faults = file->minor_faults,
		.fault_wait_ns = file->fault_wait_ns,
		.past_end_pages = details->past_end_pages,
		.lost_uses = lost.count,
		.lost_use_index = lost.index,
		.lost_use_pages = lost.end - lost.index,
		.read_wait_ns = details->read_wait_ns,
		.initial_pages = details->initial_pages,
		.initial_evicted_pages = details->initial_evicted_pages,
	};
}

/* @sign is 1 or -1.  Returns the sum of the counters in @to, which grows if any of them does. */
static u64 add_counters(struct record_counters *to, const struct record_counters *more, u64 sign)
{
	return (to->loaded_pages += sign * more->loaded_pages) +
	       (to->evicted_pages += sign * more->evicted_pages) +
	       (to->major_faults += sign * more->major_faults) +
	       (to->minor_faults += sign * more->minor_faults) +
	       (to->fault_wait_ns += sign * more->fault_wait_ns) +
	       (to->past_end_pages += sign * more->past_end_pages) +
	       (to->read_wait_ns += sign * more->read_wait_ns) +
	       (to->initial_pages += sign * more->initial_pages) +
	       (to->initial_evicted_pages += sign * more->initial_evicted_pages);
}

static int put_counters(struct counters *counters, u32 id, const struct pagetrail_file_details *details)
{
	struct recorded_file *recorded = &counters->files.items[id];
	struct record record = {
		.type = RECORD_COUNTERS,
		.time_ns = counters->time_ns,
		.counters = translate(counters, id, details),
	};
	u64 sum = add_counters(&record.counters, &counters->released, id == PAGETRAIL_FILE_OTHER ? -1 : 0) +
		  record.counters.lost_uses;

	if (sum == recorded->sum && details->file.cached_pages == recorded->cached_pages)
		return 0;
	recorded->sum = sum;
	recorded->cached_pages = details->file.cached_pages;
	return counters->sink->put(counters->sink, &record);
}

/* Enough are kept back for every row at the last pass. */
static bool has_id_to_give(const struct counters *counters, enum counters_pass pass)
{
	u64 ram = (u64)sysconf(_SC_PHYS_PAGES) * counters->device->info.page_size;

	if (pass == PASS_LAST || !device_is_wide(counters->device) || !counters->nr_ids)
		return true;
	return !counters->closed &&
	       counters->nr_ids < min(ram / RAM_FOR_A_FILE, RECORD_MAX_FILES - 2 * PAGETRAIL_MAX_FILES);
}

static int record_file(struct counters *counters, u32 id, const struct pagetrail_file_details *details,
		       enum counters_pass pass)
{
	struct recorded_file *recorded = vector_at(&counters->files, id);
	const struct pagetrail_file *file = &details->file;
	u16 flags = file->flags & ~PAGETRAIL_FILE_RETIRED;

	if (flags & PAGETRAIL_FILE_FREE)
		return 0;
	if (!recorded->has_id && (!recorded->named || pass == PASS_LAST) && has_id_to_give(counters, pass))
		*recorded = (struct recorded_file){ .has_id = true, .id = counters->nr_ids++ };
	if (recorded->has_id &&
	    (!recorded->named || recorded->flags != flags || recorded->mtime_ns != file->mtime_ns) &&
	    put_name(counters, id, file, name_file))
		return -1;
	recorded->named = true;
	recorded->since_ns = details->since_ns;
	recorded->major = file->major;
	recorded->minor = file->minor;
	recorded->inode = file->inode;
	recorded->flags = flags;
	recorded->mtime_ns = file->mtime_ns;
	if (!recorded->has_id || pass == PASS_NEW_FILES)
		return 0;
	if (pass == PASS_LAST && put_name(counters, id, file, name_file_again))
		return -1;
	return put_counters(counters, id, details);
}

static int record_retired(struct counters *counters, u32 id, const struct pagetrail_file_details *details)
{
	struct record_counters last;

	if (!(details->file.flags & PAGETRAIL_FILE_RETIRED))
		return 0;
	if (record_file(counters, id, details, PASS_RETIRED))
		return -1;
	last = translate(counters, id, details);
	add_counters(&counters->released, &last, counters->files.items[id].has_id);
	counters->files.items[id] = (struct recorded_file){};
	if (id < counters->left_out.count)
		counters->left_out.items[id] = (struct lost_uses){};
	return 0;
}

static int record_files(struct counters *counters, u32 first, u32 end, enum counters_pass pass)
{
	if (first < end)
		mounts_refresh(counters->mounts);
	for (; first < end; first += BATCH) {
		u32 count = min(end - first, BATCH);
		struct pagetrail_file_details files[BATCH];

		if (device_files(counters->device, first, count, files))
			return -1;
		for (u32 i = 0; i < count; i++)
			if (pass == PASS_RETIRED ? record_retired(counters, first + i, &files[i]) :
						   record_file(counters, first + i, &files[i], pass))
				return -1;
	}
	return 0;
}

int counters_record(struct counters *counters, const struct pagetrail_status *status,
		    enum counters_pass pass)
{
	counters->time_ns = status->horizon_ns;
	if (record_files(counters, pass == PASS_NEW_FILES ? counters->files.count : 0, status->nr_files, pass))
		return -1;
	return pass == PASS_RETIRED ? device_release(counters->device) : 0;
}

int counters_record_and_translate(struct counters *counters, u32 *id, u64 time_ns)
{
	const struct recorded_file *recorded;

	if (*id < counters->files.count && !counters->files.items[*id].named &&
	    record_files(counters, *id, *id + 1, PASS_NEW_FILES))
		return -1;
	recorded = *id < counters->files.count ? &counters->files.items[*id] : NULL;
	*id = recorded && recorded->has_id && recorded->since_ns <= time_ns ? recorded->id : NO_ID;
	return 0;
}

void counters_forget_recorded(struct counters *counters)
{
	/* Each gets the id that it had, as only a wide session reuses rows. */
	vector_free(&counters->files);
	counters->nr_ids = 0;
}

void counters_deinit(struct counters *counters)
{
	vector_free(&counters->files);
	vector_free(&counters->left_out);
}
