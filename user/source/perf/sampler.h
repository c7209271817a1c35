/* SPDX-License-Identifier: GPL-2.0 */
/* What the live sources on perf events share: finding the target, and following it. */
#ifndef SOURCE_PERF_SAMPLER_H
#define SOURCE_PERF_SAMPLER_H

#include <sys/utsname.h>

#include "source/perf/counters.h"
#include "source/perf/follower.h"
#include "source/perf/matcher.h"

/* The first member of such a source's state. */
struct sampler {
	struct source source;

	/* The source sets these, and follower.take_sample, before sampler_start(). */
	struct perf_counters counters;
	struct perf_names names;	/* the kernel's, which take longer to read than the rings last */
	const char *event;		/* for INFO */
	u32 stack_size;
	/* Sees each sample first, before its process is known to count.  May be NULL. */
	void (*classify)(struct sampler *sampler, struct perf_record *sample);

	struct utsname system;
	struct follower follower;
	struct matcher matcher;
	u64 tick_ns;		/* when we last looked which processes have gone */
	pid_t earlier_pid;		/* had the name before we began, so it is not the target */
	bool may_have_missed;	/* the target's start, among lost records */
};

void sampler_init(struct sampler *sampler);
/* The pid to start with, or 0 on failure.  PERF_EVERY_PROCESS if the target is wide or its name not taken. */
pid_t sampler_resolve(const struct sampler *sampler);
int sampler_start(struct sampler *sampler, pid_t pid);
int sampler_drain(struct sampler *sampler);
/* Stops the events, and takes their last records. */
int sampler_stop(struct sampler *sampler);
/* Gives it the time of the latest event, unless it has a later one. */
int sampler_put(struct sampler *sampler, struct record *record);
void sampler_deinit(struct sampler *sampler);

#endif
