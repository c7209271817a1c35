/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records that a recording consists of; docs/recording-format.md has their
 * bytes.  Every number here is part of that format: append, never renumber.
 *
 * A raw recording (a spool) holds stack memory and addresses.  A finished one
 * holds LIBRARY, FRAME and STACK records in their place.
 */
#ifndef RECORDING_RECORD_H
#define RECORDING_RECORD_H

#include "base/types.h"

enum record_type {
	RECORD_INFO = 1,	/* always the first */
	RECORD_END,		/* the last, unless the recording was cut */
	RECORD_FILE,
	RECORD_COUNTERS,
	RECORD_TOTALS,
	RECORD_THREAD,
	/* Only in a raw recording. */
	RECORD_MAPPING,
	RECORD_USER_STACK,
	RECORD_KERNEL_STACK,
	RECORD_KERNEL_SYMBOL,
	RECORD_BINARY,
	/* Only in a finished one. */
	RECORD_LIBRARY,
	RECORD_FRAME,
	RECORD_STACK,
	/* Each of these is a struct record_event. */
	RECORD_ADD,
	RECORD_DELETE,
	RECORD_FAULT,
	RECORD_ACCESS,		/* a read or write begins, of pages that may yet be added */
	RECORD_POPULATE,	/* pages are mapped without a fault */
	RECORD_UNRESOLVED,	/* a fault or a populate on an unknown mapping; no file */
	RECORD_ANON,		/* a sampled first touch; no file, and index is the address's page */
	RECORD_SIGNAL,		/* no file; index is the address, and value the signal */
	/* These are not. */
	RECORD_MEMORY,
	RECORD_ANON_STATE,
	RECORD_REGION,
	RECORD_SHARER,
	RECORD_SAMPLE,		/* an event, of the CPU; no file, and value is the period */
	RECORD_CALL_CHAIN,	/* raw */
	RECORD_SYMBOL,		/* raw */
	RECORD_TARGET,
	RECORD_ENTRY,
	/* Events with no file and no stack. */
	RECORD_ACCESS_END,	/* the thread's latest ACCESS has returned */
	RECORD_EXIT,		/* of a process; value is its wait status */
	RECORD_UNMAP,		/* anonymous memory is given back: value pages from index on */
	/* These are no events. */
	RECORD_CONDITION,
	RECORD_HEAP,
	RECORD_HEAP_TOTALS,
	RECORD_SECTION,
	RECORD_ART,		/* raw */
	RECORD_PROCESS,
	RECORD_PRESSURE,
	RECORD_CONSUMER,
	/* Events in a file. */
	RECORD_READ_WAIT,	/* a thread was blocked on storage outside a fault, for value ns */
	RECORD_INITIAL_DELETE,	/* as DELETE, of pages that were cached at the start */
	RECORD_TOUCHED,		/* value has a bit for each page from index on that its mapping had used */
	NR_RECORD_TYPES
};

/* Ids are below this, which bounds what a damaged recording can ask for. */
#define RECORD_MAX_FILES	(1U << 20)	/* raw: a higher one serves only mappings */
#define RECORD_MAX_SLOTS	(1U << 18)

/* What the source could see. */
#define SEEN_PAGE_CACHE		(1U << 0)
#define SEEN_FAULTS		(1U << 1)
#define SEEN_FAULT_WAIT		(1U << 2)
#define SEEN_KERNEL_STACKS	(1U << 3)
#define SEEN_KERNEL_NAMES	(1U << 4)
#define SEEN_ACCESSES		(1U << 5)
#define SEEN_ANON		(1U << 6)
#define SEEN_CPU		(1U << 7)
#define SEEN_ONLY_ADDS		(1U << 8)	/* of the page cache; no deletes, no counters */
#define SEEN_ENDS		(1U << 9)	/* there are ACCESS_END and EXIT events */
#define SEEN_LOST_USES		(1U << 10)	/* COUNTERS say where uses were lost */
#define SEEN_UNMAPS		(1U << 11)
#define SEEN_HEAP		(1U << 12)
#define SEEN_NO_MODULE		(1U << 13)	/* perf events in its place: no reads, writes or waits */
#define SEEN_READ_WAIT		(1U << 14)

