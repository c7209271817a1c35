/* SPDX-License-Identifier: GPL-2.0 */
/* Samples a target's CPU time into a spool, with perf events and without the module. */
#ifndef SOURCE_PERF_SAMPLER_H
#define SOURCE_PERF_SAMPLER_H

#include "source/spool.h"
#include "source/target.h"

#define SAMPLER_DEFAULT_FREQUENCY	1000

/* What is zero or NULL takes its default. */
struct sampler_options {
	struct target *target;
	u64 frequency;		/* samples a second, or... */
	u64 period;		/* ...events for each sample */
	u64 buffer_size;	/* for each CPU; capped */
	u32 stack_size;		/* capped */
	u64 limit_ns;		/* from when the target is found; 0 is for ever */
};

struct sampler_counts {
	u64 recorded;
	u64 lost;
};

struct sampler;

/* Arms it, in the place of target_start().  The target and @spool must outlive it. */
struct sampler *sampler_open(const struct sampler_options *options, struct spool *spool);
/* Keeps the kernel's buffers from filling, for a caller that has more to do before it runs. */
int sampler_drain(struct sampler *sampler);
/* Waits for a named target, samples until the end as watch() does, and ends the recording. */
int sampler_run(struct sampler *sampler, int signals);
/* The target's, or 0 while none has been found: the spool is then of no use. */
pid_t sampler_pid(const struct sampler *sampler);
struct sampler_counts sampler_counts(const struct sampler *sampler);
/* Takes NULL too. */
void sampler_close(struct sampler *sampler);

#endif
