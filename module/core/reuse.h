/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_REUSE_H
#define TRAIL_REUSE_H

#include "core/files.h"

/* A zeroed one is ready.  The callers serialise themselves, and may sleep. */
struct trail_reuse {
	unsigned int nr_retired;
	unsigned int nr_releases;	/* twice that; odd while one is under way */
	unsigned int last_fullness;
	unsigned long last_time;
};

/* For a hint, this one needs no lock. */
bool trail_reuse_is_due(const struct trail_reuse *reuse, const struct trail_files *table);
void trail_reuse_retire(struct trail_reuse *reuse, struct trail_files *table);
void trail_reuse_release(struct trail_reuse *reuse, struct trail_files *table);

#endif
