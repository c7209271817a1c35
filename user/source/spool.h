/* SPDX-License-Identifier: GPL-2.0 */
/* The raw recording while it grows: private, synced, and kept out of the page cache. */
#ifndef SOURCE_SPOOL_H
#define SOURCE_SPOOL_H

#include <pthread.h>
#include <semaphore.h>

#include "recording/chunk.h"
#include "recording/writer.h"
#include "symbolize/finish.h"

#define SPOOL_MIN_LIMIT	(16U << 10)

struct spool {
	struct record_sink sink;
	char *path;
	int fd;
	struct writer writer;
	u64 limit;		/* 0 for none */
	bool full;		/* for good: the rest is kept for the last counters */

	struct live_observer *observer;	/* or NULL */
	struct record_sink unobserved;	/* for its own records */

	pthread_t syncer;
	sem_t sync_wanted;
	bool syncing;
	int sync_error;
};

/* Makes @output's spool, and holds a lock on it.  One left by another run is set aside. */
int spool_open(struct spool *spool, const char *output, u64 limit);
/* Whether @size more bytes of detail fit within the limit. */
bool spool_has_room(struct spool *spool, size_t size);
/* Writes what is waiting.  The disk catches up in the background. */
int spool_sync(struct spool *spool);
/* Turns a spool that has its END into @output, and removes it if it has no more to give. */
int spool_finish(struct spool *spool, const char *output, const struct finish_options *options);
void spool_remove(struct spool *spool);
void spool_close(struct spool *spool);

#endif
