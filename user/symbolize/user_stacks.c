// SPDX-License-Identifier: GPL-2.0
#include "symbolize/user_stacks.h"

#include <inttypes.h>
#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "base/message.h"
#include "symbolize/symbols/demangle.h"

#define MAX_NAMED_BINARIES	4
/* Inlined functions must not take a stack past what a recording may have. */
#define MAX_INLINED_DEPTH	65536

static struct space *space_of(struct user_stacks *stacks, u32 pid, bool of_heap)
{
	u32 key[] = { pid, of_heap }, number = index_add(&stacks->pids, key, sizeof(key), NULL);

	return vector_at(&stacks->spaces, number);
}

static u32 *latest_of(struct user_stacks *stacks, u32 pid, u32 tid)
{
	u32 key[] = { pid, tid }, number = index_add(&stacks->threads, key, sizeof(key), NULL);

	return vector_at(&stacks->latest, number);
}

void user_stacks_map(struct user_stacks *stacks, const struct record_mapping *mapping)
{
	struct space *space = space_of(stacks, mapping->pid, mapping->flags & MAPPING_OF_HEAP);
	struct region region = {
		.start = mapping->start,
		.end = mapping->end,
		.offset = mapping->offset,
		.object = catalog_object(stacks->catalog, mapping),
		.anonymous = catalog_is_generated(stacks->catalog, mapping),
		.vdso = mapping->flags & MAPPING_VDSO,
	};

	/* Code that has no file is known by its address. */
	if (region.anonymous)
		region.offset = region.start;
	region.shared = region.anonymous && !(mapping->flags & MAPPING_ANONYMOUS);
	if (region.vdso)
		region.offset = 0;
	if (mapping->flags & MAPPING_FIRST)
		space_clear(space);
	space_map(space, &region);
	space->java = java_process(&stacks->catalog->java, mapping->pid);
	stacks->walked.stack = 0;
}

static u32 library_of(struct user_stacks *stacks, struct object *object)
{
	const struct binary *binary = object->binary;

	if (!object->label) {
		object->label = tree_library(stacks->tree, binary->path, binary->build_id);
		if (binary->problem && !object->listed) {
			notice("%s", binary->problem);
			stacks->nr_refused += binary->replaceable;
		}
	}
	return object->label;
}

void user_stacks_advise(const struct user_stacks *stacks)
{
	size_t count = stacks->without_tables.keys.count, named = min(count, MAX_NAMED_BINARIES);
	AUTO_FREE char *names = NULL;
	AUTO_FREE char *rest = NULL;

	if (!count)
		return;
	for (u32 i = 0; i < named; i++) {
		AUTO_FREE char *so_far = names;

		names = xasprintf("%s%s%s", i ? so_far : "", i ? ", " : "",
				  (const char *)index_key(&stacks->without_tables, i));
	}
	rest = count > named ? xasprintf(" and %zu more", count - named) : xstrdup("");
	notice("unwind tables are missing in %s%s, so frames there were inferred from the code: build with -funwind-tables to be sure of them",
	       names, rest);
}

static void add_frames(struct user_stacks *stacks, struct object *object, const struct site *site)
{
	const struct listed_symbol *listed =
		object->listed ? symbol_list_find(object->listed, site->offset) : NULL;
	struct source_lines lines = {};

	vector_grow(&lines.list, 1);
	if (site->has_code)
		binary_source_lines(object->binary, site->address, &lines);
	vector_for_each(line, &lines.list) {
		AUTO_FREE char *name = line->inlined ? demangle(line->inlined) :
						       object_function_name(object, site);
		u32 frame;

		/* Counting from its start keeps an unnamed function in one piece. */
		if (!name)
			name = xasprintf("%s+0x%" PRIx64, binary_file_name(object->binary), site->function);
		frame = tree_frame(stacks->tree, &(struct record_frame){
			.kind = FRAME_USER,
			.library = library_of(stacks, object),
			.address = listed ? listed->address + site->offset - listed->start : site->address,
			.name = name,
			.reason = "",
			.flags = line->inlined ? FRAME_INLINED : 0,
			.source = line->file,
			.line = line->line,
		});
		*vector_push(&stacks->frames) = frame;
		free(line->file);
	}
	*vector_push(&stacks->frames) = 0;
	vector_free(&lines.list);
}

