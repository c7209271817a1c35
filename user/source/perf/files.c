// SPDX-License-Identifier: GPL-2.0
#include "source/perf/files.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/message.h"

#define MINOR_BITS	20
#define DELETED		" (deleted)"

struct file_key {
	u32 path;		/* NO_ID for a file that is loaded, not mapped */
	u32 build_id;
	u32 major;
	u32 minor;
	u64 inode;
};

/* Memory that has a name, but no file behind it that could be opened. */
static const char *const anonymous_names[] = {
	"", "[!/]*", "//anon*", "/anon_hugepage*", "/dev/zero*", "/dev/ashmem*", "/memfd:*", "/SYSV*",
};

static bool is_anonymous(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(anonymous_names); i++)
		if (!fnmatch(anonymous_names[i], path, 0))
			return true;
	return false;
}

static struct perf_file *file_of(struct perf_files *files, const struct file_key *key, bool *added)
{
	u32 id = index_add(&files->keys, key, sizeof(*key), added);
	struct perf_file *file = vector_at(&files->files, id);

	if (*added)
		file->record = (struct record_file){
			.id = id,
			.flags = key->inode ? FILE_HAS_DEVICE | FILE_HAS_INODE : 0,
			.major = key->major,
			.minor = key->minor,
			.inode = key->inode,
		};
	return file;
}

static struct file_key inode_key(const struct record_file *file)
{
	return (struct file_key){ NO_ID, NO_ID, file->major, file->minor, file->inode };
}

static void name_mapped(struct perf_files *files, struct record_file *file, const char *path)
{
	AUTO_FREE char *name = xstrdup(path);
	struct file_key key = inode_key(file);
	u32 number;

	if (!fnmatch("?*" DELETED, name, 0)) {
		name[strlen(name) - strlen(DELETED)] = '\0';
		file->flags |= FILE_DELETED;
	}
	file->path = index_intern(&files->strings, name);
	if (!file->inode)
		return;
	number = index_add(&files->inodes, &key, sizeof(key), NULL);
	*vector_at(&files->mapped_paths, number) = file->path;
}

/* simpleperf keeps ART's methods in files of its own, which are gone and whose names mean nothing. */
static const char *jit_label(const char *path)
{
	return strstr(path, "jit_zygote_cache") ? "[JIT zygote cache]" : "[JIT app cache]";
}

static u32 mapped_file(struct perf_files *files, const struct perf_mapping *in,
		       const struct perf_binary *stored, bool by_address)
{
	struct bytes build_id = in->build_id.size || !stored ? in->build_id : stored->build_id;
	struct file_key key = { .path = index_add(&files->strings, in->path, strlen(in->path), NULL) };
	struct perf_file *file;
	bool added;

	key.build_id = build_id.size ? index_add(&files->strings, build_id.data, build_id.size, NULL) :
				       NO_ID;
	/* An entry of an archive is not the file that has those numbers. */
	if (*in->path == '/' && !strstr(in->path, "!/") && !by_address)
		key = (struct file_key){ key.path, key.build_id, in->major, in->minor, in->inode };
	file = file_of(files, &key, &added);
	if (!added)
		return file->record.id;

	name_mapped(files, &file->record, in->prot & PERF_PROT_JIT ? jit_label(in->path) : in->path);
	if (build_id.size)
		file->build_id = (struct bytes){ index_key(&files->strings, key.build_id), build_id.size };
	file->stored = stored;
	if (stored && stored->kind == PERF_BINARY_ELF && !by_address)
		file->bias = stored->code_address -
			     (stored->has_code_offset ? stored->code_offset : in->offset);
	return file->record.id;
}

bool perf_files_map(struct perf_files *files, const struct perf_mapping *in,
		    struct record_mapping *out)
{
	const struct perf_binary *stored = perf_names_binary(files->names, in->path);
	u32 kind = stored ? stored->kind : PERF_BINARY_ELF;
	bool by_address = in->prot & PERF_PROT_JIT || kind == PERF_BINARY_SYMBOL_MAP;

	/* simpleperf gives an interpreted frame as a place in its dex file. */
	if (!(in->prot & PROT_EXEC) && kind != PERF_BINARY_DEX && !by_address)
		return false;
	*out = (struct record_mapping){
		.start = in->start,
		.end = in->start + in->size,
		.offset = by_address ? in->start : in->offset,
	};
	if (by_address || (stored && stored->symbols.count) || !is_anonymous(in->path))
		out->file = mapped_file(files, in, stored, by_address);
	else
		out->flags = MAPPING_ANONYMOUS | (strcmp(in->path, "[vdso]") ? 0 : MAPPING_VDSO);
	return true;
}

static void name_loaded(struct perf_files *files, struct record_file *file, u32 device)
{
	AUTO_FREE char *numbers = xasprintf("%u_%" PRIu64, device, file->inode);
	const struct inode_entry *entry = NULL;
	struct file_key key = inode_key(file);
	u32 mapped = index_find(&files->inodes, &key, sizeof(key));

	if (files->table)
		entry = inode_table_find(files->table, file->major, file->minor, file->inode);
	if (entry) {
		file->path = entry->path;
		file->size = entry->size;
	} else if (mapped != NO_ID) {
		file->path = files->mapped_paths.items[mapped];
	} else {
		file->path = index_intern(&files->strings, numbers);
		files->nr_unnamed++;
	}
}

u32 perf_files_inode(struct perf_files *files, u32 device, u64 inode)
{
	struct file_key key = {
		NO_ID, NO_ID, device >> MINOR_BITS, device & ((1U << MINOR_BITS) - 1), inode
	};
	bool added;
	struct perf_file *file = file_of(files, &key, &added);

	if (added)
		name_loaded(files, &file->record, device);
	return file->record.id;
}

/* So that finishing can tell if the file has been replaced since. */
static void note_version(struct record_file *file)
{
	struct stat status;

	if (file->flags & FILE_DELETED || stat(file->path, &status))
		return;
	file->size = status.st_size;
	file->mtime_ns = status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec;
}

int perf_files_write(struct perf_files *files, u32 id, struct record_sink *sink, u64 time_ns)
{
	struct perf_file *file = &files->files.items[id];
	struct record record = { .type = RECORD_FILE, .time_ns = time_ns, .file = file->record };

	if (file->written)
		return 0;
	if (id >= RECORD_MAX_FILES)
		return fail("there are more than %u files: record for a shorter time", RECORD_MAX_FILES);
	file->written = true;
	if (files->are_here)
		note_version(&record.file);
	if (sink->put(sink, &record))
		return -1;

	record.type = RECORD_BINARY;
	record.binary = (struct record_binary){ .file = id, .build_id = file->build_id };
	if (file->build_id.size && sink->put(sink, &record))
		return -1;

	record.type = RECORD_SYMBOL;
	for (size_t i = 0; file->stored && i < file->stored->symbols.count; i++) {
		const struct perf_symbol *symbol = &file->stored->symbols.items[i];

		record.symbol = (struct record_symbol){
			.file = id,
			.offset = symbol->address - file->bias,
			.size = symbol->size,
			.address = symbol->address,
			.name = symbol->name,
		};
		if (sink->put(sink, &record))
			return -1;
	}
	return 0;
}

void perf_files_deinit(struct perf_files *files)
{
	index_free(&files->keys);
	vector_free(&files->files);
	index_free(&files->inodes);
	vector_free(&files->mapped_paths);
	index_free(&files->strings);
}
