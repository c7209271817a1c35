/* SPDX-License-Identifier: GPL-2.0 */
/* One of perf's records, from the kernel's ring or from a file, taken apart. */
#ifndef SOURCE_PERF_DECODE_H
#define SOURCE_PERF_DECODE_H

#include <linux/perf_event.h>

#include "base/types.h"

#define PERF_HEADER_SIZE	sizeof(struct perf_event_header)
/* simpleperf's mark on the mapping of a method that ART has compiled. */
#define PERF_PROT_JIT		0x4000

struct perf_sample {
	u64 ip;
	u64 period;
	struct bytes chain;	/* addresses and PERF_CONTEXT_*, of 8 bytes each */
	struct bytes raw;	/* a tracepoint's fields */
	u32 abi;		/* PERF_SAMPLE_REGS_ABI_* */
	u64 register_mask;
	struct bytes registers;	/* 8 bytes for each bit of the mask */
	struct bytes stack;	/* from the stack pointer up */
	bool stack_clipped;
};

struct perf_mapping {
	u64 start;
	u64 size;
	u64 offset;
	u32 prot;
	u32 major;
	u32 minor;
	u64 inode;		/* 0 if not given */
	struct bytes build_id;
	const char *path;
};

/* Its text and bytes point into the data that it was decoded from. */
struct perf_record {
	u32 type;		/* PERF_RECORD_*; an MMAP2 becomes an MMAP */
	u16 misc;
	u32 pid;
	u32 tid;
	u64 time_ns;		/* 0 if not given */
	u64 id;
	union {
		struct perf_sample sample;
		struct perf_mapping mapping;
		const char *comm;
		struct {
			u32 pid;
			u32 tid;
		} parent;	/* of a FORK */
		u64 lost;
	};
};

/* @data starts at the header.  Returns false if it is damaged; other types keep only their header. */
bool perf_decode(const struct perf_event_attr *attr, struct bytes data, struct perf_record *record);
/* Which event wrote it, or 0.  All the events of a file keep that where @attr does. */
u64 perf_decode_id(const struct perf_event_attr *attr, struct bytes data);

/* A copy that owns its text and bytes.  One free() releases it. */
struct perf_record *perf_record_copy(const struct perf_record *record, size_t *size);

static inline bool perf_is_exec(const struct perf_record *record)
{
	return record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
}

static inline bool perf_is_new_process(const struct perf_record *record)
{
	return record->type == PERF_RECORD_FORK && record->pid != record->parent.pid;
}

static inline bool perf_in_user_mode(const struct perf_record *record)
{
	return (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
}

#endif
