// SPDX-License-Identifier: GPL-2.0
#include "model/entries.h"

#include <string.h>

#include "base/bisect.h"
#include "base/memory.h"

static size_t first_ending_above(const struct entry_map *map, u64 index)
{
	return vector_bisect(run, &map->runs, run->end <= index);
}

bool entries_put(struct entries *entries, struct model *model, u32 archive,
		 const struct record_entry *entry)
{
	struct entry_map *map = vector_at(&entries->maps, archive);
	struct entry_pages run = { entry->index, entry->index + entry->pages, 0 };
	size_t place = first_ending_above(map, run.index), later = map->runs.count - place;

	if (run.end <= run.index || model->files.count >= RECORD_MAX_FILES)
		return false;
	/* An archive with two ids has each entry twice. */
	if (later && map->runs.items[place].index < run.end)
		return true;

	run.entry = model->files.count;
	*vector_push(&model->files) = (struct model_file){
		.path = "",
		.size = entry->size,
		.entry_name = index_intern(&model->strings, entry->name),
		.archive = archive,
		.offset = entry->offset,
	};
	vector_grow(&map->runs, map->runs.count + 1);
	memmove(&map->runs.items[place + 1], &map->runs.items[place], later * sizeof(run));
	map->runs.items[place] = run;
	return true;
}

u32 entries_find(const struct entries *entries, u32 file, u64 index, u64 *end)
{
	const struct entry_map *map = file < entries->maps.count ?
				      &entries->maps.items[file] : &(struct entry_map){};
	size_t place = first_ending_above(map, index);
	struct entry_pages run = { index, UINT64_MAX, 0 };

	if (place < map->runs.count)
		run = map->runs.items[place];
	if (end)
		*end = run.index > index ? run.index : run.end;
	return run.index > index ? 0 : run.entry;
}

bool entries_next_part(const struct entries *entries, const struct record *whole, struct record *part)
{
	u64 index = part->event.pages ? part->event.index + part->event.pages : whole->event.index;
	u64 end = whole->event.index + whole->event.pages, part_end;

	if (index >= end)
		return false;
	entries_find(entries, whole->event.file, index, &part_end);
	*part = *whole;
	part->event.index = index;
	part->event.pages = min(part_end, end) - index;
	return true;
}

void entries_complete(struct model *model)
{
	vector_for_each(file, &model->files) {
		const struct model_file *archive = &model->files.items[file->archive];
		AUTO_FREE char *path = NULL;

		if (!file->entry_name)
			continue;
		path = xasprintf("%s" ENTRY_MARK "%s", archive->path, file->entry_name);
		file->path = index_intern(&model->strings, path);
		file->flags = archive->flags;
		file->major = archive->major;
		file->minor = archive->minor;
		file->inode = archive->inode;
		file->inexact_fields = archive->inexact_fields;
		file->inexact_reason = archive->inexact_reason;
	}
}

void entries_deinit(struct entries *entries)
{
	vector_for_each(map, &entries->maps)
		vector_free(&map->runs);
	vector_free(&entries->maps);
}
