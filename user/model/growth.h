/* SPDX-License-Identifier: GPL-2.0 */
/* The target's memory over time: how fast it grows, where, and whose pages stay. */
#ifndef MODEL_GROWTH_H
#define MODEL_GROWTH_H

#include "base/units.h"
#include "model/tables.h"

/* A process that ends about when the recording does keeps its pages in the report. */
#define ANON_KEPT_AFTER_EXIT_NS (2 * NSEC_PER_SEC)

/* The latest first touch of a sampled page. */
struct anon_sample {
	u32 cell;		/* that it counts for while it is resident */
	u32 process;
	u64 index;
	bool resident;
	bool in_heap;
	u64 bytes;
	u64 time_ns;
};

struct region_history {
	struct model_region region;
	u32 process;
	u64 first_size;
	u64 first_rss;
};

struct page_range {
	u64 index;
	u64 end;
};

struct growth_process {
	u64 first_look_ns;	/* at its mappings */
	u64 last_look_ns;
	bool looked_at;
	bool exited;
	u64 exit_ns;
	VECTOR(struct page_range) heaps;
};

struct growth {
	struct tables *tables;
	u64 series_step_ns;		/* once the series is too long: it keeps a sample for each */
	struct record_memory fullest;	/* when an address space was at its fullest */
	struct index sample_index;
	VECTOR(struct anon_sample) samples;
	struct index region_index;
	VECTOR(struct region_history) regions;
	VECTOR(struct growth_process) processes;
	struct index pid_index;
	VECTOR(u32) pid_processes;	/* the latest holder of each pid */
};

struct model_memory growth_sample(const struct tables *tables, const struct record *record);
void growth_put_memory(struct growth *growth, const struct record *record);
/* These take an event whose time and stack are the model's. */
void growth_put_anon(struct growth *growth, const struct record *anon);
void growth_put_unmap(struct growth *growth, const struct record_event *unmap);
void growth_put_exit(struct growth *growth, const struct record *exit);
void growth_put_anon_state(struct growth *growth, const struct record_anon_state *state);
void growth_put_region(struct growth *growth, const struct record *record);
void growth_complete(struct growth *growth);
void growth_deinit(struct growth *growth);

/* A member of struct model_memory, by its offset. */
u64 memory_member(const struct model_memory *memory, size_t member);

#endif
