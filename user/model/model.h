/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording means.  Every report is written from this alone.
 *
 * Every figure lies in exactly one cell, so any grouping of the cells sums to
 * the same totals.  Ids are positions in the vectors, or NO_ID.  Text is any
 * bytes, is never NULL unless noted, and lives as long as the model.  Times
 * count from the start of the recording.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/index.h"
#include "model/metric.h"
#include "recording/record.h"

/*
 * One for each file, also those with no figure, such as a library that was only
 * mapped.  An entry of an archive is a file too, with the path "app.apk!/name".  Its
 * figures are the archive's, and name it as their @entry; as it comes after its
 * archive, an @entry of 0 is none.
 */
struct model_file {
	const char *path;
	enum file_kind kind;
	u32 flags;		/* FILE_* */
	u32 major;
	u32 minor;
	u64 inode;
	u64 size;
	u64 cached_bytes;	/* at its latest event, whoever loaded them */
	const char *entry_name;	/* NULL unless it is an entry... */
	u32 archive;		/* ...of this file... */
	u64 offset;		/* ...at this place */
};

struct model_library {
	const char *path;
	const char *build_id;	/* in hexadecimal, or "" */
};

/* The frames of one name in one library. */
struct model_function {
	const char *name;
	enum frame_kind kind;
	u32 library;		/* NO_ID for the markers in brackets */
	u64 address;		/* of the first frame seen */
	const char *reason;	/* for FRAME_TRUNCATED; else "" */
};

/* A node of the call tree: the root first, user functions before the kernel's. */
struct model_stack {
	u32 parent;		/* a lower id, or NO_ID */
	u32 function;
	u32 root;		/* the outermost function */
	u32 depth;		/* 1 for a root */
};

struct model_thread {
	const char *name;	/* its last; "[lost]" has a pid and tid of 0 */
	u32 pid;
	u32 tid;
};

/* What became of a page (evicted, used...) is in the cell of the load that brought it. */
struct model_cell {
	u32 file;		/* NO_ID for anonymous memory and CPU samples */
	u32 thread;
	u32 stack;
	u32 slice;		/* the time over model.slice_ns */
	u32 cause;		/* enum cause: of the load; cause_names[] spells it */
	u32 entry;
	u64 values[NR_FIELDS];
};

enum span_kind {
	SPAN_LOADED,
	SPAN_USED,
	SPAN_EVICTED,
};

/* What happened to which bytes of a file, in the order of time. */
struct model_span {
	u32 file;
	enum span_kind kind;
	u64 time_ns;
	u64 offset;		/* in the file, also for an entry */
	u64 bytes;
	u32 entry;
};

/* Why pages that the target loaded were removed. */
struct model_eviction {
	u32 file;
	u32 cause;		/* enum cause */
	const char *task;	/* who did it, or "" where that means nothing */
	u32 pid;
	u64 bytes;
	u32 entry;
};

/* The target's memory at one moment, summed over its processes. */
struct model_memory {
	u64 time_ns;
	u64 file_rss;
	u64 anon_rss;
	u64 shared_rss;
	u64 address_space;
};

/* Bytes a second, fitted to the series by least squares. */
struct model_growth {
	s64 file_rss;
	s64 anon_rss;
	s64 shared_rss;
	s64 address_space;
};

/* A process's mappings of one name, such as "[heap]", that grew.  The fastest come first. */
struct model_region {
	const char *name;
	u32 pid;
	u64 size;		/* at the last look */
	u64 rss;
	s64 size_rate;		/* bytes a second, from the first look to the last */
	s64 rss_rate;
};

/* Another process that had the file mapped when the recording ended. */
struct model_sharer {
	u32 file;
	u32 pid;
	const char *name;
};

struct model_crash {
	u64 time_ns;
	u32 pid;
	u32 tid;
	u32 signal;
	u64 address;
	u32 stack;
	struct model_memory memory;	/* of that process, at that moment */
};

/* Something worth acting on.  There are five at most, the weightiest first. */
struct model_finding {
	const char *kind;	/* a fixed word for programs */
	const char *summary;	/* with its figures */
	const char *advice;	/* what to try */
	u32 file;		/* or NO_ID */
	u32 stack;		/* or NO_ID */
};

struct model_loss {
	const char *cause;	/* a key of the JSON's lost.by_cause */
	u64 count;
	const char *sentence;	/* what was lost, what that affects, the way out */
};

/* A JSON field, or one of "stacks", "functions", "libraries" and "threads", and why. */
struct model_caveat {
	const char *field;
	const char *reason;
};

struct model {
	u32 page_size;
	u32 pid;
	const char *command;
	const char *kernel;
	const char *machine;
	const char *event;	/* what was sampled, or "" */
	enum found found;	/* if it was awaited by name; found_names[] spells it */
	u64 wall_ns;		/* the start, since 1970 */
	u64 duration_ns;
	u64 slice_ns;
	u32 nr_slices;
	enum end_reason end_reason;	/* end_reason_names[] spells it */

	u32 fields;		/* FIELD_BIT()s of those that apply; leave out the others */
	u32 unavailable_fields;	/* those among them that are null, never 0 */
	VECTOR(struct model_caveat) unavailable;
	VECTOR(struct model_caveat) inexact;

	u64 lost_records;
	u64 lost_bytes;		/* loaded, but by an unknown stack and thread */
	VECTOR(struct model_loss) losses;	/* every output shows these; a cut is one */

	u64 other_faults;
	u64 unresolved_faults;

	VECTOR(struct model_file) files;
	VECTOR(struct model_library) libraries;
	VECTOR(struct model_function) functions;
	VECTOR(struct model_stack) stacks;
	VECTOR(struct model_thread) threads;
	VECTOR(struct model_cell) cells;
	VECTOR(struct model_span) spans;
	VECTOR(struct model_eviction) evictions;
	VECTOR(struct model_memory) memory;
	struct model_growth growth;	/* means something if memory has two samples */
	VECTOR(struct model_region) regions;
	VECTOR(struct model_sharer) sharers;
	VECTOR(struct model_crash) crashes;
	VECTOR(struct model_finding) findings;

	struct index strings;
};

extern const char *const cause_names[NR_CAUSES];
extern const char *const found_names[NR_FOUND];
extern const char *const end_reason_names[NR_END_REASONS];

struct model_options {
	u32 nr_slices;		/* how finely to divide the time; 0 for not at all */
	bool spans;		/* keep model.spans */
};

/* Reads a finished recording. */
int model_load(struct model *model, const char *path, const struct model_options *options);
/* With no page-cache events, each file's cached_bytes stands in for what was loaded. */
bool model_is_reduced(const struct model *model);
/* A recording of CPU samples. */
bool model_is_sampled(const struct model *model);
void model_free(struct model *model);

#endif
