/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes one recording from live sources.  The steps are apart so that a caller
 * can stop the target or drop the caches between them.
 *
 * The first source leads: it finds the target, and the recording has its INFO,
 * TARGET and END.  The events of a second one are merged in by time.
 */
#ifndef SOURCE_RECORDER_H
#define SOURCE_RECORDER_H

#include "source/choose.h"
#include "source/pressure.h"
#include "source/spool.h"
#include "source/target.h"
#include "system/threads.h"

struct recorder_options {
	struct source_options source;
	struct finish_options finish;
	const char *output;
	bool cold;		/* the caller drops the caches before the run */
	u64 limit_ns;		/* from when the target is found; 0 for none */
	u64 max_size;		/* of the spool; 0 for none */
};

struct recorder {
	const struct recorder_options *options;
	struct target *target;
	int signals;
	struct spool spool;

	struct source *first;
	struct source *second;	/* or NULL */
	struct record_sink first_sink;
	struct record_sink second_sink;
	struct priority priority;
	bool started;
	bool recording;		/* the target was found, so the spool is worth keeping */
	u64 checkpoint_ns;
	u64 undropped;		/* bytes that stayed in the page cache when it was dropped */
	struct waiter waiter;
	struct pressure pressure;

	/* The first source's, which remain after recorder_close(). */
	u32 seen;
	struct source_progress progress;
};

void recorder_init(struct recorder *recorder, const struct recorder_options *options);
/* Checks the sources and the output.  From here on, signals wait in recorder->signals. */
int recorder_open(struct recorder *recorder, struct source_choice choice);
/* From here on, nothing is missed. */
int recorder_start(struct recorder *recorder);
/* Keeps the kernel's buffers from filling until it runs.  Does nothing before the start. */
int recorder_drain(struct recorder *recorder);
/* Drops the caches, and says what stayed in them unless @quiet. */
int recorder_drop_caches(struct recorder *recorder, bool quiet);
/* Lets a command run or waits for a name, and records to the end. */
int recorder_run(struct recorder *recorder);
/* Call it in any case.  Writes the output unless @error, the result of the steps so far. */
int recorder_close(struct recorder *recorder, int error);

#endif
