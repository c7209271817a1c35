// SPDX-License-Identifier: GPL-2.0
#include "source/pressure.h"

#include <string.h>

#include "base/bisect.h"
#include "base/memory.h"
#include "base/units.h"
#include "system/cgroup.h"
#include "system/setting.h"

#define LEAST_GAP_NS	(200 * NSEC_PER_MSEC)
/* The gap is also at least the recording's age over 2^this, so a day has a few hundred samples. */
#define GAP_SHIFT	6
#define MOST_CONSUMERS	8
#define LEAST_CONSUMED	(1U << 20)
#define SYSTEM_STALLS	"/proc/pressure/memory"

/* The tightest limit on a cgroup or above it. */
struct limit {
	char *path;		/* NULL if there is none */
	char *folder;
	u64 bytes;
	u64 usage;
};

static void limit_free(struct limit *limit)
{
	free(limit->path);
	free(limit->folder);
}

static char *read_in(const char *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

	return setting_read(path);
}

/* 0 also for "max". */
static u64 number_in(const char *folder, const char *name)
{
	AUTO_FREE char *text = read_in(folder, name);

	return labelled_number(text, "");
}

static u64 slack(u64 limit, u64 usage)
{
	return limit - min(limit, usage);
}

static struct limit find_limit(const char *cgroup)
{
	AUTO_FREE char *path = xstrdup(cgroup ?: "");
	struct limit tightest = {};

	for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
		AUTO_FREE char *folder = NULL;
		u64 bytes, usage;

		*end = '\0';
		folder = cgroup ? cgroup_folder(*path ? path : "/") : NULL;
		if (!folder)
			break;
		bytes = min(number_in(folder, "memory.max") ?: UINT64_MAX,
			    number_in(folder, "memory.high") ?: UINT64_MAX);
		usage = number_in(folder, "memory.current");
		if (bytes == UINT64_MAX ||
		    (tightest.path && slack(bytes, usage) >= slack(tightest.bytes, tightest.usage)))
			continue;
		limit_free(&tightest);
		tightest = (struct limit){ xstrdup(*path ? path : "/"), xstrdup(folder), bytes, usage };
	}
	return tightest;
}

/* Reclaim frees a little more than it must, and a sample comes a moment late. */
static bool is_reached(const struct limit *limit)
{
	return limit->path && limit->usage >= limit->bytes - limit->bytes / 8;
}

/* A process can move, as a container's does just after it has started. */
static struct limit find_targets_limit(struct pressure *pressure, pid_t pid)
{
	char *now = pid > 0 ? cgroup_of(pid) : NULL;

	if (now) {
		free(pressure->cgroup);
		pressure->cgroup = now;
	}
	return find_limit(pressure->target->cgroup ?: pressure->cgroup);
}

/* The target's own, unless it is another's that is being enforced. */
static struct limit choose_limit(struct pressure *pressure, pid_t pid)
{
	AUTO_FREE char *reclaimers = pressure->reclaimer ? cgroup_of(pressure->reclaimer) : NULL;
	struct limit own = find_targets_limit(pressure, pid), other = find_limit(reclaimers);
	bool is_others = !is_reached(&own) && is_reached(&other);

	limit_free(is_others ? &own : &other);
	return is_others ? other : own;
}

static u64 stall_total(const char *text, const char *kind)
{
	const char *line = text ? strstr(text, kind) : NULL;

	return line ? labelled_number(strstr(line, "total="), "total=") * 1000 : 0;
}

/* Since this limit's file, or the machine's, was first read. */
static struct stalls measure_stalls(struct pressure *pressure, const struct limit *limit)
{
	AUTO_FREE char *path = limit->path ? xasprintf("%s/memory.pressure", limit->folder) :
					     xstrdup(SYSTEM_STALLS);
	AUTO_FREE char *text = setting_read(path);
	struct stalls now = { text, stall_total(text, "some"), stall_total(text, "full") };

	if (!pressure->stalls_path || strcmp(pressure->stalls_path, path) != 0) {
		free(pressure->stalls_path);
		pressure->stalls_path = xstrdup(path);
		pressure->stalls = now;
	}
	return (struct stalls){
		now.known, slack(now.some_ns, pressure->stalls.some_ns),
		slack(now.full_ns, pressure->stalls.full_ns),
	};
}