/* Its time is when the recording began. */
struct record_info {
	u32 raw;
	u32 seen;
	u32 page_size;
	u32 pid;
	u32 stack_size;
	u64 wall_ns;		/* the same moment, since 1970 */
	u64 pointer_auth_mask;
	u64 anchor_address;	/* where the running kernel had... */
	const char *anchor_name; /* ...this function */
	const char *machine;
	const char *kernel;
	const char *command;
	const char *event;	/* what was sampled, such as "cpu-cycles"; or "" */
};

/* From when on a process that was awaited by its name is counted. */
enum found {
	FOUND_NOT,
	FOUND_RUNNING,
	FOUND_AT_FORK,
	FOUND_AT_EXEC,
	FOUND_AT_RENAME,
	FOUND_LATE,		/* its start may have been missed */
	NR_FOUND
};

/* Who took the name.  It comes late, and finishing applies it to all that came before. */
struct record_target {
	u32 pid;
	u32 candidate;		/* the number in its events; 0 once that is stripped */
	u32 found;
	u64 start_ns;
	const char *command;	/* "" keeps INFO's */
};

enum end_reason {
	END_CUT,		/* the spool had no END */
	END_TARGET_EXITED,
	END_TIME_LIMIT,
	END_INTERRUPTED,
	END_SNAPSHOT,		/* dumped from a session */
	END_RECOVERED,		/* from reserved memory: only the latest events, and no stacks */
	END_IMPORTED,		/* from a perf capture, which does not say */
	NR_END_REASONS
};

#define END_TORN		(1U << 0)	/* a snapshot that may be later was damaged */

struct record_end {
	u32 reason;
	u32 flags;
};

enum file_kind {
	FILE_REGULAR,
	FILE_METADATA,
	FILE_LOST,
	FILE_OTHER,
	NR_FILE_KINDS
};

#define FILE_DELETED		(1U << 0)
#define FILE_HAS_DEVICE		(1U << 1)
#define FILE_HAS_INODE		(1U << 2)
#define FILE_UNSTABLE_INODE	(1U << 3)	/* only the path identifies it */
#define FILE_UNSEEN_IO		(1U << 4)	/* some reads or writes may have no event */
#define FILE_UNSEEN_TOUCHES	(1U << 5)	/* an exception to touches_complete */

/* Precedes every use of the id.  A later one with that id corrects it. */
struct record_file {
	u32 id;
	u32 kind;
	u32 flags;
	u32 major;
	u32 minor;
	u32 generation;
	u64 inode;
	u64 subvolume;
	u64 size;		/* when first seen; 0 if unknown */
	u64 mtime_ns;		/* likewise; 0 if unknown */
	const char *path;	/* absolute, or a label that starts with '[' */
};

/* Between the path of an archive and the name of an entry. */
#define ENTRY_MARK "!/"

/* An entry of a zip archive, before the first event on its pages. */
struct record_entry {
	u32 file;
	u64 index;		/* the pages of which it has more than any other entry */
	u64 pages;
	u64 offset;		/* its bytes, compressed or not */
	u64 size;
	const char *name;
};

enum section_kind {
	SECTION_ELF,
	SECTION_FUNCTION,	/* one of the largest in pages that were loaded and seem unused */
};

/* A named part of a binary, by its bytes in the mapped file.  It comes after the events. */
struct record_section {
	u32 kind;
	u32 file;
	u64 offset;
	u64 size;
	const char *name;
};

