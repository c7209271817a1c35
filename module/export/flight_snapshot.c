// SPDX-License-Identifier: GPL-2.0
/* Makes a snapshot of a session in ordinary memory, as uapi/pagetrail_flight.h lays it out. */
#include <linux/crc32.h>
#include <linux/utsname.h>
#include <linux/vmalloc.h>

#include "export/flight_snapshot.h"

#define EVENT_SHARE	4	/* one part in this many of a snapshot, at most */
#define RANK_BITS	3	/* of a size's, after its first */

struct trail_composer *trail_composer_create(struct trail_target *target, size_t capacity)
{
	struct trail_composer *composer = vzalloc(sizeof(*composer));

	/* If one of pagetrail.h's structures grows, snapshots need a new version. */
	BUILD_BUG_ON(sizeof(struct pagetrail_snapshot) != 688);
	BUILD_BUG_ON(sizeof(struct pagetrail_snapshot_event) != 72);
	BUILD_BUG_ON(sizeof(struct pagetrail_snapshot_file) != 112);

	if (!composer)
		return NULL;
	mutex_init(&composer->lock);
	composer->target = target;
	composer->capacity = capacity;
	composer->max_events = capacity / EVENT_SHARE / sizeof(*composer->events);
	composer->snapshot = vzalloc(capacity);
	composer->events = vzalloc(composer->max_events * sizeof(*composer->events));
	composer->ranks = vzalloc(target->store->files.max_files);
	if (composer->snapshot && composer->events && composer->ranks)
		return composer;
	trail_composer_destroy(composer);
	return NULL;
}

void trail_composer_destroy(struct trail_composer *composer)
{
	vfree(composer->ranks);
	vfree(composer->events);
	vfree(composer->snapshot);
	vfree(composer);
}

/* Returns false, and leaves @comm alone, if there is no such thread. */
static bool name_thread(struct trail_target *target, pid_t tid, char *comm)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, target->tasks.namespace), PIDTYPE_PID);
	if (task)
		trail_copy_comm(comm, task->comm);
	rcu_read_unlock();
	return task;
}

/* Context: Task. */
void trail_composer_note(struct trail_composer *composer, const struct pagetrail_event *event)
{
	struct pagetrail_snapshot_event *kept;

	mutex_lock(&composer->lock);
	if (++composer->newest == composer->max_events)
		composer->newest = 0;
	composer->nr_events = min(composer->nr_events + 1, composer->max_events);
	kept = &composer->events[composer->newest];
	*kept = (struct pagetrail_snapshot_event){ .event = *event };
	kept->event.kernel_stack = 0;
	name_thread(composer->target, event->header.tid, kept->comm);
	mutex_unlock(&composer->lock);
}

static void *append(struct pagetrail_snapshot *snapshot, size_t size)
{
	void *end = (void *)snapshot + snapshot->frame.size;

	snapshot->frame.size += size;
	return end;
}

/* An old event's row may have been released since, and so be counted among the other files. */
static void check_file(struct trail_files *table, struct pagetrail_event *event)
{
	struct pagetrail_file_details details;

	trail_files_describe(table, event->file, &details);
	if (details.file.flags & PAGETRAIL_FILE_FREE || details.since_ns > event->header.time_ns)
		event->file = PAGETRAIL_FILE_OTHER;
}

static void append_events(struct trail_composer *composer)
{
	struct pagetrail_snapshot *snapshot = composer->snapshot;
	const size_t size = sizeof(*composer->events);
	struct pagetrail_snapshot_event *copies = append(snapshot, 0);
	struct trail_files *table = &composer->target->store->files;
	unsigned int newer, older, i;

	mutex_lock(&composer->lock);
	newer = min(composer->nr_events, composer->newest + 1);
	older = composer->nr_events - newer;
	memcpy(append(snapshot, older * size), composer->events + composer->max_events - older,
	       older * size);
	memcpy(append(snapshot, newer * size), composer->events + composer->newest + 1 - newer,
	       newer * size);
	snapshot->nr_events = composer->nr_events;
	mutex_unlock(&composer->lock);
	for (i = 0; table->reuses_rows && i < snapshot->nr_events; i++)
		check_file(table, &copies[i].event);
}

/* A snapshot has no room to tell pages past the end apart, so it leaves them out. */
static void describe_file(struct trail_files *table, unsigned int id, struct pagetrail_file *out)
{
	struct pagetrail_file_details details;

	trail_files_describe(table, id, &details);
	*out = details.file;
	out->loaded_pages -= details.past_end_pages;
	out->evicted_pages -= details.past_end_pages;
}

/* Faults are all that a kernel with no tracepoints counts. */
static u32 weight_of(const struct pagetrail_file *file)
{
	return min_t(u64, max(file->loaded_pages, file->major_faults + file->minor_faults), U32_MAX);
}

/* A logarithm, fine enough that the weights of one rank differ by less than an eighth. */
static u8 rank_of(u32 weight)
{
	int shift = max(fls(weight) - 1 - RANK_BITS, 0);

	return (shift << RANK_BITS) + (weight >> shift);
}

static size_t row_size(size_t path_length)
{
	return sizeof(struct pagetrail_snapshot_file) + ALIGN(path_length + 1, 8);
}

/*
 * Returns the highest rank that does not fit whole, or 0, and takes what those
 * above it need from *@room.  The ranks are kept, as the counters move on.
 */
