// SPDX-License-Identifier: GPL-2.0
#include "source/perf/counters.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/perf/running.h"
#include "system/guardian.h"

#define DEFAULT_FREQUENCY	1000
#define DEFAULT_STACK_SIZE	(32U << 10)
/* A whole sample must fit in 64 KiB. */
#define MAX_STACK_SIZE		(60U << 10)
#define MIN_RING_SIZE		(128U << 10)
#define DEFAULT_RING_SIZE	(8U << 20)
#define MAX_RING_SIZE		(64U << 20)
/* The rings get one part in this many of the RAM by default, and four when asked. */
#define MEMORY_SHARE		32
#define MOST_SHARES		4
/* The kernel's timer ticks no faster, whatever period it reports. */
#define MIN_CLOCK_PERIOD	10000
#define MAX_THREAD_SCANS	8
#define ARM64_REGISTERS		((1ULL << 33) - 1)

/* The general registers and the pc, of a 64-bit kernel and of a 32-bit one. */
#if defined(__x86_64__) || defined(__i386__)
static const u64 register_masks[] = { 0xff01ff, 0x1ff };
#else
static const u64 register_masks[] = { ARM64_REGISTERS, 0xffff };
#endif

static u64 cap_frequency(u64 wanted, bool say_so)
{
	AUTO_FREE char *setting = setting_read("/proc/sys/kernel/perf_event_max_sample_rate");
	u64 most = setting ? strtoull(setting, NULL, 10) : 0;

	if (!most || wanted <= most)
		return wanted;
	if (say_so)
		notice("taking %s samples a second, which is the most that kernel.perf_event_max_sample_rate allows",
		       format_count(most).text);
	return most;
}

static struct perf_event_attr describe(const struct source_options *options)
{
	bool on_exec = options->target->command;
	u32 stack_size = min(options->stack_size ?: DEFAULT_STACK_SIZE, MAX_STACK_SIZE);

	if (options->stack_size > MAX_STACK_SIZE)
		notice("--stack-size: using %s, which is the most for --cpu",
		       format_size(MAX_STACK_SIZE).text);
	return (struct perf_event_attr){
		.size = PERF_ATTR_SIZE_VER3,
		.freq = !options->period,
		.sample_period = options->period ?:
			cap_frequency(options->frequency ?: DEFAULT_FREQUENCY, options->frequency),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.sample_stack_user = DIV_ROUND_UP(stack_size, sizeof(u64)) * sizeof(u64),
		.exclude_callchain_user = 1,
		.disabled = 1,
		.enable_on_exec = on_exec,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static bool can_open(const struct perf_event_attr *attr, pid_t pid)
{
	int fd = perf_event_open(attr, pid, max(sched_getcpu(), 0));

	return fd >= 0 && !close(fd);
}

static bool try_registers(struct perf_event_attr *attr, pid_t pid)
{
	for (size_t i = 0; i < ARRAY_SIZE(register_masks); i++) {
		attr->sample_regs_user = register_masks[i];
		if (can_open(attr, pid))
			return true;
		if (errno != EINVAL)
			break;
	}
	return false;
}

static bool try_event(struct perf_event_attr *attr, u32 type, u64 config, pid_t pid)
{
	attr->type = type;
	attr->config = config;
	attr->exclude_kernel = 0;
	attr->exclude_callchain_kernel = 0;
	if (try_registers(attr, pid))
		return true;
	attr->exclude_kernel = 1;
	attr->exclude_callchain_kernel = 1;
	return (errno == EACCES || errno == EPERM) && try_registers(attr, pid);
}

static int cannot_sample(pid_t pid)
{
	int error = errno;
	AUTO_FREE char *whom = pid < 0 ? xstrdup("a process by its name") : xasprintf("pid %d", pid);
	const char *remedy = "the kernel needs CONFIG_PERF_EVENTS and user stack dumps";

	if (error == EACCES || error == EPERM)
		remedy = "run as root";
	else if (error == ESRCH)
		remedy = "look it up with ps";
	else if (error == EMFILE || error == ENFILE)
		remedy = "each thread needs a descriptor for each CPU, so raise ulimit -n";
	else if (error == ENOMEM)
		remedy = "free some memory";
	return fail("cannot sample %s: %s: %s", whom, strerror(error), remedy);
}

/* Tried on ourselves, as any one thread of the target may exit meanwhile. */
static int choose_event(struct perf_event_attr *attr, pid_t pid)
{
	if (try_event(attr, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, min(pid, 0)))
		return 0;
	if (!attr->freq)
		attr->sample_period = max(attr->sample_period, MIN_CLOCK_PERIOD);
	/* Otherwise it would tick, and wake us, on CPUs with nothing to do. */
	attr->exclude_idle = 1;
	return try_event(attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, min(pid, 0)) ? 0 :
	       cannot_sample(pid);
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

static void mention_fallbacks(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE && attr->freq)
		notice("there is no cycle counter to sample here: using the CPU clock, so cpu counts nanoseconds");
	else if (attr->type == PERF_TYPE_SOFTWARE)
		notice("there is no cycle counter to sample here: using the CPU clock, so cpu counts nanoseconds, with a sample every %s",
		       format_duration(attr->sample_period).text);
	if (attr->exclude_kernel)
		notice("time in the kernel is left out, as kernel.perf_event_paranoid demands: run as root to have it");
}

static int open_rings(struct perf_counters *counters, u64 wanted, pid_t pid)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	u64 share = memory / MEMORY_SHARE / sysconf(_SC_NPROCESSORS_CONF);
	u64 most = wanted ? min(share * MOST_SHARES, MAX_RING_SIZE) : min(share, DEFAULT_RING_SIZE);
	size_t size = MIN_RING_SIZE;

	while (size * 2 <= most && (!wanted || size < wanted))
		size *= 2;
	/* Only root may lock as much memory as it likes. */
	while (perf_rings_open(&counters->rings, &counters->attr, size)) {
		if (size == MIN_RING_SIZE || (errno != EPERM && errno != ENOMEM))
			return cannot_sample(pid);
		size /= 2;
	}
	return 0;
}

/* Sets errno. */
static int attach(struct perf_counters *counters, pid_t tid)
{
	vector_for_each(ring, &counters->rings.rings) {
		int fd = perf_event_open(&counters->attr, tid, ring->cpu);

		/* An offline CPU, which may also have no counter as yet. */
		if (fd < 0 && (errno == ENODEV || errno == ENOENT))
			continue;
		if (fd < 0)
			return -1;
		*vector_push(&counters->events) = fd;
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) ||
		    (!counters->attr.enable_on_exec && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0)))
			return -1;
	}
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
			if (added && attach(counters, tid) && errno != ESRCH)
				return -1;
		}
	}
	return count;
}

