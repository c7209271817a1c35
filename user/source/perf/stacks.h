/* SPDX-License-Identifier: GPL-2.0 */
/* A sample's registers, stack memory and call chain, as raw records that repeat nothing. */
#ifndef SOURCE_PERF_STACKS_H
#define SOURCE_PERF_STACKS_H

#include "base/buffer.h"
#include "recording/record.h"
#include "source/perf/decode.h"
#include "source/perf/names.h"

#define PERF_USER_SLOTS		64
#define PERF_KERNEL_SLOTS	1024

/* Which kernel numbered the registers.  Each sample says if its task has 32 or 64 bits. */
enum perf_family {
	PERF_FAMILY_UNKNOWN,
	PERF_FAMILY_X86,
	PERF_FAMILY_ARM,
};

struct perf_user_slot {
	u64 base;
	struct buffer memory;
};

/* Set the first four, and zero the rest. */
struct perf_stacks {
	struct record_sink *sink;
	const struct perf_names *names;
	enum perf_family family;
	bool calls_not_returns;	/* simpleperf moves each address of a chain into its call */

	struct perf_user_slot user[PERF_USER_SLOTS];
	struct buffer kernel[PERF_KERNEL_SLOTS];
	struct index named;	/* kernel addresses */
	struct buffer frames;	/* or registers */
	struct buffer memory;
	struct buffer blocks;
	struct buffer changed;
};

/* @machine is as uname has it. */
enum perf_family perf_family_of(const char *machine);
/* The bits that sign a pointer on arm64, given an address near the top of user space. */
u64 perf_pointer_auth_mask(const char *machine, u64 high_address);

/* The bit for the pc, out of a kernel's mask of all the general registers. */
u64 perf_pc_register(enum perf_family family, u64 mask);
/* Where the sample's thread was in user space, or 0. */
u64 perf_stacks_user_pc(const struct perf_stacks *stacks, const struct perf_record *sample);
/* These two put what @event needs, at its time, and make it refer to that. */
int perf_stacks_put_user(struct perf_stacks *stacks, const struct perf_record *sample, u32 thread,
			 struct record *event);
int perf_stacks_put_kernel(struct perf_stacks *stacks, const struct perf_record *sample,
			   struct record *event);
void perf_stacks_deinit(struct perf_stacks *stacks);

#endif
