/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source makes the records of a recording, from INFO to END.  A live one
 * follows a target, and source/recorder.h runs it.  A saved one reads what was
 * captured earlier, and source_convert() runs it.
 *
 * This unit includes nothing of Linux's.
 */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "recording/record.h"

#define SOURCE_MAX_BUFFER_SIZE	(64U << 20)
#define SOURCE_MAX_STACK_SIZE	(512U << 10)
#define SOURCE_MAX_FILES	(1U << 18)
#define SOURCE_MAX_FREQUENCY	1000000

struct pollfd;
struct spool;
struct target;

/* What records the page cache. */
enum source_wish { SOURCE_ANY, SOURCE_MODULE, SOURCE_PERF };

/* What the user asked for.  Zero takes the source's default. */
struct source_options {
	/* For a live source. */
	struct target *target;
	enum source_wish source;
	u32 buffer_size;	/* for each CPU */
	u32 stack_size;
	u32 max_files;
	bool exact_use;
	bool anon;
	bool heap;
	u32 heap_interval;	/* the mean number of bytes between samples */
	bool cpu;
	u64 frequency;		/* samples a second, or... */
	u64 period;		/* ...events for each sample */

	/* For a saved one. */
	const char *input;
	const char *inode_file;
	const char *event;
};

/* What a live source has seen so far.  Each drain brings it up to date. */
struct source_progress {
	int pid;		/* the target's, or 0 until a process has taken the name */
	enum found found;
	u32 nr_processes;	/* that are followed and alive; the recording ends at 0 */
	u64 complete_ns;	/* every event from before this time has been handed over */

	u64 loaded_bytes;
	u64 faults;
	u64 files;
	u64 samples;
	u64 lost;		/* events or samples */
};

/* The first member of each source's own state, which starts as zero. */
struct source {
	const struct source_type *type;
	const struct source_options *options;
	struct record_sink *sink;

	/* Set by the recorder. */
	struct spool *spool;	/* to ask for room; records go to @sink */
	bool is_second;		/* it runs beside the source that leads the recording */
	u64 until_ns;		/* if so, drain() hands over only events from before this */

	/* Set by the source. */
	u32 seen;		/* what it can measure here, as SEEN_* */
	struct source_progress progress;
	u64 interval_ns;	/* the longest time between two drains */
	struct pollfd *polled;	/* drain() also runs when one is ready, and finds its revents */
	size_t nr_polled;
};

/* In the order of the calls.  Only drain() is required. */
struct source_type {
	const char *name;
	size_t size;		/* of its state */
	u32 large_buffer_size;	/* the most that is of use for each CPU, if that is more than usual */

	/* Checks that it can work, and sets @seen.  A command has not been forked yet. */
	int (*open)(struct source *source);
	/* Live: no event is missed from here on.  A command waits before its exec. */
	int (*start)(struct source *source);
	/* Live: follows what a running target has in the cache, once that has been dropped or not. */
	int (*note_cached)(struct source *source);
	/* Hands over the records so far, and does not wait.  A saved source has them all. */
	int (*drain)(struct source *source);
	/* Live: adds the totals so far, for a recording that may be cut. */
	int (*checkpoint)(struct source *source);
	/* Live: stops measuring, and hands over the rest, with END. */
	int (*stop)(struct source *source, enum end_reason reason);
	/* Saved: the whole recording is now in @output. */
	int (*written)(struct source *source, const char *output);
	/* Also called after a failure, even of open(). */
	void (*close)(struct source *source);
};

/* Returns NULL on failure.  @options and @sink must outlive it. */
struct source *source_open(const struct source_type *type, const struct source_options *options,
			   struct record_sink *sink);
/* Takes NULL too. */
void source_close(struct source *source);

/* Writes a saved source's recording to @path, whole or not at all. */
int source_convert(const struct source_type *type, const struct source_options *options,
		   const char *path);

#endif
