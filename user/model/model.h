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
#include "model/sums.h"
#include "recording/record.h"

/*
 * One for each file, also those with no figure, such as a library that was only
 * mapped.  An entry of an archive is a file too, with the path "app.apk!/name".  Its
 * figures are the archive's, and name it as their @entry; as it comes after its
 * archive, an @entry of 0 is none.
 */
struct model_file {
	const char *path;
	u32 major;
	u32 minor;
	u64 instance;		/* tells apart the files that had the same path on that device */
	u64 inode;
	u64 size;
	union {
		u64 mtime_ns;	/* 0 if unknown */
		u64 offset;	/* of an entry, in its archive */
	};
	u64 cached_bytes;	/* at its latest event, whoever loaded them */
	const char *entry_name;	/* NULL unless it is an entry... */
	u32 archive;		/* ...of this file */
	u16 kind;		/* enum file_kind */
	u16 flags;		/* FILE_* */
	u32 first_loader;	/* a process, plus one; or 0 */
	u32 inexact_fields;	/* FIELD_BIT()s that lost or unseen events made inexact here... */
	const char *inexact_reason;	/* ...and why; NULL if there are none */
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
	u64 address;		/* of the first frame seen... */
	const char *source;	/* ...its file, or "" */
	u32 line;
	const char *reason;	/* for FRAME_TRUNCATED; else "" */
};

/* A node of the call tree: the root first, user functions before the kernel's. */
struct model_stack {
	u32 parent;		/* a lower id, or NO_ID */
	u32 function;
	u32 root;		/* the outermost function */
	u32 depth;		/* 1 for a root */
};

/* One that stands for several, or for none as "[lost]" does, has the pid 0. */
struct model_process {
	const char *name;	/* its last */
	const char *command;	/* likewise; NULL if it is unknown */
	u32 pid;
	u32 parent;		/* a pid, or NO_ID if it is unknown */
};

/* Likewise, such a thread has the tid 0. */
struct model_thread {
	const char *name;	/* its last */
	u32 pid;
	u32 tid;
	u32 process;
	u32 namesake;		/* in a diff: the first thread with its name, in any process, plus one */
};

/*
 * What became of a page (used, resident...) is in the cell of the load that brought it.
 * So is its eviction, but for the slice, which is the eviction's own.
 */
struct model_cell {
	u32 file;		/* NO_ID for anonymous memory and CPU samples */
	u32 thread;
	u32 stack;
	u32 slice;		/* the time over model.slice_ns */
	u32 cause;		/* enum cause: of the load; cause_names[] spells it */
	u32 entry;
	struct field_sums sums;	/* only for the cell_*() functions below */
};

/*
 * A part of a file, and what became of the loads of its pages.  A page that was
 * loaded twice counts twice, so a file's ranges sum to its figures, less its [lost]
 * cell.  In a range whose pages differ, the place of each kind is not known.
 */
struct model_range {
	u32 file;
	u32 entry;
	u32 stack;		/* of the first load */
	u32 thread;		/* likewise */
	bool merged;		/* other stacks or threads loaded some of it */
	u64 offset;		/* in the file, also for an entry */
	u64 size;
	u64 load_ns;		/* the first load */
	u64 use_ns;		/* the first use, or NEVER */
	u64 evict_ns;		/* the first eviction, or NEVER */
	u64 loaded;		/* bytes; for a regular file, the sum of the next three */
	u64 used;
	u64 maybe_used;
	u64 unused;
	u64 evicted;
};

#define NEVER UINT64_MAX

/* A section or a function of an ELF file, by its place in that file or in its archive. */
struct model_section {
	u32 file;
	const char *name;
	u64 offset;
	u64 size;
};

/* The bytes of a file that came and went in one step of time. */
struct model_change {
	u32 file;
	u32 entry;
	u32 step;		/* the time over model.step_ns */
	u64 loaded;
	u64 evicted;
};

/* Why pages were removed that the target loaded, or had in the cache at the start. */
struct model_eviction {
	u32 file;
	u32 cause;		/* enum cause */
	const char *task;	/* who did it, or "" where that means nothing */
	u32 pid;
	u64 bytes;
	u32 entry;
	u32 thread;		/* with slices: of the load, if it is known; else NO_ID */
	u32 slice;		/* of the eviction */
};

/* The target's memory at one moment, summed over its processes. */
struct model_memory {
	u64 time_ns;
	u64 file_rss;
	u64 anon_rss;
	u64 shared_rss;
	u64 address_space;
};

struct model_pressure {
	u64 time_ns;
	struct record_pressure figures;
};

