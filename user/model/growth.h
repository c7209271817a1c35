/* SPDX-License-Identifier: GPL-2.0 */
/* The target's memory over time: how fast it grows, where, and whose pages stay. */
#ifndef MODEL_GROWTH_H
#define MODEL_GROWTH_H

#include "model/tables.h"

/* The latest first touch of a sampled page. */
struct anon_sample {
	u32 cell;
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

struct process_looks {
	u64 first_ns;
	u64 last_ns;
};

struct growth {
	struct tables *tables;
	u64 series_step_ns;		/* once the series is too long: it keeps a sample for each */
	struct record_memory fullest;	/* when an address space was at its fullest */
	struct index sample_index;
	VECTOR(struct anon_sample) samples;
	struct index region_index;
	VECTOR(struct region_history) regions;
	struct index process_index;
	VECTOR(struct process_looks) processes;
};

struct model_memory growth_sample(const struct tables *tables, const struct record *record);
void growth_put_memory(struct growth *growth, const struct record *record);
/* Takes an event whose time and stack are the model's. */
void growth_put_anon(struct growth *growth, const struct record *anon);
void growth_put_anon_state(struct growth *growth, const struct record_anon_state *state);
void growth_put_region(struct growth *growth, const struct record *record);
void growth_complete(struct growth *growth);
void growth_deinit(struct growth *growth);

/* A member of struct model_memory, by its offset. */
u64 memory_member(const struct model_memory *memory, size_t member);

#endif
