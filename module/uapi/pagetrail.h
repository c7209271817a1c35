/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/pagetrail.
 *
 * The module runs one session at a time.  A session follows processes, their
 * threads and their descendants.  It keeps counters for each file, which are read
 * with ioctls, and writes records to one ring for each possible CPU, which are
 * mapped.  A full ring drops the newest record; the counters stay exact.
 *
 * A recorder opens the device and then calls:
 *
 *	INFO		to check the version
 *	START		to begin a session that ends when the descriptor closes
 *	INFO, mmap()	to learn the rings' size and map them
 *	poll()		EPOLLIN: a ring is a quarter full, or since the last STATUS
 *			the target has mapped code that it had not run before
 *			EPOLLHUP: the target has exited, or the session stopped
 *			EPOLLPRI: it has a target, and is not waiting for one
 *	STATUS		then it reads the records up to horizon_ns, in a loop
 *	STOP		to freeze the counters, and reads them with FILES
 *
 * A session that the module parameters began belongs to no descriptor.  CLAIM
 * takes its rings, and END ends it.
 *
 * A session that was started with a name waits for a process to take it.  That
 * is known only after the process has loaded its first pages, so meanwhile the
 * module follows candidates.  Each has a number, which its events carry, and
 * files and counters of its own, which read as zero unless it proves to be the
 * target.  Then INFO gives its number, and only events with that number from
 * @start_ns on are the target's.  Records that are no events serve all.
 *
 * A session for every task, or for a cgroup, is called wide.  It has no end, so it
 * reuses the ids of files that have no page left.  It first retires some, and INFO
 * says how many.  The reader then takes a STATUS and the records up to it, reads the
 * last counters of the retired files, and calls RELEASE.  That adds them to those of
 * PAGETRAIL_FILE_OTHER.  While the rings have no reader, the module releases by itself.
 *
 * pagetrail_netlink.h has the live stream, and pagetrail_flight.h what survives
 * a reset.
 *
 * Every call needs CAP_SYS_ADMIN in the initial user namespace, or fails with
 * EPERM.  A call that needs a session fails with ENXIO when there is none.
 *
 * All structures have one layout for 32-bit and 64-bit callers, and only ever
 * grow at the end.  The size in the ioctl number is the caller's: fields that
 * the caller lacks count as zero, and those that the module lacks must be zero
 * (else E2BIG) and are returned as zero.  Unknown flags and nonzero reserved
 * fields are EINVAL.  Times are CLOCK_MONOTONIC in the initial time namespace,
 * sizes in pages are base pages, and pids are those of the namespace of the
 * task that began the session.
 */
#ifndef _UAPI_PAGETRAIL_H
#define _UAPI_PAGETRAIL_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Changes only when an existing caller would break.  Additions are features. */
#define PAGETRAIL_INTERFACE_VERSION	1

#define PAGETRAIL_COMM_SIZE		16
#define PAGETRAIL_NAME_SIZE		256
#define PAGETRAIL_PATH_SIZE		4096
#define PAGETRAIL_SYMBOL_SIZE		128
#define PAGETRAIL_CGROUP_SIZE		512
#define PAGETRAIL_COMMAND_SIZE		1024

/* The target pid of a wide session. */
#define PAGETRAIL_WIDE_PID		(-1)

/* What this kernel can give. */
#define PAGETRAIL_FEATURE_PAGE_CACHE	(1U << 0) /* adds and deletes */
#define PAGETRAIL_FEATURE_FAULTS	(1U << 1)
#define PAGETRAIL_FEATURE_FAULT_WAIT	(1U << 2) /* the time that faults take */
#define PAGETRAIL_FEATURE_KERNEL_STACKS	(1U << 3)
#define PAGETRAIL_FEATURE_KERNEL_NAMES	(1U << 4) /* SYMBOL works */
#define PAGETRAIL_FEATURE_ACCESSES	(1U << 5) /* reads, writes and populating */
#define PAGETRAIL_FEATURE_SIGNALS	(1U << 6)
#define PAGETRAIL_FEATURE_ENDS		(1U << 7) /* ACCESS_END and EXIT */
#define PAGETRAIL_FEATURE_UNMAPS	(1U << 8) /* UNMAP, in a session with anon_interval */
#define PAGETRAIL_FEATURE_FAULT_AROUND	(1U << 9) /* each fault's window is measured */
#define PAGETRAIL_FEATURE_READ_WAIT	(1U << 10)
#define PAGETRAIL_FEATURE_INITIAL	(1U << 11) /* NOTE_CACHED works */
#define PAGETRAIL_FEATURE_LOADERS	(1U << 12) /* in a session that is wide or has no stacks */
#define PAGETRAIL_FEATURE_TOUCHES	(1U << 13) /* TOUCHED */
#define PAGETRAIL_FEATURE_WIDE		(1U << 14)

