// SPDX-License-Identifier: GPL-2.0
#include "report/merge.h"

#include <string.h>

#include "base/memory.h"
#include "report/names.h"
#include "report/stable_name.h"

struct library_use {
	const char *build_ids[NR_SIDES];	/* NULL on a side that lacks it */
};

struct merger {
	struct model *names;
	struct index files;
	struct index libraries;
	struct index functions;
	struct index stacks;
	struct index processes;
	struct index threads;
	struct index thread_names;
	VECTOR(u32) namesakes;
	VECTOR(struct library_use) uses;
	VECTOR(bool) blurred;	/* by function: it stands for many addresses */
};

static u32 *new_map(size_t count)
{
	return xcalloc(count + 1, sizeof(u32));
}

static u32 number_name(struct index *index, const char *name)
{
	return index_add(index, name, strlen(name), NULL);
}

static const char *keep_name(struct merger *merger, char *name)
{
	const char *kept = index_intern(&merger->names->strings, name);

	free(name);
	return kept;
}

static void merge_files(struct merger *merger, const struct model *model, struct id_maps *maps)
{
	maps->files = new_map(model->files.count);
	for (size_t i = 0; i < model->files.count; i++) {
		const struct model_file *file = &model->files.items[i];
		AUTO_FREE char *stable = stable_path(file->path);
		u32 id = number_name(&merger->files, stable);
		const char *path = file->path;

		if (strcmp(path, stable) != 0)
			path = index_intern(&merger->names->strings, stable);
		*vector_at(&merger->names->files, id) = (struct model_file){
			.path = path,
			.kind = file->kind,
			.entry_name = file->entry_name,
			.archive = file->entry_name ? maps->files[file->archive] : 0,
		};
		maps->files[i] = id;
	}
}

static void merge_processes(struct merger *merger, const struct model *model, struct id_maps *maps)
{
	maps->processes = new_map(model->processes.count);
	for (size_t i = 0; i < model->processes.count; i++) {
		const char *name = model->processes.items[i].name;

		maps->processes[i] = number_name(&merger->processes, name);
		*vector_at(&merger->names->processes, maps->processes[i]) =
			(struct model_process){ .name = name, .parent = NO_ID };
	}
}

static void merge_threads(struct merger *merger, const struct model *model, struct id_maps *maps)
{
	maps->threads = new_map(model->threads.count);
	for (size_t i = 0; i < model->threads.count; i++) {
		const struct model_thread *thread = &model->threads.items[i];
		struct model_thread common = {
			.name = keep_name(merger, stable_thread_name(thread)),
			.process = maps->processes[thread->process],
		};
		AUTO_FREE char *key = xasprintf("%u %s", common.process, common.name);
		u32 *namesake;

		maps->threads[i] = number_name(&merger->threads, key);
		namesake = vector_at(&merger->namesakes, number_name(&merger->thread_names, common.name));
		*namesake = *namesake ?: maps->threads[i] + 1;
		common.namesake = *namesake;
		*vector_at(&merger->names->threads, maps->threads[i]) = common;
	}
}

static void use_library(struct merger *merger, u32 id, const char *path, enum side side,
			const char *build_id)
{
	*vector_at(&merger->names->libraries, id) = (struct model_library){ path, "" };
	vector_at(&merger->uses, id)->build_ids[side] = build_id;
}

/* The one library of that base name that only BEFORE has, or NO_ID. */
static u32 find_moved(const struct merger *merger, const char *path)
{
	u32 found = NO_ID;

	for (u32 id = 0; id < merger->uses.count; id++) {
		const char *other = merger->names->libraries.items[id].path;

		if (merger->uses.items[id].build_ids[AFTER] ||
		    strcmp(path_name(other), path_name(path)) != 0)
			continue;
		if (found != NO_ID)
			return NO_ID;
		found = id;
	}
	return found;
}

/* Those that keep their path pair off first; then old/app can pair with new/app. */
static void merge_libraries(struct merger *merger, const struct model *model, enum side side,
			    struct id_maps *maps)
{
	maps->libraries = new_map(model->libraries.count);
	for (size_t i = 0; i < model->libraries.count; i++) {
		const struct model_library *library = &model->libraries.items[i];
		const char *path = keep_name(merger, stable_path(library->path));

		maps->libraries[i] = side == BEFORE ? number_name(&merger->libraries, path) :
				     index_find(&merger->libraries, path, strlen(path));
		if (maps->libraries[i] != NO_ID)
			use_library(merger, maps->libraries[i], path, side, library->build_id);
	}
	for (size_t i = 0; i < model->libraries.count; i++) {
		const struct model_library *library = &model->libraries.items[i];
		const char *path;

		if (maps->libraries[i] != NO_ID)
			continue;
		path = keep_name(merger, stable_path(library->path));
		maps->libraries[i] = find_moved(merger, path);
		if (maps->libraries[i] == NO_ID)
			maps->libraries[i] = number_name(&merger->libraries, path);
		use_library(merger, maps->libraries[i], path, side, library->build_id);
	}
}

