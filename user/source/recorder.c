// SPDX-License-Identifier: GPL-2.0
#include "source/recorder.h"

#include <poll.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "base/vector.h"
#include "source/conditions.h"
#include "system/caches.h"
#include "system/signals.h"

#define STATUS_INTERVAL_NS	(250 * NSEC_PER_MSEC)
/* Leaves the disk some time, so that a power cut loses less than a second. */
#define CHECKPOINT_INTERVAL_NS	(700 * NSEC_PER_MSEC)

#define for_each_source(source, recorder)				\
	for (struct source *source = (recorder)->first; source;		\
	     source = (source)->is_second ? NULL : (recorder)->second)

/* Every record of every live source passes here, soon after its event. */
static int put(struct recorder *recorder, const struct record *record)
{
	return recorder->spool.sink.put(&recorder->spool.sink, record);
}

static const char *target_kind(const struct target *target)
{
	if (target_is_wide(target))
		return target->all ? "all" : "cgroup";
	if (target->command)
		return "command";
	return target->name ? "name" : "pid";
}

static int put_conditions(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	AUTO_FREE char *sources = xasprintf("%s%s%s", recorder->first->type->name,
					    recorder->second ? "+" : "",
					    recorder->second ? recorder->second->type->name : "");
	const struct record_condition conditions[] = {
		{ CONDITION_SOURCE, .text = sources },
		{ CONDITION_TARGET, .text = target_kind(recorder->target) },
		{ CONDITION_COLD, .value = options->cold },
		{ CONDITION_EXACT_USE, .value = options->source.exact_use },
		{ CONDITION_CHILDREN, .value = !recorder->target->no_children },
		{ CONDITION_TIME_LIMIT, .value = options->limit_ns },
	};
	struct record_sink *sink = &recorder->spool.sink;

	return conditions_put(sink, conditions, ARRAY_SIZE(conditions)) ?: conditions_put_system(sink);
}

static int put_info(struct recorder *recorder, struct record record)
{
	if (target_is_wide(recorder->target))
		record.info.pid = recorder->target->child.pid;
	if (recorder->second)
		record.info.seen |= recorder->second->seen;
	return put(recorder, &record) ?: put_conditions(recorder);
}

static int drain_second(struct recorder *recorder, u64 until_ns)
{
	recorder->second->until_ns = until_ns;
	return recorder->second->type->drain(recorder->second);
}

static NOINLINE int merge_and_put(struct recorder *recorder, const struct record *record)
{
	struct source *second = recorder->second;

	if (record->type == RECORD_INFO)
		return put_info(recorder, *record);
	if (second && record->type == RECORD_END) {
		second->until_ns = UINT64_MAX;
		if (second->type->stop(second, record->end.reason))
			return -1;
	}
	if (second && record_is_event(record->type) &&
	    record->time_ns > second->progress.complete_ns &&
	    drain_second(recorder, record->time_ns))
		return -1;
	return put(recorder, record);
}

static int put_from_first(struct record_sink *sink, const struct record *record)
{
	struct recorder *recorder = container_of(sink, struct recorder, first_sink);

	if (record_is_delete(record->type))
		pressure_note(&recorder->pressure, &record->event);
	return recorder->second || record->type == RECORD_INFO ? merge_and_put(recorder, record) :
								 put(recorder, record);
}

static int put_from_second(struct record_sink *sink, const struct record *record)
{
	if (record->type == RECORD_INFO || record->type == RECORD_TARGET || record->type == RECORD_END)
		return 0;
	return put(container_of(sink, struct recorder, second_sink), record);
}

void recorder_init(struct recorder *recorder, const struct recorder_options *options)
{
	*recorder = (struct recorder){
		.options = options,
		.target = options->source.target,
		.first_sink.put = put_from_first,
		.second_sink.put = put_from_second,
	};
}

int recorder_open(struct recorder *recorder, struct source_choice choice)
{
	const struct recorder_options *options = recorder->options;

	recorder->first = source_open(choice.types[0], &options->source, &recorder->first_sink);
	if (!recorder->first)
		return -1;
	if (choice.types[1]) {
		recorder->second = source_open(choice.types[1], &options->source,
					       &recorder->second_sink);
		if (!recorder->second)
			return -1;
		recorder->second->is_second = true;
	}
	if (target_prepare(recorder->target))
		return -1;
	recorder->signals = signals_open();
	if (recorder->signals < 0)
		return -1;
	return spool_open(&recorder->spool, options->output, options->max_size);
}