enum pagetrail_state {
	PAGETRAIL_STATE_IDLE,		/* no session, and no hook attached */
	PAGETRAIL_STATE_COUNTING,
	PAGETRAIL_STATE_STOPPED,	/* no hook attached; all else remains */
	PAGETRAIL_STATE_WAITING,	/* for a process to take the name */
};

/* From when on a process that was found by its name is counted. */
enum pagetrail_found {
	PAGETRAIL_FOUND_NOT,
	PAGETRAIL_FOUND_RUNNING,	/* it had the name already */
	PAGETRAIL_FOUND_AT_FORK,
	PAGETRAIL_FOUND_AT_EXEC,	/* the start of the system call */
	PAGETRAIL_FOUND_AT_RENAME,
	PAGETRAIL_FOUND_LATE,		/* its first pages may have been missed */
};

/**
 * struct pagetrail_info - the module and its session
 * @version: PAGETRAIL_INTERFACE_VERSION; the first field in every version
 * @features: PAGETRAIL_FEATURE_*; a session may find that it cannot have one
 * @page_size: bytes in a base page
 * @nr_rings: one for each possible CPU
 * @anchor: the address of find_get_pid(), which gives away the KASLR offset
 * @state: enum pagetrail_state; when idle, all that follows is zero
 * @target_pid: the process that the session began with; 0 until a name is found
 * @start_ns: when it began, or when counting began for the process with the name
 * @ring_size: bytes of records in each ring
 * @stack_size: the most bytes copied from a user stack
 * @reader_pid: who holds the rings, or 0
 * @from_parameters: 1 if the module parameters began the session
 * @reader_comm: the name of @reader_pid
 * @pointer_auth_mask: the bits of a user code address that hold a signature
 * @fault_around_pages: as in struct pagetrail_start
 * @anon_interval: likewise
 * @candidate: the number in the target's events; 0 in a session that had a pid
 * @found: enum pagetrail_found
 * @name: as in struct pagetrail_start
 * @cgroup: likewise
 * @nr_retired: how many files wait for RELEASE
 * @nr_releases: twice the number of those.  Counters that were read while it changed,
 *		 or while it was odd, may not add up.
 * @initial_noted: 1 once NOTE_CACHED has been done for the target
 * @initial_missed: how often it had no room for a file, or for some of its pages
 * @touches_complete: 1 once the session has stopped, if TOUCHED has every page that was
 *		      used through a mapping with no fault
 * @reserved: zero
 */
struct pagetrail_info {
	__u32 version;
	__u32 features;
	__u32 page_size;
	__u32 nr_rings;
	__aligned_u64 anchor;
	__u32 state;
	__s32 target_pid;
	__aligned_u64 start_ns;
	__u32 ring_size;
	__u32 stack_size;
	__s32 reader_pid;
	__u32 from_parameters;
	char reader_comm[PAGETRAIL_COMM_SIZE];
	__aligned_u64 pointer_auth_mask;
	__u32 fault_around_pages;
	__u32 anon_interval;
	__u32 candidate;
	__u32 found;
	char name[PAGETRAIL_NAME_SIZE];
	char cgroup[PAGETRAIL_CGROUP_SIZE];
	__u32 nr_retired;
	__u32 nr_releases;
	__u32 initial_noted;
	__u32 initial_missed;
	__u32 touches_complete;
	__u32 reserved;
};

#define PAGETRAIL_START_NO_CHILDREN	(1U << 0)
#define PAGETRAIL_START_ON_EXEC		(1U << 1) /* count from its next exec */
#define PAGETRAIL_START_NOT_RUNNING	(1U << 2) /* pass over who has the name now */
#define PAGETRAIL_START_NO_STACKS	(1U << 3) /* no rings: counters and netlink */
#define PAGETRAIL_START_NEW_CHILDREN	(1U << 4) /* not those that exist already */
#define PAGETRAIL_START_ALL		(1U << 5) /* every task but the caller's */

