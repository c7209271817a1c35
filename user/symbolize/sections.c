// SPDX-License-Identifier: GPL-2.0
#include "symbolize/sections.h"

#include "base/memory.h"
#include "symbolize/elf/table.h"
#include "symbolize/symbols/demangle.h"

/* For each binary.  A report shows fewer, as the model may find some of them maybe used. */
#define MAX_FUNCTIONS	16
#define MAX_SECTIONS	256
/* No mapped code is longer, and the limit bounds the work for a damaged event. */
#define MAX_EVENT_PAGES	(1U << 18)

struct description {
	struct sections *sections;
	struct binary *binary;
	u32 file;
	u64 time_ns;
	size_t nr_functions;
	struct function {
		u64 address;
		u64 offset;
		u64 size;
	} functions[MAX_FUNCTIONS + 1];	/* the largest first */
};

static void mark_pages(struct sections *sections, const struct record_event *event, u16 flag)
{
	u64 first = event->index - min(event->index, event->around_before);
	u64 count = event->index - first + max(event->pages, 1) + event->around_after;

	for (u64 i = 0; i < min(count, MAX_EVENT_PAGES); i++) {
		struct page *page = page_map_get(&sections->pages, event->file, first + i);

		if (!page)
			return;
		page->flags |= flag;
	}
}

void sections_note(struct sections *sections, const struct record *record)
{
	const struct record_mapping *mapping = &record->mapping;
	const struct record_event *event = &record->event;

	if (record->type == RECORD_MAPPING && !(mapping->flags & (MAPPING_ANONYMOUS | MAPPING_VDSO))) {
		const u64 key[] = { mapping->file, mapping->offset };

		*vector_at(&sections->mappings, index_add(&sections->keys, key, sizeof(key), NULL)) =
			*mapping;
	}
	if (!record_is_file_event(record->type) || record_is_delete(record->type) ||
	    event->file >= RECORD_MAX_FILES || !catalog_find(sections->catalog, event->file))
		return;
	*vector_at(&sections->loaded, event->file) |= record->type == RECORD_ADD;
	mark_pages(sections, event, record->type == RECORD_ADD ? PAGE_RESIDENT : PAGE_MAYBE_USED);
}

static void put(const struct description *description, enum section_kind kind, u64 offset, u64 size,
		const char *name)
{
	writer_put(description->sections->writer, &(struct record){
		.type = RECORD_SECTION,
		.time_ns = description->time_ns,
		.section = { kind, description->file, offset, size, name },
	});
}

/* Whether each page of the range was loaded, and no use came near it. */
static bool is_untouched(const struct description *description, u64 offset, u64 size)
{
	struct sections *sections = description->sections;

	for (u64 index = offset / sections->page_size; index * sections->page_size < offset + size;
	     index++) {
		const struct page *page = page_map_get(&sections->pages, description->file, index);

		if (!page || page->flags != PAGE_RESIDENT)
			return false;
	}
	return true;
}

static void consider(struct description *description, struct function function)
{
	struct function *list = description->functions;
	size_t place = description->nr_functions;

	if (!function.size || (place == MAX_FUNCTIONS && function.size <= list[place - 1].size) ||
	    !is_untouched(description, function.offset, function.size))
		return;
	for (; place && list[place - 1].size < function.size; place--)
		list[place] = list[place - 1];
	list[place] = function;
	description->nr_functions = min(description->nr_functions + 1, MAX_FUNCTIONS);
}

static void search_segment(struct description *description, const GElf_Phdr *segment)
{
	struct binary *binary = description->binary;
	u64 start = binary->start + segment->p_offset;
	u32 page_size = description->sections->page_size;
	bool any = false;

	if (segment->p_offset > binary->image->size ||
	    segment->p_filesz > binary->image->size - segment->p_offset)
		return;
	/* That spares most small libraries the reading of their symbols. */
	for (u64 done = 0; !any && done < segment->p_filesz; done += page_size)
		any = is_untouched(description, start + done, 1);
	for (u64 address = segment->p_vaddr; any && address - segment->p_vaddr < segment->p_filesz;
	     address = binary_next_symbol(binary, address)) {
		const struct symbol *symbol = binary_symbol(binary, address);

		if (symbol && symbol->start == address)
			consider(description, (struct function){
				address, start + address - segment->p_vaddr, symbol->size,
			});
	}
}

static void put_functions(struct description *description)
{
	struct binary *binary = description->binary;

	image_for_each_segment(segment, binary->image)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			search_segment(description, segment);
	for (size_t i = 0; i < description->nr_functions; i++) {
		const struct function *function = &description->functions[i];
		AUTO_FREE char *symbol = binary_function_name(binary, function->address);
		AUTO_FREE char *name = symbol ? demangle_in(binary->path, symbol) : NULL;

		if (name)
			put(description, SECTION_FUNCTION, function->offset, function->size, name);
	}
}

static void put_sections(const struct description *description)
{
	const struct binary *binary = description->binary;
	Elf *elf = binary->image->elf;
	size_t names, count = 0;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *each = NULL; count < MAX_SECTIONS && (each = elf_nextscn(elf, each)); count++) {
		const char *name = gelf_getshdr(each, &header) ?
				   elf_strptr(elf, names, header.sh_name) : NULL;

		/* The binary may be an unstripped copy, in which only what is loaded has the same place. */
		if (name && *name && header.sh_flags & SHF_ALLOC && header.sh_type != SHT_NOBITS &&
		    header.sh_size)
			put(description, SECTION_ELF, binary->start + header.sh_offset, header.sh_size,
			    name);
	}
}

void sections_write(struct sections *sections, u64 time_ns)
{
	struct index binaries = {};

	vector_for_each(mapping, &sections->mappings) {
		struct description description = { sections, .file = mapping->file, .time_ns = time_ns };
		uintptr_t key;
		bool added;

		if (mapping->file >= sections->loaded.count || !sections->loaded.items[mapping->file])
			continue;
		description.binary = catalog_object(sections->catalog, mapping)->binary;
		key = (uintptr_t)description.binary;
		index_add(&binaries, &key, sizeof(key), &added);
		if (added && description.binary->image) {
			put_sections(&description);
			put_functions(&description);
		}
	}
	index_free(&binaries);
}

void sections_deinit(struct sections *sections)
{
	index_free(&sections->keys);
	vector_free(&sections->mappings);
	vector_free(&sections->loaded);
	page_map_free(&sections->pages);
}