/* The source's exact totals for a file, so far. */
struct record_counters {
	u32 file;
	u64 loaded_pages;
	u64 evicted_pages;
	u64 cached_pages;
	u64 major_faults;
	u64 minor_faults;
	u64 fault_wait_ns;
	u64 past_end_pages;	/* of the loaded and of the evicted: see CAUSE_PAST_END */
	u64 lost_uses;		/* FAULT, ACCESS and POPULATE events that were lost... */
	u64 lost_use_index;	/* ...and a range that has every page that they could reach */
	u64 lost_use_pages;
	u64 read_wait_ns;
	u64 initial_pages;	/* cached at the start, and so not among the loaded... */
	u64 initial_evicted_pages;	/* ...and the part of those that has left */
};

/* The same for what belongs to no file; see struct pagetrail_status. */
struct record_totals {
	u64 other_faults;
	u64 unresolved_faults;
	u64 lost_records;
	u64 lost_added_pages;
	u64 lost_deleted_pages;
	u64 lost_faults;
	u64 untracked_pages;
	u64 untracked_processes;
	u64 late_cpus;
	u64 oversize_records;	/* the part of lost_records that --max-size left out */
	u64 missed_accesses;
	u64 lost_samples;	/* by perf events, which no counter makes up for */
	u64 touches_complete;	/* 1: a mapped page that no FAULT or TOUCHED has was not used */
	u64 initial_noted;	/* 1: the COUNTERS have what was cached at the start... */
	u64 initial_missed;	/* ...but for this many files */
};

#define THREAD_FIRST		(1U << 0)	/* not the tid's last holder */

struct record_thread {
	u32 pid;
	u32 tid;
	u32 flags;
	const char *name;
};

#define PROCESS_FIRST		(1U << 0)	/* not the pid's last holder */

/* Precedes the process's first THREAD, and comes again when it has another command. */
struct record_process {
	u32 pid;
	u32 parent;
	u32 flags;
	const char *name;	/* its main thread's */
	const char *command;	/* or "" */
};

#define MAPPING_FIRST		(1U << 0)	/* forget the pid's others */
#define MAPPING_ANONYMOUS	(1U << 1)	/* file means nothing */
#define MAPPING_VDSO		(1U << 2)
#define MAPPING_OF_HEAP		(1U << 3)	/* in a set of its own, for STACK_OF_HEAP */
#define MAPPING_LATE		(1U << 4)	/* see symbolize/late_mappings.h */

/* Executable memory.  It replaces what it overlaps, and may be repeated. */
struct record_mapping {
	u32 pid;
	u32 flags;
	u32 file;
	u64 start;
	u64 end;
	u64 offset;
};

enum abi {
	ABI_X86_64,		/* ax dx cx bx si di bp sp r8-r15 ip */
	ABI_I386,		/* ax cx dx bx sp bp si di ip */
	ABI_ARM64,		/* x0-x30 sp pc */
	ABI_ARM,		/* r0-r15 cpsr */
	NR_ABIS
};

#define STACK_BLOCK		256
#define STACK_CLIPPED		(1U << 0)	/* there was more than was copied */
#define STACK_HOLES		(1U << 1)	/* absent pages read as zero */
#define STACK_IN_SYSCALL	(1U << 2)	/* pc is past the instruction */
#define STACK_FROM_PC		(1U << 3)	/* a kernel stack's first is no return address */
#define STACK_ALL_PCS		(1U << 4)	/* none in a call chain is */
#define STACK_NO_CPSR		(1U << 5)	/* on ARM: only the code tells whether it is Thumb */
#define STACK_FROM_SP		(1U << 6)	/* what lies below the stack pointer was not copied */
#define STACK_OF_HEAP		(1U << 7)	/* serves only the next HEAP; pc is a return address */

/*
 * Serves the thread's events until it has another.  A block whose bit is clear
 * equals the one at its address in the slot's previous stack; if that had none
 * there, the stack is lost.
 */
struct record_user_stack {
	u32 pid;
	u32 tid;
	u32 flags;
	u32 abi;
	u32 slot;
	u32 nr_blocks;
	u64 base;		/* of the first block, with no pointer tag */
	struct bytes registers;	/* 8 bytes each */
	struct bytes changed;	/* a bit for each block, from the lowest up */
	struct bytes blocks;	/* those whose bit is set */
};

