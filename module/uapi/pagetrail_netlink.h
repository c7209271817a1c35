/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family "pagetrail": the adds, deletes and faults of the
 * module's session as they happen, with their paths and with no stacks.
 *
 * A listener sends SUBSCRIBE, and is then sent these by unicast:
 *
 *	BEGIN	once the session has its target
 *	EVENTS	any number, oldest first, some tens of milliseconds after the fact
 *	LOST	in place of the events that it will never get
 *	END	after its last events; it is then no longer subscribed
 *
 * A subscription is for the session that is counting or waiting, or else for the
 * next one.  Listeners do not start or hold a session, and do not keep the module
 * loaded.  Closing the socket also ends a subscription.
 *
 * The module never waits for a listener.  What a full socket refuses is counted
 * for that listener alone, and what overflows the module's own buffers for all of
 * them.  BEGIN, LOST and END are tried again until the socket has room or the
 * module is unloaded.  So its EVENTS and its LOST add up to the tally in its END.
 * ENOBUFS from recv() says nothing more: read on, or set NETLINK_NO_ENOBUFS.
 *
 * A request has no attributes, else EINVAL.  It needs CAP_SYS_ADMIN and
 * CAP_NET_ADMIN in the initial user namespace, else EPERM, and a socket of the
 * initial network namespace, else ENOENT.  A kernel with no networking has no
 * such family.
 *
 * Messages that answer no request have sequence number 0, and can overtake an
 * acknowledgement.  Skip the commands, attributes and types that you do not know.
 * Structures have one layout for 32-bit and 64-bit callers, and only ever grow at
 * the end.  Netlink aligns them to just 4 bytes, so copy them out.  Times and pids
 * are as in pagetrail.h.
 */
#ifndef _UAPI_PAGETRAIL_NETLINK_H
#define _UAPI_PAGETRAIL_NETLINK_H

#include "pagetrail.h"

#define PAGETRAIL_GENL_NAME		"pagetrail"
#define PAGETRAIL_GENL_VERSION		1

#define PAGETRAIL_MAX_MESSAGE_SIZE	8192
#define PAGETRAIL_MAX_LISTENERS		64

/**
 * enum pagetrail_command - the family's messages
 * @PAGETRAIL_CMD_UNSPEC: unused
 * @PAGETRAIL_CMD_SUBSCRIBE: request.  The events from its acknowledgement on are
 *	the listener's, and perhaps some from just before.  EALREADY: the socket is
 *	subscribed.  EUSERS: PAGETRAIL_MAX_LISTENERS are.
 * @PAGETRAIL_CMD_UNSUBSCRIBE: request for the events so far, and then END.
 *	ENOTCONN: the socket is not subscribed.
 * @PAGETRAIL_CMD_GET: request, from any socket.  The reply has the TALLY of all
 *	that was emitted since the module was loaded, and SUBSCRIBED if that applies.
 *	Events are emitted only while there is a listener or a flight recorder.
 * @PAGETRAIL_CMD_BEGIN: has TARGET_PID
 * @PAGETRAIL_CMD_EVENTS: has, once or more: a FILE, its PATH, and one EVENT or more
 *	in that file.  No message depends on another.
 * @PAGETRAIL_CMD_LOST: has the TALLY of what was missed since the last LOST
 * @PAGETRAIL_CMD_END: has REASON, and the TALLY of what was emitted during the
 *	subscription.  It can come with no BEGIN.
 */
enum pagetrail_command {
	PAGETRAIL_CMD_UNSPEC,
	PAGETRAIL_CMD_SUBSCRIBE,
	PAGETRAIL_CMD_UNSUBSCRIBE,
	PAGETRAIL_CMD_GET,
	PAGETRAIL_CMD_BEGIN,
	PAGETRAIL_CMD_EVENTS,
	PAGETRAIL_CMD_LOST,
	PAGETRAIL_CMD_END,
};

enum pagetrail_attribute {
	PAGETRAIL_ATTR_UNSPEC,
	PAGETRAIL_ATTR_FILE,		/* struct pagetrail_live_file */
	PAGETRAIL_ATTR_PATH,		/* with a NUL, as from PAGETRAIL_IOC_PATH */
	PAGETRAIL_ATTR_EVENT,		/* struct pagetrail_live_event */
	PAGETRAIL_ATTR_TALLY,		/* struct pagetrail_tally */
	PAGETRAIL_ATTR_TARGET_PID,	/* s32 */
	PAGETRAIL_ATTR_REASON,		/* u32: enum pagetrail_end_reason */
	PAGETRAIL_ATTR_SUBSCRIBED,	/* flag */
};

enum pagetrail_end_reason {
	PAGETRAIL_END_UNSPEC,
	PAGETRAIL_END_EXITED,		/* the target's last process has gone */
	PAGETRAIL_END_STOPPED,		/* the session was stopped or ended */
	PAGETRAIL_END_UNSUBSCRIBED,
	PAGETRAIL_END_UNLOADED,		/* before any session began */
	PAGETRAIL_END_NO_MEMORY,	/* for the buffers, when the session began */
};

/**
 * struct pagetrail_live_file - which inode; the fields are struct pagetrail_file's
 * @id: for PAGETRAIL_IOC_FILES; it means the same file throughout a session, unless
 *	that is wide
 * @kind: enum pagetrail_file_kind
 * @flags: PAGETRAIL_FILE_*
 * @major: of the superblock, as in /proc/PID/mountinfo, where the path starts
 * @minor: likewise
 * @generation: tells apart files that had the same number
 * @inode: its number
 */
struct pagetrail_live_file {
	__u32 id;
	__u32 kind;
	__u32 flags;
	__u32 major;
	__u32 minor;
	__u32 generation;
	__aligned_u64 inode;
};

/**
 * struct pagetrail_live_event - something happened to pages of a file
 * @time_ns: never falls from one event to the next
 * @offset: in the file, in bytes
 * @bytes: whole pages; one for a fault
 * @wait_ns: how long a fault took, or 0 if the kernel does not tell
 * @pid: of the task that did it, so the evictor's for a delete
 * @tid: likewise
 * @type: PAGETRAIL_RECORD_ADD, PAGETRAIL_RECORD_DELETE or PAGETRAIL_RECORD_FAULT
 * @flags: PAGETRAIL_EVENT_MAJOR
 * @cause: enum pagetrail_cause
 *
 * Adjacent pages that one thread adds for one cause can be one event, with the
 * time of the first; deletes likewise.  A delete covers only pages that the target
 * added.
 */
struct pagetrail_live_event {
	__aligned_u64 time_ns;
	__aligned_u64 offset;
	__aligned_u64 bytes;
	__aligned_u64 wait_ns;
	__s32 pid;
	__s32 tid;
	__u16 type;
	__u16 flags;
	__u32 cause;
};

/**
 * struct pagetrail_tally - a sum of events
 * @events: how many, of all three types
 * @added_bytes: in the adds among them
 * @deleted_bytes: in the deletes
 * @faulted_bytes: in the faults
 */
struct pagetrail_tally {
	__aligned_u64 events;
	__aligned_u64 added_bytes;
	__aligned_u64 deleted_bytes;
	__aligned_u64 faulted_bytes;
};

#endif /* _UAPI_PAGETRAIL_NETLINK_H */
