// SPDX-License-Identifier: GPL-2.0
#include "source/perf/cpu.h"

#include <errno.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/perf/sampler.h"
#include "source/spool.h"
#include "system/setting.h"

#define DEFAULT_FREQUENCY	1000
/* The kernel's timer ticks no faster, whatever period it reports. */
#define MIN_CLOCK_PERIOD	10000

static struct sampler *sampler_of(struct source *source)
{
	return container_of(source, struct sampler, source);
}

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

static bool try_event(struct perf_counter *counter, u32 type, u64 config, pid_t pid)
{
	struct perf_event_attr *attr = &counter->attr;

	attr->type = type;
	attr->config = config;
	attr->exclude_kernel = 0;
	attr->exclude_callchain_kernel = 0;
	if (perf_counter_try(counter, pid))
		return true;
	attr->exclude_kernel = 1;
	attr->exclude_callchain_kernel = 1;
	return (errno == EACCES || errno == EPERM) && perf_counter_try(counter, pid);
}

/* Tried on ourselves, as any one thread of the target may exit meanwhile. */
static int choose_event(struct perf_counter *counter, pid_t pid)
{
	struct perf_event_attr *attr = &counter->attr;

	if (try_event(counter, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, min(pid, 0)))
		return 0;
	if (!attr->freq)
		attr->sample_period = max(attr->sample_period, MIN_CLOCK_PERIOD);
	/* Otherwise it would tick, and wake us, on CPUs with nothing to do. */
	attr->exclude_idle = 1;
	return try_event(counter, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, min(pid, 0)) ? 0 :
	       perf_cannot_record(pid);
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

static int take_sample(struct follower *follower, const struct perf_record *sample)
{
	struct source *source = &container_of(follower, struct sampler, follower)->source;

	if (!spool_has_room(source->spool, sample->sample.stack.size)) {
		follower->lost++;
		return 0;
	}
	source->progress.samples++;
	return perf_translate_sample(&follower->translator, sample);
}

static int cpu_open(struct source *source)
{
	struct sampler *sampler = sampler_of(source);

	sampler_init(sampler);
	source->seen = SEEN_CPU;
	sampler->follower.take_sample = take_sample;
	perf_names_read_running_kernel(&sampler->names);
	perf_names_sort(&sampler->names);
	return 0;
}

static int cpu_start(struct source *source)
{
	const struct source_options *options = source->options;
	struct sampler *sampler = sampler_of(source);
	struct perf_counter *counter = perf_counters_add(&sampler->counters, 0, 0,
		PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN);
	pid_t pid = sampler_resolve(sampler);

	counter->attr.enable_on_exec = options->target->command && !target_is_wide(options->target);
	counter->attr.freq = !options->period;
	counter->attr.sample_period = options->period ?:
		cap_frequency(options->frequency ?: DEFAULT_FREQUENCY, options->frequency);
	perf_counter_copy_stack(counter, options);
	if (!pid || choose_event(counter, pid))
		return -1;
	source->seen |= counter->attr.exclude_kernel ? 0 : SEEN_KERNEL_STACKS;
	sampler->event = counter->attr.type == PERF_TYPE_HARDWARE ? "cpu-cycles" : "cpu-clock";
	sampler->stack_size = counter->attr.sample_stack_user;
	if (sampler_start(sampler, pid))
		return -1;
	mention_fallbacks(&sampler->counters.list.items[0].attr);
	return 0;
}

static int cpu_drain(struct source *source)
{
	return sampler_drain(sampler_of(source));
}

static int cpu_checkpoint(struct source *source)
{
	struct sampler *sampler = sampler_of(source);

	return sampler_put(sampler, &(struct record){
		.type = RECORD_TOTALS,
		.totals.lost_samples = sampler->follower.lost,
	});
}

static int cpu_stop(struct source *source, enum end_reason reason)
{
	struct record end = { .type = RECORD_END, .time_ns = monotonic_ns(), .end.reason = reason };
	struct sampler *sampler = sampler_of(source);

	if (sampler_stop(sampler))
		return -1;
	if (source->spool->full)
		notice("warning: the spool is full, so the later samples are lost: raise --max-size");
	if (sampler->follower.throttled)
		notice("warning: the kernel paused sampling to limit its cost, so cpu is too low: lower --freq, or raise --period");
	return cpu_checkpoint(source) ?: sampler_put(sampler, &end);
}

static void cpu_close(struct source *source)
{
	sampler_deinit(sampler_of(source));
}

const struct source_type cpu_source = {
	.name = "perf",
	.size = sizeof(struct sampler),
	.open = cpu_open,
	.start = cpu_start,
	.drain = cpu_drain,
	.checkpoint = cpu_checkpoint,
	.stop = cpu_stop,
	.close = cpu_close,
};
