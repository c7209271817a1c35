// SPDX-License-Identifier: GPL-2.0
#include "commands/recorder.h"

#include <string.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/message.h"
#include "commands/complete.h"
#include "source/flight/region.h"
#include "source/module/fault_around.h"
#include "source/module/watch.h"
#include "system/signals.h"

#define RECORDER_NICE	-10

int recorder_parse_output(struct recorder_options *options, const char *path)
{
	if (!*path || !strcmp(path, "-"))
		return fail("-o: a recording needs a file: give its name");
	options->output = path;
	return 0;
}

void recorder_init(struct recorder *recorder, const struct recorder_options *options,
		   struct target *target)
{
	*recorder = (struct recorder){ .options = options, .target = target, .device.fd = -1 };
}

int recorder_open(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;

	if (!options->cpu && (device_open(&recorder->device) || device_check_idle(&recorder->device)))
		return -1;
	if (target_prepare(recorder->target))
		return -1;
	recorder->signals = signals_open();
	if (recorder->signals < 0)
		return -1;
	return spool_open(&recorder->spool, options->output, options->max_size);
}

static int arm_module(struct recorder *recorder)
{
	AUTO_FREE char *description = target_describe(recorder->target);
	struct pagetrail_start start = recorder->options->start;
	struct device *device = &recorder->device;

	flight_mention_unread(device);
	if (recorder->options->exact_use &&
	    fault_around_disable(&recorder->fault_around, &device->info))
		return -1;
	start.fault_around_pages = fault_around_pages(device->info.page_size);
	if (target_start(recorder->target, device, &start))
		return -1;
	return capture_init(&recorder->capture, device, &recorder->spool.sink, &recorder->spool,
			    description);
}

static int arm_sampler(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;

	recorder->sampling = (struct sampler_options){
		.target = recorder->target,
		.frequency = options->frequency,
		.period = options->period,
		.buffer_size = options->start.ring_size,
		.stack_size = options->start.stack_size,
		.limit_ns = options->limit_ns,
	};
	recorder->sampler = sampler_open(&recorder->sampling, &recorder->spool);
	return recorder->sampler ? 0 : -1;
}

int recorder_arm(struct recorder *recorder)
{
	if (recorder->options->cpu ? arm_sampler(recorder) : arm_module(recorder))
		return -1;
	/* On one CPU, the buffers are only drained if we get to run. */
	setpriority(PRIO_PROCESS, 0, RECORDER_NICE);
	return 0;
}

int recorder_drain(struct recorder *recorder)
{
	if (recorder->sampler)
		return sampler_drain(recorder->sampler);
	return recorder->capture.device ? capture_drain(&recorder->capture) : 0;
}

static int run_module(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	enum end_reason reason;

	if (watch_for_target(capture, recorder->target, recorder->signals))
		return -1;
	recorder->has_begun = true;
	if (watch(capture, &recorder->target->child, recorder->signals, recorder->options->limit_ns,
		  &reason) || device_stop(&recorder->device))
		return -1;
	return capture_end(capture, reason);
}

static int run_sampler(struct recorder *recorder)
{
	int error = sampler_run(recorder->sampler, recorder->signals);

	recorder->has_begun = sampler_pid(recorder->sampler);
	recorder->samples = sampler_counts(recorder->sampler);
	return error;
}

int recorder_run(struct recorder *recorder)
{
	if (target_release(recorder->target))
		return -1;
	return recorder->sampler ? run_sampler(recorder) : run_module(recorder);
}

int recorder_close(struct recorder *recorder, int error)
{
	const struct recorder_options *options = recorder->options;

	/* Finishing needs the memory more, and the next recorder the device. */
	sampler_close(recorder->sampler);
	capture_deinit(&recorder->capture);
	guardian_restore(&recorder->fault_around);
	device_close(&recorder->device);
	child_terminate(&recorder->target->child);
	setpriority(PRIO_PROCESS, 0, 0);

	if (!error)
		error = complete_recording(&recorder->spool,
					   options->cpu ? NULL : &recorder->device.info,
					   options->output, &options->finish);
	else if (recorder->spool.path && !recorder->has_begun)
		spool_remove(&recorder->spool);
	spool_close(&recorder->spool);
	return error;
}
