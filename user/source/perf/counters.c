// SPDX-License-Identifier: GPL-2.0
#include "source/perf/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/perf/running.h"
#include "system/setting.h"

#define DEFAULT_STACK_SIZE	(32U << 10)
/* A whole sample must fit in 64 KiB. */
#define MAX_STACK_SIZE		(60U << 10)
#define MIN_RING_SIZE		(128U << 10)
#define DEFAULT_RING_SIZE	(8U << 20)
#define MAX_RING_SIZE		(64U << 20)
/* The rings get one part in this many of the RAM by default, and four when asked. */
#define MEMORY_SHARE		32
#define MOST_SHARES		4
/* Where stacks have a ring of their own, that for the events is this many times smaller. */
#define EVENTS_SHARE		4
#define MIN_EVENTS_SIZE		(1U << 20)
#define MAX_THREAD_SCANS	8
#define ARM64_REGISTERS		((1ULL << 33) - 1)

/* The general registers and the pc, of a 64-bit kernel and of a 32-bit one. */
#if defined(__x86_64__) || defined(__i386__)
static const u64 register_masks[] = { 0xff01ff, 0x1ff };
#else
static const u64 register_masks[] = { ARM64_REGISTERS, 0xffff };
#endif

struct perf_counter *perf_counters_add(struct perf_counters *counters, u32 type, u64 config,
				       u64 sample_type)
{
	struct perf_counter *counter = vector_push(&counters->list);

	counter->attr = perf_rings_attr(type, config);
	counter->attr.sample_type |= sample_type;
	return counter;
}

void perf_counter_copy_stack(struct perf_counter *counter, const struct source_options *options)
{
	u32 size = min(options->stack_size ?: DEFAULT_STACK_SIZE, MAX_STACK_SIZE);

	if (options->stack_size > MAX_STACK_SIZE)
		notice("--stack-size: using %s, which is the most for perf events",
		       format_size(MAX_STACK_SIZE).text);
	counter->attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	counter->attr.sample_stack_user = DIV_ROUND_UP(size, sizeof(u64)) * sizeof(u64);
}

bool perf_counter_try(struct perf_counter *counter, pid_t pid)
{
	for (size_t i = 0; i < ARRAY_SIZE(register_masks); i++) {
		int fd;

		counter->attr.sample_regs_user = register_masks[i];
		fd = perf_event_open(&counter->attr, pid, max(sched_getcpu(), 0), -1, 0);
		if (fd >= 0)
			return !close(fd);
		if (errno != EINVAL)
			break;
	}
	return false;
}

int perf_cannot_record(pid_t pid)
{
	int error = errno;
	AUTO_FREE char *whom = pid < 0 ? xstrdup("other processes") : xasprintf("pid %d", pid);
	const char *remedy = "the kernel needs CONFIG_PERF_EVENTS and user stack dumps";

	if (error == EACCES || error == EPERM)
		remedy = "run as root";
	else if (error == ESRCH)
		remedy = "look it up with ps";
	else if (error == EMFILE || error == ENFILE)
		remedy = "each thread needs descriptors for each CPU, so raise ulimit -n";
	else if (error == ENOMEM)
		remedy = "free some memory";
	return fail("cannot record %s: %s: %s", whom, strerror(error), remedy);
}

/*
 * The kernel ends a copy of the stack at the end of the address space, and warns if
 * the sample's size is then no multiple of 8, as it may be with a 32-bit sp.  Only
 * arm64 keeps every stack further from there than a copy reaches.
 */
static int refuse_to_risk_a_panic(const struct perf_event_attr *attr)
{
	AUTO_FREE char *setting = setting_read("/proc/sys/kernel/panic_on_warn");

	if (attr->sample_regs_user == ARM64_REGISTERS || !setting || !strtol(setting, NULL, 10))
		return 0;
	return fail("sampling a stack can make this kernel warn, and it is set to panic then: run 'sysctl kernel.panic_on_warn=0' first");
}

