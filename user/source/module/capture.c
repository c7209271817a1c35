// SPDX-License-Identifier: GPL-2.0
#include "source/module/capture.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/module/translate.h"
#include "system/process.h"

/* The function whose address is pagetrail_info.anchor. */
#define ANCHOR_NAME "find_get_pid"

static int put(struct capture *capture, const struct record *record)
{
	return capture->sink->put(capture->sink, record);
}

static u64 wall_time_at(u64 time_ns)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec - (monotonic_ns() - time_ns);
}

static int put_info(struct capture *capture, const char *command)
{
	const struct pagetrail_info *info = &capture->device->info;
	struct utsname system = {};

	uname(&system);
	return put(capture, &(struct record){
		.type = RECORD_INFO,
		.time_ns = info->start_ns,
		.info = {
			.raw = true,
			.seen = translate_features(info),
			.page_size = info->page_size,
			.pid = max(info->target_pid, 0),
			.stack_size = info->stack_size,
			.wall_ns = wall_time_at(info->start_ns),
			.pointer_auth_mask = info->pointer_auth_mask,
			.anchor_address = info->anchor,
			.anchor_name = ANCHOR_NAME,
			.machine = system.machine,
			.kernel = system.release,
			.command = command,
		},
	});
}

static int put_target(struct capture *capture)
{
	const struct pagetrail_info *info = &capture->device->info;
	AUTO_FREE char *command = NULL;
	struct process process;

	/* The pid of a process that has gone may be another's by now. */
	if (process_read(&process, info->target_pid) && process_has_name(&process, info->name))
		command = describe_process(info->target_pid);
	return put(capture, &(struct record){
		.type = RECORD_TARGET,
		.time_ns = max(capture->status.horizon_ns, info->start_ns),
		.target = {
			.pid = info->target_pid,
			.candidate = info->candidate,
			.found = info->found,
			.start_ns = info->start_ns,
			.command = command ?: "",
		},
	});
}

static int adopt_target(struct capture *capture)
{
	const struct pagetrail_info *info = &capture->device->info;

	capture->has_target = true;
	anon_keep_only(&capture->anon, info->target_pid);
	mounts_follow(&capture->mounts, info->target_pid, capture->target->pids,
		      capture->target->nr_pids);
	/* Files that were named without the target's mounts get another turn. */
	counters_forget_recorded(&capture->counters);
	return *info->name ? put_target(capture) : 0;
}

int capture_init(struct capture *capture, struct device *device, struct record_sink *sink,
		 struct spool *spool, const struct target *target, const char *command)
{
	*capture = (struct capture){
		.device = device,
		.target = target,
		.sink = sink,
		.spool = spool,
		.anon = { .sink = sink, .sees_unmaps = device->info.features & PAGETRAIL_FEATURE_UNMAPS },
		.counters = { .device = device, .mounts = &capture->mounts, .sink = sink },
	};
	mounts_init(&capture->mounts);
	if ((spool && rings_map(&capture->rings, device)) || put_info(capture, command))
		return -1;
	return device_has_target(device) ? adopt_target(capture) : 0;
}

void capture_deinit(struct capture *capture)
{
	if (!capture->device)
		return;
	rings_unmap(&capture->rings);
	counters_deinit(&capture->counters);
	anon_deinit(&capture->anon);
	sharers_deinit(&capture->sharers);
	mounts_deinit(&capture->mounts);
	index_free(&capture->kernel_addresses);
	vector_free(&capture->counts);
	capture->device = NULL;
}

static int name_kernel_frames(struct capture *capture, const struct record *stack)
{
	const struct bytes *frames = &stack->kernel_stack.frames;
	struct cursor in = cursor_over(frames->data, frames->size);

	while (cursor_left(&in)) {
		struct pagetrail_symbol symbol = { .address = cursor_uint(&in, sizeof(u64)) };
		const struct record record = {
			.type = RECORD_KERNEL_SYMBOL,
			.time_ns = stack->time_ns,
			.kernel_symbol = { symbol.address, symbol.name },
		};
		bool is_new;

		index_add(&capture->kernel_addresses, &symbol.address, sizeof(u64), &is_new);
		if (is_new && device_symbol(capture->device, &symbol) && put(capture, &record))
			return -1;
	}
	return 0;
}

const struct event_counts *capture_counts(struct capture *capture)
{
	return vector_at(&capture->counts, capture->device->info.candidate);
}

