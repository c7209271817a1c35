// SPDX-License-Identifier: GPL-2.0
/* The layouts and the rules are those of runtime/jit/debugger_interface.cc, since Android 11. */
#include "symbolize/live/art_list.h"

#include <string.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/memory.h"

#define MAGIC			"Android2"
#define MAGIC_SIZE		8
#define VERSION			1
/* The version and the latest action come before two pointers. */
#define MAGIC_OFFSET(word_size)	(8 + 2U * (word_size))
/* After the magic: flags, the size of the descriptor, that of an entry, and the seqlock. */
#define SEQLOCK_DISTANCE	(MAGIC_SIZE + 12)
#define MAX_STRUCTURE_SIZE	64
#define MAX_ENTRIES		32768
/* Android tags pointers to the heap. */
#define POINTER_MASK		(UINT64_MAX >> 8)

static const struct {
	u32 descriptor_size;
	u32 entry_size;
	u8 word_size;
	u8 alignment;
} layouts[] = {
	{ 56, 48, 8, 8 },
	{ 48, 40, 4, 8 },	/* ARM */
	{ 48, 32, 4, 4 },	/* i386 */
};

static void try_magic(struct art_lists *lists, struct process_memory *memory, u64 magic)
{
	u32 fields[3], version;

	if (!process_memory_read(memory, magic + MAGIC_SIZE, fields, sizeof(fields)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(layouts) && lists->count < ARRAY_SIZE(lists->items); i++) {
		u64 descriptor = magic - MAGIC_OFFSET(layouts[i].word_size);

		if (fields[1] == layouts[i].descriptor_size && fields[2] == layouts[i].entry_size &&
		    (!lists->count || lists->items[0].descriptor != descriptor) &&
		    process_memory_read(memory, descriptor, &version, sizeof(version)) &&
		    version == VERSION)
			lists->items[lists->count++] =
				(struct art_list){ descriptor, layouts[i].word_size, layouts[i].alignment };
	}
}

/* To look up their symbols would load pages of libart.so. */
void art_lists_find(struct art_lists *lists, struct process_memory *memory, struct memory_range range)
{
	size_t page_size = getpagesize();
	AUTO_FREE u8 *page = xcalloc(page_size + MAGIC_SIZE, 1);

	for (u64 address = range.start; address < range.end; address += page_size) {
		size_t size = page_size + MAGIC_SIZE - 1;

		if (!process_memory_read(memory, address, page, size)) {
			size = page_size;
			if (!process_memory_read(memory, address, page, size))
				continue;
		}
		for (u8 *at = page; (at = memmem(at, page + size - at, MAGIC, MAGIC_SIZE)); at++)
			try_magic(lists, memory, address + (at - page));
	}
}

bool art_list_seqlock(const struct art_list *list, struct process_memory *memory, u32 *seqlock)
{
	return process_memory_read(memory, list->descriptor + MAGIC_OFFSET(list->word_size) +
				   SEQLOCK_DISTANCE, seqlock, sizeof(*seqlock));
}

/* Pointers to the next, the previous and the contents; then the size, the time and the seqlock. */
static bool read_entry(const struct art_list *list, struct process_memory *memory, u64 address,
		       struct art_entry *entry, u64 *next)
{
	size_t size_offset = DIV_ROUND_UP(3U * list->word_size, list->alignment) * list->alignment;
	u8 bytes[MAX_STRUCTURE_SIZE];
	struct cursor in = cursor_over(bytes, size_offset + 8 + 8 + 4);

	if (!process_memory_read(memory, address, bytes, in.size))
		return false;
	entry->address = address;
	*next = cursor_uint(&in, list->word_size) & POINTER_MASK;
	cursor_take(&in, list->word_size);
	entry->contents = cursor_uint(&in, list->word_size) & POINTER_MASK;
	cursor_seek(&in, size_offset);
	entry->size = cursor_uint(&in, 8);
	entry->since_ns = cursor_uint(&in, 8);
	entry->seqlock = cursor_uint(&in, 4);
	return !(entry->seqlock & 1);
}

bool art_list_read(const struct art_list *list, struct process_memory *memory, u32 seqlock,
		   struct art_entries *entries)
{
	CLEANUP(index_free) struct index visited = {};
	struct art_entry entry;
	u64 next = 0;
	u32 after;

	if (seqlock & 1 ||
	    !process_memory_read(memory, list->descriptor + MAGIC_OFFSET(list->word_size) -
				 list->word_size, &next, list->word_size))
		return false;
	for (next &= POINTER_MASK; next && entries->list.count < MAX_ENTRIES;) {
		bool is_new;

		index_add(&visited, &next, sizeof(next), &is_new);
		if (!is_new || !read_entry(list, memory, next, &entry, &next))
			return art_list_seqlock(list, memory, &after) && after == seqlock;
		*vector_push(&entries->list) = entry;
	}
	entries->is_whole = !next;
	return art_list_seqlock(list, memory, &after) && after == seqlock;
}

bool art_entry_is_valid(const struct art_list *list, struct process_memory *memory,
			const struct art_entry *entry)
{
	struct art_entry now;
	u64 next;

	return read_entry(list, memory, entry->address, &now, &next) &&
	       !memcmp(&now, entry, sizeof(now));
}
