// SPDX-License-Identifier: GPL-2.0
#include "source/perf/sampler.h"

#include <poll.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/perf/birth.h"
#include "source/perf/counters.h"
#include "source/perf/follower.h"
#include "source/perf/running.h"

/* A process must live about this long for its whole name to be read. */
#define LOOK_INTERVAL_NS	(5 * NSEC_PER_MSEC)
#define TICK_NS			(100 * NSEC_PER_MSEC)
/* What is held back while we wait may take as much memory as this many rings. */
#define RINGS_HELD		4
/* Any function of every kernel would do: it tells --vmlinux where KASLR put the rest. */
#define ANCHOR_NAME		"schedule"

struct sampler {
	struct source source;
	struct utsname system;
	struct perf_names names;
	struct perf_counters counters;
	struct follower follower;
	struct birth birth;
	u64 tick_ns;		/* when we last looked which processes have gone */

	pid_t former;		/* had the name before we began, and is passed over */
	bool may_have_missed;	/* the birth, among lost records */
};

static struct sampler *sampler_of(struct source *source)
{
	return container_of(source, struct sampler, source);
}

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
	sampler->may_have_missed |= record->type == PERF_KIND_LOST;
	birth_note(&sampler->birth, record);
	while ((released = birth_release(&sampler->birth)))
		if (take_held(sampler, released))
			return -1;
	return 0;
}

static int put_info(struct sampler *sampler)
{
	AUTO_FREE char *command = target_describe(sampler->source.options->target);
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

static int follow_running(struct sampler *sampler)
{
	CLEANUP(pid_list_free) struct pid_list processes = {};

	target_list(sampler->source.options->target, sampler->follower.pid, &processes);
	vector_for_each(pid, &processes.pids)
		if (follower_add_running(&sampler->follower, *pid))
			return -1;
	return 0;
}

static int begin(struct sampler *sampler, pid_t pid, u64 since_ns, enum found found)
{
	const struct target *target = sampler->source.options->target;

	follower_begin(&sampler->follower, pid, since_ns);
	if (put_info(sampler) || (target->name && put(sampler, &(struct record){
		.type = RECORD_TARGET,
		.target = { .pid = pid, .found = found, .start_ns = since_ns, .command = "" },
	})))
		return -1;
	sampler->source.progress.found = found;
	return found == FOUND_RUNNING || found == FOUND_LATE ? follow_running(sampler) : 0;
}

static int begin_with_newborn(struct sampler *sampler, const struct birth_candidate *match)
{
	struct perf_record *record;

	if (sampler->birth.by_comm_alone)
		notice("warning: pid %u exited before its whole name could be read, and is taken for %s as its comm was %s",
		       match->pid, sampler->source.options->target->name, match->comm);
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
	pid_t pid = target_find(sampler->source.options->target);

	sampler->may_have_missed = false;
	if (!pid || pid == sampler->former)
		return 0;
	birth_deinit(&sampler->birth);
	perf_translator_forget(&sampler->follower.translator, pid);
	return begin(sampler, pid, monotonic_ns(), FOUND_LATE);
}

static int drain_rings(struct sampler *sampler)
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

	if (target->command)
		return target->child.pid;
	if (target->parent_pid && !process_read(&process, target->parent_pid))
		return fail("--parent: there is no process with pid %d: look it up with ps",
			    target->parent_pid);
	if (target->name)
		return target->not_running ? 0 : target_find(target);
	for (size_t i = 0; i < target->nr_pids; i++)
		if (!process_read(&process, process_with_thread(target->pids[i])))
			return fail("cannot sample pid %d: there is no such process, or it is a kernel thread: look it up with ps",
				    target->pids[i]);
	return process_with_thread(target->pids[0]) ?: target->pids[0];
}

