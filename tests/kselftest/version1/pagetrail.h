/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* uapi/pagetrail.h as it was first released, less its comments.  Never change it. */
#ifndef _UAPI_PAGETRAIL_H
#define _UAPI_PAGETRAIL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PAGETRAIL_INTERFACE_VERSION	1

#define PAGETRAIL_COMM_SIZE		16
#define PAGETRAIL_NAME_SIZE		256
#define PAGETRAIL_PATH_SIZE		4096
#define PAGETRAIL_SYMBOL_SIZE		128

#define PAGETRAIL_FEATURE_PAGE_CACHE	(1U << 0)
#define PAGETRAIL_FEATURE_FAULTS	(1U << 1)
#define PAGETRAIL_FEATURE_FAULT_WAIT	(1U << 2)
#define PAGETRAIL_FEATURE_KERNEL_STACKS	(1U << 3)
#define PAGETRAIL_FEATURE_KERNEL_NAMES	(1U << 4)
#define PAGETRAIL_FEATURE_ACCESSES	(1U << 5)
#define PAGETRAIL_FEATURE_SIGNALS	(1U << 6)

enum pagetrail_state {
	PAGETRAIL_STATE_IDLE,
	PAGETRAIL_STATE_COUNTING,
	PAGETRAIL_STATE_STOPPED,
	PAGETRAIL_STATE_WAITING,
};

enum pagetrail_found {
	PAGETRAIL_FOUND_NOT,
	PAGETRAIL_FOUND_RUNNING,
	PAGETRAIL_FOUND_AT_FORK,
	PAGETRAIL_FOUND_AT_EXEC,
	PAGETRAIL_FOUND_AT_RENAME,
	PAGETRAIL_FOUND_LATE,
};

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
};

#define PAGETRAIL_START_NO_CHILDREN	(1U << 0)
#define PAGETRAIL_START_ON_EXEC		(1U << 1)
#define PAGETRAIL_START_NOT_RUNNING	(1U << 2)
#define PAGETRAIL_START_NO_STACKS	(1U << 3)

#define PAGETRAIL_MAX_RING_SIZE		(64U << 20)
#define PAGETRAIL_MAX_STACK_SIZE	(512U << 10)
#define PAGETRAIL_MAX_FILES		(1U << 18)
#define PAGETRAIL_MAX_FAULT_AROUND	8192
#define PAGETRAIL_MAX_ANON_INTERVAL	(1U << 16)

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
};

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

#define PAGETRAIL_FILE_OTHER		0

enum pagetrail_file_kind {
	PAGETRAIL_KIND_OTHER,
	PAGETRAIL_KIND_REGULAR,
	PAGETRAIL_KIND_DIRECTORY,
	PAGETRAIL_KIND_SYMLINK,
	PAGETRAIL_KIND_BLOCK_DEVICE,
	PAGETRAIL_KIND_INTERNAL,
};

#define PAGETRAIL_FILE_DELETED		(1U << 0)
#define PAGETRAIL_FILE_UNLINKED_NAME	(1U << 1)
#define PAGETRAIL_FILE_PATH_CUT		(1U << 2)
#define PAGETRAIL_FILE_UNSTABLE_INODE	(1U << 3)
#define PAGETRAIL_FILE_UNSEEN_IO	(1U << 4)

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

struct pagetrail_files {
	__aligned_u64 files;
	__u32 file_size;
	__u32 first;
	__u32 count;
	__u32 reserved;
};

struct pagetrail_path {
	__aligned_u64 buffer;
	__u32 size;
	__u32 file;
};

struct pagetrail_symbol {
	__aligned_u64 address;
	char name[PAGETRAIL_SYMBOL_SIZE];
};

#define PAGETRAIL_IOC_TYPE	0xb9
#define PAGETRAIL_IOC_INFO	_IOR(PAGETRAIL_IOC_TYPE, 0x80, struct pagetrail_info)
#define PAGETRAIL_IOC_START	_IOW(PAGETRAIL_IOC_TYPE, 0x81, struct pagetrail_start)

#define PAGETRAIL_IOC_CLAIM	_IO(PAGETRAIL_IOC_TYPE, 0x82)

#define PAGETRAIL_IOC_STOP	_IO(PAGETRAIL_IOC_TYPE, 0x83)

#define PAGETRAIL_IOC_END	_IO(PAGETRAIL_IOC_TYPE, 0x84)
#define PAGETRAIL_IOC_STATUS	_IOR(PAGETRAIL_IOC_TYPE, 0x85, struct pagetrail_status)
#define PAGETRAIL_IOC_FILES	_IOWR(PAGETRAIL_IOC_TYPE, 0x86, struct pagetrail_files)
#define PAGETRAIL_IOC_PATH	_IOW(PAGETRAIL_IOC_TYPE, 0x87, struct pagetrail_path)
#define PAGETRAIL_IOC_SYMBOL	_IOWR(PAGETRAIL_IOC_TYPE, 0x88, struct pagetrail_symbol)

