// SPDX-License-Identifier: GPL-2.0
#include "source/module/watch.h"

#include <poll.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "system/signals.h"

#define DRAIN_INTERVAL_NS	(250 * NSEC_PER_MSEC)
/* A sampled page counts as resident only once it was looked at, and a crash ends that. */
#define ANON_INTERVAL_NS	(50 * NSEC_PER_MSEC)
/* Leaves the disk some time, so that a power cut loses less than a second. */
#define CHECKPOINT_INTERVAL_NS	(700 * NSEC_PER_MSEC)

enum { POLL_DEVICE, POLL_SIGNALS, POLL_OUR_MOUNTS, POLL_TARGETS_MOUNTS, NR_POLLED };

struct capture_waiter {
	struct waiter waiter;
	struct capture *capture;
	u64 checkpoint_ns;
};

static int drain_candidates(struct waiter *waiter)
{
	struct capture_waiter *drainer = container_of(waiter, struct capture_waiter, waiter);
	struct capture *capture = drainer->capture;

	if (capture_drain(capture))
		return -1;
	if (monotonic_ns() - drainer->checkpoint_ns >= CHECKPOINT_INTERVAL_NS) {
		drainer->checkpoint_ns = monotonic_ns();
		if (capture_checkpoint(capture))
			return -1;
	}
	return capture->has_target;
}

int watch_for_target(struct capture *capture, const struct target *target, int signals)
{
	struct capture_waiter drainer = {
		.waiter = { capture->device->fd, POLLIN | POLLPRI, drain_candidates },
		.capture = capture,
		.checkpoint_ns = monotonic_ns(),
	};
	AUTO_FREE char *found = NULL;

	if (target_wait_with(target, &drainer.waiter, signals))
		return -1;
	found = device_describe_target(capture->device);
	if (!target->command)
		notice("recording %s%s", found, device_describe_start(capture->device));
	return 0;
}

static void show_status(struct capture *capture, u64 elapsed_ns)
{
	const struct pagetrail_status *status = &capture->status;
	const struct pagetrail_info *info = &capture->device->info;
	const struct tally *tally = capture_tally(capture);
	u64 loaded = (tally->added_pages + status->lost_added_pages) * info->page_size;

	status_show("recording %.1f s: %s loaded, %s faults, %s files, %s lost (Ctrl-C ends)",
		    (double)elapsed_ns / NSEC_PER_SEC,
		    info->features & PAGETRAIL_FEATURE_PAGE_CACHE ? format_size(loaded).text : "n/a",
		    format_count(tally->faults + status->lost_faults).text,
		    format_count(status->nr_files - 1).text,
		    format_count(status->lost_records + tally->left_out.lost_records).text);
}

/* Otherwise the user would wonder what we are waiting for. */
static void mention_orphans(const struct capture *capture, struct child *child, bool *mentioned)
{
	if (*mentioned || !child->exited)
		return;
	notice("%s has exited; still recording %u of the processes that it started (Ctrl-C ends)",
	       child->name, capture->status.nr_processes);
	*mentioned = true;
}

int watch(struct capture *capture, struct child *child, int signals, u64 limit_ns,
	  enum end_reason *reason)
{
	const struct mount_table *tables = capture->mounts.tables;
	struct pollfd polled[NR_POLLED] = {
		[POLL_DEVICE] = { .fd = capture->device->fd, .events = POLLIN },
		[POLL_SIGNALS] = { .fd = signals, .events = POLLIN },
		[POLL_OUR_MOUNTS] = { .fd = tables[MOUNTS_OURS].fd, .events = POLLPRI },
		[POLL_TARGETS_MOUNTS] = { .fd = tables[MOUNTS_TARGETS].fd, .events = POLLPRI },
	};
	u64 start_ns = monotonic_ns(), elapsed_ns = 0, checkpoint_ns = 0, status_ns = 0;
	u64 interval_ns = capture->device->info.anon_interval ? ANON_INTERVAL_NS : DRAIN_INTERVAL_NS;
	bool mentioned = false;

	for (*reason = END_TIME_LIMIT; !limit_ns || elapsed_ns < limit_ns;) {
		u64 wait_ns = limit_ns ? min(limit_ns - elapsed_ns, interval_ns) : interval_ns;

		poll(polled, NR_POLLED, (int)DIV_ROUND_UP(wait_ns, NSEC_PER_MSEC));
		elapsed_ns = monotonic_ns() - start_ns;
		if (polled[POLL_OUR_MOUNTS].revents || polled[POLL_TARGETS_MOUNTS].revents)
			mounts_refresh(&capture->mounts, true);
		if (polled[POLL_SIGNALS].revents && signals_interrupted(signals)) {
			*reason = END_INTERRUPTED;
			break;
		}
		if (child->pid && polled[POLL_SIGNALS].revents)
			child_wait(child, 0);
		if (capture_drain(capture))
			return -1;
		if (!capture->status.nr_processes) {
			*reason = END_TARGET_EXITED;
			break;
		}

		if (elapsed_ns - checkpoint_ns >= CHECKPOINT_INTERVAL_NS) {
			checkpoint_ns = elapsed_ns;
			mention_orphans(capture, child, &mentioned);
			if (capture_checkpoint(capture))
				return -1;
		}
		if (elapsed_ns - status_ns >= DRAIN_INTERVAL_NS) {
			status_ns = elapsed_ns;
			show_status(capture, elapsed_ns);
		}
	}
	status_clear();
	return 0;
}