static unsigned int rank_files(struct trail_composer *composer, unsigned int count, size_t *room)
{
	struct trail_files *table = &composer->target->store->files;
	unsigned int id, rank;

	memset(composer->rank_bytes, 0, sizeof(composer->rank_bytes));
	for (id = PAGETRAIL_FILE_OTHER + 1; id < count; id++) {
		struct pagetrail_file file;

		describe_file(table, id, &file);
		rank = rank_of(weight_of(&file));
		composer->ranks[id] = rank;
		composer->rank_bytes[rank] += row_size(trail_files_path(table, id, NULL));
	}
	for (rank = TRAIL_NR_RANKS - 1; rank && composer->rank_bytes[rank] <= *room; rank--)
		*room -= composer->rank_bytes[rank];
	return rank;
}

static void append_file(struct pagetrail_snapshot *snapshot, unsigned int id,
			const struct pagetrail_file *file, const char *path)
{
	size_t size = row_size(strlen(path));
	struct pagetrail_snapshot_file *row = append(snapshot, size);

	memset(row, 0, size);
	row->id = id;
	row->path_size = size - sizeof(*row);
	row->file = *file;
	memcpy(row + 1, path, strlen(path));
	snapshot->nr_files++;
}

static void fold_file(struct pagetrail_snapshot *snapshot, const struct pagetrail_file *file)
{
	struct pagetrail_file *other = &snapshot->other;

	other->loaded_pages += file->loaded_pages;
	other->evicted_pages += file->evicted_pages;
	other->cached_pages += file->cached_pages;
	other->major_faults += file->major_faults;
	other->minor_faults += file->minor_faults;
	other->fault_wait_ns += file->fault_wait_ns;
	snapshot->nr_unnamed++;
}

static void append_files(struct trail_composer *composer)
{
	struct pagetrail_snapshot *snapshot = composer->snapshot;
	struct trail_files *table = &composer->target->store->files;
	size_t spare = composer->capacity - snapshot->frame.size;
	unsigned int count = trail_files_count(table), id;
	unsigned int cut = rank_files(composer, count, &spare);

	describe_file(table, PAGETRAIL_FILE_OTHER, &snapshot->other);
	for (id = PAGETRAIL_FILE_OTHER + 1; id < count; id++) {
		struct pagetrail_file file;
		size_t size;

		describe_file(table, id, &file);
		if (!weight_of(&file))
			continue;
		size = row_size(trail_files_path(table, id, composer->path));
		/* Since it was ranked, the row may have been given to a file with a longer path. */
		if (size > composer->capacity - snapshot->frame.size) {
			fold_file(snapshot, &file);
		} else if (composer->ranks[id] > cut) {
			append_file(snapshot, id, &file, composer->path);
		} else if (composer->ranks[id] == cut && size <= spare) {
			append_file(snapshot, id, &file, composer->path);
			spare -= size;
		} else {
			fold_file(snapshot, &file);
		}
	}
}

/* The command stays from one snapshot to the next, and so outlasts the target. */
static void name_target(struct trail_composer *composer, const struct pagetrail_info *info)
{
	struct pagetrail_snapshot *snapshot = composer->snapshot;

	if (info->target_pid == PAGETRAIL_WIDE_PID)
		snprintf(snapshot->command, sizeof(snapshot->command), "%s%.200s",
			 *info->cgroup ? "cgroup " : "the whole system", info->cgroup);
	else if (*info->name)
		memcpy(snapshot->command, info->name, sizeof(snapshot->command));
	/* Until something is counted, the target may be the tool's child before its exec. */
	else if (!composer->target_gone && snapshot->nr_files)
		composer->target_gone = !name_thread(composer->target, info->target_pid,
						     snapshot->command);
}

static u32 checksum_of(const struct pagetrail_snapshot_frame *frame)
{
	const size_t start = offsetof(struct pagetrail_snapshot_frame, size);

	return ~crc32_le(~0U, (const u8 *)frame + start, frame->size - start);
}

const struct pagetrail_snapshot *trail_compose(struct trail_composer *composer, u64 sequence,
					       u32 flags)
{
	struct pagetrail_snapshot *snapshot = composer->snapshot;
	const struct new_utsname *system = &init_uts_ns.name;
	struct pagetrail_info *info = &composer->info;

	trail_target_describe(composer->target, info);
	if (!info->target_pid)
		return NULL;

	memset(snapshot, 0, offsetof(struct pagetrail_snapshot, command));
	snapshot->frame = (struct pagetrail_snapshot_frame){
		.magic = PAGETRAIL_SNAPSHOT_MAGIC,
		.size = sizeof(*snapshot),
		.sequence = sequence,
		.version = PAGETRAIL_SNAPSHOT_VERSION,
		.flags = flags,
	};
	/* The events first, so that the counters include every one of them. */
	append_events(composer);
	snapshot->time_ns = ktime_get_ns();
	snapshot->wall_ns = ktime_get_real_ns();
	append_files(composer);
	trail_target_flush(composer->target, &snapshot->status);

	snapshot->start_ns = info->start_ns;
	snapshot->features = composer->target->store->features;
	snapshot->page_size = PAGE_SIZE;
	snapshot->target_pid = info->target_pid;
	snapshot->found = info->found;
	memcpy(snapshot->machine, system->machine, sizeof(system->machine));
	memcpy(snapshot->release, system->release, sizeof(system->release));
	name_target(composer, info);
	snapshot->frame.checksum = checksum_of(&snapshot->frame);
	return snapshot;
}

bool trail_snapshot_is_whole(const struct pagetrail_snapshot_frame *frame, size_t capacity)
{
	return frame->magic == PAGETRAIL_SNAPSHOT_MAGIC && frame->size >= sizeof(*frame) &&
	       frame->size <= capacity && frame->checksum == checksum_of(frame);
}
