// SPDX-License-Identifier: GPL-2.0
#include "perf/sampler.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "capture/signals.h"
#include "perf/birth.h"
#include "perf/counters.h"
#include "perf/running.h"

/* A process must live about this long for its whole name to be read. */
#define LOOK_INTERVAL_NS	(5 * NSEC_PER_MSEC)
#define TICK_NS			(100 * NSEC_PER_MSEC)
#define CHECKPOINT_INTERVAL_NS	(700 * NSEC_PER_MSEC)
/* What is held back while we wait may take as much memory as this many rings. */
#define RINGS_HELD		4
/* Any function of every kernel would do: it tells --vmlinux where KASLR put the rest. */
#define ANCHOR_NAME		"schedule"

struct followed {
	u32 pid;
	bool gone;		/* as of the latest tick, so its records are all in the rings */
};

struct sampler {
	struct sampler_options options;
	struct spool *spool;
	struct utsname system;
	struct perf_names names;
	struct perf_counters counters;
	struct perf_translator translator;
	struct birth birth;
	struct waiter waiter;

	pid_t pid;		/* 0 while we wait */
	u64 since_ns;
	VECTOR(struct followed) followed;
	struct sampler_counts counts;
	u64 nr_throttled;
};

static int put(struct sampler *sampler, struct record *record)
{
	record->time_ns = max(record->time_ns, sampler->translator.time_ns);
	return sampler->spool->sink.put(&sampler->spool->sink, record);
}

static struct followed *find_followed(const struct sampler *sampler, u32 pid)
{
	vector_for_each(followed, &sampler->followed)
		if (followed->pid == pid)
			return followed;
	return NULL;
}

static bool sees_everyone(const struct sampler *sampler)
{
	return !sampler->counters.attr.inherit;
}

static void follow(struct sampler *sampler, u32 pid)
{
	*(find_followed(sampler, pid) ?: vector_push(&sampler->followed)) = (struct followed){ pid, false };
}

static void unfollow(struct sampler *sampler, struct followed *followed)
{
	perf_translator_forget(&sampler->translator, followed->pid);
	*followed = sampler->followed.items[--sampler->followed.count];
}

static int take_sample(struct sampler *sampler, const struct perf_record *sample)
{
	if (sample->time_ns < sampler->since_ns)
		return 0;
	if (!find_followed(sampler, sample->pid)) {
		if (sees_everyone(sampler) || sampler->options.target->no_children)
			return 0;
		/* It inherited our events, so the record of its fork was lost. */
		follow(sampler, sample->pid);
		if (perf_adopt(&sampler->translator, (pid_t)sample->pid))
			return -1;
	}
	if (!spool_has_room(sampler->spool, sample->sample.stack.size)) {
		sampler->counts.lost++;
		return 0;
	}
	sampler->counts.recorded++;
	return perf_translate_sample(&sampler->translator, sample);
}

static void take_fork(struct sampler *sampler, const struct perf_record *fork)
{
	struct followed *last_holder = find_followed(sampler, fork->pid);

	if (fork->time_ns <= sampler->since_ns)
		return;
	if (find_followed(sampler, fork->parent.pid) && !sampler->options.target->no_children)
		follow(sampler, fork->pid);
	else if (last_holder)
		unfollow(sampler, last_holder);
}

/* Others' mappings are followed too, as a child that takes the name will inherit them. */
static int take_change(struct sampler *sampler, const struct perf_record *record)
{
	struct perf_translator *translator = &sampler->translator;

	if (perf_is_new_process(record))
		take_fork(sampler, record);
	if (record->type == PERF_RECORD_EXIT) {
		if (record->pid == record->tid && !find_followed(sampler, record->pid))
			perf_translator_forget(translator, record->pid);
		return 0;
	}
	if (sees_everyone(sampler) && !perf_is_exec(record) &&
	    perf_adopt(translator, (pid_t)(record->type == PERF_RECORD_FORK ? record->parent.pid :
									      record->pid)))
		return -1;
	return perf_translate_change(translator, record);
}

static int take(struct sampler *sampler, const struct perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return take_sample(sampler, record);
	case PERF_RECORD_LOST:
		if (sampler->pid && record->time_ns >= sampler->since_ns)
			sampler->counts.lost += record->lost;
		return 0;
	case PERF_RECORD_THROTTLE:
		sampler->nr_throttled++;
		return 0;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return take_change(sampler, record);
	default:
		return 0;
	}
}

static int take_held(struct sampler *sampler, struct perf_record *record)
{
	int error = take(sampler, record);

	free(record);
	return error;
}

