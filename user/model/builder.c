// SPDX-License-Identifier: GPL-2.0
#include "model/builder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "model/findings.h"
#include "model/losses.h"
#include "model/replay.h"

#define LOST "[lost]"

/* Each is beyond what the module can record. */
#define MAX_EVENT_PAGES	(1U << 25)
#define MAX_ORDER	15
#define MAX_AROUND	8192
#define MAX_STACK_DEPTH	(1U << 17)

const char *builder_text(struct builder *builder, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return index_intern(&builder->model->strings, text);
}

static const char *keep(struct builder *builder, const char *text)
{
	return index_intern(&builder->model->strings, text);
}

/* A number that equal texts share, for use in keys. */
static u32 text_number(struct builder *builder, const char *text)
{
	return index_add(&builder->model->strings, text, strlen(text) + 1, NULL);
}

u64 builder_time(const struct builder *builder, u64 time_ns)
{
	return time_ns - min(time_ns, builder->start_ns);
}

static void put_info(struct builder *builder, const struct record *record)
{
	const struct record_info *info = &record->info;
	struct model *model = builder->model;

	builder->start_ns = record->time_ns;
	builder->seen = info->seen;
	model->page_size = info->page_size;
	model->pid = info->pid;
	model->wall_ns = info->wall_ns;
	model->command = keep(builder, info->command);
	model->kernel = keep(builder, info->kernel);
	model->machine = keep(builder, info->machine);
	model->event = keep(builder, info->event ?: "");
	model->nr_slices = max(builder->options.nr_slices, 1);
	model->slice_ns = builder_time(builder, builder->latest_ns) / model->nr_slices + 1;
}

/* A remount, or FAT reading an inode again, gives one file a second id. */
static u32 merge_file(struct builder *builder, const struct record_file *file)
{
	bool stable = !(file->flags & FILE_UNSTABLE_INODE);
	const u64 key[] = {
		text_number(builder, file->path), file->major, file->minor, file->subvolume,
		stable ? file->inode : 0, stable ? file->generation : 0,
	};

	return index_add(&builder->file_index, key, sizeof(key), NULL);
}

static bool put_file(struct builder *builder, const struct record_file *file)
{
	struct source_file *source;
	struct model_file *row;

	if (file->id >= RECORD_MAX_FILES || file->kind >= NR_FILE_KINDS)
		return false;
	source = vector_at(&builder->source_files, file->id);
	if (!source->known)
		source->file = merge_file(builder, file);
	source->known = true;

	row = vector_at(&builder->model->files, source->file);
	row->path = keep(builder, file->path);
	row->kind = file->kind;
	row->flags = file->flags | (row->flags & FILE_UNSEEN_IO);
	row->major = file->major;
	row->minor = file->minor;
	row->inode = file->inode;
	row->size = max(row->size, file->size);
	return true;
}

static struct source_file *source_file(struct builder *builder, u32 id)
{
	if (id >= builder->source_files.count || !builder->source_files.items[id].known)
		return NULL;
	return &builder->source_files.items[id];
}

static bool put_counters(struct builder *builder, const struct record_counters *counters)
{
	struct source_file *source = source_file(builder, counters->file);

	if (source)
		source->counters = *counters;
	return source;
}

static u32 add_thread(struct builder *builder, u32 pid, u32 tid, const char *name)
{
	*vector_push(&builder->model->threads) = (struct model_thread){ name, pid, tid };
	return builder->model->threads.count - 1;
}

static u32 find_thread(struct builder *builder, u32 pid, u32 tid, bool first)
{
	bool added;
	u32 number = index_add(&builder->tid_index, &tid, sizeof(tid), &added);
	u32 *thread = vector_at(&builder->tid_threads, number);

	if (added || first || builder->model->threads.items[*thread].pid != pid)
		*thread = add_thread(builder, pid, tid, "[unnamed]");
	return *thread;
}

u32 builder_thread(struct builder *builder, u32 pid, u32 tid)
{
	return find_thread(builder, pid, tid, false);
}

static void put_thread(struct builder *builder, const struct record_thread *thread)
{
	u32 id = find_thread(builder, thread->pid, thread->tid, thread->flags & THREAD_FIRST);

	builder->model->threads.items[id].name = keep(builder, thread->name);
}

static void put_library(struct builder *builder, const struct record_library *library)
{
	AUTO_FREE char *build_id = xcalloc(library->build_id.size + 1, 2);

	for (size_t i = 0; i < library->build_id.size; i++)
		snprintf(build_id + 2 * i, 3, "%02x", library->build_id.data[i]);
	*vector_push(&builder->model->libraries) = (struct model_library){
		.path = keep(builder, library->path),
		.build_id = keep(builder, build_id),
	};
}

