// SPDX-License-Identifier: GPL-2.0
#include "source/module/counters.h"

#include "base/memory.h"
#include "source/module/names.h"

#define BATCH 64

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
	record.file.id = id;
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

static int put_counters(struct counters *counters, u32 id, const struct pagetrail_file_details *details)
{
	struct recorded_file *recorded = &counters->files.items[id];
	const struct pagetrail_file *file = &details->file;
	struct lost_uses lost = lost_uses_of(counters, id, details);
	u64 sum = file->loaded_pages + file->evicted_pages + file->major_faults + file->minor_faults +
		  lost.count;
	const struct record record = {
		.type = RECORD_COUNTERS,
		.time_ns = counters->time_ns,
		.counters = {
			.file = id,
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
		},
	};

	if (sum == recorded->sum && file->cached_pages == recorded->cached_pages)
		return 0;
	recorded->sum = sum;
	recorded->cached_pages = file->cached_pages;
	return counters->sink->put(counters->sink, &record);
}

static int record_file(struct counters *counters, u32 id, const struct pagetrail_file_details *details,
		       enum counters_pass pass)
{
	const struct pagetrail_file *file = &details->file;
	bool is_new = id == counters->files.count;
	struct recorded_file *recorded = vector_at(&counters->files, id);

	if ((is_new || recorded->flags != file->flags || recorded->mtime_ns != file->mtime_ns) &&
	    put_name(counters, id, file, name_file))
		return -1;
	recorded->major = file->major;
	recorded->minor = file->minor;
	recorded->inode = file->inode;
	recorded->flags = file->flags;
	recorded->mtime_ns = file->mtime_ns;
	if (pass == PASS_LAST && put_name(counters, id, file, name_file_again))
		return -1;
	return pass == PASS_NEW_FILES ? 0 : put_counters(counters, id, details);
}

int counters_record(struct counters *counters, const struct pagetrail_status *status,
		    enum counters_pass pass)
{
	u32 first = pass == PASS_NEW_FILES ? counters->files.count : 0;

	counters->time_ns = status->horizon_ns;
	if (first < status->nr_files)
		mounts_refresh(counters->mounts);
	for (; first < status->nr_files; first += BATCH) {
		u32 count = min(status->nr_files - first, BATCH);
		struct pagetrail_file_details files[BATCH] = {};

		if (device_files(counters->device, first, count, files))
			return -1;
		for (u32 i = 0; i < count; i++)
			if (record_file(counters, first + i, &files[i], pass))
				return -1;
	}
	return 0;
}

void counters_forget_recorded(struct counters *counters)
{
	vector_free(&counters->files);
}

void counters_deinit(struct counters *counters)
{
	vector_free(&counters->files);
	vector_free(&counters->left_out);
}
