// SPDX-License-Identifier: GPL-2.0
#include "model/tables.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "model/art_frames.h"

#define LOST		"[lost]"
#define INITIAL		"[cached at start]"
/* Beside the function of a frame: it is left out of stacks, unless it is their root. */
#define HIDDEN		(1U << 31)
#define MAX_THREADS	16384

/* Each is beyond what the module can record. */
#define MAX_EVENT_PAGES	(1U << 25)
#define MAX_ORDER	15
#define MAX_AROUND	8192
#define MAX_STACK_DEPTH	(1U << 17)

/* A number that equal texts share, for use in keys. */
static u32 text_number(struct tables *tables, const char *text)
{
	return index_add(&tables->model->strings, text, strlen(text) + 1, NULL);
}

/* A remount, or FAT reading an inode again, gives one file a second id. */
static u32 merge_file(struct tables *tables, const struct record_file *file)
{
	const u64 numbers[] = { file->inode, file->generation, file->subvolume };
	const struct model_file row = {
		.path = model_keep(tables->model, file->path),
		.major = file->major,
		.minor = file->minor,
		.instance = file->flags & FILE_UNSTABLE_INODE ? 0 : hash_bytes(numbers, sizeof(numbers)),
	};

	return lookup_add(&tables->file_lookup, &tables->model->files, &row,
			  offsetof(struct model_file, inode));
}

bool tables_put_file(struct tables *tables, const struct record_file *file)
{
	struct model_file *row;
	u32 *id;

	if (file->id >= RECORD_MAX_FILES || file->kind >= NR_FILE_KINDS)
		return false;
	id = vector_at(&tables->files, file->id);
	if (!*id)
		*id = merge_file(tables, file) + 1;

	row = &tables->model->files.items[*id - 1];
	row->path = model_keep(tables->model, file->path);
	row->kind = file->kind;
	row->flags = file->flags | (row->flags & (FILE_UNSEEN_IO | FILE_UNSEEN_TOUCHES));
	row->major = file->major;
	row->minor = file->minor;
	row->inode = file->inode;
	row->mtime_ns = file->mtime_ns;
	row->size = max(row->size, file->size);
	return true;
}

u32 tables_file(const struct tables *tables, u32 id)
{
	return id < tables->files.count && tables->files.items[id] ? tables->files.items[id] - 1 : NO_ID;
}

bool tables_put_entry(struct tables *tables, const struct record_entry *entry)
{
	u32 archive = tables_file(tables, entry->file);

	return archive != NO_ID && entries_put(&tables->entries, tables->model, archive, entry);
}

void tables_put_library(struct tables *tables, const struct record_library *library)
{
	AUTO_FREE char *build_id = xcalloc(library->build_id.size + 1, 2);

	for (size_t i = 0; i < library->build_id.size; i++)
		snprintf(build_id + 2 * i, 3, "%02x", library->build_id.data[i]);
	*vector_push(&tables->model->libraries) = (struct model_library){
		.path = model_keep(tables->model, library->path),
		.build_id = model_keep(tables->model, build_id),
	};
}

static u32 function_of(struct tables *tables, const struct record_frame *frame)
{
	const u32 key[] = {
		text_number(tables, frame->name), text_number(tables, frame->reason),
		frame->library, frame->kind,
	};
	bool added;
	u32 id = index_add(&tables->function_index, key, sizeof(key), &added);

	if (added)
		*vector_push(&tables->model->functions) = (struct model_function){
			.name = model_keep(tables->model, frame->name),
			.kind = frame->kind,
			.library = frame->library ? frame->library - 1 : NO_ID,
			.address = frame->address,
			.source = model_keep(tables->model, frame->source ?: ""),
			.line = frame->line,
			.reason = model_keep(tables->model, frame->reason),
		};
	return id;
}

static bool is_hidden(const struct tables *tables, const struct record_frame *frame)
{
	return frame->library && !tables->options.frames.art_frames &&
	       is_art_trampoline(tables->model->libraries.items[frame->library - 1].path, frame->name);
}

bool tables_put_frame(struct tables *tables, const struct record_frame *frame)
{
	struct record_frame shown = *frame;
	AUTO_FREE char *name = NULL;

	if (frame->kind >= NR_FRAME_KINDS || frame->library > tables->model->libraries.count)
		return false;
	if (tables->options.frames.lines && frame->line) {
		const char *slash = strrchr(frame->source, '/');

		name = xasprintf("%s %s:%u", frame->name, slash ? slash + 1 : frame->source, frame->line);
		shown.name = name;
	}
	*vector_push(&tables->frames) = function_of(tables, &shown) | (is_hidden(tables, frame) ? HIDDEN : 0);
	return true;
}

static u32 stack_of(struct tables *tables, u32 parent, u32 function)
{
	struct model_stack stack = { parent, function, function, 1 };
	const u32 key[] = { parent, function };
	bool added;
	u32 id = index_add(&tables->stack_index, key, sizeof(key), &added);

	if (!added)
		return id;
	if (parent != NO_ID) {
		stack.root = tables->model->stacks.items[parent].root;
		stack.depth += tables->model->stacks.items[parent].depth;
	}
	*vector_push(&tables->model->stacks) = stack;
	return id;
}