/* Until one has matched the name, any candidate may be the target. */
static bool may_be_targets(const struct capture *capture, const struct record *event)
{
	const struct pagetrail_info *info = &capture->device->info;

	if (!capture->has_target || !*info->name)
		return true;
	return event->event.flags >> EVENT_CANDIDATE_SHIFT == info->candidate &&
	       event->time_ns >= info->start_ns;
}

static struct event_counts *count_event(struct capture *capture, const struct record *record)
{
	const struct record_event *event = &record->event;
	struct event_counts *counts = vector_at(&capture->counts, event->flags >> EVENT_CANDIDATE_SHIFT);

	if (record_is_delete(record->type))
		return counts;
	if (capture->has_target && event->pid != capture->sharers.latest)
		sharers_exclude(&capture->sharers, event->pid);
	else if (!capture->has_target && counts->pid != event->pid)
		*counts = (struct event_counts){ .pid = event->pid };
	if (record->type == RECORD_ADD)
		counts->added_pages += event->pages;
	counts->faults += record->type == RECORD_FAULT;
	return counts;
}

static void leave_out(struct capture *capture, struct record_totals *totals, const struct record *record)
{
	totals->lost_records++;
	if (record->type == RECORD_FAULT || record->type == RECORD_ACCESS || record->type == RECORD_POPULATE)
		counters_leave_out_use(&capture->counters, &record->event);
	if (record->type == RECORD_ADD)
		totals->lost_added_pages += record->event.pages;
	else if (record->type == RECORD_DELETE)
		totals->lost_deleted_pages += record->event.pages;
	else if (record->type == RECORD_FAULT)
		totals->lost_faults++;
}

static NOINLINE int put_process(struct capture *capture, const struct pagetrail_record *in)
{
	struct record record;
	AUTO_FREE char *command = translate_process(in, &record);

	return command && spool_has_room(capture->spool, in->size) ? put(capture, &record) : 0;
}

/* For a wide session.  An event of a file that has no id is left out, and its counters tell of it. */
static int put_with_new_id(struct capture *capture, struct record *record, struct event_counts *counts)
{
	bool is_mapping = record->type == RECORD_MAPPING;
	u32 *id = is_mapping ? &record->mapping.file : &record->event.file, new_id;

	if (!is_mapping && !record_is_file_event(record->type))
		return put(capture, record);
	new_id = *id;
	if (counters_translate(&capture->counters, &new_id, record->time_ns))
		return -1;
	if (new_id == NO_ID && counts) {
		leave_out(capture, &counts->left_out, record);
		return 0;
	}
	*id = new_id == NO_ID ? PAGETRAIL_FILE_OTHER : new_id;
	return put(capture, record);
}

/* They come as a mapping ends, and tell of pages that the spool has.  So they may take half of its reserve. */
static int put_late_touches(struct capture *capture, const struct record *record)
{
	const struct spool *spool = capture->spool;
	u32 file = record->event.file;

	if (file >= capture->counters.files.count || !capture->counters.files.items[file].named)
		return 0;
	/* A file that has lost uses already would only take the room of those that have not. */
	if (file < capture->counters.left_out.count && capture->counters.left_out.items[file].count) {
		counters_leave_out_use(&capture->counters, &record->event);
		return 0;
	}
	if (spool->writer.written + spool->writer.records.size < spool->limit - spool->limit / 8)
		return put(capture, record);
	capture->dropped_touches = true;
	return 0;
}

/* For all but the events that go into the spool as they are. */
static NOINLINE int put_special(struct capture *capture, struct record *record, struct event_counts *counts,
				size_t size)
{
	if (capture->spool->limit && !spool_has_room(capture->spool, size)) {
		if (record->type == RECORD_TOUCHED)
			return put_late_touches(capture, record);
		if (counts)
			leave_out(capture, &counts->left_out, record);
		return 0;
	}
	if (record->type == RECORD_KERNEL_STACK && name_kernel_frames(capture, record))
		return -1;
	if (record->type == RECORD_ANON && anon_note(&capture->anon, record))
		return -1;
	return device_is_wide(capture->device) ? put_with_new_id(capture, record, counts) : put(capture, record);
}

static int take(void *context, u32 ring, const struct pagetrail_record *in)
{
	struct capture *capture = context;
	struct event_counts *counts = NULL;
	struct record record;

	if (!translate_record(in, ring, &record))
		return in->type == PAGETRAIL_RECORD_PROCESS ? put_process(capture, in) : 0;
	if (record_is_event(record.type)) {
		if (!may_be_targets(capture, &record))
			return 0;
		counts = count_event(capture, &record);
	}

	if (!counts || record.type == RECORD_ANON || capture->spool->limit || device_is_wide(capture->device))
		return put_special(capture, &record, counts, in->size);
	return put(capture, &record);
}

