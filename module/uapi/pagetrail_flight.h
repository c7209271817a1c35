/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The flight recorder: what a session leaves in reserved memory.
 *
 * The region is two slots, each half of it.  Twice a second the module writes a
 * snapshot of the session into the slot that does not hold the newest one, so a
 * reset tears at most one.  A snapshot starts where its slot does:
 *
 *	struct pagetrail_snapshot
 *	nr_events of struct pagetrail_snapshot_event, oldest first
 *	nr_files of struct pagetrail_snapshot_file, each followed by its path
 *
 * Numbers are little-endian, and the layout is the same on every architecture.
 * It holds no stack memory and no address.  It is whole if it has the magic, its
 * size fits the slot and its checksum is right.  Of two whole ones, the one with
 * the higher sequence number is the newer.
 *
 * A tool reads the region through /dev/pagetrail, by the rules in pagetrail.h:
 *
 *	FLIGHT_READ	with no buffer, to learn the state and the size
 *	FLIGHT_READ	to copy the region
 *	FLIGHT_RELEASE	once what it made of the copy is safe from another reset
 */
#ifndef _UAPI_PAGETRAIL_FLIGHT_H
#define _UAPI_PAGETRAIL_FLIGHT_H

#include "pagetrail.h"

#define PAGETRAIL_FLIGHT_MIN_SIZE	(16U << 10)
#define PAGETRAIL_FLIGHT_MAX_SIZE	(16U << 20)
#define PAGETRAIL_FLIGHT_SLOTS		2

#define PAGETRAIL_SNAPSHOT_MAGIC	0x544847494c465450ULL	/* "PTFLIGHT" */
#define PAGETRAIL_SNAPSHOT_VERSION	1
#define PAGETRAIL_SNAPSHOT_TEXT_SIZE	72

/* The session's reader ended it, so the next session may overwrite this. */
#define PAGETRAIL_SNAPSHOT_ENDED	(1U << 0)
/* The module was unloaded in the middle of the session. */
#define PAGETRAIL_SNAPSHOT_UNLOADED	(1U << 1)

/**
 * struct pagetrail_snapshot_frame - how a snapshot of any version starts
 * @magic: PAGETRAIL_SNAPSHOT_MAGIC
 * @checksum: CRC-32, as zlib's, from @size to the end of the snapshot
 * @size: of the whole snapshot
 * @sequence: from 1, and on from the newest whole one that the region had
 * @version: of all that follows the frame
 * @flags: PAGETRAIL_SNAPSHOT_*
 */
struct pagetrail_snapshot_frame {
	__aligned_u64 magic;
	__u32 checksum;
	__u32 size;
	__aligned_u64 sequence;
	__u32 version;
	__u32 flags;
};

/**
 * struct pagetrail_snapshot - the session at one moment
 * @frame: as above
 * @time_ns: that moment
 * @wall_ns: the same, since 1970
 * @start_ns: as in struct pagetrail_info
 * @features: likewise
 * @page_size: likewise
 * @target_pid: likewise
 * @found: likewise
 * @reserved: zero
 * @nr_events: how many follow
 * @nr_files: how many follow those; a file with nothing counted is left out
 * @nr_unnamed: files that did not fit, the smallest first
 * @status: the session's totals
 * @other: the counters of those, and of PAGETRAIL_FILE_OTHER, summed
 * @machine: as uname() gives it, with a NUL
 * @release: likewise
 * @command: the name that the target was found by, or else its main thread's
 */
struct pagetrail_snapshot {
	struct pagetrail_snapshot_frame frame;
	__aligned_u64 time_ns;
	__aligned_u64 wall_ns;
	__aligned_u64 start_ns;
	__u32 features;
	__u32 page_size;
	__s32 target_pid;
	__u32 found;
	__u32 reserved;
	__u32 nr_events;
	__u32 nr_files;
	__u32 nr_unnamed;
	struct pagetrail_status status;
	struct pagetrail_file other;
	char machine[PAGETRAIL_SNAPSHOT_TEXT_SIZE];
	char release[PAGETRAIL_SNAPSHOT_TEXT_SIZE];
	char command[PAGETRAIL_NAME_SIZE];
};

/**
 * struct pagetrail_snapshot_event - one of the latest adds, deletes and faults
 * @event: with no stack.  The counters include it.  If no file of the snapshot
 *	   has its id, it belongs to the other files.
 * @comm: its thread's name, with a NUL; empty if the thread had gone by then
 */
struct pagetrail_snapshot_event {
	struct pagetrail_event event;
	char comm[PAGETRAIL_COMM_SIZE];
};

/**
 * struct pagetrail_snapshot_file - a file that has kept its name
 * @id: as the events have it; rises from one file to the next
 * @path_size: of the path that follows, as in struct pagetrail_path, with the
 *	       NULs that end it and fill it up to a multiple of 8
 * @file: its identity and counters
 */
struct pagetrail_snapshot_file {
	__u32 id;
	__u32 path_size;
	struct pagetrail_file file;
};

enum pagetrail_flight_state {
	PAGETRAIL_FLIGHT_NONE,		/* there is no region */
	PAGETRAIL_FLIGHT_READY,		/* the next session will write to it */
	PAGETRAIL_FLIGHT_WRITING,	/* the running session does */
	PAGETRAIL_FLIGHT_UNREAD,	/* no session does until it is released */
};

/**
 * struct pagetrail_flight - copy the region
 * @buffer: address for the copy, or 0 for none
 * @size: in, room there, ERANGE if too little; out, the region's size
 * @state: out, enum pagetrail_flight_state
 * @generation: out, as it was before the copy; every write to the region changes it
 *
 * The state is UNREAD when the module finds, as it is loaded, that the newest
 * whole snapshot lacks PAGETRAIL_SNAPSHOT_ENDED.  A copy taken while the state
 * is WRITING can have a torn slot, as after a reset.
 */
struct pagetrail_flight {
	__aligned_u64 buffer;
	__u32 size;
	__u32 state;
	__aligned_u64 generation;
};

/**
 * struct pagetrail_flight_release - erase the region, and let sessions write to it
 * @generation: of the copy; ESTALE if the region has been written since
 *
 * A session that is running begins to write at once.  ENODEV: there is no region.
 * EBUSY: the state is WRITING.
 */
struct pagetrail_flight_release {
	__aligned_u64 generation;
};

#define PAGETRAIL_IOC_FLIGHT_READ	_IOWR(PAGETRAIL_IOC_TYPE, 0x90, struct pagetrail_flight)
#define PAGETRAIL_IOC_FLIGHT_RELEASE	_IOW(PAGETRAIL_IOC_TYPE, 0x91, struct pagetrail_flight_release)

#endif /* _UAPI_PAGETRAIL_FLIGHT_H */