#define PAGETRAIL_MAX_TARGETS		64
#define PAGETRAIL_MAX_RING_SIZE		(64U << 20)
#define PAGETRAIL_MAX_STACK_SIZE	(512U << 10)
#define PAGETRAIL_MAX_FILES		(1U << 18)
#define PAGETRAIL_MAX_FAULT_AROUND	8192
#define PAGETRAIL_MAX_ANON_INTERVAL	(1U << 16)

/**
 * struct pagetrail_start - begin a session
 * @flags: PAGETRAIL_START_*
 * @pid: the target, or any of its threads; 0 with @name
 * @ring_size: rounded up to a power of two, and to twice @stack_size
 * @stack_size: rounded up to a power of two, and to a page
 * @max_files: how many files have counters of their own; the pools for paths
 *	       and for the sets of loaded pages are sized in proportion
 * @reserved: zero
 * @fault_around_pages: the kernel's setting, which a module cannot read.  With zero,
 *			it is measured if that is possible, or else taken as 64 KiB
 * @anon_interval: sample one in this many anonymous pages, rounded up to a
 *		   power of two; zero for none
 * @name: the target's, with a NUL: its first argument or the program that it
 *	  executes, with or without the directory, or its main thread's name
 * @parent_name: with @name, only a child of this process matches, and it is
 *		 counted from its fork
 * @parent_pid: the same by pid; at most one of the two
 * @reserved2: zero
 * @other_pids: with @pid, more targets; zeros are skipped
 * @reserved3: zero
 * @cgroup: with a NUL, a path in the v2 hierarchy as the caller's /proc/PID/cgroup would
 *	    give it.  A task counts while it is in that cgroup or below, but for the caller.
 *	    The cgroup need not exist yet, and may be removed and made again.
 *
 * The target is one of @pid, @name, @cgroup and PAGETRAIL_START_ALL.
 * The descendants that a target has already are followed too, but for the caller.
 * A size of zero asks for the default; one above its PAGETRAIL_MAX_* is EINVAL.
 * EBUSY: there is a session already.  ESRCH: no such process or parent, or it is
 * a kernel thread, or it has exited.  EOPNOTSUPP: the kernel has no cgroups.
 */
struct pagetrail_start {
	__u32 flags;
	__s32 pid;
	__u32 ring_size;
	__u32 stack_size;
	__u32 max_files;
	__u32 reserved;
	__u32 fault_around_pages;
	__u32 anon_interval;
	char name[PAGETRAIL_NAME_SIZE];
	char parent_name[PAGETRAIL_NAME_SIZE];
	__s32 parent_pid;
	__u32 reserved2;
	__s32 other_pids[PAGETRAIL_MAX_TARGETS - 1];
	__u32 reserved3;
	char cgroup[PAGETRAIL_CGROUP_SIZE];
};

/**
 * struct pagetrail_status - the session's totals
 * @horizon_ns: every record from before this time is in the rings by now
 * @nr_files: file ids below this are valid
 * @nr_processes: tracked processes that are alive; one that is waited for counts, and
 *		  a wide session has at least one
 * @other_faults: on anonymous and shared memory, and on devices
 * @unresolved_faults: on an unknown mapping: the mmap lock was busy, and no kprobe helped
 * @lost_records: events that found their ring full
 * @lost_added_pages: pages in the adds among those
 * @lost_deleted_pages: pages in the deletes among those
 * @lost_faults: faults among those
 * @untracked_pages: counted as loaded, but their eviction will not be seen,
 *		     because the pool of files or of page sets was full
 * @untracked_processes: children not followed, because their table was full, or
 *			 their parent had yet to prove its name
 * @late_cpus: times that a CPU came online, whose first faults may have gone unseen
 * @missed_accesses: uses of unknown files that have no event
 */