/* Takes the place of a USER_STACK, where someone else has walked the stack. */
struct record_call_chain {
	u32 pid;
	u32 tid;
	u32 flags;		/* STACK_ALL_PCS */
	struct bytes frames;	/* the pc, then return addresses, of 8 bytes each */
	const char *reason;	/* why callers are missing, and the way out; else "" */
};

/* A function of a mapped file, for when the binary is not at hand.  It may come late. */
struct record_symbol {
	u32 file;
	u64 offset;		/* in the file, as a MAPPING counts it */
	u64 size;
	u64 address;		/* where that offset is linked */
	const char *name;	/* mangled or not */
	u32 pid;		/* if not 0: of its code made at run time, and @offset is an address */
};

/* Serves the events that name @slot, which is never 0, until it is reused. */
struct record_kernel_stack {
	u32 slot;
	u32 flags;		/* STACK_CLIPPED, STACK_FROM_PC */
	struct bytes frames;	/* return addresses of 8 bytes, innermost first */
};

/* Names a return address, before the first kernel stack that has it. */
struct record_kernel_symbol {
	u64 address;
	const char *name;
};

/* What tells a mapped file from others.  It may come late, and adds to earlier ones. */
struct record_binary {
	u32 flags;		/* MAPPING_VDSO, or 0 for a file */
	u32 file;
	struct bytes build_id;
	struct bytes image;	/* the vDSO itself */
	u32 checksum;		/* with no build id: of its code, or an archive's directory; or 0 */
	u64 size;		/* if FILE has none; or 0 */
	u64 mtime_ns;
};

/* Libraries, frames and stacks each count up from 1, in order; 0 is none. */
struct record_library {
	const char *path;	/* or "[kernel]", "[vdso]", "[anonymous]" */
	struct bytes build_id;
};

enum frame_kind {
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_MARKER,		/* a root that is no code: "[exec]", "[kernel]" */
	FRAME_TRUNCATED,	/* the root "[truncated]", with a reason */
	FRAME_LOST,		/* the root "[lost]" */
	NR_FRAME_KINDS
};

#define FRAME_INLINED		(1U << 0)	/* into the frame that calls it */

struct record_frame {
	u32 kind;
	u32 library;
	u64 address;		/* as addr2line takes it; in the kernel, as it ran */
	const char *name;	/* demangled, or "libx.so+0x1234" */
	const char *reason;	/* why the walk stopped, and the way out; else "" */
	u32 flags;
	const char *source;	/* the file that it was compiled from; or "" */
	u32 line;		/* in that; or 0 */
};

/* The stack @parent, which is an earlier one or 0, and then @frame. */
struct record_stack {
	u32 parent;
	u32 frame;
};

enum cause {
	CAUSE_OTHER,
	CAUSE_FAULT,
	CAUSE_READ,
	CAUSE_WRITE,
	CAUSE_ADVICE,
	CAUSE_EXEC,
	CAUSE_READAHEAD,
	/* Of deletes, which can also have CAUSE_OTHER and CAUSE_ADVICE. */
	CAUSE_KSWAPD,
	CAUSE_RECLAIM,
	CAUSE_DROP_CACHES,
	CAUSE_TRUNCATE,
	CAUSE_PAST_END,		/* added past the end of the file, and dropped without being read */
	NR_CAUSES
};

#define EVENT_USER_STACK	(1U << 0)	/* the thread's latest applies */
#define EVENT_IN_EXEC		(1U << 1)	/* none does: between two programs */
#define EVENT_MAJOR		(1U << 2)
#define EVENT_POPULATED		(1U << 3)	/* an add that is mapped without a fault */
#define EVENT_HEAP		(1U << 4)	/* ANON, where an allocator recycles pages */
#define EVENT_FATAL		(1U << 5)	/* a SIGNAL with no handler */
#define EVENT_FROM_FAULT	(1U << 6)	/* a SIGNAL that has an address */
#define EVENT_IN_HANDLER	(1U << 7)	/* a SIGNAL that seems to come within a handler */
#define EVENT_OUT_OF_MEMORY	(1U << 4)	/* a SIGNAL or an EXIT that the OOM killer caused */
#define EVENT_CANDIDATE_SHIFT	8		/* raw: the bits above are a candidate's number */

