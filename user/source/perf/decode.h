/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes one of perf's records, from the kernel's ring or from a file.  The numbers
 * are those of Linux's perf_event.h, repeated so that other systems can read captures.
 */
#ifndef SOURCE_PERF_DECODE_H
#define SOURCE_PERF_DECODE_H

#include "base/cursor.h"

#define PERF_HEADER_SIZE	8

/* PERF_RECORD_* */
enum perf_kind {
	PERF_KIND_MMAP = 1,
	PERF_KIND_LOST,
	PERF_KIND_COMM,
	PERF_KIND_EXIT,
	PERF_KIND_THROTTLE,
	PERF_KIND_FORK = 7,
	PERF_KIND_SAMPLE = 9,
	PERF_KIND_MMAP2,
	PERF_KIND_AUX,
	PERF_KIND_LOST_SAMPLES = 13,
};

/* PERF_RECORD_MISC_* */
#define PERF_MISC_MODE		7
#define PERF_MISC_KERNEL	1
#define PERF_MISC_USER		2
#define PERF_MISC_EXEC		(1U << 13)

/* PERF_TYPE_* */
enum { PERF_EVENT_HARDWARE, PERF_EVENT_SOFTWARE, PERF_EVENT_TRACEPOINT };

/* PERF_SAMPLE_REGS_ABI_64 */
#define PERF_ABI_64		2

#define PERF_PROT_EXEC		4
/* simpleperf's mark on the mapping of a method that ART has compiled. */
#define PERF_PROT_JIT		0x4000
/* Ours, on a range of which we know only that its earlier mappings have gone. */
#define PERF_PROT_UNKNOWN	(1U << 31)

/* What we use of a struct perf_event_attr.  Only perf_decode_attr() makes one. */
struct perf_attr {
	u32 type;
	u64 config;
	u64 period;		/* 0 if it samples at a frequency */
	u64 sample_type;
	u64 read_format;
	u64 branch_type;
	u64 register_mask;
	u32 head_size;		/* of a sample's first fields, which are a word each */
	u32 registers_size;
	bool inherited;
	bool has_trailer;	/* sample_id_all */
};

struct perf_sample {
	u64 ip;
	u64 address;		/* of a fault */
	u64 period;
	struct bytes counts;	/* for perf_next_count() */
	struct bytes chain;	/* addresses and PERF_CONTEXT_*, of 8 bytes each */
	struct bytes raw;	/* a tracepoint's fields */
	struct bytes branches;	/* from, to and flags, of 8 bytes each; the latest first */
	bool branches_are_calls;	/* that have not returned: --call-graph lbr */
	u32 abi;		/* 0 if it has no registers */
	u64 register_mask;
	struct bytes registers;	/* 8 bytes for each bit of the mask */
	struct bytes stack;	/* from the stack pointer up */
	bool stack_clipped;

	/* Set by a live source. */
	bool stack_lost;
	bool of_anyone;		/* it may matter whichever process it is of */
	u32 cause;
};

/* The kernel's own form of a device number has this many bits of the minor. */
#define PERF_MINOR_BITS		20
#define PERF_MINOR_MASK		((1U << PERF_MINOR_BITS) - 1)

struct perf_inode {
	u32 major;
	u32 minor;
	u64 number;		/* 0 if not given */
};

struct perf_mapping {
	u64 start;
	u64 size;
	u64 offset;
	u32 prot;
	struct perf_inode inode;
	u32 generation;		/* of the inode; 0 if not given */
	struct bytes build_id;
	const char *path;
};

/* Its text and bytes point into the data that it was decoded from. */
struct perf_record {
	u32 type;		/* a perf_kind; an MMAP2 becomes an MMAP */
	u16 misc;
	u32 pid;
	u32 tid;
	u64 time_ns;		/* 0 if not given */
	u64 id;
	u32 event;		/* its number in a live source */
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

struct perf_attr perf_decode_attr(struct bytes data);
/* @data starts at the header.  Returns false if it is damaged; other types keep only their header. */
bool perf_decode(const struct perf_attr *attr, struct bytes data, struct perf_record *record);
/* Which event wrote it, or 0.  All the events of a file keep that where @attr does. */
u64 perf_decode_id(const struct perf_attr *attr, struct bytes data);
/* Reads one event's total so far from a cursor over a sample's counts.  False after the last. */
bool perf_next_count(const struct perf_attr *attr, struct cursor *counts, u64 *id, u64 *total);

/* A copy that owns its text and bytes, less a sample's counts.  One free() releases it. */
struct perf_record *perf_record_copy(const struct perf_record *record, size_t *size);

static inline bool perf_is_exec(const struct perf_record *record)
{
	return record->type == PERF_KIND_COMM && record->misc & PERF_MISC_EXEC;
}

static inline bool perf_is_new_process(const struct perf_record *record)
{
	return record->type == PERF_KIND_FORK && record->pid != record->parent.pid;
}

static inline bool perf_in_user_mode(const struct perf_record *record)
{
	return (record->misc & PERF_MISC_MODE) == PERF_MISC_USER;
}

/* A sample that is in neither is in a virtual machine or the hypervisor. */
static inline bool perf_in_kernel_mode(const struct perf_record *record)
{
	return (record->misc & PERF_MISC_MODE) <= PERF_MISC_KERNEL;
}

#endif
