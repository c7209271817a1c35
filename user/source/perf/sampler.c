// SPDX-License-Identifier: GPL-2.0
#include "source/perf/sampler.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/perf/running.h"

/* A process must live about this long for its whole name to be read. */
#define LOOK_INTERVAL_NS	(5 * NSEC_PER_MSEC)
#define TICK_NS			(100 * NSEC_PER_MSEC)
/* What is held back while we wait may take as much memory as this many rings. */
#define RINGS_HELD		4
/* Any function of every kernel would do: it tells --vmlinux where KASLR put the rest. */
#define ANCHOR_NAME		"schedule"

int sampler_put(struct sampler *sampler, struct record *record)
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

static NOINLINE int hold(struct sampler *sampler, struct perf_record *record)
{
	struct perf_record *released;

	sampler->may_have_missed |= record->type == PERF_KIND_LOST;
	matcher_note(&sampler->matcher, record);
	while ((released = matcher_release(&sampler->matcher)))
		if (take_held(sampler, released))
			return -1;
	return 0;
}

static int take_from_ring(void *context, struct perf_record *record, int cpu)
{
	struct sampler *sampler = context;

	if (perf_counters_is_repeat(&sampler->counters, record, cpu))
		return 0;
	if (record->type == PERF_KIND_SAMPLE && sampler->classify)
		sampler->classify(sampler, record);
	return sampler->follower.pid ? follower_take(&sampler->follower, record) : hold(sampler, record);
}

