/* SPDX-License-Identifier: GPL-2.0 */
/* Samples a target's CPU time into a spool, with perf events and without the module. */
#ifndef PERF_SAMPLER_H
#define PERF_SAMPLER_H

#include "capture/spool.h"
#include "capture/target.h"

#define SAMPLER_DEFAULT_FREQUENCY	1000

/* What is zero or NULL takes its default. */
struct sampler_options {
	pid_t pid;		/* a running process, or a child that is held back; or... */
	const char *name;	/* ...with no pid, the next process that takes this name */
	const char *parent;	/* the name or pid of that one's parent: count from the fork */
	bool on_exec;		/* @pid counts from its exec */
	bool no_children;
	u64 frequency;		/* samples a second, or... */
	u64 period;		/* ...events for each sample */
	u64 buffer_size;	/* for each CPU; capped */
	u32 stack_size;		/* capped */
	u64 wait_ns;		/* for @name; 0 is for ever */
	u64 limit_ns;		/* from when the target is found; 0 is for ever */
	const char *description;
};

struct sampler_counts {
	u64 recorded;
	u64 lost;
};

struct sampler;

/* Arms it: nothing that happens from now on is missed.  @options and @spool must outlive it. */
struct sampler *sampler_open(const struct sampler_options *options, struct spool *spool);
/* Keeps the kernel's buffers from filling, for a caller that has more to do before it runs. */
int sampler_drain(struct sampler *sampler);
/*
 * Waits for a named target, samples until the end as watch() does, and ends the
 * recording.  @signals is from watch_signals(); @child has no pid if there is none.
 */
int sampler_run(struct sampler *sampler, struct child *child, int signals);
/* The target's, or 0 while none has been found: the spool is then of no use. */
pid_t sampler_pid(const struct sampler *sampler);
struct sampler_counts sampler_counts(const struct sampler *sampler);
/* Takes NULL too. */
void sampler_close(struct sampler *sampler);

#endif
