// SPDX-License-Identifier: GPL-2.0
#include "source/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "symbolize/live/observer.h"
#include "system/threads.h"

/* One part in this many of the limit is kept for the last counters. */
#define COUNTERS_SHARE		4
#define SYNCER_STACK_SIZE	(256U << 10)

static int write_failed(const struct spool *spool, int error)
{
	if (!spool->writer.written) {
		unlink(spool->path);
		return fail("cannot write %s: %s: %s", spool->path, strerror(error),
			    write_error_remedy(error));
	}
	return fail("cannot write %s: %s: %s; what it holds so far opens with 'pagetrail report -i %s'",
		    spool->path, strerror(error), write_error_remedy(error), spool->path);
}

static int append(struct record_sink *sink, const struct record *record)
{
	struct spool *spool = container_of(sink, struct spool, unobserved);

	if (record->type == RECORD_ART && !spool_has_room(spool, record->art.contents.size))
		return 0;
	return writer_put(&spool->writer, record) ? write_failed(spool, spool->writer.error) : 0;
}

static NOINLINE int put_observed(struct spool *spool, const struct record *record)
{
	return observer_see(spool->observer, record) ?: append(&spool->unobserved, record);
}

static int put(struct record_sink *sink, const struct record *record)
{
	struct spool *spool = container_of(sink, struct spool, sink);

	if (!record_is_file_event(record->type))
		return put_observed(spool, record);
	return writer_put(&spool->writer, record) ? write_failed(spool, spool->writer.error) : 0;
}

static void sync_now(struct spool *spool)
{
	if (fdatasync(spool->fd) && errno != EINVAL)
		__atomic_store_n(&spool->sync_error, errno, __ATOMIC_RELAXED);
	posix_fadvise(spool->fd, 0, 0, POSIX_FADV_DONTNEED);
}

/* A slow card can take seconds to sync, in which the rings would overflow. */
static void *sync_in_background(void *argument)
{
	struct spool *spool = argument;

	while (__atomic_load_n(&spool->syncing, __ATOMIC_RELAXED)) {
		if (sem_wait(&spool->sync_wanted))
			continue;
		while (!sem_trywait(&spool->sync_wanted))
			;
		sync_now(spool);
	}
	return NULL;
}

static void start_syncer(struct spool *spool)
{
	sem_init(&spool->sync_wanted, 0, 0);
	spool->syncing = true;
	if (thread_start(&spool->syncer, SYNCER_STACK_SIZE, sync_in_background, spool))
		spool->syncing = false;
}

static void stop_syncer(struct spool *spool)
{
	if (!spool->syncing)
		return;
	__atomic_store_n(&spool->syncing, false, __ATOMIC_RELAXED);
	sem_post(&spool->sync_wanted);
	pthread_join(spool->syncer, NULL);
}

static bool is_in_use(const char *path)
{
	struct stat status;
	int fd = open_regular(path, &status);
	bool locked;

	if (fd < 0)
		return false;
	locked = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	close(fd);
	return locked;
}

/* It may be all that is left of a run that was killed. */
static int set_aside(const char *path)
{
	struct stat status;

	if (is_in_use(path))
		return fail("%s is being written by another pagetrail: choose another name with -o",
			    path);
	for (unsigned int number = 1;; number++) {
		AUTO_FREE char *aside = xasprintf("%s.%u", path, number);

		if (!lstat(aside, &status))
			continue;
		if (rename(path, aside))
			return fail("cannot move the earlier %s aside: %s: choose another name with -o",
				    path, strerror(errno));
		notice("%s was left by an earlier run, and is now %s", path, aside);
		return 0;
	}
}

static void warn_if_in_memory(const struct spool *spool)
{
	struct statfs filesystem;

	if (fstatfs(spool->fd, &filesystem))
		return;
	if ((u32)filesystem.f_type == TMPFS_MAGIC || (u32)filesystem.f_type == RAMFS_MAGIC)
		notice("warning: %s is on tmpfs or ramfs, where it takes memory from the target: choose a disk with -o",
		       spool->path);
}

int spool_open(struct spool *spool, const char *output, u64 limit)
{
	AUTO_FREE char *path = xasprintf("%s" SPOOL_SUFFIX, output);
	struct stat status;
	int fd;

	*spool = (struct spool){};
	if (new_file_check(output) || (!lstat(path, &status) && set_aside(path)))
		return -1;
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return fail("cannot create %s: %s: %s", path, strerror(errno),
			    write_error_remedy(errno));

	*spool = (struct spool){ .sink.put = put, .path = xstrdup(path), .fd = fd, .limit = limit };
	flock(fd, LOCK_EX | LOCK_NB);
	writer_init(&spool->writer, fd, WRITE_FAST);
	warn_if_in_memory(spool);
	start_syncer(spool);
	spool->unobserved.put = append;
	spool->observer = observer_start(&spool->unobserved, path);
	return 0;
}

static bool fits(const struct spool *spool, size_t size)
{
	return spool->writer.written + spool->writer.records.size + size <=
	       spool->limit - spool->limit / COUNTERS_SHARE;
}

bool spool_has_room(struct spool *spool, size_t size)
{
	/* What is waiting shrinks as it is written.  An error shows at the next record. */
	if (spool->limit && !spool->full && !fits(spool, size) && !writer_flush(&spool->writer))
		spool->full = !fits(spool, size);
	return !spool->full;
}

int spool_sync(struct spool *spool)
{
	int error;

	if (writer_flush(&spool->writer))
		return write_failed(spool, spool->writer.error);
	if (spool->syncing)
		sem_post(&spool->sync_wanted);
	else
		sync_now(spool);
	error = __atomic_load_n(&spool->sync_error, __ATOMIC_RELAXED);
	return error ? write_failed(spool, error) : 0;
}

int spool_finish(struct spool *spool, const char *output, const struct finish_options *options)
{
	AUTO_FREE char *postscript =
		xasprintf("; nothing is lost: 'pagetrail report -i %s' opens it", spool->path);
	struct finish_options finish = *options;
	u32 refused = 0;
	int error;

	stop_syncer(spool);
	if (spool_sync(spool))
		return -1;
	status_show("finishing %s", output);
	set_failure_postscript(postscript);
	finish.refused = &refused;
	finish.held = observer_held(spool->observer);
	error = finish_recording(spool->path, output, &finish);
	set_failure_postscript("");
	status_clear();
	if (!error && refused)
		notice("%s is kept, as binaries were missing or changed: 'pagetrail report -i %s --sysroot DIR' takes them from DIR",
		       spool->path, spool->path);
	else if (!error)
		spool_remove(spool);
	return error;
}

void spool_remove(struct spool *spool)
{
	unlink(spool->path);
}

void spool_close(struct spool *spool)
{
	if (!spool->path)
		return;
	observer_free(spool->observer);
	stop_syncer(spool);
	sem_destroy(&spool->sync_wanted);
	writer_deinit(&spool->writer);
	close(spool->fd);
	free(spool->path);
	spool->path = NULL;
}
