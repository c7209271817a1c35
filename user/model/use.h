/* SPDX-License-Identifier: GPL-2.0 */
/* Whether loaded pages were needed, and which needed pages someone else had loaded. */
#ifndef MODEL_USE_H
#define MODEL_USE_H

#include "model/pages.h"
#include "recording/record.h"

struct builder;

/* A read or write, some of whose pages the target had not loaded when it began. */
struct open_access {
	struct record_event event;	/* none if it has no pages */
	u64 time_ns;
};

struct use {
	u32 doubts;	/* times that any resident page may have been reached unseen */
	VECTOR(struct open_access) accesses;	/* by thread */
};

/* Events are the model's own, and false means that a limit was passed. */
bool use_access(struct builder *builder, const struct record *access);
bool use_fault(struct builder *builder, const struct record *fault, u32 cell);
bool use_reach(struct builder *builder, u32 file, u64 index, u64 end);
void use_before_add(struct builder *builder, const struct record *add);
/* Before the page becomes resident. */
void use_add(struct builder *builder, const struct record *add, u64 index, struct page *page);
/* When a resident page's time is up. */
void use_judge(struct builder *builder, const struct page *page);

void use_complete(struct builder *builder);
void use_deinit(struct use *use);

#endif