void pressure_start(struct pressure *pressure, const struct target *target, pid_t pid)
{
	CLEANUP(limit_free) struct limit limit = {};

	pressure->target = target;
	pressure->start_ns = monotonic_ns();
	usages_read(&pressure->at_start);
	limit = find_targets_limit(pressure, pid);
	measure_stalls(pressure, &limit);
}

static u64 room_for_cache(const struct limit *limit)
{
	AUTO_FREE char *counts = NULL;

	if (!is_reached(limit))
		return meminfo_bytes("MemAvailable:");
	counts = read_in(limit->folder, "memory.stat");
	return slack(limit->bytes, limit->usage) + labelled_number(counts, "active_file ") +
	       labelled_number(counts, "inactive_file ");
}

static struct record_consumer measure_consumer(const struct pressure *pressure, const struct usage *now)
{
	const struct usages *all = &pressure->at_start;
	size_t place = vector_bisect(usage, &all->list, usage->pid < now->pid);
	struct usage before = {};

	if (place < all->list.count && all->list.items[place].pid == now->pid)
		before = all->list.items[place];
	return (struct record_consumer){
		now->pid, now->held, slack(now->held, before.held),
		slack(now->transferred, before.transferred), now->name,
	};
}

static int largest_first(const void *first, const void *second, void *at_limit)
{
	return compare(consumer_size(second, *(bool *)at_limit), consumer_size(first, *(bool *)at_limit));
}

static int put_consumers(const struct pressure *pressure, const struct limit *limit,
			 struct record_sink *sink)
{
	CLEANUP(usages_free) struct usages now = {};
	VECTOR(struct record_consumer) consumers = {};
	bool at_limit = is_reached(limit);
	int error = 0;

	usages_read(&now);
	vector_for_each(usage, &now.list) {
		struct record_consumer consumer = measure_consumer(pressure, usage);

		if (consumer_size(&consumer, at_limit) >= LEAST_CONSUMED &&
		    (!at_limit || cgroup_has_process(limit->path, usage->pid)))
			*vector_push(&consumers) = consumer;
	}
	if (consumers.count)
		qsort_r(consumers.items, consumers.count, sizeof(*consumers.items), largest_first, &at_limit);
	for (size_t i = 0; !error && i < min(consumers.count, MOST_CONSUMERS); i++)
		error = sink->put(sink, &(struct record){
			.type = RECORD_CONSUMER, .time_ns = pressure->sampled_ns, .consumer = consumers.items[i],
		});
	vector_free(&consumers);
	return error;
}

int pressure_sample(struct pressure *pressure, pid_t pid, struct record_sink *sink)
{
	CLEANUP(limit_free) struct limit limit = {};
	struct stalls stalls;
	u64 now_ns;

	if (!pressure->reclaimed || !pressure->target)
		return 0;
	now_ns = monotonic_ns();
	if (now_ns < pressure->sampled_ns + max(LEAST_GAP_NS, (now_ns - pressure->start_ns) >> GAP_SHIFT))
		return 0;
	limit = choose_limit(pressure, pid);
	stalls = measure_stalls(pressure, &limit);
	pressure->sampled_ns = now_ns;
	pressure->reclaimed = false;
	pressure->reclaimer = 0;
	return sink->put(sink, &(struct record){
		.type = RECORD_PRESSURE,
		.time_ns = now_ns,
		.pressure = {
			.flags = (stalls.known ? PRESSURE_HAS_STALLS : 0) |
				 (is_reached(&limit) ? PRESSURE_AT_LIMIT : 0),
			.limit = limit.bytes,
			.usage = limit.usage,
			.room = room_for_cache(&limit),
			.some_stall_ns = stalls.some_ns,
			.full_stall_ns = stalls.full_ns,
			.cgroup = limit.path ?: "",
		},
	}) ?: put_consumers(pressure, &limit, sink);
}

void pressure_deinit(struct pressure *pressure)
{
	usages_free(&pressure->at_start);
	free(pressure->cgroup);
	free(pressure->stalls_path);
}
