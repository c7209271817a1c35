// SPDX-License-Identifier: GPL-2.0
#include "source/heap/preload/sample.h"

#include <linux/auxvec.h>
#include <linux/prctl.h>
#include <linux/time.h>
#include <linux/uio.h>

#include "source/heap/preload/channel.h"
#include "source/heap/preload/entry.h"
#include "source/heap/preload/libc.h"

#define FRACTION_BITS	24
#define LN_2		0xb17217f8ULL	/* in units of 2^-32 */
#define SIGNAL_SET_SIZE	8

static u32 random_state;

void sample_seed(void)
{
	long now[2];

	syscall(__NR_clock_gettime, CLOCK_MONOTONIC, now);
	random_state = now[1] ^ syscall(__NR_getpid) << 16;
}

/* A counter through MurmurHash3's finalizer. */
static u32 random_number(void)
{
	u32 x = __atomic_add_fetch(&random_state, 0x9e3779b9, __ATOMIC_RELAXED);

	x = (x ^ x >> 16) * 0x85ebca6b;
	x = (x ^ x >> 13) * 0xc2b2ae35;
	return x ^ x >> 16;
}

/* In fixed point: the program may have no libm, and its floating-point flags are its own. */
static u32 log2_of(u32 number)
{
	u32 result = 31 - __builtin_clz(number), mantissa = number << (31 - result);

	for (int i = 0; i < FRACTION_BITS; i++) {
		u64 square = (u64)mantissa * mantissa;
		u32 carry = square >> 63;

		result = result << 1 | carry;
		mantissa = carry ? square >> 32 : square >> 31;
	}
	return result;
}

u32 sample_distance(u32 interval)
{
	u32 minus_ln = ((32U << FRACTION_BITS) - log2_of(random_number() | 1)) * LN_2 >> 32;

	return ((u64)minus_ln * interval >> FRACTION_BITS) + 1;
}

/*
 * Each C library keeps a thread's descriptor right above its stack, and the kernel
 * keeps AT_RANDOM's bytes above the main thread's.  pthread_getattr_np() would
 * deadlock when the malloc() is its own.  Returns 0 if neither is within @most.
 */
static size_t distance_to_top(uintptr_t base, size_t most)
{
	size_t distance = min(pthread_self() - base, getauxval(AT_RANDOM) - base);

	return distance <= most ? (distance + HEAP_STACK_ALIGNMENT - 1) & -HEAP_STACK_ALIGNMENT : 0;
}

/* The kernel reads the signal set before it refuses the operation. */
static bool is_readable(uintptr_t base, size_t size)
{
	for (uintptr_t page = (base | (SMALLEST_PAGE - 1)) + 1; page - base < size; page += SMALLEST_PAGE)
		if (syscall(__NR_rt_sigprocmask, -1, page, NULL, SIGNAL_SET_SIZE) && *errno_address() != EINVAL)
			return false;
	return true;
}

static size_t copy_directly(void *to, uintptr_t base, size_t size)
{
	for (size_t i = 0; i < size / sizeof(long); i++)
		((long *)to)[i] = ((const long *)base)[i];
	return size;
}

/* A coroutine's stack can end anywhere, and what lies above it can vanish at any time. */
static size_t copy_carefully(void *to, uintptr_t base, size_t size)
{
	struct iovec local = { to, size }, remote = { (void *)base, size };
	long copied = syscall(__NR_process_vm_readv, syscall(__NR_gettid), &local, 1L, &remote, 1L, 0L);

	return copied > 0 ? (size_t)copied :
			    copy_directly(to, base, min(size, SMALLEST_PAGE - base % SMALLEST_PAGE));
}

bool sample_send(const struct heap_session *session, enum heap_message_type type, uintptr_t address,
		 u64 bytes, const uintptr_t *registers)
{
	uintptr_t base = registers[REGISTER_SP] & -HEAP_STACK_ALIGNMENT;
	size_t size = distance_to_top(base, session->stack_size);
	bool is_whole = size && is_readable(base, size);
	struct heap_sample *sample;

	size = size ?: session->stack_size;
	sample = (struct heap_sample *)channel_reserve(type, sizeof(*sample) + size);
	if (!sample)
		return false;
	sample->message.address = address;
	sample->message.bytes = bytes;
	sample->tid = syscall(__NR_gettid);
	syscall(__NR_prctl, PR_GET_NAME, sample->name);
	for (u64 i = 0, saved = SAVED_REGISTERS; saved; i++, saved >>= 1)
		if (saved & 1)
			sample->registers[i] = registers[i];
	sample->clipped = !is_whole;
	sample->stack_base = base;
	sample->stack_size = (is_whole ? copy_directly : copy_carefully)(sample->stack, base, size);
	channel_commit(&sample->message);
	return true;
}