static u32 function_of(struct builder *builder, const struct record_frame *frame)
{
	const u32 key[] = {
		text_number(builder, frame->name), text_number(builder, frame->reason),
		frame->library, frame->kind,
	};
	bool added;
	u32 id = index_add(&builder->function_index, key, sizeof(key), &added);

	if (added)
		*vector_push(&builder->model->functions) = (struct model_function){
			.name = keep(builder, frame->name),
			.kind = frame->kind,
			.library = frame->library ? frame->library - 1 : NO_ID,
			.address = frame->address,
			.reason = keep(builder, frame->reason),
		};
	return id;
}

static bool put_frame(struct builder *builder, const struct record_frame *frame)
{
	if (frame->kind >= NR_FRAME_KINDS || frame->library > builder->model->libraries.count)
		return false;
	*vector_push(&builder->frames) = function_of(builder, frame);
	return true;
}

static u32 stack_of(struct builder *builder, u32 parent, u32 function)
{
	struct model_stack stack = { parent, function, function, 1 };
	const u32 key[] = { parent, function };
	bool added;
	u32 id = index_add(&builder->stack_index, key, sizeof(key), &added);

	if (!added)
		return id;
	if (parent != NO_ID) {
		stack.root = builder->model->stacks.items[parent].root;
		stack.depth += builder->model->stacks.items[parent].depth;
	}
	*vector_push(&builder->model->stacks) = stack;
	return id;
}

static bool put_stack(struct builder *builder, const struct record_stack *stack)
{
	u32 id;

	if (stack->parent > builder->stacks.count || !stack->frame ||
	    stack->frame > builder->frames.count)
		return false;
	id = stack_of(builder, stack->parent ? builder->stacks.items[stack->parent - 1] : NO_ID,
		      builder->frames.items[stack->frame - 1]);
	*vector_push(&builder->stacks) = id;
	return builder->model->stacks.items[id].depth <= MAX_STACK_DEPTH;
}

static u32 lost_stack(struct builder *builder)
{
	const struct record_frame frame = { .kind = FRAME_LOST, .name = LOST, .reason = "" };

	return stack_of(builder, NO_ID, function_of(builder, &frame));
}

static u32 builder_cell(struct builder *builder, const struct model_cell *key)
{
	const u32 words[] = { key->file, key->thread, key->stack, key->slice, key->cause, key->entry };
	bool added;
	u32 id = index_add(&builder->cell_index, words, sizeof(words), &added);

	if (added)
		*vector_push(&builder->model->cells) = *key;
	return id;
}

u32 builder_event_cell(struct builder *builder, const struct record *event)
{
	const struct model *model = builder->model;

	return builder_cell(builder, &(struct model_cell){
		.file = event->event.file,
		.thread = builder_thread(builder, event->event.pid, event->event.tid),
		.stack = event->event.stack,
		.slice = min(event->time_ns / model->slice_ns, model->nr_slices - 1),
		.cause = event->event.cause,
		.entry = entries_find(builder, event->event.file, event->event.index, NULL),
	});
}

u64 *builder_values(struct builder *builder, u32 cell)
{
	return builder->model->cells.items[cell].values;
}

void builder_span(struct builder *builder, enum span_kind kind, const struct record *event, u64 index,
		  u64 pages)
{
	struct model *model = builder->model;
	struct model_span span = {
		.file = event->event.file,
		.kind = kind,
		.time_ns = event->time_ns,
		.offset = index * model->page_size,
		.bytes = pages * model->page_size,
		.entry = entries_find(builder, event->event.file, index, NULL),
	};
	struct model_span *last;

	if (!builder->options.spans)
		return;
	last = model->spans.count ? &model->spans.items[model->spans.count - 1] : NULL;
	if (last && last->file == span.file && last->kind == kind && last->time_ns == span.time_ns &&
	    last->offset + last->bytes == span.offset && last->entry == span.entry)
		last->bytes += span.bytes;
	else
		*vector_push(&model->spans) = span;
}

u32 builder_lost_cell(struct builder *builder, u32 file)
{
	if (builder->lost_thread == NO_ID)
		builder->lost_thread = add_thread(builder, 0, 0, LOST);
	return builder_cell(builder, &(struct model_cell){
		.file = file,
		.thread = builder->lost_thread,
		.stack = lost_stack(builder),
	});
}

