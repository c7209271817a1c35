// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/image.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/memory.h"

#define BLOCK_SIZE	4096
#define WINDOW_REACH	1024
#define PIECE_SIZE	65536
#define MAX_NOTES_SIZE	65536

static bool within(const struct image *image, u64 offset, u64 size)
{
	return offset <= image->size && size <= image->size - offset;
}

bool image_copy(const struct image *image, u64 offset, void *to, size_t size)
{
	if (!within(image, offset, size))
		return false;
	if (image->fd < 0) {
		memcpy(to, image->data + offset, size);
		return true;
	}
	return pread(image->fd, to, size, (off_t)(image->start + offset)) == (ssize_t)size;
}

const u8 *image_load(struct image *image, u64 offset, u64 size)
{
	size_t end = DIV_ROUND_UP(offset + size, BLOCK_SIZE);

	if (!within(image, offset, size))
		return NULL;
	for (size_t block = offset / BLOCK_SIZE; image->fd >= 0 && block < end; block++) {
		size_t first = block, from = first * BLOCK_SIZE;

		while (block < end && !image->block_loaded[block])
			block++;
		if (block == first)
			continue;
		if (!image_copy(image, from, image->data + from,
				min(block * BLOCK_SIZE, image->size) - from))
			return NULL;
		memset(image->block_loaded + first, true, block - first);
	}
	return image->data + offset;
}

/* A file that is cut or damaged can claim more, which must not be taken for code. */
static u64 size_in_file(const struct image *image, const GElf_Phdr *segment)
{
	return min(segment->p_filesz, image->size - min(segment->p_offset, image->size));
}

static const GElf_Phdr *segment_at(const struct image *image, u64 address)
{
	image_for_each_segment(segment, image)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < size_in_file(image, segment))
			return segment;
	return NULL;
}

struct bytes image_at(struct image *image, u64 address, u64 most)
{
	const GElf_Phdr *segment = segment_at(image, address);
	const u8 *data;
	u64 skip, size;

	if (!segment)
		return (struct bytes){};
	skip = address - segment->p_vaddr;
	size = min(most, size_in_file(image, segment) - skip);
	data = image_load(image, segment->p_offset + skip, size);
	return (struct bytes){ data, data ? size : 0 };
}

struct bytes image_before(struct image *image, u64 address, u64 most)
{
	const GElf_Phdr *segment = segment_at(image, address - 1);
	u64 size = segment ? min(most, address - segment->p_vaddr) : 0;

	return image_at(image, address - size, size);
}

static bool in_window(const struct image *image, u64 address, size_t size)
{
	return image->window.size >= size &&
	       address - image->window_address <= image->window.size - size;
}

u32 image_word(struct image *image, u64 address, size_t size)
{
	u32 word = 0;

	if (!in_window(image, address, size)) {
		image->window_address = address - image_before(image, address + 1, WINDOW_REACH).size + 1;
		image->window = image_at(image, image->window_address, 2 * WINDOW_REACH);
		if (!in_window(image, address, size))
			return 0;
	}
	while (size--)
		word = word << 8 | image->window.data[address - image->window_address + size];
	return word;
}

/*
 * lld lets segments share a page of the file, each at its own distance from its
 * address.  So only the exact offset tells the segment: a mapping's does not.
 */
