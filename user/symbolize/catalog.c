// SPDX-License-Identifier: GPL-2.0
#include "symbolize/catalog.h"

#include <string.h>

#include "base/memory.h"
#include "symbolize/host.h"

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

struct catalog_file *catalog_file(struct catalog *catalog, u32 id)
{
	bool added;
	u32 number = index_add(&catalog->ids, &id, sizeof(id), &added);

	if (added)
		vector_push(&catalog->files)->identity.path = "[unknown]";
	return &catalog->files.items[number];
}

static void note_file(struct catalog *catalog, const struct record_file *file)
{
	struct binary_identity *identity = &catalog_file(catalog, file->id)->identity;

	identity->path = index_intern(&catalog->blobs, file->path);
	identity->size = file->size;
	identity->mtime_ns = file->mtime_ns;
	identity->coarse_mtime = file->flags & FILE_UNSTABLE_INODE;
	identity->doubtful_path = !catalog->same_kernel || file->flags & FILE_DELETED;
}

static void note_binary(struct catalog *catalog, const struct record_binary *binary)
{
	struct catalog_file *file;

	if (binary->flags & MAPPING_VDSO) {
		catalog->recorded_vdso = keep(catalog, binary->image);
		return;
	}
	file = catalog_file(catalog, binary->file);
	file->identity.build_id = keep(catalog, binary->build_id);
	file->described = true;
}

static void note_symbol(struct catalog *catalog, const struct record_symbol *symbol)
{
	struct catalog_file *file = catalog_file(catalog, symbol->file);

	if (!file->symbols)
		file->symbols = xcalloc(1, sizeof(*file->symbols));
	symbol_list_add(file->symbols, symbol->offset, symbol->size, symbol->address, symbol->name);
}

int catalog_init(struct catalog *catalog, const char *sysroot)
{
	*catalog = (struct catalog){};
	host_allow_many_files();
	return sysroot_init(&catalog->sysroot, sysroot);
}

void catalog_note(struct catalog *catalog, const struct record *record)
{
	if (record->type == RECORD_INFO)
		catalog->same_kernel = host_has_kernel_of(&record->info);
	else if (record->type == RECORD_FILE)
		note_file(catalog, &record->file);
	else if (record->type == RECORD_BINARY)
		note_binary(catalog, &record->binary);
	else if (record->type == RECORD_SYMBOL && record->symbol.pid)
		generated_note(&catalog->generated, &record->symbol);
	else if (record->type == RECORD_SYMBOL)
		note_symbol(catalog, &record->symbol);
	else if (record->type == RECORD_ENTRY)
		catalog_file(catalog, record->entry.file)->has_entries = true;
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
	generated_deinit(&catalog->generated);
	index_free(&catalog->ids);
	index_free(&catalog->blobs);
	sysroot_deinit(&catalog->sysroot);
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
	catalog->vdsos[wide] = adopt(catalog, binary_from_memory("[vdso]", image,
								 &catalog->sysroot));
	return catalog->vdsos[wide];
}

static struct object *file_object(struct catalog *catalog, struct catalog_file *file, u64 offset)
{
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
	object = adopt(catalog, binary_open(&file->identity, offset, &catalog->sysroot));
	object->listed = file->symbols;
found:
	*vector_push(&file->objects) = object;
	return object;
}

static struct object *fileless(struct catalog *catalog, struct object **object, const char *label)
{
	if (!*object)
		*object = adopt(catalog, binary_from_memory(label, (struct bytes){}, &catalog->sysroot));
	return *object;
}

/* ART and .NET map their code from shared memory, so that no one mapping can write and run it. */
static bool is_shared_memory(const char *path)
{
	return strstr(path, "/memfd:") || strstr(path, "/dev/ashmem") || strstr(path, "/dev/zero");
}

bool catalog_is_generated(struct catalog *catalog, const struct record_mapping *mapping)
{
	struct catalog_file *file;

	if (mapping->flags & (MAPPING_VDSO | MAPPING_ANONYMOUS))
		return !(mapping->flags & MAPPING_VDSO);
	file = catalog_file(catalog, mapping->file);
	return !file->symbols && is_shared_memory(file->identity.path) &&
	       !file_object(catalog, file, mapping->offset)->binary->image;
}

static struct generated_code *generated_by(struct catalog *catalog, u32 pid)
{
	return generated_find(&catalog->generated, pid, catalog->sysroot.path, catalog->same_kernel);
}

static struct object *generated_object(struct catalog *catalog, u32 pid)
{
	struct generated_code *code = generated_by(catalog, pid);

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
	return file_object(catalog, catalog_file(catalog, mapping->file), mapping->offset);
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

	/* One record cannot speak for the several libraries of an archive. */
	if (!binary->image || binary->archived)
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
	if (file->described || !binary->build_id.size)
		return false;
	file->described = true;
	description->file = mapping->file;
	return true;
}

void catalog_describe(struct catalog *catalog, const struct record *mapping, struct writer *writer)
{
	struct record record = { .type = RECORD_BINARY, .time_ns = mapping->time_ns };
	u32 pid = mapping->mapping.pid;

	if (catalog_is_generated(catalog, &mapping->mapping))
		generated_write(generated_by(catalog, pid), writer, pid, mapping->time_ns);
	else if (describe_binary(catalog, &mapping->mapping, &record.binary))
		writer_put(writer, &record);
}
