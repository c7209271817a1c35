/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes one recording, from the module or from CPU samples.  The steps are apart
 * so that a caller can stop the target or drop the caches between them.
 */
#ifndef COMMANDS_RECORDER_H
#define COMMANDS_RECORDER_H

#include "source/module/capture.h"
#include "source/perf/sampler.h"
#include "source/target.h"
#include "symbolize/finish.h"
#include "system/guardian.h"

#define RECORDER_MAX_FREQUENCY	1000000

struct recorder_options {
	const char *output;
	struct pagetrail_start start;	/* its sizes serve both sources */
	struct finish_options finish;
	u64 limit_ns;
	u64 max_size;
	bool exact_use;

	bool cpu;
	u64 frequency;
	u64 period;
};

struct recorder {
	const struct recorder_options *options;
	struct target *target;
	int signals;
	struct spool spool;
	bool has_begun;		/* so the spool is worth keeping */

	struct device device;
	struct guardian fault_around;
	struct capture capture;

	struct sampler *sampler;
	struct sampler_options sampling;
	struct sampler_counts samples;	/* once it is closed */
};

int recorder_parse_output(struct recorder_options *options, const char *path);

void recorder_init(struct recorder *recorder, const struct recorder_options *options,
		   struct target *target);
/* Checks the module and the output.  From here on, signals wait in recorder->signals. */
int recorder_open(struct recorder *recorder);
/* From here on, nothing is missed. */
int recorder_arm(struct recorder *recorder);
/* Keeps the kernel's buffers from filling until it runs.  Does nothing before it is armed. */
int recorder_drain(struct recorder *recorder);
/* Lets a command run or waits for a name, and captures to the end. */
int recorder_run(struct recorder *recorder);
/* Call it in any case.  Writes the output unless @error, the result of the steps so far. */
int recorder_close(struct recorder *recorder, int error);

#endif