bool image_code_address(const struct image *image, u64 offset, u64 *address)
{
	image_for_each_segment(segment, image) {
		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

enum abi image_abi(const struct image *image)
{
	static const u16 machines[NR_ABIS] = {
		[ABI_X86_64] = EM_X86_64, [ABI_I386] = EM_386, [ABI_ARM64] = EM_AARCH64, [ABI_ARM] = EM_ARM,
	};
	enum abi abi = 0;

	while (abi < NR_ABIS && machines[abi] != image->header.e_machine)
		abi++;
	return abi;
}

bool image_has_code(const struct image *image, u64 address)
{
	const GElf_Phdr *segment = segment_at(image, address);

	return segment && segment->p_flags & PF_X;
}

bool image_has_build_id(const struct image *image, struct bytes build_id)
{
	/* perf.data pads a short one with zeros. */
	while (build_id.size > image->build_id.size && !build_id.data[build_id.size - 1])
		build_id.size--;
	return build_id.size && image->build_id.size == build_id.size &&
	       !memcmp(image->build_id.data, build_id.data, build_id.size);
}

bool image_checksum(const struct image *image, u64 offset, u64 size, u32 *checksum)
{
	AUTO_FREE u8 *piece = xcalloc(PIECE_SIZE, 1);

	for (u64 done = 0; done < size; done += PIECE_SIZE) {
		size_t count = min(size - done, PIECE_SIZE);

		if (!image_copy(image, offset + done, piece, count))
			return false;
		*checksum = crc32(*checksum, piece, count);
	}
	return true;
}

/* A segment of code may begin with the headers, which strip writes anew. */
u32 image_code_checksum(const struct image *image)
{
	const GElf_Ehdr *header = &image->header;
	u64 headers_end = header->e_phoff + (u64)header->e_phnum * header->e_phentsize;
	u32 checksum = 0;

	image_for_each_segment(segment, image) {
		u64 skip = segment->p_offset ? 0 : min(headers_end, segment->p_filesz);

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    !image_checksum(image, segment->p_offset + skip, segment->p_filesz - skip, &checksum))
			return 0;
	}
	return checksum;
}

const GElf_Phdr *image_segment(const struct image *image, u32 type)
{
	image_for_each_segment(segment, image)
		if (segment->p_type == type)
			return segment;
	return NULL;
}

static bool find_section(const struct image *image, const char *name, GElf_Shdr *section)
{
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return false;
	for (Elf_Scn *each = NULL; (each = elf_nextscn(image->elf, each));) {
		if (gelf_getshdr(each, section) &&
		    !strcmp(elf_strptr(image->elf, names, section->sh_name) ?: "", name))
			return true;
	}
	return false;
}

bool image_section(const struct image *image, const char *name, GElf_Shdr *section)
{
	return find_section(image, name, section) && section->sh_type != SHT_NOBITS &&
	       section->sh_size;
}

bool image_is_debug_only(const struct image *image)
{
	GElf_Shdr text;

	return find_section(image, ".text", &text) && text.sh_type == SHT_NOBITS;
}

struct bytes image_load_section(struct image *image, const char *name)
{
	const u8 *data = NULL;
	GElf_Shdr section;

	if (image_section(image, name, &section))
		data = image_load(image, section.sh_offset, section.sh_size);
	return (struct bytes){ data, data ? section.sh_size : 0 };
}

static void search_notes(struct image *image, u64 offset, u64 size)
{
	const u8 *data = size <= MAX_NOTES_SIZE ? image_load(image, offset, size) : NULL;
	struct cursor in = cursor_over(data, data ? size : 0);

	while (cursor_left(&in) && !image->build_id.size) {
		u64 name_size = cursor_uint(&in, 4), id_size = cursor_uint(&in, 4);
		u64 type = cursor_uint(&in, 4);
		const u8 *name = cursor_take(&in, (name_size + 3) & ~3ULL);
		const u8 *id = cursor_take(&in, id_size);

		if (id && type == NT_GNU_BUILD_ID && name_size == 4 && !memcmp(name, "GNU", 4))
			image->build_id = (struct bytes){ id, id_size };
		cursor_take(&in, -id_size & 3);
	}
}

static void find_build_id(struct image *image)
{
	GElf_Shdr section;

	if (image_section(image, ".note.gnu.build-id", &section))
		search_notes(image, section.sh_offset, section.sh_size);
	image_for_each_segment(segment, image)
		if (segment->p_type == PT_NOTE)
			search_notes(image, segment->p_offset, segment->p_filesz);
}

/* libelf looks at both tables as it opens the file, so they must be there first. */
static bool load_headers(struct image *image)
{
	const u8 *ident = image_load(image, 0, sizeof(Elf64_Ehdr));
	struct cursor in = cursor_over(ident, sizeof(Elf64_Ehdr));
	u64 segments, sections, nr_segments, nr_sections;
	size_t word;

	if (!ident || memcmp(ident, ELFMAG, SELFMAG) != 0 || ident[EI_DATA] != ELFDATA2LSB)
		return false;
	word = ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	cursor_seek(&in, offsetof(Elf64_Ehdr, e_entry) + word);
	segments = cursor_uint(&in, word);
	sections = cursor_uint(&in, word);
	cursor_take(&in, 8);	/* e_flags, e_ehsize, e_phentsize */
	nr_segments = cursor_uint(&in, 2);
	cursor_take(&in, 2);	/* e_shentsize */
	nr_sections = cursor_uint(&in, 2);

	/* The kernel runs a program whatever its section headers say. */
	image_load(image, sections,
		   nr_sections * (word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr)));
	return image_load(image, segments,
			  nr_segments * (word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)));
}

static bool parse(struct image *image)
{
	GElf_Phdr segment;
	GElf_Shdr section;
	size_t names;

	if (!load_headers(image))
		return false;
	elf_version(EV_CURRENT);
	image->elf = elf_memory((char *)image->data, image->size);
	if (!gelf_getehdr(image->elf, &image->header))
		return false;
	for (int i = 0; i < image->header.e_phnum && gelf_getphdr(image->elf, i, &segment); i++)
		*vector_push(&image->segments) = segment;
	if (!elf_getshdrstrndx(image->elf, &names) &&
	    gelf_getshdr(elf_getscn(image->elf, names), &section))
		image_load(image, section.sh_offset, section.sh_size);
	find_build_id(image);
	return true;
}

/* Only the pages that are read into will take memory. */
static struct image *reserve(u64 size)
{
	struct image *image;
	void *data;

	if (!size || size > SIZE_MAX / 2)
		return NULL;
	data = mmap(NULL, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (data == MAP_FAILED)
		return NULL;
	madvise(data, size, MADV_NOHUGEPAGE);
	image = xcalloc(1, sizeof(*image));
	*image = (struct image){ .fd = -1, .data = data, .size = size };
	return image;
}

static struct image *parse_or_free(struct image *image)
{
	if (parse(image))
		return image;
	image_free(image);
	return NULL;
}

struct image *image_from_file(int fd, u64 start, u64 size)
{
	struct image *image = reserve(size);

	if (!image)
		return NULL;
	image->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	image->start = start;
	image->block_loaded = xcalloc(DIV_ROUND_UP(size, BLOCK_SIZE), sizeof(bool));
	return parse_or_free(image);
}

struct image *image_from_path(const char *path)
{
	struct stat status;
	int fd = open_regular(path, &status);
	struct image *image;

	if (fd < 0)
		return NULL;
	image = image_from_file(fd, 0, status.st_size);
	close(fd);
	return image;
}

struct image *image_from_memory(struct bytes contents)
{
	struct image *image = reserve(contents.size);

	if (!image)
		return NULL;
	memcpy(image->data, contents.data, contents.size);
	return parse_or_free(image);
}

void image_free(struct image *image)
{
	if (!image)
		return;
	elf_end(image->elf);
	munmap(image->data, image->size);
	if (image->fd >= 0)
		close(image->fd);
	vector_free(&image->segments);
	free(image->block_loaded);
	free(image);
}