struct record_event {
	u32 pid;
	u32 tid;
	u32 flags;
	u32 cause;
	u32 stack;		/* finished: the stack; raw: the kernel slot; or 0 */
	u32 file;
	u32 pages;
	u64 index;
	u64 value;		/* a fault's wait, in ns; a sample's period */
	u32 order;		/* of the folios of an add */
	u32 around_before;	/* the pages beside a fault's that it may have mapped */
	u32 around_after;
};

#define MEMORY_AT_SIGNAL	(1U << 0)	/* of one process, for its next SIGNAL */

/* In pages, summed over the target's processes. */
struct record_memory {
	u32 flags;
	u32 pid;		/* the process whose address space is fullest... */
	u64 fullest;		/* ...how much of it is mapped... */
	u64 limit;		/* ...and how large it is */
	u64 file_rss;
	u64 anon_rss;
	u64 shared_rss;
	u64 address_space;
};

/* What a look at a sampled page found.  An ANON counts as resident once one finds it. */
struct record_anon_state {
	u32 pid;
	u32 present;
	u64 index;
};

/* All of a process's mappings of one name, in bytes, when they have changed. */
struct record_region {
	u32 pid;
	u64 size;
	u64 rss;
	const char *name;
};

/* A process other than the target's that maps the file. */
struct record_sharer {
	u32 file;
	u32 pid;
	const char *name;
};

#define PRESSURE_HAS_STALLS	(1U << 0)
#define PRESSURE_AT_LIMIT	(1U << 1)	/* the figures are the cgroup's, and not the machine's */

/* How short memory is: soon after pages of the target's have been reclaimed. */
struct record_pressure {
	u32 flags;
	u64 limit;		/* the tightest on the target's cgroup, in bytes; or 0 */
	u64 usage;		/* of the cgroup that has it */
	u64 room;		/* the bytes that the page cache can have */
	u64 some_stall_ns;	/* as the kernel's memory pressure files count them, since the start */
	u64 full_stall_ns;
	const char *cgroup;	/* that has the limit; or "" */
};

/* A process that competes for the memory of the PRESSURE before it.  In bytes. */
struct record_consumer {
	u32 pid;
	u64 held;		/* anonymous and shared memory... */
	u64 grown;		/* ...and how much more that is than at the start */
	u64 loaded;		/* read from storage or written, since the start */
	const char *name;
};

/* What it takes of a cgroup's limit, or has taken of the machine's memory since the start. */
static inline u64 consumer_memory(const struct record_consumer *consumer, bool at_limit)
{
	return at_limit ? consumer->held : consumer->grown;
}

static inline u64 consumer_size(const struct record_consumer *consumer, bool at_limit)
{
	return consumer_memory(consumer, at_limit) + consumer->loaded;
}

enum condition {
	CONDITION_SOURCE,	/* text: "module", "perf", "import"... */
	CONDITION_TARGET,	/* text: "command", "pid", "name", "cgroup" or "all" */
	CONDITION_COLD,		/* 1 if the caches were dropped first */
	CONDITION_EXACT_USE,	/* 1 if fault-around was turned off */
	CONDITION_CHILDREN,	/* 1 if child processes were followed */
	CONDITION_TIME_LIMIT,	/* in ns; 0 for none */
	CONDITION_FREQUENCY,	/* CPU samples a second */
	CONDITION_PERIOD,	/* events for each CPU sample */
	CONDITION_FAULT_AROUND,	/* the window, in bytes */
	CONDITION_READAHEAD,	/* of one device, in bytes */
	CONDITION_MEMORY,	/* the machine's RAM, in bytes */
	CONDITION_UNDROPPED,	/* the bytes that stayed in the page cache when it was dropped */
	NR_CONDITIONS
};