/* A thread that starts meanwhile inherits events only if its creator had them already. */
static int attach_threads(struct perf_counters *counters, const struct target *target, pid_t pid)
{
	CLEANUP(index_free) struct index seen = {};
	struct rlimit limit;
	int count = 1;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	for (int scan = 0; count > 0 && scan < MAX_THREAD_SCANS; scan++)
		count = attach_new_threads(counters, target, pid, &seen);
	counters->may_overlap = seen.keys.count > 1;
	if (count >= 0 && !counters->events.count)
		errno = ESRCH;
	return count < 0 || !counters->events.count ? cannot_sample(pid) : 0;
}

int perf_counters_open(struct perf_counters *counters, const struct source_options *options,
		       pid_t pid)
{
	counters->attr = describe(options);
	counters->attr.inherit = pid != PERF_EVERY_PROCESS;
	if (choose_event(&counters->attr, pid) || refuse_to_risk_a_panic(&counters->attr) ||
	    open_rings(counters, options->buffer_size, pid))
		return -1;
	if (pid != PERF_EVERY_PROCESS ? attach_threads(counters, options->target, pid) :
					attach(counters, pid) && cannot_sample(pid))
		return -1;
	mention_fallbacks(&counters->attr);
	return 0;
}

const char *perf_counters_event(const struct perf_counters *counters)
{
	return counters->attr.type == PERF_TYPE_HARDWARE ? "cpu-cycles" : "cpu-clock";
}

static u64 *chosen_for(struct perf_counters *counters, u32 tid, int cpu)
{
	u32 key[] = { tid, cpu }, number = index_add(&counters->thread_cpus, key, sizeof(key), NULL);

	return vector_at(&counters->chosen, number);
}

/* An inherited event's samples bear the id of the one that it came from. */
bool perf_counters_is_repeat(struct perf_counters *counters, const struct perf_record *record,
			     int cpu)
{
	u64 *chosen;

	if (!counters->may_overlap)
		return false;
	if (record->type == PERF_KIND_FORK || perf_is_exec(record))
		vector_for_each(ring, &counters->rings.rings)
			*chosen_for(counters, record->tid, ring->cpu) = 0;
	if (record->type != PERF_KIND_SAMPLE)
		return false;
	chosen = chosen_for(counters, record->tid, cpu);
	*chosen = *chosen ?: record->id;
	return *chosen != record->id;
}

void perf_counters_stop(const struct perf_counters *counters)
{
	vector_for_each(fd, &counters->events)
		ioctl(*fd, PERF_EVENT_IOC_DISABLE, 0);
}

void perf_counters_close(struct perf_counters *counters)
{
	vector_for_each(fd, &counters->events)
		close(*fd);
	vector_free(&counters->events);
	perf_rings_close(&counters->rings);
	index_free(&counters->thread_cpus);
	vector_free(&counters->chosen);
}