struct pagetrail_ring {
	__u32 head;
	__u32 reserved[31];
	__u32 tail;
};

enum pagetrail_record_type {
	PAGETRAIL_RECORD_PADDING,
	PAGETRAIL_RECORD_THREAD,
	PAGETRAIL_RECORD_MAPPING,
	PAGETRAIL_RECORD_USER_STACK,
	PAGETRAIL_RECORD_KERNEL_STACK,
	PAGETRAIL_RECORD_ADD,
	PAGETRAIL_RECORD_DELETE,
	PAGETRAIL_RECORD_FAULT,
	PAGETRAIL_RECORD_ACCESS,
	PAGETRAIL_RECORD_POPULATE,
	PAGETRAIL_RECORD_UNRESOLVED,
	PAGETRAIL_RECORD_ANON,
	PAGETRAIL_RECORD_SIGNAL,
	PAGETRAIL_RECORD_MEMORY,
};

struct pagetrail_record {
	__u16 type;
	__u16 flags;
	__u32 size;
	__aligned_u64 time_ns;
	__s32 pid;
	__s32 tid;
};

#define PAGETRAIL_THREAD_FIRST		(1U << 0)

struct pagetrail_thread {
	struct pagetrail_record header;
	char comm[PAGETRAIL_COMM_SIZE];
};

#define PAGETRAIL_MAPPING_FIRST		(1U << 0)
#define PAGETRAIL_MAPPING_ANONYMOUS	(1U << 1)
#define PAGETRAIL_MAPPING_VDSO		(1U << 2)

struct pagetrail_mapping {
	struct pagetrail_record header;
	__aligned_u64 start;
	__aligned_u64 end;
	__aligned_u64 offset;
	__u32 file;
	__u32 reserved;
};

enum pagetrail_abi {
	PAGETRAIL_ABI_X86_64,
	PAGETRAIL_ABI_I386,
	PAGETRAIL_ABI_ARM64,
	PAGETRAIL_ABI_ARM,
};

#define PAGETRAIL_MAX_REGISTERS		33
#define PAGETRAIL_STACK_BLOCK		256

#define PAGETRAIL_STACK_CLIPPED		(1U << 0)
#define PAGETRAIL_STACK_HOLES		(1U << 1)
#define PAGETRAIL_STACK_IN_SYSCALL	(1U << 2)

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

struct pagetrail_kernel_stack {
	struct pagetrail_record header;
	__u32 slot;
	__u32 nr_frames;
	__aligned_u64 frames[];
};

enum pagetrail_cause {
	PAGETRAIL_CAUSE_OTHER,
	PAGETRAIL_CAUSE_FAULT,
	PAGETRAIL_CAUSE_READ,
	PAGETRAIL_CAUSE_WRITE,
	PAGETRAIL_CAUSE_ADVICE,
	PAGETRAIL_CAUSE_EXEC,
	PAGETRAIL_CAUSE_READAHEAD,
	PAGETRAIL_CAUSE_KSWAPD,
	PAGETRAIL_CAUSE_RECLAIM,
	PAGETRAIL_CAUSE_DROP_CACHES,
	PAGETRAIL_CAUSE_TRUNCATE,
};

#define PAGETRAIL_EVENT_USER_STACK	(1U << 0)
#define PAGETRAIL_EVENT_IN_EXEC		(1U << 1)
#define PAGETRAIL_EVENT_MAJOR		(1U << 2)
#define PAGETRAIL_EVENT_POPULATED	(1U << 3)
#define PAGETRAIL_EVENT_HEAP		(1U << 4)
#define PAGETRAIL_EVENT_FATAL		(1U << 5)
#define PAGETRAIL_EVENT_FROM_FAULT	(1U << 6)
#define PAGETRAIL_EVENT_IN_HANDLER	(1U << 7)
#define PAGETRAIL_CANDIDATE_SHIFT	8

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

struct pagetrail_signal {
	struct pagetrail_record header;
	__aligned_u64 address;
	__u32 signal;
	__u32 reserved;
};

#define PAGETRAIL_MEMORY_AT_SIGNAL	(1U << 0)

struct pagetrail_memory {
	struct pagetrail_record header;
	__aligned_u64 file_rss;
	__aligned_u64 anon_rss;
	__aligned_u64 shared_rss;
	__aligned_u64 address_space;
	__aligned_u64 fullest;
	__aligned_u64 limit;
};

#endif