struct pagetrail_status {
	__aligned_u64 horizon_ns;
	__u32 nr_files;
	__u32 nr_processes;
	__aligned_u64 other_faults;
	__aligned_u64 unresolved_faults;
	__aligned_u64 lost_records;
	__aligned_u64 lost_added_pages;
	__aligned_u64 lost_deleted_pages;
	__aligned_u64 lost_faults;
	__aligned_u64 untracked_pages;
	__aligned_u64 untracked_processes;
	__aligned_u64 late_cpus;
	__aligned_u64 missed_accesses;
};

/* The id under which files are counted once the pool is full, and once they are released. */
#define PAGETRAIL_FILE_OTHER		0

enum pagetrail_file_kind {
	PAGETRAIL_KIND_OTHER,		/* PAGETRAIL_FILE_OTHER */
	PAGETRAIL_KIND_REGULAR,
	PAGETRAIL_KIND_DIRECTORY,
	PAGETRAIL_KIND_SYMLINK,
	PAGETRAIL_KIND_BLOCK_DEVICE,	/* major and minor are the device's own */
	PAGETRAIL_KIND_INTERNAL,	/* a filesystem's own inode, with no name */
};

#define PAGETRAIL_FILE_DELETED		(1U << 0) /* seen with no link left */
#define PAGETRAIL_FILE_UNLINKED_NAME	(1U << 1) /* no link when it was named */
#define PAGETRAIL_FILE_PATH_CUT		(1U << 2) /* the path lacks its start */
#define PAGETRAIL_FILE_UNSTABLE_INODE	(1U << 3) /* the number is made up */
#define PAGETRAIL_FILE_UNSEEN_IO	(1U << 4) /* not all I/O has an ACCESS */
#define PAGETRAIL_FILE_BACKING		(1U << 5) /* read by a filesystem, to fill another file */
#define PAGETRAIL_FILE_UNSEEN_TOUCHES	(1U << 6) /* an exception to touches_complete */
#define PAGETRAIL_FILE_RETIRED		(1U << 7) /* no more events will have this id... */
#define PAGETRAIL_FILE_FREE		(1U << 8) /* ...until it is given to another file */

/**
 * struct pagetrail_file - one inode and its counters
 * @kind: enum pagetrail_file_kind
 * @flags: PAGETRAIL_FILE_*
 * @major: of the superblock, as in /proc/PID/mountinfo; stat() may differ
 * @minor: likewise
 * @inode: its number
 * @generation: tells apart files that had the same number
 * @reserved: zero
 * @subvolume: on btrfs, the subvolume's id
 * @size: in bytes, when the file was first mapped as code, or else first seen
 * @mtime_ns: likewise
 * @loaded_pages: added to the page cache by the target
 * @evicted_pages: the part of those that was removed again, by anyone
 * @cached_pages: in the page cache at the file's latest event, whoever added them
 * @major_faults: the target's, on mappings of the file
 * @minor_faults: likewise
 * @fault_wait_ns: the time that those took
 */
struct pagetrail_file {
	__u32 kind;
	__u32 flags;
	__u32 major;
	__u32 minor;
	__aligned_u64 inode;
	__u32 generation;
	__u32 reserved;
	__aligned_u64 subvolume;
	__aligned_u64 size;
	__s64 mtime_ns;
	__aligned_u64 loaded_pages;
	__aligned_u64 evicted_pages;
	__aligned_u64 cached_pages;
	__aligned_u64 major_faults;
	__aligned_u64 minor_faults;
	__aligned_u64 fault_wait_ns;
};

/**
 * struct pagetrail_file_details - the same, and what snapshots leave out
 * @file: as above
 * @past_end_pages: the part of the loaded and of the evicted pages whose delete had
 *		    PAGETRAIL_CAUSE_PAST_END
 * @lost_uses: how many of its FAULT, ACCESS and POPULATE events found their ring full
 * @lost_use_index: the first page that any of those could reach
 * @lost_use_pages: how many there are from that one to the last
 * @read_wait_ns: the sum of its READ_WAIT events, lost or not
 * @initial_pages: those that NOTE_CACHED found, and that the target had not loaded
 * @initial_evicted_pages: the part of those that was removed since
 * @initial_reloaded_pages: the part of those that the target has loaded again
 * @since_ns: in a wide session, an event from before this time is of another file
 * @loader_pid: with PAGETRAIL_FEATURE_LOADERS, the process that last added pages
 * @reserved: zero
 * @loader_comm: its name, or empty if none has
 */
