// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/art.h"

#include <elf.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/units.h"
#include "symbolize/live/art_list.h"
#include "symbolize/symbols/perf_map.h"
#include "system/maps.h"

/* Above those of the two sources. */
#define FIRST_FILE_ID	(2 * RECORD_MAX_FILES)
#define MAX_DATA_SIZE	(4U << 20)
#define MAX_IMAGE_SIZE	(1U << 20)
#define PIECE_SIZE	(64U << 10)
#define MAX_POLL_BYTES	(64U << 20)
/* The zygote changes its part of a child's list, but not the child's seqlock. */
#define SLOW_INTERVAL_NS NSEC_PER_SEC

struct known_entry {
	struct art_entry entry;
	u32 number;		/* in the recording; 0 if it has no record */
	bool is_new;
};

struct known_list {
	VECTOR(struct known_entry) entries;	/* by time */
	u32 seqlock;
	u64 read_ns;		/* when it last had just these */
};

struct art_reader {
	struct art_output *output;
	int process;
	struct process_memory memory;
	struct memory_range data;	/* of libart.so */
	struct art_lists lists;
	struct known_list known[2];
	u64 start_ns;
	u64 slow_ns;
	u64 bytes_left;		/* that this poll may copy */
};

bool is_art_library(const char *path)
{
	return !strcmp(basename(path), "libart.so") || !strcmp(basename(path), "libartd.so");
}

struct art_reader *art_reader_new(struct art_output *output, int process, u32 pid)
{
	struct art_reader *reader = xcalloc(1, sizeof(*reader));

	reader->output = output;
	reader->process = process;
	reader->start_ns = monotonic_ns();
	process_memory_init(&reader->memory, process, pid);
	return reader;
}

void art_reader_free(struct art_reader *reader)
{
	if (!reader)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(reader->known); i++)
		vector_free(&reader->known[i].entries);
	process_memory_deinit(&reader->memory);
	free(reader);
}

static void put(struct art_reader *reader, struct known_entry *known, struct record_art art)
{
	struct art_output *output = reader->output;

	known->number = known->number ?: ++output->nr_entries;
	known->is_new = false;
	art.entry = known->number;
	art.pid = reader->memory.pid;
	art.since_ns = known->entry.since_ns;
	art.address = known->entry.contents;
	art.size = known->entry.size;
	output->out->put(output->out, &(struct record){ .type = RECORD_ART, .art = art });
}

static void put_removal(struct art_reader *reader, struct known_entry *known)
{
	if (known->number)
		put(reader, known, (struct record_art){ .change = ART_REMOVED, .look_ns = monotonic_ns() });
}

static void copy_entry(struct art_reader *reader, size_t list, struct known_entry *known,
		       enum art_change change)
{
	const struct art_entry *entry = &known->entry;
	size_t most = change == ART_JIT_CODE ? MAX_IMAGE_SIZE : PIECE_SIZE;
	AUTO_FREE u8 *piece = NULL;

	known->is_new = false;
	if (entry->size > reader->bytes_left || (change == ART_JIT_CODE && entry->size > most))
		return;
	reader->bytes_left -= entry->size;
	piece = xcalloc(min(entry->size, most), 1);
	for (u64 done = 0; done < entry->size; done += most) {
		size_t size = min(entry->size - done, most);

		if (!process_memory_read(&reader->memory, entry->contents + done, piece, size) ||
		    !art_entry_is_valid(&reader->lists.items[list], &reader->memory, entry))
			return;
		put(reader, known, (struct record_art){
			.change = change,
			.look_ns = reader->known[list].read_ns,
			.contents = { piece, size },
		});
	}
}

static bool starts_with(struct art_reader *reader, const struct art_entry *entry, const char *magic)
{
	char start[4];

	return process_memory_read(&reader->memory, entry->contents, start, sizeof(start)) &&
	       !memcmp(start, magic, sizeof(start));
}

static u32 put_file(struct art_reader *reader, const struct mapped_file *file)
{
	const struct stat *status = &file->status;
	const u64 key[] = { status->st_dev, status->st_ino, status->st_mtime };
	struct art_output *output = reader->output;
	bool added;
	u32 id = FIRST_FILE_ID + index_add(&output->files, key, sizeof(key), &added);

	if (!added)
		return id;
	output->out->put(output->out, &(struct record){ .type = RECORD_FILE, .file = {
		.id = id,
		.inode = status->st_ino,
		.size = status->st_size,
		.mtime_ns = file_mtime_ns(status),
		.path = file->path,
	} });
	if (handles_enter(output->handles, reader->process))
		mapped_file_hold(file, id, output->handles, output->held, output->out);
	handles_leave(output->handles);
	return id;
}

