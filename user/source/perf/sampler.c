// SPDX-License-Identifier: GPL-2.0
#include "source/perf/sampler.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/perf/birth.h"
#include "source/perf/counters.h"
#include "source/perf/follower.h"
#include "source/perf/running.h"
#include "system/signals.h"

/* A process must live about this long for its whole name to be read. */
#define LOOK_INTERVAL_NS	(5 * NSEC_PER_MSEC)
#define TICK_NS			(100 * NSEC_PER_MSEC)
#define CHECKPOINT_INTERVAL_NS	(700 * NSEC_PER_MSEC)
/* What is held back while we wait may take as much memory as this many rings. */
#define RINGS_HELD		4
/* Any function of every kernel would do: it tells --vmlinux where KASLR put the rest. */
#define ANCHOR_NAME		"schedule"

struct sampler {
	struct sampler_options options;
	struct utsname system;
	struct perf_names names;
	struct perf_counters counters;
	struct follower follower;
	struct birth birth;
	struct waiter waiter;

	pid_t former;		/* had the name before we began, and is passed over */
	bool may_have_missed;	/* the birth, among lost records */
};

static int put(struct sampler *sampler, struct record *record)
{
	const struct perf_translator *translator = &sampler->follower.translator;

	record->time_ns = max(record->time_ns, translator->time_ns);
	return translator->sink->put(translator->sink, record);
}

static int take_held(struct sampler *sampler, struct perf_record *record)
{
	int error = follower_take(&sampler->follower, record);

	free(record);
	return error;
}

static int take_from_ring(void *context, const struct perf_record *record, int cpu)
{
	struct sampler *sampler = context;
	struct perf_record *released;

	if (sampler->follower.pid)
		return perf_counters_is_repeat(&sampler->counters, record, cpu) ? 0 :
		       follower_take(&sampler->follower, record);
	sampler->may_have_missed |= record->type == PERF_RECORD_LOST;
	birth_note(&sampler->birth, record);
	while ((released = birth_release(&sampler->birth)))
		if (take_held(sampler, released))
			return -1;
	return 0;
}

static int put_info(struct sampler *sampler)
{
	AUTO_FREE char *command = target_describe(sampler->options.target);
	const struct perf_event_attr *attr = &sampler->counters.attr;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return put(sampler, &(struct record){
		.type = RECORD_INFO,
		.info = {
			.raw = true,
			.seen = SEEN_CPU | (attr->exclude_kernel ? 0 : SEEN_KERNEL_STACKS) |
				(sampler->names.kernel.count ? SEEN_KERNEL_NAMES : 0),
			.page_size = sysconf(_SC_PAGESIZE),
			.pid = sampler->follower.pid,
			.stack_size = attr->sample_stack_user,
			.wall_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec -
				   (monotonic_ns() - sampler->follower.since_ns),
			.pointer_auth_mask = perf_pointer_auth_mask(sampler->system.machine,
								    (uintptr_t)&now),
			.anchor_address = perf_names_kernel_address(&sampler->names, ANCHOR_NAME),
			.anchor_name = ANCHOR_NAME,
			.machine = sampler->system.machine,
			.kernel = sampler->system.release,
			.command = command,
			.event = perf_counters_event(&sampler->counters),
		},
	});
}

static int begin(struct sampler *sampler, pid_t pid, u64 since_ns, enum found found)
{
	const struct target *target = sampler->options.target;

	follower_begin(&sampler->follower, pid, since_ns);
	if (put_info(sampler) || (target->name && put(sampler, &(struct record){
		.type = RECORD_TARGET,
		.target = { .pid = pid, .found = found, .start_ns = since_ns, .command = "" },
	})))
		return -1;
	if ((found == FOUND_RUNNING || found == FOUND_LATE) && perf_adopt(&sampler->follower.translator, pid))
		return -1;
	if (target->name)
		notice("recording %s (pid %d)", target->name, pid);
	else if (!target->command)
		notice("recording pid %d", pid);
	return 0;
}

