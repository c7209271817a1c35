// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/observer.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "recording/codec.h"
#include "symbolize/live/inspector.h"
#include "system/threads.h"

#define INTERVAL_MS	100
/* What ART compiles in less than this before it exits stays unnamed. */
#define ART_INTERVAL_MS	20
#define STACK_SIZE	(256U << 10)
/* If the thread is stuck on a disk, the queue must not grow for ever. */
#define MAX_JOBS	16384

struct job {
	struct record_mapping mapping;
	u32 digest;
	bool is_art;
};

struct jobs {
	VECTOR(struct job) list;
	bool is_last;
};

/* Records on their way from the thread. */
struct outbox {
	struct codec_state state;
	struct buffer bytes;
};

struct live_observer {
	/* The caller's. */
	struct record_sink *out;
	VECTOR(u32) digests[2];	/* by file id, for the first source and the second */
	struct index art_files;
	struct index queued;	/* pids and files, since the last new program */
	pthread_t thread;
	bool running;

	/* The thread's. */
	struct inspector inspector;
	struct record_sink sink;

	int wakeup;
	pthread_mutex_t lock;	/* for the rest */
	struct jobs jobs;
	struct outbox outbox;
	bool has_output;	/* also read without the lock */
};

static int put_into_outbox(struct record_sink *sink, const struct record *record)
{
	struct live_observer *observer = container_of(sink, struct live_observer, sink);

	pthread_mutex_lock(&observer->lock);
	record_encode(&observer->outbox.state, &observer->outbox.bytes, record);
	__atomic_store_n(&observer->has_output, true, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&observer->lock);
	return 0;
}

/* Returns whether they were the last. */
static bool do_jobs(struct live_observer *observer)
{
	struct jobs jobs;
	eventfd_t count;

	eventfd_read(observer->wakeup, &count);
	pthread_mutex_lock(&observer->lock);
	jobs = observer->jobs;
	observer->jobs = (struct jobs){};
	pthread_mutex_unlock(&observer->lock);

	vector_for_each(job, &jobs.list) {
		inspect_mapping(&observer->inspector, &job->mapping, job->digest);
		if (job->is_art)
			inspect_art(&observer->inspector, job->mapping.pid);
	}
	vector_free(&jobs.list);
	return jobs.is_last;
}

static void *run(void *argument)
{
	struct live_observer *observer = argument;
	struct pollfd polled[] = {
		{ .fd = observer->wakeup, .events = POLLIN },
		{ .fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC), .events = POLLPRI },
	};
	u64 inspected_ns = 0;
	bool has_art = false;

	for (bool done = !handles_attach_thread(); !done;) {
		bool due;

		poll(polled, ARRAY_SIZE(polled), has_art ? ART_INTERVAL_MS : INTERVAL_MS);
		done = do_jobs(observer);
		has_art = inspect_art_lists(&observer->inspector);
		due = monotonic_ns() - inspected_ns >= INTERVAL_MS * NSEC_PER_MSEC;
		if (due || done) {
			inspected_ns = monotonic_ns();
			inspect_processes(&observer->inspector);
		}
		if (!done && (due || polled[1].revents))
			inspect_devices(&observer->inspector, polled[1].revents);
	}
	close(polled[1].fd);
	return NULL;
}

struct live_observer *observer_start(struct record_sink *out, const char *neighbour)
{
	struct live_observer *observer = xcalloc(1, sizeof(*observer));

	observer->out = out;
	observer->sink.put = put_into_outbox;
	observer->inspector.out = &observer->sink;
	observer->inspector.neighbour = realpath(neighbour, NULL);
	observer->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutex_init(&observer->lock, NULL);
	observer->running = inspector_init(&observer->inspector) && observer->inspector.neighbour &&
			    observer->wakeup >= 0 &&
			    !thread_start(&observer->thread, STACK_SIZE, run, observer);
	if (observer->running)
		return observer;
	observer_free(observer);
	return NULL;
}