/* One that has a file is read from that, when the target no longer runs. */
static void put_dex(struct art_reader *reader, size_t list, struct known_entry *known,
		    const struct maps_entry *mapping)
{
	CLEANUP(mapped_file_deinit) struct mapped_file file = {};

	if (!mapping->inode || is_shared_memory(mapping->name)) {
		if (starts_with(reader, &known->entry, "dex\n"))
			copy_entry(reader, list, known, ART_DEX_IN_MEMORY);
	} else if (mapped_file_find(&file, reader->process, reader->memory.pid, mapping->start,
				    mapping->start + mapping->size) &&
		   art_entry_is_valid(&reader->lists.items[list], &reader->memory, &known->entry)) {
		put(reader, known, (struct record_art){
			.change = ART_DEX_IN_FILE,
			.file = put_file(reader, &file),
			.offset = known->entry.contents - mapping->start + mapping->offset,
		});
	}
}

/* The two lists look alike, so each entry is told by what it holds. */
static void put_new_entries(struct art_reader *reader, size_t list)
{
	struct known_list *known = &reader->known[list];
	CLEANUP(maps_close) struct maps maps = {};
	struct maps_entry mapping;
	bool has_others = false;

	vector_for_each(each, &known->entries) {
		if (each->is_new && starts_with(reader, &each->entry, ELFMAG))
			copy_entry(reader, list, each, ART_JIT_CODE);
		has_others |= each->is_new;
	}
	if (!has_others)
		return;
	for (maps_open(&maps, reader->memory.pid, false); maps_next(&maps, &mapping);)
		vector_for_each(each, &known->entries)
			if (each->is_new && each->entry.contents - mapping.start < mapping.size)
				put_dex(reader, list, each, &mapping);
}

static int by_time(const void *left, const void *right)
{
	const struct art_entry *a = left, *b = right;

	return compare(a->since_ns, b->since_ns) ?: compare(a->address, b->address);
}

/* What is missing from a damaged list need not have been removed. */
static void merge(struct art_reader *reader, struct known_list *known, struct art_entries *now)
{
	struct known_list old = *known;
	size_t from_old = 0, from_now = 0;

	vector_sort(&now->list, by_time);
	known->entries = (struct known_list){}.entries;
	while (from_old < old.entries.count || from_now < now->list.count) {
		int order = from_old == old.entries.count ? 1 : from_now == now->list.count ? -1 :
			    by_time(&old.entries.items[from_old].entry, &now->list.items[from_now]);

		if (order > 0) {
			const struct art_entry *entry = &now->list.items[from_now++];

			*vector_push(&known->entries) =
				(struct known_entry){ .entry = *entry, .is_new = entry->size };
		} else if (order < 0 && now->is_whole) {
			put_removal(reader, &old.entries.items[from_old++]);
		} else {
			old.entries.items[from_old].is_new = false;
			*vector_push(&known->entries) = old.entries.items[from_old++];
			from_now += !order;
		}
	}
	vector_free(&old.entries);
}

static void poll_list(struct art_reader *reader, size_t list, bool also_if_unchanged)
{
	struct known_list *known = &reader->known[list];
	struct art_entries entries = {};
	u64 now_ns = monotonic_ns();
	u32 seqlock;

	if (!art_list_seqlock(&reader->lists.items[list], &reader->memory, &seqlock))
		return;
	if (seqlock == known->seqlock && known->read_ns && !also_if_unchanged) {
		known->read_ns = now_ns;
		return;
	}
	reader->memory.shared_is_fresh = false;
	if (art_list_read(&reader->lists.items[list], &reader->memory, seqlock, &entries)) {
		merge(reader, known, &entries);
		put_new_entries(reader, list);
		known->seqlock = seqlock;
		known->read_ns = now_ns;
	}
	vector_free(&entries.list);
}

static void find_lists(struct art_reader *reader)
{
	CLEANUP(maps_close) struct maps maps = {};
	struct maps_entry mapping;

	if (reader->lists.count) {
		art_lists_find(&reader->lists, &reader->memory, reader->data);
		return;
	}
	maps_open(&maps, reader->memory.pid, false);
	while (!reader->lists.count && maps_next(&maps, &mapping)) {
		/* The name of a deleted file has a suffix. */
		if (!mapping.writable || !strstr(mapping.name, "/libart") || mapping.size > MAX_DATA_SIZE)
			continue;
		reader->data = (struct memory_range){ mapping.start, mapping.start + mapping.size };
		art_lists_find(&reader->lists, &reader->memory, reader->data);
	}
}

bool art_reader_poll(struct art_reader *reader)
{
	u64 now_ns = monotonic_ns();
	bool slow = now_ns - reader->slow_ns >= SLOW_INTERVAL_NS;

	if (!process_memory_exists(&reader->memory)) {
		for (size_t i = 0; i < reader->lists.count; i++)
			vector_for_each(known, &reader->known[i].entries)
				put_removal(reader, known);
		return false;
	}
	if (slow)
		reader->slow_ns = now_ns;
	if (reader->lists.count < ARRAY_SIZE(reader->known) &&
	    (slow || now_ns - reader->start_ns < SLOW_INTERVAL_NS))
		find_lists(reader);
	reader->bytes_left = MAX_POLL_BYTES;
	for (size_t i = 0; i < reader->lists.count; i++)
		poll_list(reader, i, slow);
	return true;
}