static int open_rings(struct perf_counters *counters, u64 wanted, pid_t pid)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	u64 share = memory / MEMORY_SHARE / sysconf(_SC_NPROCESSORS_CONF);
	u64 most = wanted ? min(share * MOST_SHARES, MAX_RING_SIZE) :
			    min(share, counters->default_size ?: DEFAULT_RING_SIZE);
	size_t size = MIN_RING_SIZE;
	bool apart = false;

	vector_for_each(counter, &counters->list)
		apart |= counter->ring == PERF_RING_STACKS;
	while (size * 2 <= most && (!wanted || size < wanted))
		size *= 2;
	/* Only root may lock as much memory as it likes. */
	for (; size >= MIN_RING_SIZE; size /= 2) {
		const size_t sizes[NR_PERF_RING_KINDS] = {
			[PERF_RING_MAIN] = apart ? max(size / EVENTS_SHARE, MIN_EVENTS_SIZE) : size,
			[PERF_RING_CHANGES] = MIN_RING_SIZE,
			[PERF_RING_STACKS] = apart ? size : 0,
		};

		counters->buffer_size = size;
		if (!perf_rings_open(&counters->rings, sizes))
			return 0;
		if (errno != EPERM && errno != ENOMEM)
			break;
	}
	return perf_cannot_record(pid);
}

/* Returns its descriptor, or -1 with errno. */
static int open_counter(struct perf_counters *counters, const struct perf_counter *counter, pid_t tid,
			const struct perf_ring *main_ring, int group)
{
	struct perf_event_attr attr = counter->attr;
	bool of_cgroup = counters->of_cgroup && !counter->of_anyone;
	int fd;

	attr.inherit = tid != PERF_EVERY_PROCESS && !of_cgroup;
	attr.disabled = group < 0;
	fd = perf_event_open(&attr, tid, main_ring->cpu, group, of_cgroup ? PERF_FLAG_PID_CGROUP : 0);
	if (fd < 0)
		return -1;
	*vector_push(&counters->fds) = fd;
	if (perf_rings_connect(&counters->rings, main_ring + counter->ring, fd, counter - counters->list.items) ||
	    (counter->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, counter->filter)))
		return -1;
	return fd;
}

/* The kernel runs a group's members before its leader, so each stack is written before its event. */
static int attach_on_cpu(struct perf_counters *counters, pid_t tid, const struct perf_ring *main_ring,
			 bool of_anyone)
{
	size_t first = counters->fds.count;
	int fd = -1;

	vector_for_each(counter, &counters->list) {
		if (counter->of_anyone != of_anyone)
			continue;
		fd = open_counter(counters, counter, tid, main_ring, counter->ring == PERF_RING_STACKS ? fd : -1);
		if (fd < 0)
			return -1;
	}
	/* The last is for changes, which the others' samples depend on. */
	for (size_t i = counters->fds.count; i-- > first && !counters->list.items[0].attr.enable_on_exec;)
		if (ioctl(counters->fds.items[i], PERF_EVENT_IOC_ENABLE, 0))
			return -1;
	return 0;
}

/* Sets errno. */
static int attach(struct perf_counters *counters, pid_t tid, bool of_anyone)
{
	/* A CPU may be offline, and may then also have no counter as yet. */
	vector_for_each(ring, &counters->rings.rings)
		if (ring->kind == PERF_RING_MAIN && attach_on_cpu(counters, tid, ring, of_anyone) &&
		    errno != ENODEV && errno != ENOENT)
			return -1;
	return 0;
}

/* Returns how many were new, or -1 with errno. */
static int attach_new_threads(struct perf_counters *counters, const struct target *target, pid_t pid,
			      struct index *seen)
{
	CLEANUP(pid_list_free) struct pid_list processes = {};
	int count = 0;
	bool added;

	target_list(target, pid, &processes);
	vector_for_each(process, &processes.pids) {
		CLEANUP(threads_close) struct threads threads = threads_of(*process);

		for (pid_t tid; (tid = threads_next(&threads)); count += added) {
			index_add(seen, &tid, sizeof(tid), &added);
			if (added && attach(counters, tid, false) && errno != ESRCH)
				return -1;
		}
	}
	return count;
}

/* A thread that starts meanwhile inherits events only if its creator had them already. */
static int attach_threads(struct perf_counters *counters, const struct target *target, pid_t pid)
{
	CLEANUP(index_free) struct index seen = {};
	size_t before = counters->fds.count;
	int count = 1;

	for (int scan = 0; count > 0 && scan < MAX_THREAD_SCANS; scan++)
		count = attach_new_threads(counters, target, pid, &seen);
	counters->may_overlap = seen.keys.count > 1;
	if (count >= 0 && counters->fds.count == before)
		errno = ESRCH;
	return count < 0 || counters->fds.count == before ? perf_cannot_record(pid) : 0;
}

