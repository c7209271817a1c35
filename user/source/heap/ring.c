// SPDX-License-Identifier: GPL-2.0
#include "source/heap/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"

static struct ring_reader *volatile current;
static struct sigaction earlier_action;

static size_t mapped_size(const struct ring_reader *ring)
{
	return sizeof(*ring->shared) + ring->size;
}

/* The file's owner can truncate it.  Zeros then take its place. */
static void on_bus_error(int signal, siginfo_t *info, void *context __attribute__((unused)))
{
	struct ring_reader *ring = current;

	if (ring && (uintptr_t)info->si_addr - (uintptr_t)ring->shared < mapped_size(ring) &&
	    mmap(ring->shared, mapped_size(ring), PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
		ring->damaged = true;
	else
		sigaction(signal, &earlier_action, NULL);
}

static void use(struct ring_reader *ring)
{
	current = ring;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

int ring_map(struct ring_reader *ring, int fd, u32 size)
{
	static bool handling;
	void *shared;

	if (!handling)
		sigaction(SIGBUS, &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO },
			  &earlier_action);
	handling = true;
	*ring = (struct ring_reader){ .size = size };
	errno = posix_fallocate(fd, 0, (off_t)mapped_size(ring));
	shared = errno ? MAP_FAILED : mmap(NULL, mapped_size(ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return -1;
	ring->shared = shared;
	return 0;
}

void ring_unmap(struct ring_reader *ring)
{
	use(NULL);
	if (ring->shared)
		munmap(ring->shared, mapped_size(ring));
}

/* Its partner is the exchange in the library's reserve(). */
bool ring_begin(struct ring_reader *ring)
{
	use(ring);
	ring->head = __atomic_load_n(&ring->shared->head, __ATOMIC_ACQUIRE);
	ring->damaged |= ring->head - ring->tail > ring->size;
	return !ring->damaged && ring->head != ring->tail;
}

static bool is_sound(const struct heap_message *message, u32 size)
{
	const struct heap_sample *sample = (const struct heap_sample *)message;

	if (message->type >= NR_MESSAGE_TYPES)
		return false;
	return message->type < MESSAGE_ALLOCATE ||
	       (size >= sizeof(*sample) && sample->stack_size <= size - sizeof(*sample) &&
		sample->stack_base % HEAP_STACK_ALIGNMENT == 0);
}

struct heap_message *ring_next(struct ring_reader *ring, bool skip_unfinished)
{
	use(ring);
	while (!ring->damaged) {
		u32 offset = ring->tail & (ring->size - 1), word, size;
		struct heap_message *shared = (struct heap_message *)(ring->shared->data + offset), *copy;

		/* These two pair with the loads of the tail, and with channel_commit(). */
		__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
		word = ring->tail == ring->head ? 0 : __atomic_load_n(&shared->size, __ATOMIC_ACQUIRE);
		size = word & ~MESSAGE_BUSY;
		if (!word || (word & MESSAGE_BUSY && !skip_unfinished))
			break;
		if (!size || size % sizeof(*shared) || size > min(ring->head - ring->tail, ring->size - offset)) {
			ring->damaged = true;
			break;
		}
		copy = memcpy(xreallocarray(NULL, size, 1), shared, size);
		memset(shared, 0, size);
		ring->tail += size;
		if (!(word & MESSAGE_BUSY) && copy->type != MESSAGE_SKIP) {
			copy->size = size;
			ring->damaged |= !is_sound(copy, size);
			if (!ring->damaged)
				return copy;
		}
		free(copy);
	}
	return NULL;
}

struct heap_ring ring_header(struct ring_reader *ring)
{
	use(ring);
	return *ring->shared;
}