static int take_from_ring(void *context, const struct perf_record *record, int cpu)
{
	struct sampler *sampler = context;
	struct perf_record *excess;

	if (sampler->pid)
		return perf_counters_is_repeat(&sampler->counters, record, cpu) ? 0 : take(sampler, record);
	birth_note(&sampler->birth, record);
	while ((excess = birth_take_excess(&sampler->birth)))
		if (take_held(sampler, excess))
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
			.pid = sampler->pid,
			.stack_size = attr->sample_stack_user,
			.wall_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec -
				   (monotonic_ns() - sampler->since_ns),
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

	sampler->pid = pid;
	sampler->since_ns = since_ns;
	sampler->translator.time_ns = since_ns;
	follow(sampler, pid);
	if (put_info(sampler) || (target->name && put(sampler, &(struct record){
		.type = RECORD_TARGET,
		.target = { .pid = pid, .found = found, .start_ns = since_ns, .command = "" },
	})))
		return -1;
	if (found == FOUND_RUNNING && perf_adopt(&sampler->translator, pid))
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
	sampler->counts.lost = match->nr_dropped;
	if (begin(sampler, (pid_t)match->pid, match->since_ns, match->found))
		return -1;
	while ((record = perf_queue_take(&sampler->birth.held, UINT64_MAX)))
		if (take_held(sampler, record))
			return -1;
	birth_deinit(&sampler->birth);
	return 0;
}

int sampler_drain(struct sampler *sampler)
{
	const struct birth_candidate *match;

	if (perf_rings_drain(&sampler->counters.rings, &sampler->counters.attr, take_from_ring, sampler))
		return -1;
	match = sampler->pid ? NULL : birth_find(&sampler->birth);
	return match ? begin_with_newborn(sampler, match) : 0;
}

static pid_t find_running(const struct target *target)
{
	return target->not_running ? 0 : target_find(target);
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
		return find_running(target);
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
	sampler->birth.limit = RINGS_HELD * sampler->counters.rings.size;
	/* It may have come just before the events did. */
	pid = pid ?: find_running(target);
	return pid ? begin(sampler, pid, now, target->command ? FOUND_AT_EXEC : FOUND_RUNNING) : 0;
}

struct sampler *sampler_open(const struct sampler_options *options, struct spool *spool)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->options = *options;
	sampler->spool = spool;
	sampler->birth.target = options->target;
	uname(&sampler->system);
	perf_translator_init(&sampler->translator, &spool->sink, &sampler->names,
			     sampler->system.machine);
	sampler->translator.files.are_here = true;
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
	return sampler_drain(sampler) ?: !!sampler->pid;
}

static int await_target(struct sampler *sampler, int signals)
{
	int error, timer;

	if (sampler->pid)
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

/* Drains, and drops the processes that had gone before that. */
static int tick(struct sampler *sampler)
{
	struct process process;

	vector_for_each(followed, &sampler->followed)
		followed->gone = !process_read(&process, (pid_t)followed->pid);
	if (sampler_drain(sampler))
		return -1;
	for (size_t i = sampler->followed.count; i--;)
		if (sampler->followed.items[i].gone)
			unfollow(sampler, &sampler->followed.items[i]);
	return 0;
}

static int put_totals(struct sampler *sampler)
{
	return put(sampler, &(struct record){
		.type = RECORD_TOTALS,
		.totals.lost_samples = sampler->counts.lost,
	});
}

static int checkpoint(struct sampler *sampler, bool *mentioned_orphans)
{
	struct child *child = &sampler->options.target->child;

	if (child->pid && !*mentioned_orphans && !find_followed(sampler, child->pid)) {
		notice("%s has exited; still recording %zu of the processes that it started (Ctrl-C ends)",
		       child->name, sampler->followed.count);
		*mentioned_orphans = true;
	}
	if (spool_has_room(sampler->spool, 0) && put_totals(sampler))
		return -1;
	return spool_sync(sampler->spool);
}

static int sample(struct sampler *sampler, int signals, enum end_reason *reason)
{
	const struct perf_rings *rings = &sampler->counters.rings;
	size_t count = rings->rings.count;
	AUTO_FREE struct pollfd *polled = xcalloc(count + 1, sizeof(*polled));
	u64 limit_ns = sampler->options.limit_ns ?: UINT64_MAX;
	u64 start_ns = monotonic_ns(), elapsed_ns = 0, tick_ns = 0, checkpoint_ns = 0;
	bool mentioned_orphans = false;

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
		if (!polled[count].revents && elapsed_ns - tick_ns < TICK_NS) {
			if (sampler_drain(sampler))
				return -1;
			continue;
		}

		tick_ns = elapsed_ns;
		if (tick(sampler))
			return -1;
		if (!sampler->followed.count) {
			*reason = END_TARGET_EXITED;
			break;
		}
		if (elapsed_ns - checkpoint_ns >= CHECKPOINT_INTERVAL_NS) {
			checkpoint_ns = elapsed_ns;
			if (checkpoint(sampler, &mentioned_orphans))
				return -1;
		}
		status_show("recording %.1f s: %s samples, %s lost (Ctrl-C ends)",
			    (double)elapsed_ns / NSEC_PER_SEC, format_count(sampler->counts.recorded).text,
			    format_count(sampler->counts.lost).text);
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
	if (sampler->nr_throttled)
		notice("warning: the kernel paused sampling to limit its cost, so cpu is too low: lower --freq, or raise --period");
	return put_totals(sampler) ?: put(sampler, &end);
}

pid_t sampler_pid(const struct sampler *sampler)
{
	return sampler->pid;
}

struct sampler_counts sampler_counts(const struct sampler *sampler)
{
	return sampler->counts;
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler)
		return;
	perf_counters_close(&sampler->counters);
	birth_deinit(&sampler->birth);
	perf_translator_deinit(&sampler->translator);
	perf_names_free(&sampler->names);
	vector_free(&sampler->followed);
	free(sampler);
}