/* The kernel counts the cgroups below it too. */
static int attach_cgroup(struct perf_counters *counters, const struct target *target)
{
	int folder = open(target->cgroup_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), error;
	size_t before = counters->fds.count;

	if (folder < 0)
		return fail("cannot open %s: %s: name a cgroup that exists", target->cgroup_folder, strerror(errno));
	error = attach(counters, folder, false) || counters->fds.count == before ? errno : 0;
	close(folder);
	if (error == EINVAL || error == ENOENT)
		return fail("perf events cannot follow a cgroup here: they need CONFIG_CGROUP_PERF, with perf_event in no cgroup v1 hierarchy; use -a or the module instead");
	errno = error;
	return error ? perf_cannot_record(PERF_EVERY_PROCESS) : 0;
}

static void add_changes(struct perf_counters *counters)
{
	struct perf_counter *counter = perf_counters_add(counters, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);

	counter->ring = PERF_RING_CHANGES;
	counter->of_anyone = counters->of_cgroup;
	counter->attr.enable_on_exec = counters->list.items[0].attr.enable_on_exec;
	counter->attr.exclude_kernel = 1;
	counter->attr.mmap = 1;
	counter->attr.mmap2 = 1;
	counter->attr.comm = 1;
	counter->attr.comm_exec = 1;
	counter->attr.task = 1;
}

int perf_counters_start(struct perf_counters *counters, const struct source_options *options,
			pid_t pid)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	counters->of_cgroup = options->target->cgroup;
	add_changes(counters);
	if (open_rings(counters, options->buffer_size, pid))
		return -1;
	vector_for_each(counter, &counters->list) {
		struct perf_layout *layout = vector_push(&counters->rings.layouts);

		layout->attr = perf_decode_attr((struct bytes){ (u8 *)&counter->attr, sizeof(counter->attr) });
		if (counter->ring == PERF_RING_STACKS) {
			counters->rings.stacks_event = counter - counters->list.items;
			layout[-1].has_stack_apart = true;
		}
		if (counter->attr.sample_stack_user && refuse_to_risk_a_panic(&counter->attr))
			return -1;
	}
	if (attach(counters, PERF_EVERY_PROCESS, true))
		return perf_cannot_record(pid);
	if (counters->of_cgroup)
		return attach_cgroup(counters, options->target);
	if (pid != PERF_EVERY_PROCESS)
		return attach_threads(counters, options->target, pid);
	return attach(counters, pid, false) ? perf_cannot_record(pid) : 0;
}

static u64 *chosen_for(struct perf_counters *counters, u32 tid, int cpu, u32 event)
{
	const u32 key[] = { tid, cpu, event };

	return vector_at(&counters->chosen, index_add(&counters->streams, key, sizeof(key), NULL));
}

/* An inherited event's samples bear the id of the one that it came from. */
static NOINLINE bool is_repeat(struct perf_counters *counters, const struct perf_record *record, int cpu)
{
	u64 *chosen;

	if (record->type == PERF_KIND_FORK || perf_is_exec(record))
		vector_for_each(ring, &counters->rings.rings)
			for (u32 event = 0; ring->kind == PERF_RING_MAIN && event < counters->list.count; event++)
				*chosen_for(counters, record->tid, ring->cpu, event) = 0;
	if (record->type != PERF_KIND_SAMPLE)
		return false;
	chosen = chosen_for(counters, record->tid, cpu, record->event);
	*chosen = *chosen ?: record->id;
	return *chosen != record->id;
}

bool perf_counters_is_repeat(struct perf_counters *counters, const struct perf_record *record,
			     int cpu)
{
	return counters->may_overlap && !counters->list.items[record->event].of_anyone &&
	       is_repeat(counters, record, cpu);
}

void perf_counters_stop(const struct perf_counters *counters)
{
	vector_for_each(fd, &counters->fds)
		ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
}

void perf_counters_close(struct perf_counters *counters)
{
	vector_for_each(fd, &counters->fds)
		close(*fd);
	vector_free(&counters->fds);
	perf_rings_close(&counters->rings);
	vector_free(&counters->list);
	index_free(&counters->streams);
	vector_free(&counters->chosen);
}