static int begin_with_newborn(struct sampler *sampler, const struct birth_candidate *match)
{
	struct perf_record *record;

	if (sampler->birth.by_comm_alone)
		notice("warning: pid %u exited before its whole name could be read, and is taken for %s as its comm was %s",
		       match->pid, sampler->options.target->name, match->comm);
	sampler->follower.counts.lost = match->nr_dropped;
	if (begin(sampler, (pid_t)match->pid, match->since_ns, match->found))
		return -1;
	while ((record = perf_queue_take(&sampler->birth.held, UINT64_MAX)))
		if (take_held(sampler, record))
			return -1;
	birth_deinit(&sampler->birth);
	return 0;
}

static int look_for_missed(struct sampler *sampler)
{
	pid_t pid = target_find(sampler->options.target);

	sampler->may_have_missed = false;
	if (!pid || pid == sampler->former)
		return 0;
	birth_deinit(&sampler->birth);
	perf_translator_forget(&sampler->follower.translator, pid);
	return begin(sampler, pid, monotonic_ns(), FOUND_LATE);
}

int sampler_drain(struct sampler *sampler)
{
	const struct birth_candidate *match;

	if (perf_rings_drain(&sampler->counters.rings, &sampler->counters.attr, take_from_ring, sampler))
		return -1;
	if (sampler->follower.pid)
		return 0;
	match = birth_find(&sampler->birth);
	if (match)
		return begin_with_newborn(sampler, match);
	return sampler->may_have_missed ? look_for_missed(sampler) : 0;
}

/* Returns its pid, 0 if it has yet to take its name, or -1. */
static pid_t resolve(const struct target *target)
{
	struct process process;
	pid_t pid;

	if (target->command)
		return target->child.pid;
	if (target->parent_pid && !process_read(&process, target->parent_pid))
		return fail("--parent: there is no process with pid %d: look it up with ps",
			    target->parent_pid);
	if (target->name)
		return target->not_running ? 0 : target_find(target);
	pid = process_of_thread(target->pid);
	if (!pid || !process_read(&process, pid))
		return fail("cannot sample pid %d: there is no such process, or it is a kernel thread: look it up with ps",
			    target->pid);
	return pid;
}

static int arm(struct sampler *sampler)
{
	const struct target *target = sampler->options.target;
	pid_t pid;
	u64 now;

	/* This takes longer than the rings last. */
	perf_names_read_running_kernel(&sampler->names);
	perf_names_sort(&sampler->names);
	pid = resolve(target);
	now = monotonic_ns();
	if (pid < 0 || perf_counters_open(&sampler->counters, &sampler->options, pid ?: PERF_EVERY_PROCESS))
		return -1;
	sampler->follower.sees_everyone = !pid;
	sampler->birth.limit = RINGS_HELD * sampler->counters.rings.size;
	/* It may have come just before the events did. */
	if (!pid && target->not_running)
		sampler->former = target_find(target);
	else if (!pid)
		pid = target_find(target);
	return pid ? begin(sampler, pid, now, target->command ? FOUND_AT_EXEC : FOUND_RUNNING) : 0;
}

struct sampler *sampler_open(const struct sampler_options *options, struct spool *spool)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->options = *options;
	sampler->follower.spool = spool;
	sampler->follower.no_children = options->target->no_children;
	sampler->birth.target = options->target;
	uname(&sampler->system);
	perf_translator_init(&sampler->follower.translator, &spool->sink, &sampler->names,
			     sampler->system.machine);
	sampler->follower.translator.files.are_here = true;
	if (!arm(sampler))
		return sampler;
	sampler_close(sampler);
	return NULL;
}

static int look(struct waiter *waiter)
{
	struct sampler *sampler = container_of(waiter, struct sampler, waiter);
	const struct itimerspec next = { .it_value.tv_nsec = LOOK_INTERVAL_NS };

	timerfd_settime(waiter->fd, 0, &next, NULL);
	return sampler_drain(sampler) ?: !!sampler->follower.pid;
}

static int await_target(struct sampler *sampler, int signals)
{
	int error, timer;

	if (sampler->follower.pid)
		return 0;
	timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (timer < 0)
		return fail("cannot wait for %s: %s: the kernel needs CONFIG_TIMERFD",
			    sampler->options.target->name, strerror(errno));
	sampler->waiter = (struct waiter){ timer, POLLIN, look };
	error = target_wait_with(sampler->options.target, &sampler->waiter, signals);
	close(timer);
	return error;
}

