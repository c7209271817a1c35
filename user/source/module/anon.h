/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Watches which mappings grow and, unless the module reports unmaps, which sampled
 * anonymous pages stay.  It looks all along, because a process that has crashed has
 * no pagemap left to ask.
 */
#ifndef SOURCE_MODULE_ANON_H
#define SOURCE_MODULE_ANON_H

#include "system/regions.h"

struct anon_process {
	u32 pid;
	int pagemap;		/* -1 once its memory has gone */
	u64 gone_ns;
	VECTOR(u64) fresh;	/* sampled pages that are yet to be looked at */
	VECTOR(u64) seen_once;	/* those that the last look found there */
	VECTOR(u64) present;	/* those found there twice; may have repeats */
	size_t sorted_count;	/* how many there were without repeats */
	size_t next;		/* where the round of second looks stands */
	struct regions regions;
};

struct anon {
	struct record_sink *sink;
	VECTOR(struct anon_process) processes;
	u64 time_ns;
	u64 first_ns;
	u64 next_look_ns;
	u64 next_regions_ns;
	bool sees_unmaps;
	bool last_look;		/* look at everything, now */
};

int anon_note(struct anon *anon, const struct record *sample);
/* Forgets the samples of other processes.  Only before the first look. */
void anon_keep_only(struct anon *anon, u32 pid);
/* Does what is due, which is nothing if there has been no sample. */
int anon_look(struct anon *anon, u64 time_ns);
void anon_deinit(struct anon *anon);

#endif
