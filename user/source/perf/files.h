/* SPDX-License-Identifier: GPL-2.0 */
/* The files that perf's records speak of.  Each enters the recording when it is first needed. */
#ifndef SOURCE_PERF_FILES_H
#define SOURCE_PERF_FILES_H

#include "source/import/inode_table.h"
#include "source/perf/decode.h"
#include "source/perf/names.h"

struct perf_file {
	struct record_file record;
	struct bytes build_id;
	const struct perf_binary *stored;	/* or NULL */
	u64 bias;		/* a stored symbol's address, less its offset */
	bool written;
};

/* Set the first three, and zero the rest. */
struct perf_files {
	const struct perf_names *names;
	const struct inode_table *table;	/* or NULL */
	bool are_here;		/* the paths are of this system, now */

	struct index keys;
	VECTOR(struct perf_file) files;
	struct index inodes;
	VECTOR(const char *) mapped_paths;	/* of each of those */
	struct index strings;
	u32 nr_unnamed;		/* loaded files with no path */
};

/* Fills in all but the pid.  Returns false if no stack can lead there. */
bool perf_files_map(struct perf_files *files, const struct perf_mapping *in,
		    struct record_mapping *out);
/* The id of a file that the page cache knows by these numbers. */
u32 perf_files_inode(struct perf_files *files, u32 device, u64 inode);
/* Puts the file, with its build id and symbols, unless that has been done. */
int perf_files_write(struct perf_files *files, u32 id, struct record_sink *sink, u64 time_ns);
void perf_files_deinit(struct perf_files *files);

#endif
