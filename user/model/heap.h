/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Estimates a heap from its samples.  A block that had the chance p of being sampled
 * stands for 1 / p blocks, which makes every sum an estimate with no bias.
 */
#ifndef MODEL_HEAP_H
#define MODEL_HEAP_H

#include "model/tables.h"

#define HEAP_STEPS 32

/* What one program allocated with one stack. */
struct heap_site {
	u32 program;
	u32 stack;
	double allocated;
	double live_blocks;
	double variance;		/* of its live bytes */
	double peak_variance;
	float changes[HEAP_STEPS];	/* of its live bytes, in each of the program's steps */
};

struct heap_program {
	u32 pid;
	u64 start_ns;
	u64 end_ns;			/* 0 if it outlived the recording */
	u64 step_ns;			/* doubles when the steps run out */
	double allocated[HEAP_STEPS];
	void *blocks;			/* the live ones, as a tree for tsearch() */
	VECTOR(u32) sites;
};

/* The failed allocations of one process. */
struct heap_failure {
	u32 pid;
	u64 count;
	u64 time_ns;			/* these three are of the latest */
	u64 size;
	u32 stack;
};

/* Set @tables, and zero the rest. */
struct heap {
	struct tables *tables;
	struct record_heap_totals totals;
	struct index program_index;
	VECTOR(struct heap_program) programs;
	struct index site_index;
	VECTOR(struct heap_site) sites;
	struct index failure_index;
	VECTOR(struct heap_failure) failures;
	double fraction;		/* of a block, that rounding has left over */
	struct model_heap *point;	/* of the record that is being put */
	u32 nr_halvings;		/* of model.heap */
};

/* The chance that a block is sampled. */
double heap_chance(u64 size, u64 interval);

/* False means that the record makes no sense. */
bool heap_put(struct heap *heap, const struct record *record);
/* Sums up model.heap. */
void heap_complete(struct heap *heap);
void heap_deinit(struct heap *heap);

#endif