static bool is_full(const struct capture *capture)
{
	return capture->spool && capture->spool->full;
}

static int look_for_target(struct capture *capture)
{
	struct event_counts *counts;

	if (device_refresh(capture->device))
		return -1;
	if (!device_has_target(capture->device))
		return 0;
	/* Numbers are reused. */
	counts = vector_at(&capture->counts, capture->device->info.candidate);
	if (counts->pid != (u32)capture->device->info.target_pid)
		*counts = (struct event_counts){};
	return adopt_target(capture);
}

int capture_drain(struct capture *capture)
{
	struct device *device = capture->device;

	/* A wide session's retired files have all their events before the status that follows. */
	if ((!capture->has_target && look_for_target(capture)) ||
	    (device_is_wide(device) && device_refresh(device)) ||
	    device_status(capture->device, &capture->status))
		return -1;
	/* Every file that the events up to the complete-until time name is among these. */
	if (!is_full(capture) &&
	    counters_record(&capture->counters, &capture->status, PASS_NEW_FILES))
		return -1;
	if (rings_drain(&capture->rings, capture->status.horizon_ns, take, capture))
		return -1;
	capture->counters.closed = is_full(capture);
	if (device->info.nr_retired && !device->info.from_parameters && capture->spool &&
	    counters_record(&capture->counters, &capture->status, PASS_RETIRED))
		return -1;
	if (is_full(capture) || !capture->has_target)
		return 0;
	return anon_look(&capture->anon, capture->status.horizon_ns);
}

static int put_counters(struct capture *capture, enum counters_pass pass)
{
	const struct pagetrail_status *status = &capture->status;
	const struct pagetrail_info *info = &capture->device->info;
	const struct record_totals *left_out = &capture_counts(capture)->left_out;

	if (counters_record(&capture->counters, status, pass))
		return -1;
	return put(capture, &(struct record){
		.type = RECORD_TOTALS,
		.time_ns = status->horizon_ns,
		.totals = {
			.other_faults = status->other_faults,
			.unresolved_faults = status->unresolved_faults,
			.lost_records = status->lost_records + left_out->lost_records,
			.lost_added_pages = status->lost_added_pages + left_out->lost_added_pages,
			.lost_deleted_pages = status->lost_deleted_pages + left_out->lost_deleted_pages,
			.lost_faults = status->lost_faults + left_out->lost_faults,
			.untracked_pages = status->untracked_pages,
			.untracked_processes = status->untracked_processes,
			.late_cpus = status->late_cpus,
			.oversize_records = is_full(capture) ? left_out->lost_records : 0,
			.missed_accesses = status->missed_accesses,
			.touches_complete = info->touches_complete && !capture->dropped_touches,
			.initial_noted = info->initial_noted,
			.initial_missed = info->initial_missed,
		},
	});
}

int capture_checkpoint(struct capture *capture)
{
	return put_counters(capture, PASS_ALL_FILES);
}

static void mention_unnamed_kernel(const struct pagetrail_info *info)
{
	if (info->features & PAGETRAIL_FEATURE_KERNEL_STACKS &&
	    !(info->features & PAGETRAIL_FEATURE_KERNEL_NAMES))
		notice("this kernel has no kallsyms, so its frames are addresses: 'pagetrail report --vmlinux FILE' names them from a vmlinux or System.map");
}

static int put_sharers(struct capture *capture)
{
	CLEANUP(pid_list_free) struct pid_list followed = {};

	/* Also those that have had no event. */
	target_list(capture->target, capture->device->info.target_pid, &followed);
	vector_for_each(pid, &followed.pids)
		sharers_exclude(&capture->sharers, *pid);
	return sharers_record(&capture->sharers, &capture->counters);
}

int capture_end(struct capture *capture, enum end_reason reason)
{
	if (capture->spool)
		mention_unnamed_kernel(&capture->device->info);
	capture->anon.last_look = true;
	if (device_refresh(capture->device) || capture_drain(capture) || put_counters(capture, PASS_LAST))
		return -1;
	if (capture->spool && !is_full(capture) && !device_is_wide(capture->device) && put_sharers(capture))
		return -1;
	return put(capture, &(struct record){
		.type = RECORD_END,
		.time_ns = capture->status.horizon_ns,
		.end.reason = reason,
	});
}
