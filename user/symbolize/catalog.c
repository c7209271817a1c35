// SPDX-License-Identifier: GPL-2.0
#include "symbolize/catalog.h"

#include <string.h>

#include "base/memory.h"
#include "symbolize/host.h"
#include "symbolize/symbols/perf_map.h"
#include "symbolize/symbols/zip.h"

/* Past this many files, only those that are known to matter are kept. */
#define MAX_SPARE_FILES	4096
/* In the header of an ELF file. */
#define CLASS_OFFSET	4
#define CLASS_64	2

static struct bytes keep(struct catalog *catalog, struct bytes bytes)
{
	if (bytes.size)
		bytes.data = index_key(&catalog->blobs,
				       index_add(&catalog->blobs, bytes.data, bytes.size, NULL));
	return bytes;
}

const struct catalog_file *catalog_find(const struct catalog *catalog, u32 id)
{
	u32 number = index_find(&catalog->ids, &id, sizeof(id));

	return number == NO_ID ? NULL : &catalog->files.items[number];
}

static struct catalog_file *catalog_file(struct catalog *catalog, u32 id)
{
	bool added;
	u32 number = index_add(&catalog->ids, &id, sizeof(id), &added);

	if (added)
		vector_push(&catalog->files)->identity.path = "[unknown]";
	return &catalog->files.items[number];
}

static void note_info(struct catalog *catalog, const struct record *record)
{
	catalog->same_kernel = host_has_kernel_of(&record->info);
	if (record->info.wall_ns)
		catalog->wall_offset_ns = record->info.wall_ns - record->time_ns;
	catalog->generated.ran_here = catalog->same_kernel;
	catalog->generated.start_ns = record->info.wall_ns;
}

static void note_file(struct catalog *catalog, const struct record *record)
{
	const struct record_file *in = &record->file;
	struct catalog_file *file = catalog_file(catalog, in->id);
	struct identity *identity = &file->identity;

	identity->path = index_intern(&catalog->blobs, in->path);
	if (in->size) {
		identity->size = in->size;
		identity->mtime_ns = in->mtime_ns;
	}
	identity->coarse_mtime = in->flags & FILE_UNSTABLE_INODE;
	identity->inode = in->flags & FILE_UNSTABLE_INODE ? 0 : in->inode;
	identity->generation = in->generation;
	identity->major = in->major;
	identity->minor = in->minor;
	identity->elsewhere = !catalog->same_kernel || in->flags & FILE_DELETED;
	if (!file->is_named && catalog->wall_offset_ns)
		identity->mapped_ns = record->time_ns + catalog->wall_offset_ns;
	file->is_named = true;
}

static void note_binary(struct catalog *catalog, const struct record_binary *binary)
{
	struct catalog_file *file;
	struct identity *identity;

	if (binary->flags & MAPPING_VDSO) {
		catalog->recorded_vdso = keep(catalog, binary->image);
		return;
	}
	file = catalog_file(catalog, binary->file);
	identity = &file->identity;
	if (!identity->size) {
		identity->size = binary->size;
		identity->mtime_ns = binary->mtime_ns;
	}
	/* It was written to between its mapping and the look at it. */
	if (binary->size && (binary->size != identity->size || binary->mtime_ns != identity->mtime_ns))
		return;
	if (binary->build_id.size)
		identity->build_id = keep(catalog, binary->build_id);
	identity->checksum = binary->checksum ?: identity->checksum;
	file->described = identity->build_id.size || identity->checksum;
}

static void note_symbol(struct catalog *catalog, const struct record_symbol *symbol)
{
	struct catalog_file *file = catalog_file(catalog, symbol->file);

	if (!file->symbols)
		file->symbols = xcalloc(1, sizeof(*file->symbols));
	symbol_list_add(file->symbols, symbol->offset, symbol->size, symbol->address, symbol->name);
}

static void note_art(struct catalog *catalog, const struct record_art *art)
{
	const struct catalog_file *file = catalog_find(catalog, art->file);

	java_note(&catalog->java, art, file ? &file->identity : NULL);
}

int catalog_init(struct catalog *catalog, const char *sysroot, const struct held *held)
{
	*catalog = (struct catalog){
		.places.held = held,
		.generated.places = &catalog->places,
		.java.places = &catalog->places,
	};
	host_allow_many_files();
	return sysroot_init(&catalog->places.sysroot, sysroot);
}

void catalog_note(struct catalog *catalog, const struct record *record)
{
	switch (record->type) {
	case RECORD_INFO:
		note_info(catalog, record);
		break;
	case RECORD_FILE:
		if (catalog->files.count < MAX_SPARE_FILES || catalog_find(catalog, record->file.id) ||
		    record->file.id >= RECORD_MAX_FILES || is_named_as_archive(record->file.path))
			note_file(catalog, record);
		else
			catalog->skipped_files = true;
		break;
	case RECORD_MAPPING:
		if (!(record->mapping.flags & MAPPING_ANONYMOUS))
			catalog_file(catalog, record->mapping.file);
		break;
	case RECORD_BINARY:
		note_binary(catalog, &record->binary);
		break;
	case RECORD_SYMBOL:
		if (record->symbol.pid)
			generated_note(&catalog->generated, &record->symbol);
		else
			note_symbol(catalog, &record->symbol);
		break;
	case RECORD_ART:
		note_art(catalog, &record->art);
		break;
	case RECORD_ENTRY:
		catalog_file(catalog, record->entry.file)->has_entries = true;
		break;
	default:
		break;
	}
}

bool catalog_lacks_files(const struct catalog *catalog)
{
	vector_for_each(file, &catalog->files)
		if (!file->is_named)
			return catalog->skipped_files;
	return false;
}