struct pagetrail_file_details {
	struct pagetrail_file file;
	__aligned_u64 past_end_pages;
	__aligned_u64 lost_uses;
	__aligned_u64 lost_use_index;
	__aligned_u64 lost_use_pages;
	__aligned_u64 read_wait_ns;
	__aligned_u64 initial_pages;
	__aligned_u64 initial_evicted_pages;
	__aligned_u64 initial_reloaded_pages;
	__aligned_u64 since_ns;
	__s32 loader_pid;
	__u32 reserved;
	char loader_comm[PAGETRAIL_COMM_SIZE];
};

/**
 * struct pagetrail_files - read the counters of consecutive files
 * @files: address of an array of struct pagetrail_file, or of struct pagetrail_file_details
 * @file_size: the caller's size of that structure, 8 to 4096 bytes
 * @first: the first id
 * @count: in, room in the array; out, how many were written
 * @reserved: zero
 */
struct pagetrail_files {
	__aligned_u64 files;
	__u32 file_size;
	__u32 first;
	__u32 count;
	__u32 reserved;
};

/**
 * struct pagetrail_path - read the name that a file had when first seen
 * @buffer: address for the path, from the root of its filesystem, and a NUL;
 *	    empty for a file with no name
 * @size: room there; ERANGE if too little, which PAGETRAIL_PATH_SIZE never is
 * @file: the id; ENOENT if it is not valid
 */
struct pagetrail_path {
	__aligned_u64 buffer;
	__u32 size;
	__u32 file;
};

/**
 * struct pagetrail_symbol - name a kernel address, whatever kptr_restrict says
 * @address: a return address from a kernel stack; ENOENT if it has no name
 * @name: out, the function that it lies in
 */
struct pagetrail_symbol {
	__aligned_u64 address;
	char name[PAGETRAIL_SYMBOL_SIZE];
};

#define PAGETRAIL_IOC_TYPE	0xb9
#define PAGETRAIL_IOC_INFO	_IOR(PAGETRAIL_IOC_TYPE, 0x80, struct pagetrail_info)
#define PAGETRAIL_IOC_START	_IOW(PAGETRAIL_IOC_TYPE, 0x81, struct pagetrail_start)
/* Become the reader of the parameters' session; EBUSY if it has one. */
#define PAGETRAIL_IOC_CLAIM	_IO(PAGETRAIL_IOC_TYPE, 0x82)
/* Detach the hooks.  Only the reader may, else EBUSY. */
#define PAGETRAIL_IOC_STOP	_IO(PAGETRAIL_IOC_TYPE, 0x83)
/* Stop, and discard the session.  Only the reader may, else EBUSY. */
#define PAGETRAIL_IOC_END	_IO(PAGETRAIL_IOC_TYPE, 0x84)
#define PAGETRAIL_IOC_STATUS	_IOR(PAGETRAIL_IOC_TYPE, 0x85, struct pagetrail_status)
#define PAGETRAIL_IOC_FILES	_IOWR(PAGETRAIL_IOC_TYPE, 0x86, struct pagetrail_files)
#define PAGETRAIL_IOC_PATH	_IOW(PAGETRAIL_IOC_TYPE, 0x87, struct pagetrail_path)
#define PAGETRAIL_IOC_SYMBOL	_IOWR(PAGETRAIL_IOC_TYPE, 0x88, struct pagetrail_symbol)
/*
 * Follow the pages that are cached now, of the files that the target maps or has open.  A
 * file is looked at once.  The module parameters do this by themselves.  Only the reader may.
 */
#define PAGETRAIL_IOC_NOTE_CACHED	_IO(PAGETRAIL_IOC_TYPE, 0x8b)
/* Free the ids of the retired files.  Only the reader may, else EBUSY. */
#define PAGETRAIL_IOC_RELEASE	_IO(PAGETRAIL_IOC_TYPE, 0x8c)

/**
 * struct pagetrail_ring - the first page of a ring
 * @head: bytes written, modulo 2^32; load it with acquire ordering
 * @reserved: keeps the two on separate cache lines
 * @tail: bytes read, modulo 2^32; the reader stores it with release ordering
 *
 * A ring is this page and then ring_size bytes of records.  The reader maps
 * ring N whole, with MAP_SHARED, at offset N * (page_size + ring_size).  A
 * mapping may outlive its session.  The module reads only @tail, and takes a
 * senseless one to mean that the ring is full.
 */