/* The heap of all processes, by the end of one step of time. */
struct model_heap {
	u64 time_ns;
	u64 live;
	u64 allocated;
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

enum death {
	DEATH_FAULT,
	DEATH_ABORT,
	DEATH_OUT_OF_MEMORY,
	DEATH_SIGNAL,		/* any other */
	NR_DEATHS
};

/* A process of the target that a signal killed. */
struct model_crash {
	u64 time_ns;
	u32 pid;
	u32 tid;
	enum death kind;	/* death_names[] spells it */
	u32 signal;
	u64 address;		/* only for DEATH_FAULT */
	u32 stack;		/* or NO_ID: then the thread and the memory are unknown too */
	struct model_memory memory;	/* of that process, at that moment */
};

/* Something worth acting on.  There are five at most, the most important first. */
struct model_finding {
	const char *kind;	/* a fixed word for programs */
	const char *summary;	/* with its figures */
	const char *advice;	/* what to try */
	u32 file;		/* or NO_ID */
	u32 stack;		/* or NO_ID */
	const struct record_consumer *rival;	/* the process that took the memory, or NULL */
	u64 gain_bytes;		/* the most that the advice can save, or 0 if that is unknown */
	u64 gain_ns;		/* likewise */
	double share;		/* that gain, of all that was loaded or of the start's time */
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

/* What may be missing from one field, in any file and under any stack. */
struct model_gap {
	u64 less;		/* the true figure may be this much lower... */
	u64 more;		/* ...or higher; either can be UNBOUNDED */
	const char *reason;	/* NULL if both are 0 */
};

#define UNBOUNDED UINT64_MAX

/* The open recording behind model/events.h. */
struct event_source {
	void (*close)(struct event_source *source);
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
	u64 begin_ns;		/* the target's first event... */
	u64 finish_ns;		/* ...and its last */
	u64 main_wait_ns;	/* of the thread @pid: its major faults and its read-wait */
	u64 slice_ns;
	u32 nr_slices;		/* fewer than asked for, if the cells would be too many */
	u64 step_ns;
	u32 nr_steps;		/* likewise for the changes */
	enum end_reason end_reason;	/* end_reason_names[] spells it */
	bool has_exit_status;	/* the process @pid ended while it was recorded... */
	u32 exit_status;	/* ...with this wait status, as Linux encodes it */
	VECTOR(struct record_condition) conditions;	/* the latest of each kind and device */

	u32 fields;		/* FIELD_BIT()s of those that apply; leave out the others */
	u32 unavailable_fields;	/* those among them that are null, never 0 */
	VECTOR(struct model_caveat) unavailable;
	VECTOR(struct model_caveat) inexact;
	struct model_gap gaps[NR_FIELDS];	/* for model_bounds() */

	u64 lost_records;
	u64 lost_bytes;		/* loaded, but by an unknown stack and thread */
	VECTOR(struct model_loss) losses;	/* every output shows these; a cut is one */

	u64 other_faults;
	u64 unresolved_faults;

	VECTOR(struct model_file) files;
	VECTOR(struct model_library) libraries;
	VECTOR(struct model_function) functions;
	VECTOR(struct model_stack) stacks;
	VECTOR(struct model_process) processes;
	VECTOR(struct model_thread) threads;
	VECTOR(struct model_cell) cells;
	VECTOR(struct model_range) ranges;	/* by file, then offset; an entry's do not overlap */
	/*
	 * These come with ranges, by file: the sections then by offset, and the functions with
	 * the largest first.  Only the ranges tell whether such a function is really unused.
	 */
	VECTOR(struct model_section) sections, large_functions;
	VECTOR(struct model_change) changes;	/* by step */
	VECTOR(struct model_eviction) evictions, initial_evictions;
	VECTOR(struct model_pressure) pressure;
	u32 tightest;		/* the one of those with the least room... */
	VECTOR(struct record_consumer) consumers;	/* ...and who had the memory then */
	VECTOR(struct model_memory) memory;
	VECTOR(struct model_heap) heap;
	struct model_growth growth;	/* means something if memory has two samples */
	VECTOR(struct model_region) regions;
	VECTOR(struct model_sharer) sharers;
	VECTOR(struct model_crash) crashes;
	VECTOR(struct model_finding) findings;

	struct index strings;
	struct event_source *events;	/* or NULL */
};

extern const char *const cause_names[NR_CAUSES];
extern const char *const death_names[NR_DEATHS];
extern const char *const found_names[NR_FOUND];
extern const char *const end_reason_names[NR_END_REASONS];

/* How stacks are shown. */
struct frame_options {
	bool lines;		/* a function for each line of the source */
	bool art_frames;	/* keep ART's trampolines */
};

struct model_options {
	struct frame_options frames;
	u32 nr_slices;		/* how finely to divide the time; 0 for not at all */
	u32 nr_steps;		/* the same for model.changes; 0 for none */
	u32 max_ranges;		/* about how many; 0 for none, EXACT_RANGES for no limit */
	bool ranges_by_load;	/* where they are fine enough, one for each load of a page */
	bool evictions_by_loader;	/* as with slices, each has the thread that loaded the pages */
	bool events;		/* keep the recording open for model_stream_events() */
};

#define EXACT_RANGES UINT32_MAX

u64 cell_value(const struct model_cell *cell, enum field field);
u64 cell_weight(const struct model_cell *cell, const struct metric *metric);
/* Adds all its figures to @sum. */
void cell_sum(const struct model_cell *cell, u64 sum[NR_FIELDS]);
/* To take away, add the negative. */
void cell_add(struct model_cell *cell, enum field field, u64 amount);
/* Whether its stack is [lost], so that its figures may belong to any other stack. */
bool cell_is_lost(const struct model *model, const struct model_cell *cell);

static inline u32 cell_process(const struct model *model, const struct model_cell *cell)
{
	return model->threads.items[cell->thread].process;
}

/* For those who fill it: text that lives as long as the model, and a file's inexact fields. */
const char *model_keep(struct model *model, const char *text);
const char *model_text(struct model *model, const char *format, ...) PRINTF_LIKE(2, 3);
void model_mark_file(struct model *model, u32 file, u32 inexact_fields, const char *reason);

/* Reads a finished recording. */
int model_load(struct model *model, const char *path, const struct model_options *options);
/* With no page-cache events, each file's cached_bytes stands in for what was loaded. */
bool model_is_reduced(const struct model *model);
/* Its target is every task, or a cgroup. */
bool model_is_wide(const struct model *model);
/* A recording of CPU samples. */
bool model_is_sampled(const struct model *model);
/* Of the CPU or of the heap: nobody asked for the page cache. */
bool model_has_only_samples(const struct model *model);
void model_free(struct model *model);

#endif
