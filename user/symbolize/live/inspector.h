/* SPDX-License-Identifier: GPL-2.0 */
/* Gets from the target's processes, while they live, what finishing will need of them. */
#ifndef SYMBOLIZE_LIVE_INSPECTOR_H
#define SYMBOLIZE_LIVE_INSPECTOR_H

#include "symbolize/live/art.h"
#include "symbolize/live/perf_maps.h"

struct inspected_process {
	u32 pid;
	int folder;		/* in /proc */
	bool makes_code;
	bool may_have_new_root;
	struct map_search maps;
	struct art_reader *art;	/* or NULL */
};

/* A block device that a handle is on. */
struct held_device {
	dev_t number;
	pid_t user;		/* the process that was last found to use it; 0 if it is ours for good */
};

struct inspector {
	struct record_sink *out;
	const char *neighbour;	/* a path beside which copies can be made */
	struct held held;
	struct handles handles;
	struct art_output art;
	VECTOR(struct inspected_process) processes;
	VECTOR(struct held_device) devices;
};

/* What a recording says of a file, in brief: either of these two. */
u32 digest_of_inode(u64 inode);
u32 digest_of_version(u64 size, u64 mtime_ns);

/* Zero the rest first.  Returns false if processes cannot be inspected; deinit in either case. */
bool inspector_init(struct inspector *inspector);
void inspector_deinit(struct inspector *inspector);

/* The rest are for the one thread that has called handles_attach_thread(). */

/* @digest is that of the mapping's file. */
void inspect_mapping(struct inspector *inspector, const struct record_mapping *mapping, u32 digest);
/* For a process that has mapped ART. */
void inspect_art(struct inspector *inspector, u32 pid);
/* Reads ART's lists.  Returns whether any process has them. */
bool inspect_art_lists(struct inspector *inspector);
/* To be called several times a second, and at the end. */
void inspect_processes(struct inspector *inspector);
/* Lets go of the disks that have been unmounted. */
void inspect_devices(struct inspector *inspector, bool our_mounts_changed);

#endif
