// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/extents.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/bisect.h"
#include "base/cursor.h"
#include "symbolize/elf/table.h"

#define FORMAT_MASK	0x0f
#define BASE_MASK	0x70

struct parser {
	struct image *image;
	Elf_Data data;
	u64 address;		/* of the section */
	Dwarf_Off cie;		/* the latest one looked at */
	u8 encoding;		/* of that one's addresses */
};

static u64 read_number(struct cursor *in, u8 encoding, size_t word_size)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
		return cursor_uint(in, word_size);
	case DW_EH_PE_udata4:
		return cursor_uint(in, 4);
	case DW_EH_PE_sdata4:
		return (s32)cursor_uint(in, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_uint(in, 8);
	default:
		in->failed = true;
		return 0;
	}
}

static u8 address_encoding(const Dwarf_CIE *cie, size_t word_size)
{
	struct cursor in = cursor_over(cie->augmentation_data, cie->augmentation_data_size);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			return cursor_uint(&in, 1);
		if (*letter == 'L')
			cursor_take(&in, 1);
		if (*letter == 'P')
			read_number(&in, cursor_uint(&in, 1), word_size);
	}
	return DW_EH_PE_absptr;
}

static int read_entry(struct parser *parser, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *entry)
{
	return dwarf_next_cfi(parser->image->header.e_ident, &parser->data, true, offset, next,
			      entry);
}

static void add_function(struct extents *extents, struct parser *parser, const Dwarf_FDE *fde)
{
	struct cursor in = cursor_over(fde->start, fde->end - fde->start);
	size_t word_size = image_word_size(parser->image);
	Dwarf_CFI_Entry entry;
	u64 start, size;
	Dwarf_Off next;

	if (fde->CIE_pointer != parser->cie) {
		if (fde->CIE_pointer >= parser->data.d_size ||
		    read_entry(parser, fde->CIE_pointer, &next, &entry) || !dwarf_cfi_cie_p(&entry))
			return;
		parser->cie = fde->CIE_pointer;
		parser->encoding = address_encoding(&entry.cie, word_size);
	}
	start = read_number(&in, parser->encoding, word_size);
	size = read_number(&in, parser->encoding, word_size);
	if ((parser->encoding & BASE_MASK) == DW_EH_PE_pcrel)
		start += parser->address + (fde->start - (const u8 *)parser->data.d_buf);
	if (word_size == 4)
		start = (u32)start;
	if (!in.failed && size)
		*vector_push(&extents->sorted) = (struct extent){ start, start + size };
}

static struct bytes find_eh_frame(struct image *image, u64 *address)
{
	const GElf_Phdr *segment = image_segment(image, PT_GNU_EH_FRAME);
	struct bytes header = segment ? image_at(image, segment->p_vaddr, 8) : (struct bytes){};
	struct cursor in = cursor_over(header.data, header.size);
	GElf_Shdr section;

	if (image_section(image, ".eh_frame", &section)) {
		*address = section.sh_addr;
		return image_load_section(image, ".eh_frame");
	}
	if (header.size < 8 || header.data[1] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
		return (struct bytes){};
	cursor_seek(&in, 4);
	*address = segment->p_vaddr + 4 + (s32)cursor_uint(&in, 4);
	return image_at(image, *address, UINT64_MAX);
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct extent *)a)->start, ((const struct extent *)b)->start);
}

static void read_eh_frame(struct extents *extents)
{
	struct image *image = extents->binary->image;
	struct parser parser = { .image = image, .cie = -1 };
	struct bytes section = find_eh_frame(image, &parser.address);
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	extents->read = true;
	parser.data = (Elf_Data){ .d_buf = (void *)section.data, .d_size = section.size };
	for (Dwarf_Off offset = 0; offset < section.size; offset = next) {
		if (read_entry(&parser, offset, &next, &entry) || next <= offset)
			break;
		if (!dwarf_cfi_cie_p(&entry))
			add_function(extents, &parser, &entry.fde);
	}
	vector_sort(&extents->sorted, by_start);
}

void extents_deinit(struct extents *extents)
{
	vector_free(&extents->sorted);
}

bool extents_find(struct extents *extents, u64 address, struct extent *extent)
{
	const struct symbol *symbol = binary_symbol(extents->binary, address);
	const struct extent *sorted;
	size_t below;

	if (symbol) {
		*extent = (struct extent){ symbol->start, symbol->start + symbol->size };
		return true;
	}
	if (!extents->read)
		read_eh_frame(extents);
	sorted = extents->sorted.items;
	below = vector_bisect(each, &extents->sorted, each->start <= address);
	if (below && address < sorted[below - 1].end) {
		*extent = sorted[below - 1];
		return true;
	}
	extent->start = below ? sorted[below - 1].end : 0;
	extent->end = binary_next_symbol(extents->binary, address);
	if (below < extents->sorted.count)
		extent->end = min(extent->end, sorted[below].start);
	return false;
}