void catalog_note_again(struct catalog *catalog, const struct record *record)
{
	if (record->type == RECORD_FILE && catalog_find(catalog, record->file.id))
		note_file(catalog, record);
}

void catalog_deinit(struct catalog *catalog)
{
	vector_for_each(object, &catalog->objects)
		object_free(*object);
	vector_free(&catalog->objects);
	vector_for_each(file, &catalog->files) {
		if (file->symbols)
			symbol_list_free(file->symbols);
		free(file->symbols);
		index_free(&file->offsets);
		vector_free(&file->objects);
	}
	vector_free(&catalog->files);
	java_deinit(&catalog->java);
	generated_deinit(&catalog->generated);
	index_free(&catalog->ids);
	index_free(&catalog->blobs);
	sysroot_deinit(&catalog->places.sysroot);
}

static struct object *adopt(struct catalog *catalog, struct binary *binary)
{
	struct object *object = object_new(binary);

	*vector_push(&catalog->objects) = object;
	return object;
}

static bool is_of_class(struct bytes elf, bool wide)
{
	return elf.size > CLASS_OFFSET && (elf.data[CLASS_OFFSET] == CLASS_64) == wide;
}

/* A 64-bit kernel has one vDSO for 64-bit tasks, mapped high, and one for the others. */
static struct object *vdso_object(struct catalog *catalog, const struct record_mapping *mapping)
{
	bool wide = mapping->start > UINT32_MAX;
	struct bytes image = catalog->recorded_vdso;

	if (catalog->vdsos[wide])
		return catalog->vdsos[wide];
	if (!is_of_class(image, wide) && catalog->same_kernel)
		image = host_vdso();
	if (!is_of_class(image, wide))
		image = (struct bytes){};
	catalog->vdsos[wide] = adopt(catalog, binary_from_memory("[vdso]", image, &catalog->places));
	return catalog->vdsos[wide];
}

static struct object *file_object(struct catalog *catalog, const struct record_mapping *mapping)
{
	struct catalog_file *file = catalog_file(catalog, mapping->file);
	u64 offset = mapping->offset;
	struct object *object;
	bool added;
	u32 number = index_add(&file->offsets, &offset, sizeof(offset), &added);

	if (!added)
		return file->objects.items[number];
	for (u32 i = 0; i < number; i++) {
		const struct binary *binary = file->objects.items[i]->binary;

		if (!binary->archived || offset - binary->start < binary->size) {
			object = file->objects.items[i];
			goto found;
		}
	}
	object = adopt(catalog, binary_open(&file->identity, mapping->file, offset, &catalog->places));
	object->listed = file->symbols;
found:
	*vector_push(&file->objects) = object;
	return object;
}

static struct object *fileless(struct catalog *catalog, struct object **object, const char *label)
{
	if (!*object)
		*object = adopt(catalog, binary_from_memory(label, (struct bytes){}, &catalog->places));
	return *object;
}

bool catalog_is_generated(struct catalog *catalog, const struct record_mapping *mapping)
{
	struct catalog_file *file;

	if (mapping->flags & (MAPPING_VDSO | MAPPING_ANONYMOUS))
		return !(mapping->flags & MAPPING_VDSO);
	file = catalog_file(catalog, mapping->file);
	return !file->symbols && is_shared_memory(file->identity.path) &&
	       !file_object(catalog, mapping)->binary->image;
}

static struct object *generated_object(struct catalog *catalog, u32 pid)
{
	struct generated_code *code = generated_find(&catalog->generated, pid);

	if (!code->symbols.symbols.count)
		return fileless(catalog, &catalog->anonymous, "[anonymous]");
	fileless(catalog, &code->object, "[jit]")->listed = &code->symbols;
	return code->object;
}

struct object *catalog_object(struct catalog *catalog, const struct record_mapping *mapping)
{
	if (mapping->flags & MAPPING_VDSO)
		return vdso_object(catalog, mapping);
	if (catalog_is_generated(catalog, mapping))
		return generated_object(catalog, mapping->pid);
	return file_object(catalog, mapping);
}

struct object *catalog_unknown(struct catalog *catalog)
{
	return fileless(catalog, &catalog->unknown, "[unknown]");
}

static bool describe_binary(struct catalog *catalog, const struct record_mapping *mapping,
			    struct record_binary *description)
{
	const struct binary *binary = catalog_object(catalog, mapping)->binary;
	struct catalog_file *file;

	if (!binary->image)
		return false;
	*description = (struct record_binary){ .build_id = binary->build_id };
	if (mapping->flags & MAPPING_VDSO) {
		if (catalog->recorded_vdso.size)
			return false;
		catalog->recorded_vdso = host_vdso();
		description->flags = MAPPING_VDSO;
		description->image = catalog->recorded_vdso;
		return true;
	}
	file = catalog_file(catalog, mapping->file);
	if (file->described)
		return false;
	/* One build id cannot speak for the several libraries of an archive. */
	if (binary->archived || !binary->build_id.size)
		*description = (struct record_binary){ .checksum = binary_checksum(binary) };
	file->described = true;
	description->file = mapping->file;
	return true;
}

void catalog_describe(struct catalog *catalog, const struct record *mapping, struct writer *writer)
{
	struct record record = { .type = RECORD_BINARY, .time_ns = mapping->time_ns };
	u32 pid = mapping->mapping.pid;

	if (catalog_is_generated(catalog, &mapping->mapping))
		generated_write(generated_find(&catalog->generated, pid), writer, pid, mapping->time_ns);
	else if (describe_binary(catalog, &mapping->mapping, &record.binary))
		writer_put(writer, &record);
}