static int start_counters(struct sampler *sampler)
{
	const struct target *target = sampler->source.options->target;
	pid_t pid;
	u64 now;

	/* This takes longer than the rings last. */
	perf_names_read_running_kernel(&sampler->names);
	perf_names_sort(&sampler->names);
	pid = resolve(target);
	now = monotonic_ns();
	if (pid < 0 || perf_counters_open(&sampler->counters, sampler->source.options, pid ?: PERF_EVERY_PROCESS))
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

static int sampler_open(struct source *source)
{
	struct sampler *sampler = sampler_of(source);
	struct target *target = source->options->target;

	source->seen = SEEN_CPU;
	sampler->follower.no_children = target->no_children;
	sampler->birth.target = target;
	uname(&sampler->system);
	perf_translator_init(&sampler->follower.translator, source->sink, &sampler->names,
			     sampler->system.machine);
	sampler->follower.translator.files.are_here = true;
	return 0;
}

static void update(struct sampler *sampler)
{
	struct source_progress *progress = &sampler->source.progress;
	const struct follower *follower = &sampler->follower;

	progress->pid = follower->pid;
	progress->nr_processes = follower->followed.count;
	progress->complete_ns = follower->translator.time_ns;
	progress->samples = follower->counts.recorded;
	progress->lost = follower->counts.lost;
	sampler->source.interval_ns = follower->pid ? TICK_NS : LOOK_INTERVAL_NS;
}

static int sampler_start(struct source *source)
{
	struct sampler *sampler = sampler_of(source);
	const struct perf_rings *rings = &sampler->counters.rings;

	sampler->follower.spool = source->spool;
	if (start_counters(sampler))
		return -1;
	source->polled = xcalloc(rings->rings.count, sizeof(*source->polled));
	vector_for_each(ring, &rings->rings)
		source->polled[source->nr_polled++] = (struct pollfd){ ring->fd, POLLIN, 0 };
	update(sampler);
	return 0;
}

static int sampler_drain(struct source *source)
{
	struct sampler *sampler = sampler_of(source);
	const struct child *child = &source->options->target->child;
	bool is_tick = monotonic_ns() - sampler->tick_ns >= TICK_NS ||
		       (child->exited && follower_find(&sampler->follower, child->pid));

	if (is_tick)
		follower_mark_gone(&sampler->follower);
	if (drain_rings(sampler))
		return -1;
	if (is_tick) {
		follower_drop_gone(&sampler->follower);
		sampler->tick_ns = monotonic_ns();
	}
	update(sampler);
	return 0;
}

static int sampler_checkpoint(struct source *source)
{
	struct sampler *sampler = sampler_of(source);

	return put(sampler, &(struct record){
		.type = RECORD_TOTALS,
		.totals.lost_samples = sampler->follower.counts.lost,
	});
}

static int sampler_stop(struct source *source, enum end_reason reason)
{
	struct record end = { .type = RECORD_END, .end.reason = reason };
	struct sampler *sampler = sampler_of(source);

	perf_counters_stop(&sampler->counters);
	end.time_ns = monotonic_ns();
	if (drain_rings(sampler))
		return -1;
	perf_rings_flush(&sampler->counters.rings);
	if (drain_rings(sampler))
		return -1;
	update(sampler);
	if (source->spool->full)
		notice("warning: the spool is full, so the later samples are lost: raise --max-size");
	if (sampler->follower.throttled)
		notice("warning: the kernel paused sampling to limit its cost, so cpu is too low: lower --freq, or raise --period");
	return sampler_checkpoint(source) ?: put(sampler, &end);
}

static void sampler_close(struct source *source)
{
	struct sampler *sampler = sampler_of(source);

	perf_counters_close(&sampler->counters);
	birth_deinit(&sampler->birth);
	follower_deinit(&sampler->follower);
	perf_names_free(&sampler->names);
	free(source->polled);
}

const struct source_type cpu_source = {
	.name = "perf",
	.size = sizeof(struct sampler),
	.open = sampler_open,
	.start = sampler_start,
	.drain = sampler_drain,
	.checkpoint = sampler_checkpoint,
	.stop = sampler_stop,
	.close = sampler_close,
};
