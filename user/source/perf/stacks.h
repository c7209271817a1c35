/* SPDX-License-Identifier: GPL-2.0 */
/* A sample's registers, stack memory and call chain, as raw records that repeat nothing. */
#ifndef SOURCE_PERF_STACKS_H
#define SOURCE_PERF_STACKS_H

#include "base/buffer.h"
#include "recording/record.h"
#include "source/perf/decode.h"
#include "source/perf/names.h"
#include "source/stack_changes.h"

#define PERF_MAX_REGISTERS	33
/* As many as a mask has bits. */
#define PERF_MAX_SAMPLED	64
#define PERF_KERNEL_SLOTS	1024

/* Which kernel numbered the registers.  Each sample says if its task has 32 or 64 bits. */
enum perf_family {
	PERF_FAMILY_UNKNOWN,
	PERF_FAMILY_X86,
	PERF_FAMILY_ARM,
};

struct perf_registers {
	enum abi abi;
	u64 sp;
	u64 values[PERF_MAX_REGISTERS];	/* little-endian */
};

/* How an exec left the stack, or zeros.  It comes from /proc, so it may be of a later exec. */
struct perf_first_stack {
	u64 sp;
	u64 arguments;		/* the address of their text */
	u64 arguments_end;
};

/* Where each of our registers is among a sample's. */
struct perf_places {
	u64 mask;
	enum abi abi;
	u8 words[PERF_MAX_REGISTERS];
};

/* The latest copy of a user stack that was put. */
struct perf_latest_copy {
	u32 tid;		/* 0 once anything that bears on it has been put */
	u64 time_ns;
	size_t size;
	u64 sampled[PERF_MAX_SAMPLED + 1];	/* its registers as the sample had them; the last stays 0 */
	size_t sampled_size;
	struct perf_registers registers;
};

/* Set the first four, and zero the rest. */
struct perf_stacks {
	struct record_sink *sink;
	const struct perf_names *names;
	enum perf_family family;
	bool calls_not_returns;	/* simpleperf moves each address of a chain into its call */

	struct stack_changes user;
	struct record copy;	/* kept here, as a new one would have to be cleared for each sample */
	struct perf_places places;
	struct perf_latest_copy latest_copy;
	struct buffer kernel[PERF_KERNEL_SLOTS];
	struct index named;	/* kernel addresses */
	struct buffer frames;
	struct buffer latest_chain;	/* of the latest event that had a kernel stack... */
	u32 latest_slot;		/* ...and where that went */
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
			 const struct perf_first_stack *first, struct record *event);
int perf_stacks_put_kernel(struct perf_stacks *stacks, const struct perf_record *sample,
			   struct record *event);
void perf_stacks_deinit(struct perf_stacks *stacks);

#endif