int recorder_start(struct recorder *recorder)
{
	for_each_source(source, recorder) {
		source->spool = &recorder->spool;
		source->until_ns = UINT64_MAX;
		if (source->type->start(source))
			return -1;
	}
	recorder->started = true;
	recorder->checkpoint_ns = monotonic_ns();
	/* The buffers are only drained if we get to run. */
	priority_raise(&recorder->priority);
	return 0;
}

int recorder_drain(struct recorder *recorder)
{
	struct source *first = recorder->first;

	if (!recorder->started)
		return 0;
	if (first->type->drain(first))
		return -1;
	return recorder->second ? drain_second(recorder, first->progress.complete_ns) : 0;
}

/* Sleeps until a source has records or is due.  Returns whether a signal has come. */
static bool wait_for_records(struct recorder *recorder, u64 most_ns)
{
	VECTOR(struct pollfd) polled = {};
	size_t next = 0;
	bool signalled;

	for_each_source(source, recorder) {
		most_ns = min(most_ns, source->interval_ns);
		for (size_t i = 0; i < source->nr_polled; i++)
			*vector_push(&polled) = source->polled[i];
	}
	*vector_push(&polled) = (struct pollfd){ .fd = recorder->signals, .events = POLLIN };
	poll(polled.items, polled.count, (int)DIV_ROUND_UP(most_ns, NSEC_PER_MSEC));
	for_each_source(source, recorder)
		for (size_t i = 0; i < source->nr_polled; i++)
			source->polled[i] = polled.items[next++];
	signalled = polled.items[next].revents;
	vector_free(&polled);
	return signalled;
}

static bool checkpoint_is_due(const struct recorder *recorder)
{
	return monotonic_ns() - recorder->checkpoint_ns >= CHECKPOINT_INTERVAL_NS;
}

static int checkpoint(struct recorder *recorder)
{
	recorder->checkpoint_ns = monotonic_ns();
	if (recorder->first->progress.pid && spool_has_room(&recorder->spool, 0))
		for_each_source(source, recorder)
			if (source->type->checkpoint && source->type->checkpoint(source))
				return -1;
	return spool_sync(&recorder->spool);
}

static int look_for_target(struct waiter *waiter, u64 most_ns)
{
	struct recorder *recorder = container_of(waiter, struct recorder, waiter);

	wait_for_records(recorder, most_ns);
	if (recorder_drain(recorder) || (checkpoint_is_due(recorder) && checkpoint(recorder)))
		return -1;
	return !!recorder->first->progress.pid;
}

static void announce_target(const struct recorder *recorder)
{
	static const char *const since[NR_FOUND] = {
		[FOUND_NOT] = "",
		[FOUND_RUNNING] = ", which was running already",
		[FOUND_AT_FORK] = ", from its fork",
		[FOUND_AT_EXEC] = ", from its exec",
		[FOUND_AT_RENAME] = ", from when it took that name",
		[FOUND_LATE] = ", which was found late: its start may be missing",
	};
	const struct source_progress *progress = &recorder->first->progress;
	const struct target *target = recorder->target;
	AUTO_FREE char *who = NULL, *all = NULL;

	if (target->command)
		return;
	if (target_is_wide(target)) {
		who = target_describe(target);
		notice("recording %s", who);
		return;
	}
	who = target->name ? xasprintf("%s (pid %d)%s", target->name, progress->pid,
				       since[progress->found]) : target_describe_pids(target);
	if (progress->nr_processes > max(target->nr_pids, 1))
		all = xasprintf(": %u processes with the descendants", progress->nr_processes);
	notice("recording %s%s", who, all ?: "");
}

static void show_status(const struct recorder *recorder, u64 elapsed_ns)
{
	const struct source *first = recorder->first;
	const struct source_progress *progress = &first->progress;
	u64 lost = progress->lost + (recorder->second ? recorder->second->progress.lost : 0);
	AUTO_FREE char *figures = NULL;

	if (first->seen & (SEEN_PAGE_CACHE | SEEN_FAULTS))
		figures = xasprintf("%s loaded, %s faults, %s files",
				    first->seen & SEEN_PAGE_CACHE ?
				    format_size(progress->loaded_bytes).text : "n/a",
				    format_count(progress->faults).text,
				    format_count(progress->files).text);
	else
		figures = xasprintf("%s samples", format_count(progress->samples).text);
	status_show("recording %.1f s: %s, %s lost (Ctrl-C ends)", (double)elapsed_ns / NSEC_PER_SEC,
		    figures, format_count(lost).text);
}