struct pagetrail_ring {
	__u32 head;
	__u32 reserved[31];
	__u32 tail;
};

enum pagetrail_record_type {
	PAGETRAIL_RECORD_PADDING,	/* has only type and size */
	PAGETRAIL_RECORD_THREAD,	/* struct pagetrail_thread */
	PAGETRAIL_RECORD_MAPPING,	/* struct pagetrail_mapping */
	PAGETRAIL_RECORD_USER_STACK,	/* struct pagetrail_user_stack */
	PAGETRAIL_RECORD_KERNEL_STACK,	/* struct pagetrail_kernel_stack */
	PAGETRAIL_RECORD_ADD,		/* struct pagetrail_event */
	PAGETRAIL_RECORD_DELETE,	/* struct pagetrail_event */
	PAGETRAIL_RECORD_FAULT,		/* struct pagetrail_event */
	PAGETRAIL_RECORD_ACCESS,	/* struct pagetrail_event */
	PAGETRAIL_RECORD_POPULATE,	/* struct pagetrail_event */
	PAGETRAIL_RECORD_UNRESOLVED,	/* struct pagetrail_event */
	PAGETRAIL_RECORD_ANON,		/* struct pagetrail_event */
	PAGETRAIL_RECORD_SIGNAL,	/* struct pagetrail_signal */
	PAGETRAIL_RECORD_MEMORY,	/* struct pagetrail_memory */
	PAGETRAIL_RECORD_ACCESS_END,	/* struct pagetrail_event */
	PAGETRAIL_RECORD_EXIT,		/* struct pagetrail_event */
	PAGETRAIL_RECORD_UNMAP,		/* struct pagetrail_event */
	PAGETRAIL_RECORD_PROCESS,	/* struct pagetrail_process */
	PAGETRAIL_RECORD_READ_WAIT,	/* struct pagetrail_event */
	PAGETRAIL_RECORD_INITIAL_DELETE, /* struct pagetrail_event */
	PAGETRAIL_RECORD_TOUCHED,	/* struct pagetrail_event */
};

/**
 * struct pagetrail_record - how every record starts
 * @type: enum pagetrail_record_type; skip those that you do not know
 * @flags: by type
 * @size: of the whole record, a multiple of 8; a record never wraps
 * @time_ns: never falls within a ring.  Records refer to earlier ones, also in
 *	     other rings, so read them merged by time.
 * @pid: of the task that caused it, or 0 if that is in no visible namespace
 * @tid: likewise
 */
struct pagetrail_record {
	__u16 type;
	__u16 flags;
	__u32 size;
	__aligned_u64 time_ns;
	__s32 pid;
	__s32 tid;
};

#define PAGETRAIL_THREAD_FIRST		(1U << 0) /* another thread had this tid, if any */

/* Precedes a thread's first event, and its first under a new name. */
struct pagetrail_thread {
	struct pagetrail_record header;
	char comm[PAGETRAIL_COMM_SIZE];
};

#define PAGETRAIL_PROCESS_FIRST		(1U << 0) /* another process had this pid, if any */

/**
 * struct pagetrail_process - precedes a process's first THREAD, and follows its exec or renaming
 * @header: its flags are PAGETRAIL_PROCESS_*
 * @comm: its main thread's name
 * @parent: a pid, or 0
 * @command_size: how many bytes @command has, up to PAGETRAIL_COMMAND_SIZE; 0 if it is unknown
 * @command: the start of its arguments, with NULs between them; then zeros
 */
struct pagetrail_process {
	struct pagetrail_record header;
	char comm[PAGETRAIL_COMM_SIZE];
	__s32 parent;
	__u32 command_size;
	char command[];
};

#define PAGETRAIL_MAPPING_FIRST		(1U << 0) /* forget the pid's others */
#define PAGETRAIL_MAPPING_ANONYMOUS	(1U << 1) /* file means nothing */
#define PAGETRAIL_MAPPING_VDSO		(1U << 2)
#define PAGETRAIL_MAPPING_LATE		(1U << 4) /* it may serve earlier stacks */

