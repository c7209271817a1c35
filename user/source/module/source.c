// SPDX-License-Identifier: GPL-2.0
#include "source/module/source.h"

#include <poll.h>

#include "base/memory.h"
#include "source/flight/region.h"
#include "source/module/capture.h"
#include "source/module/fault_around.h"
#include "source/module/translate.h"

#define ANON_SAMPLE_BYTES	(64U << 10)
#define DRAIN_INTERVAL_NS	(250 * NSEC_PER_MSEC)
/* A sampled page counts as resident only once it was looked at, and a crash ends that. */
#define ANON_INTERVAL_NS	(50 * NSEC_PER_MSEC)

/* The module takes what the options allow.  NOLINTBEGIN(misc-redundant-expression) */
_Static_assert(SOURCE_MAX_BUFFER_SIZE <= PAGETRAIL_MAX_RING_SIZE, "buffer size");
_Static_assert(SOURCE_MAX_STACK_SIZE <= PAGETRAIL_MAX_STACK_SIZE, "stack size");
_Static_assert(SOURCE_MAX_FILES <= PAGETRAIL_MAX_FILES, "files");
/* NOLINTEND(misc-redundant-expression) */

enum { POLL_DEVICE, POLL_MOUNTS, NR_POLLED = POLL_MOUNTS + MOUNTS_POLLED };

struct session {
	struct source source;
	struct device device;
	struct restorer fault_around;
	struct capture capture;
	struct pollfd polled[NR_POLLED];
};

static struct session *session_of(struct source *source)
{
	return container_of(source, struct session, source);
}

static int session_open(struct source *source)
{
	struct device *device = &session_of(source)->device;

	if (device_open(device) || device_check_idle(device))
		return -1;
	source->seen = translate_features(&device->info);
	return 0;
}

static void update(struct session *session)
{
	struct capture *capture = &session->capture;
	const struct pagetrail_status *status = &capture->status;
	const struct pagetrail_info *info = &session->device.info;
	const struct event_counts *counts = capture_counts(capture);

	session->source.progress = (struct source_progress){
		.pid = capture->has_target ? info->target_pid : 0,
		.found = info->found < NR_FOUND ? info->found : FOUND_NOT,
		.nr_processes = status->nr_processes,
		.complete_ns = status->horizon_ns,
		.loaded_bytes = (counts->added_pages + status->lost_added_pages) * info->page_size,
		.faults = counts->faults + status->lost_faults,
		.files = max(max(status->nr_files, capture->counters.nr_ids), 1) - 1,
		.lost = status->lost_records + counts->left_out.lost_records,
	};
	session->polled[POLL_DEVICE] =
		(struct pollfd){ session->device.fd, capture->has_target ? POLLIN : POLLIN | POLLPRI, 0 };
	mounts_poll_on(&capture->mounts, &session->polled[POLL_MOUNTS]);
}

static int session_start(struct source *source)
{
	const struct source_options *options = source->options;
	AUTO_FREE char *command = target_describe(options->target);
	struct session *session = session_of(source);
	struct device *device = &session->device;
	struct pagetrail_start start = {
		.ring_size = options->buffer_size,
		.stack_size = options->stack_size,
		.max_files = options->max_files,
		.anon_interval = options->anon ? max(ANON_SAMPLE_BYTES / device->info.page_size, 1) : 0,
	};

	flight_mention_unread(device);
	if (options->exact_use && fault_around_disable(&session->fault_around, &device->info))
		return -1;
	start.fault_around_pages = fault_around_pages(device->info.page_size);
	if (device_start(device, options->target, start) ||
	    capture_init(&session->capture, device, source->sink, source->spool, options->target,
			 command))
		return -1;
	source->seen = translate_features(&device->info);
	source->interval_ns = options->anon ? ANON_INTERVAL_NS : DRAIN_INTERVAL_NS;
	source->polled = session->polled;
	source->nr_polled = NR_POLLED;
	update(session);
	return 0;
}

static int session_note_cached(struct source *source)
{
	return device_note_cached(&session_of(source)->device);
}

static int session_drain(struct source *source)
{
	struct session *session = session_of(source);

	mounts_take_changes(&session->capture.mounts, &session->polled[POLL_MOUNTS]);
	if (capture_drain(&session->capture))
		return -1;
	update(session);
	return 0;
}

static int session_checkpoint(struct source *source)
{
	return capture_checkpoint(&session_of(source)->capture);
}

static int session_stop(struct source *source, enum end_reason reason)
{
	struct session *session = session_of(source);

	if (device_stop(&session->device) || capture_end(&session->capture, reason))
		return -1;
	update(session);
	return 0;
}

static void session_close(struct source *source)
{
	struct session *session = session_of(source);

	capture_deinit(&session->capture);
	restorer_run(&session->fault_around);
	device_close(&session->device);
}

const struct source_type module_source = {
	.name = "module",
	.size = sizeof(struct session),
	.open = session_open,
	.start = session_start,
	.note_cached = session_note_cached,
	.drain = session_drain,
	.checkpoint = session_checkpoint,
	.stop = session_stop,
	.close = session_close,
};
