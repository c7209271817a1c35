// SPDX-License-Identifier: GPL-2.0
/* From the module's records to the recording's, which every source shares. */
#include "source/module/translate.h"

#include <string.h>

#include "base/arguments.h"
#include "base/cursor.h"

/* Flags and enumerations that pass through as they are. */
#define SAME(name) _Static_assert((int)(name) == (int)PAGETRAIL_##name, #name)
SAME(THREAD_FIRST);
SAME(PROCESS_FIRST);
SAME(MAPPING_FIRST);
SAME(MAPPING_ANONYMOUS);
SAME(MAPPING_VDSO);
SAME(MAPPING_LATE);
SAME(ABI_X86_64);
SAME(ABI_I386);
SAME(ABI_ARM64);
SAME(ABI_ARM);
SAME(STACK_BLOCK);
SAME(STACK_CLIPPED);
SAME(STACK_HOLES);
SAME(STACK_IN_SYSCALL);
SAME(CAUSE_OTHER);
SAME(CAUSE_FAULT);
SAME(CAUSE_READ);
SAME(CAUSE_WRITE);
SAME(CAUSE_ADVICE);
SAME(CAUSE_EXEC);
SAME(CAUSE_READAHEAD);
SAME(CAUSE_KSWAPD);
SAME(CAUSE_RECLAIM);
SAME(CAUSE_DROP_CACHES);
SAME(CAUSE_TRUNCATE);
SAME(CAUSE_PAST_END);
SAME(EVENT_USER_STACK);
SAME(EVENT_IN_EXEC);
SAME(EVENT_MAJOR);
SAME(EVENT_POPULATED);
SAME(EVENT_HEAP);
SAME(EVENT_FATAL);
SAME(EVENT_FROM_FAULT);
SAME(EVENT_IN_HANDLER);
SAME(EVENT_OUT_OF_MEMORY);
SAME(MEMORY_AT_SIGNAL);
SAME(FOUND_NOT);
SAME(FOUND_RUNNING);
SAME(FOUND_AT_FORK);
SAME(FOUND_AT_EXEC);
SAME(FOUND_AT_RENAME);
SAME(FOUND_LATE);
_Static_assert(EVENT_CANDIDATE_SHIFT == PAGETRAIL_CANDIDATE_SHIFT, "CANDIDATE_SHIFT");

u32 translate_features(const struct pagetrail_info *info)
{
	static const u32 pairs[][2] = {
		{ PAGETRAIL_FEATURE_PAGE_CACHE, SEEN_PAGE_CACHE },
		{ PAGETRAIL_FEATURE_FAULTS, SEEN_FAULTS },
		{ PAGETRAIL_FEATURE_FAULT_WAIT, SEEN_FAULT_WAIT },
		{ PAGETRAIL_FEATURE_KERNEL_STACKS, SEEN_KERNEL_STACKS },
		{ PAGETRAIL_FEATURE_KERNEL_NAMES, SEEN_KERNEL_NAMES },
		{ PAGETRAIL_FEATURE_ACCESSES, SEEN_ACCESSES },
		{ PAGETRAIL_FEATURE_ENDS, SEEN_ENDS | SEEN_LOST_USES },
		{ PAGETRAIL_FEATURE_UNMAPS, SEEN_UNMAPS },
		{ PAGETRAIL_FEATURE_READ_WAIT, SEEN_READ_WAIT },
	};
	u32 seen = info->anon_interval ? SEEN_ANON : 0;

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (info->features & pairs[i][0])
			seen |= pairs[i][1];
	return seen;
}

/* Each ring numbers its kernel stacks by itself. */
static u32 kernel_slot(u32 ring, u32 slot)
{
	return slot ? ring * PAGETRAIL_KERNEL_SLOTS + slot : 0;
}

struct source {
	const void *record;
	u32 ring;
	struct cursor rest;	/* what follows the record's fixed part */
};

static struct bytes take(struct source *source, u64 size)
{
	return (struct bytes){ cursor_take(&source->rest, size), size };
}

static bool translate_thread(struct source *source, struct record *out)
{
	const struct pagetrail_thread *in = source->record;

	out->thread = (struct record_thread){
		.pid = in->header.pid,
		.tid = in->header.tid,
		.flags = in->header.flags,
		.name = in->comm,
	};
	return memchr(in->comm, '\0', sizeof(in->comm));
}

static bool translate_mapping(struct source *source, struct record *out)
{
	const struct pagetrail_mapping *in = source->record;

	out->mapping = (struct record_mapping){
		.pid = in->header.pid,
		.flags = in->header.flags,
		.file = in->file,
		.start = in->start,
		.end = in->end,
		.offset = in->offset,
	};
	return true;
}

static bool translate_user_stack(struct source *source, struct record *out)
{
	const struct pagetrail_user_stack *in = source->record;
	struct record_user_stack *stack = &out->user_stack;

	*stack = (struct record_user_stack){
		.pid = in->header.pid,
		.tid = in->header.tid,
		.flags = in->header.flags,
		.abi = in->abi,
		.slot = source->ring,
		.nr_blocks = in->nr_blocks,
		.base = in->base,
	};
	stack->registers = take(source, in->nr_registers * sizeof(u64));
	stack->changed = take(source, DIV_ROUND_UP((u64)in->nr_blocks, 64) * sizeof(u64));
	stack->blocks = take(source, cursor_left(&source->rest));
	return true;
}