/*
 * Executable memory of the process, which replaces whatever it overlaps.  It
 * precedes the stacks that run through it, and may be repeated.
 *
 * A listing of all the process's code begins with a FIRST of no size.  It may take longer
 * than a probe can, so its mappings have the flag LATE.  Unless it overlaps one that came
 * since, such a mapping applies from that FIRST on.
 */
struct pagetrail_mapping {
	struct pagetrail_record header;
	__aligned_u64 start;
	__aligned_u64 end;
	__aligned_u64 offset;		/* in the file, in bytes */
	__u32 file;
	__u32 reserved;
};

/* The registers are in DWARF's order, as far as it has one. */
enum pagetrail_abi {
	PAGETRAIL_ABI_X86_64,	/* ax dx cx bx si di bp sp r8-r15 ip */
	PAGETRAIL_ABI_I386,	/* ax cx dx bx sp bp si di ip */
	PAGETRAIL_ABI_ARM64,	/* x0-x30 sp pc */
	PAGETRAIL_ABI_ARM,	/* r0-r15 cpsr */
};

#define PAGETRAIL_MAX_REGISTERS		33
#define PAGETRAIL_STACK_BLOCK		256

#define PAGETRAIL_STACK_CLIPPED		(1U << 0) /* longer than stack_size */
#define PAGETRAIL_STACK_HOLES		(1U << 1) /* absent pages read as zero */
#define PAGETRAIL_STACK_IN_SYSCALL	(1U << 2) /* pc is past the instruction */

/**
 * struct pagetrail_user_stack - a thread's registers and stack memory
 * @header: its flags are PAGETRAIL_STACK_*
 * @base: the address of the first block, which holds the stack pointer
 * @nr_blocks: how many blocks of PAGETRAIL_STACK_BLOCK bytes were read
 * @abi: enum pagetrail_abi
 * @nr_registers: how many @data starts with
 * @data: the registers; then a bit for each block, from the lowest bit up, in
 *	  whole 64-bit words; then the blocks whose bit is set.  Any other block
 *	  equals the one at its address in this ring's previous user stack.
 *
 * It serves the thread's events until the thread has another.  They all unwind
 * as it does, though a value that is no address of code or stack may have changed.
 */
struct pagetrail_user_stack {
	struct pagetrail_record header;
	__aligned_u64 base;
	__u32 nr_blocks;
	__u16 abi;
	__u16 nr_registers;
	__aligned_u64 data[];
};

#define PAGETRAIL_KERNEL_SLOTS		32
#define PAGETRAIL_MAX_KERNEL_FRAMES	48

#define PAGETRAIL_KERNEL_STACK_CLIPPED	(1U << 0)

/*
 * Return addresses, innermost first.  This ring's events refer to them by the
 * slot, 1 to PAGETRAIL_KERNEL_SLOTS, until another stack takes that slot.
 */
struct pagetrail_kernel_stack {
	struct pagetrail_record header;
	__u32 slot;
	__u32 nr_frames;
	__aligned_u64 frames[];
};

/* Why pages were added or deleted. */
enum pagetrail_cause {
	PAGETRAIL_CAUSE_OTHER,
	PAGETRAIL_CAUSE_FAULT,
	PAGETRAIL_CAUSE_READ,
	PAGETRAIL_CAUSE_WRITE,
	PAGETRAIL_CAUSE_ADVICE,		/* madvise, fadvise, readahead, populating */
	PAGETRAIL_CAUSE_EXEC,
	PAGETRAIL_CAUSE_READAHEAD,	/* beyond what a fault or a read asked for */
	PAGETRAIL_CAUSE_KSWAPD,
	PAGETRAIL_CAUSE_RECLAIM,	/* direct, or for a cgroup */
	PAGETRAIL_CAUSE_DROP_CACHES,
	PAGETRAIL_CAUSE_TRUNCATE,	/* also deleting, and punching a hole */
	PAGETRAIL_CAUSE_PAST_END,	/* added past the file's end, and dropped unread */
};