bool tables_put_stack(struct tables *tables, const struct record_stack *stack)
{
	u32 id, function;

	if (stack->parent > tables->stacks.count || !stack->frame ||
	    stack->frame > tables->frames.count)
		return false;
	id = stack->parent ? tables->stacks.items[stack->parent - 1] : NO_ID;
	function = tables->frames.items[stack->frame - 1];
	if (id == NO_ID || !(function & HIDDEN))
		id = stack_of(tables, id, function & ~HIDDEN);
	*vector_push(&tables->stacks) = id;
	return tables->model->stacks.items[id].depth <= MAX_STACK_DEPTH;
}

u32 tables_root_stack(struct tables *tables, enum frame_kind kind, const char *name)
{
	const struct record_frame frame = { .kind = kind, .name = name, .reason = "" };

	return stack_of(tables, NO_ID, function_of(tables, &frame));
}

u32 tables_lost_stack(struct tables *tables)
{
	if (tables->lost_stack == NO_ID)
		tables->lost_stack = tables_root_stack(tables, FRAME_LOST, LOST);
	return tables->lost_stack;
}

u64 tables_time(const struct tables *tables, u64 time_ns)
{
	return time_ns - min(time_ns, tables->start_ns);
}

u32 tables_slice(const struct tables *tables, u64 model_time_ns)
{
	const struct model *model = tables->model;

	return model->nr_slices > 1 ? min(model_time_ns / model->slice_ns, model->nr_slices - 1) : 0;
}

bool tables_translate(const struct tables *tables, struct record *record)
{
	struct record_event *event = &record->event;

	if (event->stack > tables->stacks.count || event->pages > MAX_EVENT_PAGES ||
	    event->order > MAX_ORDER || event->around_before > MAX_AROUND ||
	    event->around_after > MAX_AROUND)
		return false;
	record->time_ns = tables_time(tables, record->time_ns);
	event->stack = event->stack ? tables->stacks.items[event->stack - 1] : NO_ID;
	if (event->cause >= NR_CAUSES)
		event->cause = CAUSE_OTHER;
	if (!record_is_file_event(record->type)) {
		event->file = NO_ID;
		return true;
	}
	event->file = tables_file(tables, event->file);
	return event->file != NO_ID && event->index <= UINT64_MAX / 2 / tables->model->page_size;
}

u32 tables_cell(struct tables *tables, const struct model_cell *key)
{
	const struct model_cell empty = {
		.file = key->file, .thread = key->thread, .stack = key->stack,
		.slice = key->slice, .cause = key->cause, .entry = key->entry,
	};

	return lookup_add(&tables->cell_lookup, &tables->model->cells, &empty,
			  offsetof(struct model_cell, entry) + sizeof(empty.entry));
}

u32 tables_event_cell(struct tables *tables, const struct record *record)
{
	const struct record_event *event = &record->event;

	return tables_cell(tables, &(struct model_cell){
		.file = event->file,
		.thread = tasks_thread(&tables->tasks, event->pid, event->tid),
		.stack = event->stack == NO_ID ? tables_lost_stack(tables) : event->stack,
		.slice = tables_slice(tables, record->time_ns),
		.cause = event->cause,
		.entry = entries_find(&tables->entries, event->file, event->index, NULL),
	});
}

u32 tables_lost_cell(struct tables *tables, u32 file)
{
	if (tables->lost_thread == NO_ID)
		tables->lost_thread = tasks_add_marker(&tables->tasks, LOST);
	return tables_cell(tables, &(struct model_cell){
		.file = file,
		.thread = tables->lost_thread,
		.stack = tables_lost_stack(tables),
	});
}

u32 tables_initial_cell(struct tables *tables, u32 file, u32 slice)
{
	if (tables->initial_thread == NO_ID)
		tables->initial_thread = tasks_add_marker(&tables->tasks, INITIAL);
	return tables_cell(tables, &(struct model_cell){
		.file = file,
		.thread = tables->initial_thread,
		.stack = tables_root_stack(tables, FRAME_MARKER, INITIAL),
		.slice = slice,
	});
}

void tables_init(struct tables *tables, struct model *model)
{
	*tables = (struct tables){
		.model = model,
		.tasks = { .model = model, .limit = MAX_THREADS },
		.lost_thread = NO_ID,
		.initial_thread = NO_ID,
		.lost_stack = NO_ID,
	};
}

void tables_shrink(struct tables *tables)
{
	vector_free(&tables->frames);
	tasks_free(&tables->tasks);
	lookup_free(&tables->file_lookup);
	index_free(&tables->function_index);
	index_free(&tables->stack_index);
	lookup_free(&tables->cell_lookup);
}

void tables_deinit(struct tables *tables)
{
	tables_shrink(tables);
	vector_free(&tables->files);
	vector_free(&tables->stacks);
	entries_deinit(&tables->entries);
}