/* With no @job, it is the end. */
static void send(struct live_observer *observer, const struct job *job)
{
	bool was_idle;

	pthread_mutex_lock(&observer->lock);
	was_idle = !observer->jobs.list.count;
	if (!job)
		observer->jobs.is_last = true;
	else if (observer->jobs.list.count < MAX_JOBS)
		*vector_push(&observer->jobs.list) = *job;
	pthread_mutex_unlock(&observer->lock);
	if (was_idle)
		eventfd_write(observer->wakeup, 1);
}

static void stop(struct live_observer *observer)
{
	if (!observer->running)
		return;
	send(observer, NULL);
	pthread_join(observer->thread, NULL);
	observer->running = false;
}

static u32 *digest_of(struct live_observer *observer, u32 id)
{
	return vector_at(&observer->digests[id >= RECORD_MAX_FILES], id % RECORD_MAX_FILES);
}

static void see_mapping(struct live_observer *observer, const struct record_mapping *mapping)
{
	bool has_file = !(mapping->flags & MAPPING_ANONYMOUS), added;
	const u32 key[] = { mapping->pid, has_file ? mapping->file : NO_ID, mapping->flags & MAPPING_VDSO };

	if (mapping->flags & MAPPING_FIRST || observer->queued.keys.count >= MAX_JOBS)
		index_free(&observer->queued);
	index_add(&observer->queued, key, sizeof(key), &added);
	if (added)
		send(observer, &(struct job){
			.mapping = *mapping,
			.digest = has_file ? *digest_of(observer, mapping->file) : 0,
			.is_art = index_find(&observer->art_files, &key[1], sizeof(key[1])) != NO_ID,
		});
}

static void see_file(struct live_observer *observer, const struct record_file *file)
{
	*digest_of(observer, file->id) = file->size ? digest_of_version(file->size, file->mtime_ns) :
						      digest_of_inode(file->inode);
	if (is_art_library(file->path))
		index_add(&observer->art_files, &file->id, sizeof(file->id), NULL);
}

static int flush(struct live_observer *observer, u64 time_ns)
{
	struct codec_state state = {};
	struct outbox outbox;
	struct record record;
	struct cursor in;
	int error = 0;

	pthread_mutex_lock(&observer->lock);
	outbox = observer->outbox;
	observer->outbox = (struct outbox){};
	__atomic_store_n(&observer->has_output, false, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&observer->lock);

	in = cursor_over(outbox.bytes.data, outbox.bytes.size);
	while (!error && cursor_left(&in) && record_decode(&state, &in, &record)) {
		record.time_ns = time_ns;
		error = observer->out->put(observer->out, &record);
	}
	buffer_free(&outbox.bytes);
	return error;
}

int observer_see(struct live_observer *observer, const struct record *record)
{
	if (!observer)
		return 0;
	if (record->type == RECORD_FILE)
		see_file(observer, &record->file);
	else if (record->type == RECORD_MAPPING)
		see_mapping(observer, &record->mapping);
	else if (record->type == RECORD_END)
		stop(observer);
	/* Not between a stack and the record that it belongs to. */
	if (!__atomic_load_n(&observer->has_output, __ATOMIC_RELAXED) ||
	    (record->type != RECORD_END && record->type != RECORD_TOTALS &&
	     record->type != RECORD_USER_STACK))
		return 0;
	return flush(observer, record->time_ns);
}

const struct held *observer_held(const struct live_observer *observer)
{
	return observer ? &observer->inspector.held : NULL;
}

void observer_free(struct live_observer *observer)
{
	if (!observer)
		return;
	stop(observer);
	inspector_deinit(&observer->inspector);
	free((char *)observer->inspector.neighbour);
	close(observer->wakeup);
	pthread_mutex_destroy(&observer->lock);
	buffer_free(&observer->outbox.bytes);
	vector_free(&observer->jobs.list);
	index_free(&observer->art_files);
	index_free(&observer->queued);
	for (size_t i = 0; i < ARRAY_SIZE(observer->digests); i++)
		vector_free(&observer->digests[i]);
	free(observer);
}