/* A setting that can change the figures.  One that has no record is unknown. */
struct record_condition {
	u32 kind;
	u64 value;
	const char *text;
	u32 major;		/* the device, for CONDITION_READAHEAD */
	u32 minor;
};

enum heap_change {
	HEAP_ALLOCATED,
	HEAP_RELEASED,		/* all within the range; with a size of 0, the block there */
	HEAP_FAILED,
	HEAP_ENDED,		/* the program has exited, or called exec */
};

/* A sampled block of the heap, or an anonymous mapping.  It can come after later records. */
struct record_heap {
	u32 change;
	u32 program;		/* counts from 1: a process, up to its exec */
	u32 pid;
	u32 tid;		/* this and the stack: only if it was allocated, or failed */
	u32 stack;		/* finished */
	u64 address;
	u64 size;
	u64 interval;		/* its chance was 1 - exp(-size / interval), or 1 if this is 1 */
};

struct record_heap_totals {
	u64 interval;
	u64 lost_allocations;	/* samples, as are the frees */
	u64 lost_frees;
	u64 lost_processes;	/* that got no ring, or damaged theirs */
	u64 other_allocators;	/* processes whose own malloc() or new was not seen */
};

enum art_change {
	ART_JIT_CODE,		/* @contents is an ELF file with its symbols and CFI */
	ART_DEX_IN_FILE,	/* at @offset of @file */
	ART_DEX_IN_MEMORY,	/* @contents is its next piece */
	ART_REMOVED,
};

/* An entry of the lists that Android's runtime keeps for debuggers.  It comes late. */
struct record_art {
	u32 change;
	u32 entry;		/* the same in all its records */
	u32 pid;
	u64 since_ns;		/* when ART added it */
	u64 look_ns;		/* the last look at the list before that; or the first after its removal */
	u64 address;		/* of the ELF or dex file */
	u64 size;
	u32 file;
	u64 offset;
	struct bytes contents;
};

/* Text and bytes belong to whoever handed the record over, until their next one. */
struct record {
	enum record_type type;
	u64 time_ns;		/* CLOCK_MONOTONIC; events are in its order */
	union {
		struct record_info info;
		struct record_end end;
		struct record_file file;
		struct record_counters counters;
		struct record_totals totals;
		struct record_thread thread;
		struct record_mapping mapping;
		struct record_user_stack user_stack;
		struct record_kernel_stack kernel_stack;
		struct record_kernel_symbol kernel_symbol;
		struct record_binary binary;
		struct record_library library;
		struct record_frame frame;
		struct record_stack stack;
		struct record_event event;
		struct record_memory memory;
		struct record_anon_state anon_state;
		struct record_region region;
		struct record_sharer sharer;
		struct record_call_chain call_chain;
		struct record_symbol symbol;
		struct record_target target;
		struct record_entry entry;
		struct record_section section;
		struct record_condition condition;
		struct record_heap heap;
		struct record_heap_totals heap_totals;
		struct record_art art;
		struct record_process process;
		struct record_pressure pressure;
		struct record_consumer consumer;
	};
};

/* Whatever takes records: a writer, a model. */
struct record_sink {
	int (*put)(struct record_sink *sink, const struct record *record);
};

static inline bool record_is_event(enum record_type type)
{
	return (type >= RECORD_ADD && type <= RECORD_SIGNAL) || type == RECORD_SAMPLE ||
	       (type >= RECORD_ACCESS_END && type <= RECORD_UNMAP) ||
	       (type >= RECORD_READ_WAIT && type <= RECORD_TOUCHED);
}

static inline bool record_is_file_event(enum record_type type)
{
	return (type >= RECORD_ADD && type <= RECORD_POPULATE) ||
	       (type >= RECORD_READ_WAIT && type <= RECORD_TOUCHED);
}

/* Such an event has the pid of whoever evicted, and no stack. */
static inline bool record_is_delete(enum record_type type)
{
	return type == RECORD_DELETE || type == RECORD_INITIAL_DELETE;
}

#endif