static bool translate_kernel_stack(struct source *source, struct record *out)
{
	const struct pagetrail_kernel_stack *in = source->record;

	out->kernel_stack = (struct record_kernel_stack){
		.slot = kernel_slot(source->ring, in->slot),
		.flags = in->header.flags & PAGETRAIL_KERNEL_STACK_CLIPPED ? STACK_CLIPPED : 0,
		.frames = take(source, (u64)in->nr_frames * sizeof(u64)),
	};
	return true;
}

static inline bool translate_event(struct source *source, struct record *out)
{
	const struct pagetrail_event *in = source->record;

	out->event = (struct record_event){
		.pid = in->header.pid,
		.tid = in->header.tid,
		.flags = in->header.flags,
		.cause = in->cause,
		.stack = kernel_slot(source->ring, in->kernel_stack),
		.file = in->file,
		.pages = in->pages,
		.index = in->index,
		.value = in->wait_ns,
		.order = in->order,
		.around_before = in->around_before,
		.around_after = in->around_after,
	};
	return true;
}

static bool translate_exit(struct source *source, struct record *out)
{
	translate_event(source, out);
	out->event.value = out->event.index;
	out->event.index = 0;
	return true;
}

static bool translate_unmap(struct source *source, struct record *out)
{
	translate_event(source, out);
	out->event.value = out->event.pages;
	out->event.pages = 0;
	return true;
}

static bool translate_signal(struct source *source, struct record *out)
{
	const struct pagetrail_signal *in = source->record;

	out->event = (struct record_event){
		.pid = in->header.pid,
		.tid = in->header.tid,
		.flags = in->header.flags,
		.index = in->address,
		.value = in->signal,
	};
	return true;
}

static bool translate_memory(struct source *source, struct record *out)
{
	const struct pagetrail_memory *in = source->record;

	out->memory = (struct record_memory){
		.flags = in->header.flags,
		.pid = in->header.pid,
		.fullest = in->fullest,
		.limit = in->limit,
		.file_rss = in->file_rss,
		.anon_rss = in->anon_rss,
		.shared_rss = in->shared_rss,
		.address_space = in->address_space,
	};
	return true;
}

#define TRANSLATION(type, layout) \
	[PAGETRAIL_RECORD_##type] = { RECORD_##type, sizeof(struct pagetrail_##layout), \
				      translate_##layout }

static const struct {
	enum record_type type;
	size_t size;
	bool (*translate)(struct source *source, struct record *out);
} translations[] = {
	TRANSLATION(THREAD, thread),
	TRANSLATION(MAPPING, mapping),
	TRANSLATION(USER_STACK, user_stack),
	TRANSLATION(KERNEL_STACK, kernel_stack),
	TRANSLATION(ADD, event),
	TRANSLATION(DELETE, event),
	TRANSLATION(FAULT, event),
	TRANSLATION(ACCESS, event),
	TRANSLATION(POPULATE, event),
	TRANSLATION(UNRESOLVED, event),
	TRANSLATION(ANON, event),
	TRANSLATION(SIGNAL, signal),
	TRANSLATION(MEMORY, memory),
	TRANSLATION(ACCESS_END, event),
	TRANSLATION(READ_WAIT, event),
	TRANSLATION(INITIAL_DELETE, event),
	TRANSLATION(TOUCHED, event),
	[PAGETRAIL_RECORD_EXIT] = { RECORD_EXIT, sizeof(struct pagetrail_event), translate_exit },
	[PAGETRAIL_RECORD_UNMAP] = { RECORD_UNMAP, sizeof(struct pagetrail_event), translate_unmap },
};

static NOINLINE bool translate_any(const struct pagetrail_record *in, u32 ring, struct record *out)
{
	struct source source = { in, ring, cursor_over(in, in->size) };

	if (in->type >= ARRAY_SIZE(translations) || !translations[in->type].translate ||
	    !cursor_take(&source.rest, translations[in->type].size))
		return false;
	out->type = translations[in->type].type;
	out->time_ns = in->time_ns;
	return translations[in->type].translate(&source, out) && !source.rest.failed;
}

bool translate_record(const struct pagetrail_record *in, u32 ring, struct record *out)
{
	/* Most records are events, which need no cursor. */
	if (in->type >= ARRAY_SIZE(translations) || translations[in->type].translate != translate_event ||
	    in->size < sizeof(struct pagetrail_event))
		return translate_any(in, ring, out);
	out->type = translations[in->type].type;
	out->time_ns = in->time_ns;
	return translate_event(&(struct source){ .record = in, .ring = ring }, out);
}

char *translate_process(const struct pagetrail_record *header, struct record *out)
{
	const struct pagetrail_process *in = (const void *)header;
	char *command;

	if (header->size < sizeof(*in) || in->command_size > header->size - sizeof(*in) ||
	    !memchr(in->comm, '\0', sizeof(in->comm)))
		return NULL;
	command = describe_argument_block(in->command, in->command_size);
	*out = (struct record){
		.type = RECORD_PROCESS,
		.time_ns = header->time_ns,
		.process = { header->pid, in->parent, header->flags, in->comm, command },
	};
	return command;
}