/* The function's frame, those inlined into it, and then 0. */
static const u32 *frames_of(struct user_stacks *stacks, const struct walk_frame *frame)
{
	struct site *site = &frame->object->sites.items[frame->site];

	if (!site->label) {
		site->label = stacks->frames.count + 1;
		add_frames(stacks, frame->object, site);
	}
	return &stacks->frames.items[site->label - 1];
}

/* Most of the tool is linked without them, and no flag of the user's helps there. */
static bool is_our_tool(const struct binary *binary)
{
	return !strcmp(binary_file_name(binary), "pagetrail");
}

static void note_missing_tables(struct user_stacks *stacks)
{
	vector_for_each(frame, &stacks->walk.frames) {
		const struct site *site = &frame->object->sites.items[frame->site];

		if (site->lacks_tables && !site->label && !is_our_tool(frame->object->binary))
			index_intern(&stacks->without_tables, binary_file_name(frame->object->binary));
	}
}

static char *reason_for(const struct walk *walk)
{
	const struct binary *last = NULL;

	if (walk->end == WALK_COMPLETE)
		return xstrdup("");
	if (walk->end == WALK_SHORT_CHAIN)
		return xstrdup("the capture's call chain stops before the thread's start: record with --call-graph dwarf, or build with -fno-omit-frame-pointer");
	if (walk->frames.count)
		last = walk->frames.items[walk->frames.count - 1].object->binary;
	if (!last || walk->end == WALK_UNMAPPED)
		return xstrdup("an address is in no recorded mapping: if records were lost, raise --buffer-size");

	switch (walk->end) {
	case WALK_CLIPPED:
		return xstrdup("the stack is longer than its copy: raise --stack-size");
	case WALK_PAGED_OUT:
		return xstrdup("part of the stack was paged out: record with more free memory, or with no swap");
	case WALK_OTHER_STACK:
		return xstrdup("a signal handler ran on a stack of its own: install it without SA_ONSTACK");
	case WALK_GO_SWITCH:
		return xstrdup("Go's runtime had left the goroutine, to schedule, call C or handle a signal: its callers cannot be recorded");
	case WALK_NO_TABLES:
		return xasprintf("%s has no unwind tables there: build it with -funwind-tables",
				 binary_file_name(last));
	case WALK_GENERATED_CODE:
		return xstrdup("code made at run time has no unwind tables: have it keep frame pointers");
	case WALK_UNLISTED_JAVA:
		return xstrdup("ART did not list this JIT code, or only for a moment: set dalvik.vm.minidebuginfo to true, and restart the app");
	case WALK_NO_BINARY:
		if (!last->image && last->problem)
			return xstrdup(last->problem);
		return xasprintf("the recorded code of %s is not at hand: finish the recording on the device, with a pagetrail of the target's word size",
				 last->path);
	default:
		return xasprintf("the unwind tables of %s do not fit the stack: build it with -fasynchronous-unwind-tables, and check its assembly",
				 binary_file_name(last));
	}
}

static u32 truncated_frame(struct user_stacks *stacks, const char *reason)
{
	return tree_frame(stacks->tree, &(struct record_frame){
		.kind = FRAME_TRUNCATED,
		.name = "[truncated]",
		.reason = reason,
	});
}

/* Stacks in a row share most of their way from the root, which then needs no look-up. */
static u32 descend(struct user_stacks *stacks, size_t depth, u32 frame)
{
	struct user_stack_level *level = vector_at(&stacks->previous, depth);

	if (level->frame != frame) {
		level->frame = frame;
		level->stack = tree_stack(stacks->tree, depth ? level[-1].stack : 0, frame);
		stacks->previous.count = depth + 1;
	}
	return level->stack;
}

/* Unless @reason is empty, the walk stopped early. */
static u32 stack_of_walk(struct user_stacks *stacks, const char *reason)
{
	const struct walk *walk = &stacks->walk;
	size_t depth = 0;
	u32 stack = 0;

	if (*reason)
		stack = descend(stacks, depth++, truncated_frame(stacks, reason));
	for (size_t i = walk->frames.count; i--;) {
		const u32 *frame = frames_of(stacks, &walk->frames.items[i]);

		do
			stack = descend(stacks, depth++, *frame++);
		while (*frame && depth + i < MAX_INLINED_DEPTH);
	}
	return stack;
}

static bool none_set(struct bytes bits)
{
	for (size_t i = 0; i < bits.size; i++)
		if (bits.data[i])
			return false;
	return true;
}