static int put_info(struct sampler *sampler)
{
	AUTO_FREE char *command = target_describe(sampler->source.options->target);
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return sampler_put(sampler, &(struct record){
		.type = RECORD_INFO,
		.info = {
			.raw = true,
			.seen = sampler->source.seen | (sampler->names.kernel.count ? SEEN_KERNEL_NAMES : 0),
			.page_size = sysconf(_SC_PAGESIZE),
			.pid = sampler->follower.pid,
			.stack_size = sampler->stack_size,
			.wall_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec -
				   (monotonic_ns() - sampler->follower.since_ns),
			.pointer_auth_mask = perf_pointer_auth_mask(sampler->system.machine,
								    (uintptr_t)&now),
			.anchor_address = perf_names_kernel_address(&sampler->names, ANCHOR_NAME),
			.anchor_name = ANCHOR_NAME,
			.machine = sampler->system.machine,
			.kernel = sampler->system.release,
			.command = command,
			.event = sampler->event,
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
	if (target->command)
		perf_translator_thread(&sampler->follower.translator, target->child.pid,
				       target->child.pid)->parent = getpid();
	if (put_info(sampler) || (target->name && sampler_put(sampler, &(struct record){
		.type = RECORD_TARGET,
		.target = { .pid = pid, .found = found, .start_ns = since_ns, .command = "" },
	})))
		return -1;
	sampler->source.progress.found = found;
	return found == FOUND_RUNNING || found == FOUND_LATE ? follow_running(sampler) : 0;
}

static int begin_with_match(struct sampler *sampler, const struct name_candidate *match)
{
	struct perf_record *record;

	if (sampler->matcher.by_comm_alone)
		notice("warning: pid %u exited before its whole name could be read, and is taken for %s as its comm was %s",
		       match->pid, sampler->source.options->target->name, match->comm);
	sampler->follower.lost = match->nr_dropped;
	if (begin(sampler, (pid_t)match->pid, match->since_ns, match->found))
		return -1;
	while ((record = perf_queue_take(&sampler->matcher.held, UINT64_MAX)))
		if (take_held(sampler, record))
			return -1;
	matcher_deinit(&sampler->matcher);
	return 0;
}

static int look_for_missed(struct sampler *sampler)
{
	pid_t pid = target_find(sampler->source.options->target);

	sampler->may_have_missed = false;
	if (!pid || pid == sampler->earlier_pid)
		return 0;
	matcher_deinit(&sampler->matcher);
	perf_translator_forget(&sampler->follower.translator, pid);
	return begin(sampler, pid, monotonic_ns(), FOUND_LATE);
}

static int drain_rings(struct sampler *sampler)
{
	const struct name_candidate *match;

	if (perf_rings_drain(&sampler->counters.rings, take_from_ring, sampler))
		return -1;
	if (sampler->follower.pid)
		return 0;
	match = matcher_find(&sampler->matcher);
	if (match)
		return begin_with_match(sampler, match);
	return sampler->may_have_missed ? look_for_missed(sampler) : 0;
}

void sampler_init(struct sampler *sampler)
{
	struct target *target = sampler->source.options->target;

	sampler->follower.no_children = target->no_children;
	sampler->matcher.target = target;
	uname(&sampler->system);
	perf_translator_init(&sampler->follower.translator, sampler->source.sink, &sampler->names,
			     sampler->system.machine);
	sampler->follower.translator.read_command = perf_read_command;
}

pid_t sampler_resolve(const struct sampler *sampler)
{
	const struct target *target = sampler->source.options->target;
	struct process process;

	if (target_is_wide(target))
		return PERF_EVERY_PROCESS;
	if (target->command)
		return target->child.pid;
	if (target->parent_pid && !process_read(&process, target->parent_pid)) {
		print_failure("--parent: there is no process with pid %d: look it up with ps", target->parent_pid);
		return 0;
	}
	if (target->name)
		return (target->not_running ? 0 : target_find(target)) ?: PERF_EVERY_PROCESS;
	for (size_t i = 0; i < target->nr_pids; i++) {
		if (process_read(&process, process_with_thread(target->pids[i])))
			continue;
		print_failure("cannot record pid %d: there is no such process, or it is a kernel thread: look it up with ps",
			      target->pids[i]);
		return 0;
	}
	return process_with_thread(target->pids[0]) ?: target->pids[0];
}

static void update(struct sampler *sampler)
{
	struct source_progress *progress = &sampler->source.progress;
	const struct follower *follower = &sampler->follower;

	progress->pid = follower->pid;
	progress->nr_processes = follower->followed.count + (follower->pid == TARGET_WIDE_PID);
	progress->complete_ns = follower->translator.time_ns;
	progress->lost = follower->lost;
	sampler->source.interval_ns = follower->pid ? TICK_NS : LOOK_INTERVAL_NS;
}

int sampler_start(struct sampler *sampler, pid_t pid)
{
	struct source *source = &sampler->source;
	const struct target *target = source->options->target;
	const struct perf_rings *rings = &sampler->counters.rings;
	u64 now = monotonic_ns();

	if (perf_counters_start(&sampler->counters, source->options, pid))
		return -1;
	source->polled = xcalloc(rings->rings.count, sizeof(*source->polled));
	vector_for_each(ring, &rings->rings)
		source->polled[source->nr_polled++] = (struct pollfd){ ring->fd, POLLIN, 0 };
	sampler->follower.sees_everyone = pid == PERF_EVERY_PROCESS;
	sampler->matcher.limit = RINGS_HELD * sampler->counters.buffer_size;
	if (target_is_wide(target) && begin(sampler, TARGET_WIDE_PID, now, FOUND_RUNNING))
		return -1;
	/* It may have come just before the events did. */
	if (pid == PERF_EVERY_PROCESS && target->not_running)
		sampler->earlier_pid = target_find(target);
	else if (pid == PERF_EVERY_PROCESS && target->name)
		pid = target_find(target);
	if (pid > 0 && begin(sampler, pid, now, target->command ? FOUND_AT_EXEC : FOUND_RUNNING))
		return -1;
	update(sampler);
	return 0;
}

int sampler_drain(struct sampler *sampler)
{
	const struct child *child = &sampler->source.options->target->child;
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

int sampler_stop(struct sampler *sampler)
{
	perf_counters_stop(&sampler->counters);
	if (drain_rings(sampler))
		return -1;
	perf_rings_flush(&sampler->counters.rings);
	if (drain_rings(sampler))
		return -1;
	if (sampler->follower.nr_detached)
		notice("warning: %u of the processes ran a set-user-ID program, where the kernel ends their perf events, so the figures are too low: wait for that program by its name, with -n",
		       sampler->follower.nr_detached);
	update(sampler);
	return 0;
}

void sampler_deinit(struct sampler *sampler)
{
	perf_counters_close(&sampler->counters);
	matcher_deinit(&sampler->matcher);
	follower_deinit(&sampler->follower);
	perf_names_free(&sampler->names);
	free(sampler->source.polled);
}