/* With neither of the first two, there is no user stack. */
#define PAGETRAIL_EVENT_USER_STACK	(1U << 0) /* the thread's latest applies */
#define PAGETRAIL_EVENT_IN_EXEC		(1U << 1) /* between two programs */
#define PAGETRAIL_EVENT_MAJOR		(1U << 2) /* a major fault */
#define PAGETRAIL_EVENT_POPULATED	(1U << 3) /* added to be mapped, with no fault */
#define PAGETRAIL_EVENT_HEAP		(1U << 4) /* ANON, UNMAP: an allocator recycles it */
#define PAGETRAIL_EVENT_OUT_OF_MEMORY	(1U << 4) /* SIGNAL, EXIT: by the OOM killer */
#define PAGETRAIL_EVENT_FATAL		(1U << 5) /* the signal has no handler */
#define PAGETRAIL_EVENT_FROM_FAULT	(1U << 6) /* it has an address */
#define PAGETRAIL_EVENT_IN_HANDLER	(1U << 7) /* on sigaltstack, or faults are blocked */
#define PAGETRAIL_CANDIDATE_SHIFT	8	  /* the flags above are the candidate's number */

/**
 * struct pagetrail_event - something happened to pages of a file
 * @header: its flags are PAGETRAIL_EVENT_*
 * @index: the first page
 * @file: the id
 * @pages: how many
 * @wait_ns: how long a fault or a READ_WAIT took; for TOUCHED, a bit for each page
 * @kernel_stack: the slot, or 0 for none
 * @cause: enum pagetrail_cause
 * @order: of each folio of an add
 * @around_before: pages before a fault's that it may also have mapped
 * @around_after: and after it
 *
 * Adjacent adds with the same stacks are one record, with the time of the
 * first, unless a delete in that file or 50 ms come between; deletes likewise.
 * A delete covers only pages that the target added, names the task that removed
 * them, and has no stack.
 *
 * An ACCESS is a buffered read or write, and precedes the adds that it causes.
 * If the target has loaded all its pages it has no stack, and merges likewise.
 * ACCESS_END has no file.  It says that the thread's latest ACCESS has returned, and
 * comes within 50 ms of that, unless the thread has made another.
 *
 * A POPULATE says that pages may be used with no fault of the CPU's and no ACCESS, as after
 * mlock(), by process_vm_readv() or by a read with RWF_NOWAIT.
 *
 * READ_WAIT says that a thread has slept until storage answered, in a call that reads
 * or looks up files.  It has no pages, and comes as the thread is woken.
 *
 * INITIAL_DELETE is a delete of pages that NOTE_CACHED found.
 *
 * TOUCHED comes as a mapping goes away, or the session stops.  It has the pages whose
 * access flag the CPU has set, or with the flag POPULATED those that may have been used.
 *
 * UNRESOLVED is a fault on an unknown mapping, and has no file.
 *
 * EXIT is the end of a process.  It has no file, and @index is its wait status.
 *
 * ANON is a fault on a sampled page of private anonymous memory.  It has no
 * file, @index is its address over the page size, and @pages is how many it
 * stands for.  The address decides, so a page is sampled each time or never.
 * UNMAP says that such memory is given back, with @index likewise.  With the flag
 * HEAP, it was a part of a reserved range, which mmap() is making usable.
 */
struct pagetrail_event {
	struct pagetrail_record header;
	__aligned_u64 index;
	__u32 file;
	__u32 pages;
	__aligned_u64 wait_ns;
	__u16 kernel_stack;
	__u8 cause;
	__u8 order;
	__u16 around_before;
	__u16 around_after;
};

/*
 * A thread takes a signal that a fault can cause, or SIGABRT, from the kernel or
 * from its own process; or SIGKILL from the OOM killer.  This is an event too, and
 * its flags are PAGETRAIL_EVENT_*.
 */
struct pagetrail_signal {
	struct pagetrail_record header;
	__aligned_u64 address;
	__u32 signal;
	__u32 reserved;
};

#define PAGETRAIL_MEMORY_AT_SIGNAL	(1U << 0) /* of one process, before a SIGNAL */

/*
 * The pages of all the target's processes, every 30 ms at first and more seldom
 * as the session ages.  The header has the pid of the process whose address space
 * is fullest: @fullest pages are mapped, of @limit.
 */
struct pagetrail_memory {
	struct pagetrail_record header;
	__aligned_u64 file_rss;
	__aligned_u64 anon_rss;
	__aligned_u64 shared_rss;
	__aligned_u64 address_space;
	__aligned_u64 fullest;
	__aligned_u64 limit;
};

#endif /* _UAPI_PAGETRAIL_H */