/* Otherwise the user would wonder what we are waiting for. */
static void mention_orphans(const struct recorder *recorder, bool *mentioned)
{
	const struct child *child = &recorder->target->child;

	if (*mentioned || !child->exited)
		return;
	notice("%s has exited; still recording %u of the processes that it started (Ctrl-C ends)",
	       child->name, recorder->first->progress.nr_processes);
	*mentioned = true;
}

static int record_to_the_end(struct recorder *recorder, enum end_reason *reason)
{
	u64 limit_ns = recorder->options->limit_ns ?: UINT64_MAX;
	u64 start_ns = monotonic_ns(), elapsed_ns = 0, status_ns = 0;
	struct child *child = &recorder->target->child;
	bool mentioned_orphans = false;

	recorder->checkpoint_ns = start_ns;
	for (*reason = END_TIME_LIMIT; elapsed_ns < limit_ns;) {
		bool signalled = wait_for_records(recorder, limit_ns - elapsed_ns);

		elapsed_ns = monotonic_ns() - start_ns;
		if (signalled && signals_interrupted(recorder->signals)) {
			*reason = END_INTERRUPTED;
			break;
		}
		if (signalled && child->pid)
			child_wait(child, 0);
		if (recorder_drain(recorder))
			return -1;
		if (spool_has_room(&recorder->spool, 0) &&
		    pressure_sample(&recorder->pressure, recorder->first->progress.pid, &recorder->spool.sink))
			return -1;
		if (!recorder->first->progress.nr_processes ||
		    (child->exited && target_is_wide(recorder->target))) {
			*reason = END_TARGET_EXITED;
			break;
		}

		if (checkpoint_is_due(recorder)) {
			mention_orphans(recorder, &mentioned_orphans);
			if (checkpoint(recorder))
				return -1;
		}
		if (elapsed_ns - status_ns >= STATUS_INTERVAL_NS) {
			status_ns = elapsed_ns;
			show_status(recorder, elapsed_ns);
		}
	}
	status_clear();
	return 0;
}

int recorder_drop_caches(struct recorder *recorder, bool quiet)
{
	AUTO_FREE char *holders = NULL;

	if (caches_drop("record without --cold"))
		return -1;
	recorder->undropped = caches_size();
	holders = quiet ? NULL : caches_describe_holders();
	if (holders)
		notice("--cold: %s stayed in the page cache%s", format_size(recorder->undropped).text, holders);
	return 0;
}

static int note_cached(struct recorder *recorder)
{
	struct source *first = recorder->first;

	return first->type->note_cached ? first->type->note_cached(first) : 0;
}

/* What a command finds in the cache is "already cached", as it maps nothing at the start. */
static int let_target_begin(struct recorder *recorder)
{
	const struct source_progress *progress = &recorder->first->progress;
	struct target *target = recorder->target;

	if (recorder->first->seen & SEEN_PAGE_CACHE)
		pressure_start(&recorder->pressure, target, progress->pid);
	recorder->waiter.look = look_for_target;
	if ((target->nr_pids || target_is_wide(target)) && note_cached(recorder))
		return -1;
	priority_make_real_time(&recorder->priority);
	if (target_release(target) || target_wait(target, &recorder->waiter, recorder->signals))
		return -1;
	return target->name && progress->found == FOUND_RUNNING ? note_cached(recorder) : 0;
}

int recorder_run(struct recorder *recorder)
{
	enum end_reason reason;

	if (let_target_begin(recorder))
		return -1;
	recorder->recording = true;
	if (recorder_drain(recorder) ||
	    conditions_put(&recorder->spool.sink,
			   &(struct record_condition){ CONDITION_UNDROPPED, .value = recorder->undropped },
			   !!recorder->undropped))
		return -1;
	announce_target(recorder);
	return record_to_the_end(recorder, &reason) ?:
	       recorder->first->type->stop(recorder->first, reason);
}

int recorder_close(struct recorder *recorder, int error)
{
	const struct recorder_options *options = recorder->options;

	if (recorder->first) {
		recorder->seen = recorder->first->seen;
		recorder->progress = recorder->first->progress;
	}
	priority_restore(&recorder->priority);
	/* Finishing needs the memory more, and the next recorder the device. */
	source_close(recorder->second);
	source_close(recorder->first);
	pressure_deinit(&recorder->pressure);
	child_terminate(&recorder->target->child);

	if (!error)
		error = spool_finish(&recorder->spool, options->output, &options->finish);
	else if (recorder->spool.path && !recorder->recording)
		spool_remove(&recorder->spool);
	spool_close(&recorder->spool);
	return error;
}