/* A loop that faults at each turn changes only registers, and seldom one that a walk reads. */
static bool walks_the_same(const struct user_stacks *stacks, const struct record_user_stack *record)
{
	const struct record_user_stack *last = &stacks->walked.record;
	struct cursor registers = cursor_over(record->registers.data, record->registers.size);

	if (!stacks->walked.stack || record->pid != last->pid || record->slot != last->slot ||
	    record->flags != last->flags || record->abi != last->abi || record->base != last->base ||
	    record->nr_blocks != last->nr_blocks || record->registers.size != last->registers.size ||
	    record->changed.size != last->changed.size || !none_set(record->changed))
		return false;
	for (size_t i = 0; i < abi_layouts[record->abi].nr_registers; i++)
		if (cursor_uint(&registers, 8) != stacks->walked.registers[i] &&
		    stacks->walk.consulted >> i & 1)
			return false;
	return true;
}

static u32 unwind(struct user_stacks *stacks, const struct record_user_stack *record)
{
	struct walk *walk = &stacks->walk;
	AUTO_FREE char *reason = NULL;
	struct stack_copy copy;

	if (!slots_rebuild(&stacks->slots, record, &copy))
		return 0;
	copy.pointer_auth_mask = stacks->pointer_auth_mask;
	copy.time_ns = stacks->tree->time_ns;
	walk_stack(walk, &copy, space_of(stacks, record->pid, record->flags & STACK_OF_HEAP));
	note_missing_tables(stacks);
	stacks->walked.record = *record;
	memcpy(stacks->walked.registers, copy.registers, sizeof(copy.registers));
	reason = reason_for(walk);
	return stack_of_walk(stacks, reason);
}

void user_stacks_add(struct user_stacks *stacks, const struct record_user_stack *record)
{
	/* ART gives the same address to other methods as time goes on. */
	if (!walks_the_same(stacks, record) || java_process(&stacks->catalog->java, record->pid))
		stacks->walked.stack = unwind(stacks, record);
	if (record->flags & STACK_OF_HEAP)
		stacks->of_heap = stacks->walked.stack;
	else
		*latest_of(stacks, record->pid, record->tid) = stacks->walked.stack;
}

void user_stacks_skip(struct user_stacks *stacks, const struct record_user_stack *record)
{
	struct stack_copy copy;

	slots_rebuild(&stacks->slots, record, &copy);
	stacks->walked.stack = 0;
}

void user_stacks_add_chain(struct user_stacks *stacks, const struct record_call_chain *chain)
{
	AUTO_FREE char *reason = NULL;

	walk_chain(&stacks->walk, chain, space_of(stacks, chain->pid, false),
		   catalog_unknown(stacks->catalog));
	stacks->walked.stack = 0;
	reason = *chain->reason ? xstrdup(chain->reason) : reason_for(&stacks->walk);
	*latest_of(stacks, chain->pid, chain->tid) = stack_of_walk(stacks, reason);
}

u32 user_stacks_for_heap(struct user_stacks *stacks)
{
	u32 stack = stacks->of_heap ?: tree_root(stacks->tree, FRAME_LOST, "[lost]", "");

	stacks->of_heap = 0;
	return stack;
}

void user_stacks_exit(struct user_stacks *stacks, u32 pid)
{
	space_clear(space_of(stacks, pid, false));
	stacks->walked.stack = 0;
}

u32 user_stacks_for_event(struct user_stacks *stacks, const struct record_event *event)
{
	if (event->flags & EVENT_USER_STACK)
		return *latest_of(stacks, event->pid, event->tid) ?:
		       tree_root(stacks->tree, FRAME_LOST, "[lost]", "");
	return tree_root(stacks->tree, FRAME_MARKER,
			 event->flags & EVENT_IN_EXEC ? "[exec]" : "[kernel]", "");
}

void user_stacks_deinit(struct user_stacks *stacks)
{
	index_free(&stacks->without_tables);
	vector_free(&stacks->frames);
	vector_free(&stacks->previous);
	walk_deinit(&stacks->walk);
	vector_free(&stacks->latest);
	index_free(&stacks->threads);
	vector_for_each(space, &stacks->spaces)
		space_clear(space);
	vector_free(&stacks->spaces);
	index_free(&stacks->pids);
	slots_deinit(&stacks->slots);
}