static int put_totals(struct sampler *sampler)
{
	return put(sampler, &(struct record){
		.type = RECORD_TOTALS,
		.totals.lost_samples = sampler->follower.counts.lost,
	});
}

static int checkpoint(struct sampler *sampler, bool *mentioned_orphans)
{
	struct child *child = &sampler->options.target->child;

	if (child->pid && !*mentioned_orphans && !follower_find(&sampler->follower, child->pid)) {
		notice("%s has exited; still recording %zu of the processes that it started (Ctrl-C ends)",
		       child->name, sampler->follower.followed.count);
		*mentioned_orphans = true;
	}
	if (spool_has_room(sampler->follower.spool, 0) && put_totals(sampler))
		return -1;
	return spool_sync(sampler->follower.spool);
}

static int sample(struct sampler *sampler, int signals, enum end_reason *reason)
{
	const struct perf_rings *rings = &sampler->counters.rings;
	size_t count = rings->rings.count;
	AUTO_FREE struct pollfd *polled = xcalloc(count + 1, sizeof(*polled));
	u64 limit_ns = sampler->options.limit_ns ?: UINT64_MAX;
	u64 start_ns = monotonic_ns(), elapsed_ns = 0, tick_ns = 0, checkpoint_ns = 0;
	bool is_tick, mentioned_orphans = false;

	for (size_t i = 0; i <= count; i++)
		polled[i] = (struct pollfd){ i < count ? rings->rings.items[i].fd : signals, POLLIN, 0 };
	for (*reason = END_TIME_LIMIT; elapsed_ns < limit_ns;) {
		poll(polled, count + 1,
		     (int)DIV_ROUND_UP(min(limit_ns - elapsed_ns, TICK_NS), NSEC_PER_MSEC));
		elapsed_ns = monotonic_ns() - start_ns;
		if (polled[count].revents && signals_interrupted(signals)) {
			*reason = END_INTERRUPTED;
			break;
		}
		is_tick = polled[count].revents || elapsed_ns - tick_ns >= TICK_NS;
		if (is_tick)
			follower_mark_gone(&sampler->follower);
		if (sampler_drain(sampler))
			return -1;
		if (!is_tick)
			continue;

		tick_ns = elapsed_ns;
		follower_drop_gone(&sampler->follower);
		if (!sampler->follower.followed.count) {
			*reason = END_TARGET_EXITED;
			break;
		}
		if (elapsed_ns - checkpoint_ns >= CHECKPOINT_INTERVAL_NS) {
			checkpoint_ns = elapsed_ns;
			if (checkpoint(sampler, &mentioned_orphans))
				return -1;
		}
		status_show("recording %.1f s: %s samples, %s lost (Ctrl-C ends)",
			    (double)elapsed_ns / NSEC_PER_SEC,
			    format_count(sampler->follower.counts.recorded).text,
			    format_count(sampler->follower.counts.lost).text);
	}
	status_clear();
	return 0;
}

int sampler_run(struct sampler *sampler, int signals)
{
	struct record end = { .type = RECORD_END };
	enum end_reason reason;

	if (await_target(sampler, signals) || sample(sampler, signals, &reason))
		return -1;
	perf_counters_stop(&sampler->counters);
	end.time_ns = monotonic_ns();
	end.end.reason = reason;
	if (sampler_drain(sampler))
		return -1;
	perf_rings_flush(&sampler->counters.rings);
	if (sampler_drain(sampler))
		return -1;
	if (sampler->follower.spool->full)
		notice("warning: the spool is full, so the later samples are lost: raise --max-size");
	if (sampler->follower.throttled)
		notice("warning: the kernel paused sampling to limit its cost, so cpu is too low: lower --freq, or raise --period");
	return put_totals(sampler) ?: put(sampler, &end);
}

pid_t sampler_pid(const struct sampler *sampler)
{
	return sampler->follower.pid;
}

struct sampler_counts sampler_counts(const struct sampler *sampler)
{
	return sampler->follower.counts;
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler)
		return;
	perf_counters_close(&sampler->counters);
	birth_deinit(&sampler->birth);
	follower_deinit(&sampler->follower);
	perf_names_free(&sampler->names);
	free(sampler);
}
