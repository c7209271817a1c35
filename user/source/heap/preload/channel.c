// SPDX-License-Identifier: GPL-2.0
#include "source/heap/preload/channel.h"

#include <linux/futex.h>
#include <linux/time.h>

#include "source/heap/preload/entry.h"
#include "source/heap/preload/libc.h"
#include "source/heap/preload/sampled.h"

#define PAUSE_NS	100000
#define PATIENCE_NS	NSEC_PER_SEC
#define SEEK_END	2
/* No tail has this value. */
#define NOT_STALLED	1

enum state { UNOPENED, OPENING, OPEN, FAILED };

static const struct heap_session *session;
static const char *session_folder;
static u32 flags;

static long pid;
static enum state state;
static struct heap_ring *ring;
static u32 stalled_tail = NOT_STALLED;
static bool has_samples;	/* since the last sync */

static u64 now_ns(void)
{
	long now[2];

	syscall(__NR_clock_gettime, CLOCK_MONOTONIC, now);
	return now[0] * NSEC_PER_SEC + now[1];
}

static void wake_recorder(void)
{
	syscall(__NR_futex, &session->ended, FUTEX_WAKE, 1);
}

/* Returns false if it is time to give up.  @deadline starts as 0. */
static bool pause_for_recorder(u64 *deadline)
{
	const long pause[2] = { 0, PAUSE_NS };
	/* The time is taken first, so that a process that was stopped looks once more. */
	u64 now = now_ns();

	*deadline = *deadline ?: now + PATIENCE_NS;
	wake_recorder();
	syscall(__NR_nanosleep, pause, NULL);
	return now < *deadline && !load(&session->ended);
}

const struct heap_session *channel_join(const char *folder, u32 ring_flags)
{
	char path[PATH_SIZE + sizeof(HEAP_SESSION_NAME)];
	int fd;

	copy_text(copy_text(path, folder), HEAP_SESSION_NAME);
	fd = open_file(path, O_RDONLY);
	if (fd < 0)
		return NULL;
	syscall(__NR_flock, fd, LOCK_SH | LOCK_NB);
	session = map_memory(sizeof(*session), PROT_READ, fd);
	syscall(__NR_close, fd);
	session_folder = folder;
	flags = ring_flags;
	pid = syscall(__NR_getpid);
	return session;
}

void channel_after_fork(void)
{
	if (ring)
		syscall(__NR_munmap, ring, sizeof(*ring) + session->ring_size);
	sampled_deinit();
	ring = NULL;
	state = UNOPENED;
	stalled_tail = NOT_STALLED;
	pid = syscall(__NR_getpid);
}

static char *put_hex(char *text, u32 number)
{
	for (int shift = 28; shift >= 0; shift -= 4)
		*text++ = "0123456789abcdef"[number >> shift & 15];
	*text = '\0';
	return text;
}

/* The recorder allocates the file: here, a full disk or a limit would raise a signal. */
static bool create_ring(void)
{
	long size = (long)(sizeof(*ring) + session->ring_size);
	char path[PATH_SIZE + 32], *end;
	u64 deadline = 0;
	int fd;

	end = put_hex(copy_text(copy_text(path, session_folder), HEAP_RING_PREFIX), pid);
	put_hex(copy_text(end, "-"), now_ns());
	fd = open_file(path, O_RDWR | O_CREAT | O_EXCL);
	if (fd < 0)
		return false;
	syscall(__NR_flock, fd, LOCK_SH | LOCK_NB);
	syscall(__NR_fchmod, fd, HEAP_RING_MODE);
	while (syscall(__NR_lseek, fd, 0L, SEEK_END) < size && pause_for_recorder(&deadline))
		;
	if (syscall(__NR_lseek, fd, 0L, SEEK_END) >= size && sampled_init(session->interval))
		ring = map_memory(size, PROT_READ | PROT_WRITE, fd);
	syscall(__NR_close, fd);
	if (!ring)
		return false;
	ring->abi = OWN_ABI;
	ring->flags = flags;
	return true;
}

/* After vfork() or a bare clone(), the ring is still the parent's. */
static bool may_send(void)
{
	return session && !load(&session->ended) && syscall(__NR_getpid) == pid;
}

bool channel_open(void)
{
	enum state found = UNOPENED;
	u64 deadline = 0;

	if (!may_send() || (session->only_pid && session->only_pid != (u32)pid))
		return false;
	if (load(&state) == UNOPENED && exchange_if(&state, &found, OPENING))
		store(&state, create_ring() ? OPEN : FAILED);
	while (load(&state) == OPENING && pause_for_recorder(&deadline))
		;
	return load(&state) == OPEN;
}

/* Returns whether the tail has moved on from @tail.  A stall costs one wait, however long it is. */
static bool await_progress(u32 tail)
{
	u64 deadline = 0;

	while (load(&stalled_tail) != tail && load(&ring->tail) == tail)
		if (!pause_for_recorder(&deadline))
			store(&stalled_tail, tail);
	return load(&ring->tail) != tail;
}

static struct heap_message *message_at(u32 position)
{
	return (struct heap_message *)(ring->data + (position & (session->ring_size - 1)));
}

static struct heap_message *reserve(u32 size, u32 room)
{
	u32 head, tail, skipped;

	for (;;) {
		tail = load(&ring->tail);
		head = load(&ring->head);
		skipped = -head & (session->ring_size - 1);
		if (skipped >= size)
			skipped = 0;
		if (head - tail + skipped + size > room) {
			if (!await_progress(tail))
				return NULL;
		} else if (exchange_if(&ring->head, &head, head + skipped + size)) {
			break;
		}
	}
	if (skipped)
		store(&message_at(head)->size, skipped);
	store(&message_at(head + skipped)->size, size | MESSAGE_BUSY);
	if (head - tail < session->ring_size / 4 && head - tail + skipped + size >= session->ring_size / 4)
		wake_recorder();
	return message_at(head + skipped);
}

struct heap_message *channel_reserve(enum heap_message_type type, u32 size)
{
	bool is_sample = type >= MESSAGE_ALLOCATE;
	struct heap_message *message;

	/* For a sample, channel_open() has just asked. */
	if (load(&state) != OPEN || (!is_sample && !may_send()))
		return NULL;
	/* A lost free would look like a leak, so a quarter of the ring is kept for frees. */
	message = reserve(size, session->ring_size - (is_sample ? session->ring_size / 4 : 0));
	if (!message) {
		if (type != MESSAGE_SYNC)
			increment(is_sample ? &ring->lost_allocations : &ring->lost_frees);
		return NULL;
	}
	if (is_sample)
		store(&has_samples, true);
	message->type = type;
	message->time_ns = now_ns();
	return message;
}

void channel_commit(struct heap_message *message)
{
	store(&message->size, message->size & ~MESSAGE_BUSY);
}

void channel_lose_allocation(void)
{
	increment(&ring->lost_allocations);
}

void channel_sync(void)
{
	struct heap_message *message = channel_reserve(MESSAGE_SYNC, sizeof(*message));
	u32 head, tail;

	if (!message)
		return;
	channel_commit(message);
	if (!__atomic_exchange_n(&has_samples, false, __ATOMIC_RELAXED))
		return;
	head = load(&ring->head);
	do {
		tail = load(&ring->tail);
	} while ((s32)(head - tail) > 0 && await_progress(tail));
}
