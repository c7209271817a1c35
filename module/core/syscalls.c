// SPDX-License-Identifier: GPL-2.0
/* The system calls that are told apart, by number. */
#include <linux/unistd.h>

#include "core/syscalls.h"

#define PROCESS_MADVISE	440	/* in every ABI, and not in older headers */

/* No header gives a module the numbers of the 32-bit ABI, which never change. */
#if defined(CONFIG_X86_64)
#define NUMBERS(name, i386, arm) { __NR_##name, i386 }
#elif defined(CONFIG_ARM64)
#define NUMBERS(name, i386, arm) { __NR_##name, arm }
#else
#define NUMBERS(name, i386, arm) { arm, arm }
#endif

static const struct {
	short numbers[2];	/* native, compat */
	u8 call;
} calls[] = {
	{ NUMBERS(read, 3, 3),			TRAIL_CALL_READ },
	{ NUMBERS(pread64, 180, 180),		TRAIL_CALL_READ },
	{ NUMBERS(write, 4, 4),			TRAIL_CALL_WRITE },
	{ NUMBERS(pwrite64, 181, 181),		TRAIL_CALL_WRITE },
	{ NUMBERS(readv, 145, 145),		TRAIL_CALL_READ },
	{ NUMBERS(preadv, 333, 361),		TRAIL_CALL_READ },
	{ NUMBERS(preadv2, 378, 392),		TRAIL_CALL_READ },
	{ NUMBERS(writev, 146, 146),		TRAIL_CALL_WRITE },
	{ NUMBERS(pwritev, 334, 362),		TRAIL_CALL_WRITE },
	{ NUMBERS(pwritev2, 379, 393),		TRAIL_CALL_WRITE },
	{ NUMBERS(madvise, 219, 220),		TRAIL_CALL_ADVICE },
	{ NUMBERS(readahead, 225, 225),		TRAIL_CALL_ADVICE },
	{ NUMBERS(fadvise64, 250, 270),		TRAIL_CALL_ADVICE },
	{ NUMBERS(fadvise64, 272, 270),		TRAIL_CALL_ADVICE },
	{ NUMBERS(sendfile, 187, 187),		TRAIL_CALL_TRANSFER },
	{ NUMBERS(sendfile, 239, 239),		TRAIL_CALL_TRANSFER },
	{ NUMBERS(splice, 313, 340),		TRAIL_CALL_TRANSFER },
	{ NUMBERS(copy_file_range, 377, 391),	TRAIL_CALL_TRANSFER },
	{ NUMBERS(execve, 11, 11),		TRAIL_CALL_EXEC },
	{ NUMBERS(execveat, 358, 387),		TRAIL_CALL_EXEC },
	{ NUMBERS(fallocate, 324, 352),		TRAIL_CALL_FALLOCATE },
	{ NUMBERS(mmap, 192, 192),		TRAIL_CALL_MAP },
	{ { PROCESS_MADVISE, PROCESS_MADVISE },	TRAIL_CALL_ADVICE },
};

/* The same by ABI and number, as every event needs it. */
u8 trail_call_of[2][TRAIL_NR_SYSCALLS] __read_mostly;

void __init trail_syscalls_init(void)
{
	unsigned int i;

	memset(trail_call_of, TRAIL_CALL_OTHER, sizeof(trail_call_of));
	for (i = 0; i < ARRAY_SIZE(calls); i++) {
		trail_call_of[false][calls[i].numbers[false]] = calls[i].call;
		trail_call_of[true][calls[i].numbers[true]] = calls[i].call;
	}
}