/* An offset says the same on both sides only in one build; the kernel's moves at each boot. */
static bool must_blur(struct merger *merger, const struct model_function *function, u32 library)
{
	const char *const *build_ids;

	if (!function_is_unnamed(function))
		return false;
	build_ids = vector_at(&merger->uses, library)->build_ids;
	if (!build_ids[BEFORE] || !build_ids[AFTER])
		return false;
	return function->kind == FRAME_KERNEL || !*build_ids[BEFORE] ||
	       strcmp(build_ids[BEFORE], build_ids[AFTER]) != 0;
}

static u32 merge_function(struct merger *merger, const struct model_function *function,
			  const struct id_maps *maps)
{
	u32 library = function->library == NO_ID ? NO_ID : maps->libraries[function->library];
	struct model_function common = {
		.name = function->name, .kind = function->kind, .library = library, .reason = "",
	};
	bool blur = must_blur(merger, function, library);
	AUTO_FREE char *key = NULL;
	u32 id;

	if (blur)
		common.name = keep_name(merger, xasprintf("%s" ANY_OFFSET,
				path_name(merger->names->libraries.items[library].path)));
	key = xasprintf("%u %u %s", common.kind, library, common.name);
	id = number_name(&merger->functions, key);
	*vector_at(&merger->names->functions, id) = common;
	*vector_at(&merger->blurred, id) = blur;
	return id;
}

static u32 merge_stack(struct merger *merger, u32 parent, u32 function)
{
	struct model_stack stack = { .parent = parent, .function = function, .root = function };
	u32 key[] = { parent, function };
	u32 id;

	if (parent != NO_ID) {
		const struct model_stack *caller = vector_at(&merger->names->stacks, parent);

		/* How many frames a run of them has is also the compiler's choice. */
		if (caller->function == function && *vector_at(&merger->blurred, function))
			return parent;
		stack.root = caller->root;
		stack.depth = caller->depth;
	}
	stack.depth++;
	id = index_add(&merger->stacks, key, sizeof(key), NULL);
	*vector_at(&merger->names->stacks, id) = stack;
	return id;
}

static void merge_code(struct merger *merger, const struct model *model, struct id_maps *maps)
{
	maps->functions = new_map(model->functions.count);
	for (size_t i = 0; i < model->functions.count; i++)
		maps->functions[i] = merge_function(merger, &model->functions.items[i], maps);

	maps->stacks = new_map(model->stacks.count);
	for (size_t i = 0; i < model->stacks.count; i++) {
		const struct model_stack *stack = &model->stacks.items[i];
		u32 parent = stack->parent == NO_ID ? NO_ID : maps->stacks[stack->parent];

		maps->stacks[i] = merge_stack(merger, parent, maps->functions[stack->function]);
	}
}

void merge_names(struct model *names, const struct model *const models[NR_SIDES],
		 struct id_maps maps[NR_SIDES])
{
	struct merger merger = { .names = names };

	for (int side = 0; side < NR_SIDES; side++) {
		merge_files(&merger, models[side], &maps[side]);
		merge_processes(&merger, models[side], &maps[side]);
		merge_threads(&merger, models[side], &maps[side]);
		merge_libraries(&merger, models[side], side, &maps[side]);
	}
	for (int side = 0; side < NR_SIDES; side++)
		merge_code(&merger, models[side], &maps[side]);

	index_free(&merger.files);
	index_free(&merger.libraries);
	index_free(&merger.functions);
	index_free(&merger.stacks);
	index_free(&merger.processes);
	index_free(&merger.threads);
	index_free(&merger.thread_names);
	vector_free(&merger.namesakes);
	vector_free(&merger.uses);
	vector_free(&merger.blurred);
}

void id_maps_free(struct id_maps *maps)
{
	free(maps->files);
	free(maps->libraries);
	free(maps->functions);
	free(maps->stacks);
	free(maps->processes);
	free(maps->threads);
}