static bool put_event(struct builder *builder, const struct record *record)
{
	const struct record_event *in = &record->event;
	const struct source_file *source = source_file(builder, in->file);
	struct record event = *record;

	if (in->stack > builder->stacks.count || in->pages > MAX_EVENT_PAGES || in->order > MAX_ORDER ||
	    in->around_before > MAX_AROUND || in->around_after > MAX_AROUND)
		return false;
	event.event.file = NO_ID;
	if (record_is_file_event(record->type)) {
		if (!source || in->index > UINT64_MAX / 2 / builder->model->page_size)
			return false;
		event.event.file = source->file;
	}
	event.time_ns = builder_time(builder, record->time_ns);
	if (in->cause >= NR_CAUSES)
		event.event.cause = CAUSE_OTHER;
	if (in->stack)
		event.event.stack = builder->stacks.items[in->stack - 1];
	else
		event.event.stack = record->type == RECORD_DELETE ? NO_ID : lost_stack(builder);
	return replay_event(builder, &event);
}

static bool put_sharer(struct builder *builder, const struct record_sharer *sharer)
{
	const struct source_file *source = source_file(builder, sharer->file);

	if (source)
		*vector_push(&builder->model->sharers) =
			(struct model_sharer){ source->file, sharer->pid, keep(builder, sharer->name) };
	return source;
}

static bool put_entry(struct builder *builder, const struct record_entry *entry)
{
	const struct source_file *source = source_file(builder, entry->file);

	return source && entries_put(builder, source->file, entry);
}

static bool put_record(struct builder *builder, const struct record *record)
{
	struct model *model = builder->model;

	if ((record->type == RECORD_INFO) != !model->page_size)
		return false;
	if (record->type == RECORD_INFO)
		put_info(builder, record);
	model->duration_ns = max(model->duration_ns, builder_time(builder, record->time_ns));

	switch (record->type) {
	case RECORD_END:
		model->end_reason = record->end.reason < NR_END_REASONS ? record->end.reason :
									  END_INTERRUPTED;
		builder->end_flags = record->end.flags;
		return true;
	case RECORD_TARGET:
		model->pid = record->target.pid;
		model->found = record->target.found < NR_FOUND ? record->target.found : FOUND_LATE;
		return true;
	case RECORD_FILE:
		return put_file(builder, &record->file);
	case RECORD_COUNTERS:
		return put_counters(builder, &record->counters);
	case RECORD_TOTALS:
		builder->totals = record->totals;
		return true;
	case RECORD_THREAD:
		put_thread(builder, &record->thread);
		return true;
	case RECORD_LIBRARY:
		put_library(builder, &record->library);
		return true;
	case RECORD_FRAME:
		return put_frame(builder, &record->frame);
	case RECORD_STACK:
		return put_stack(builder, &record->stack);
	case RECORD_ENTRY:
		return put_entry(builder, &record->entry);
	case RECORD_SHARER:
		return put_sharer(builder, &record->sharer);
	case RECORD_MEMORY:
		if (record->memory.flags & MEMORY_AT_SIGNAL)
			crashes_put_memory(builder, record);
		growth_put_memory(builder, record);
		return true;
	case RECORD_ANON_STATE:
		growth_put_anon_state(builder, &record->anon_state);
		return true;
	case RECORD_REGION:
		growth_put_region(builder, record);
		return true;
	default:
		return !record_is_event(record->type) || put_event(builder, record);
	}
}

static int put(struct record_sink *sink, const struct record *record)
{
	struct builder *builder = container_of(sink, struct builder, sink);

	if (put_record(builder, record))
		return 0;
	return fail("%s has a record of type %u that is senseless or past pagetrail's limits: record it again",
		    builder->name, record->type);
}

void builder_init(struct builder *builder, struct model *model, const char *name)
{
	*model = (struct model){ .end_reason = END_CUT };
	*builder = (struct builder){
		.sink.put = put,
		.model = model,
		.name = name,
		.lost_thread = NO_ID,
	};
}

void builder_complete(struct builder *builder)
{
	entries_complete(builder);
	use_complete(builder);
	growth_complete(builder);
	losses_settle(builder);
	findings_draw(builder);
}

void builder_deinit(struct builder *builder)
{
	vector_free(&builder->source_files);
	vector_free(&builder->frames);
	vector_free(&builder->stacks);
	vector_free(&builder->tid_threads);
	index_free(&builder->file_index);
	index_free(&builder->function_index);
	index_free(&builder->stack_index);
	index_free(&builder->cell_index);
	index_free(&builder->eviction_index);
	index_free(&builder->tid_index);
	entries_deinit(builder);
	page_map_free(&builder->pages);
	use_deinit(&builder->use);
	growth_deinit(&builder->growth);
	crashes_deinit(&builder->crashes);
}
