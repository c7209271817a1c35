// SPDX-License-Identifier: GPL-2.0
#include "source/perf/files.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"

struct file_key {
	u32 path;		/* NO_ID for a file that is loaded, not mapped */
	u32 build_id;
	struct perf_inode inode;
	u64 generation;
};

/* Memory that has a name, but no file behind it that could be opened. */
static const char *const anonymous_prefixes[] = {
	"//anon", "/anon_hugepage", "/dev/zero", "/dev/ashmem", "/memfd:", "/SYSV",
};

bool perf_is_anonymous(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(anonymous_prefixes); i++)
		if (!strncmp(path, anonymous_prefixes[i], strlen(anonymous_prefixes[i])))
			return true;
	return *path != '/';
}

static struct perf_file *file_of(struct perf_files *files, const struct file_key *key, bool *added)
{
	u32 id = index_add(&files->keys, key, sizeof(*key), added);
	struct perf_file *file = vector_at(&files->files, id);

	if (*added)
		file->record = (struct record_file){
			.id = id,
			.flags = key->inode.number ? FILE_HAS_DEVICE | FILE_HAS_INODE : 0,
			.major = key->inode.major,
			.minor = key->inode.minor,
			.inode = key->inode.number,
			.generation = key->generation,
		};
	return file;
}

void perf_files_name(struct perf_files *files, struct perf_file *file, const char *path)
{
	AUTO_FREE char *name = xstrdup(path);

	if (path_strip_deleted(name))
		file->record.flags |= FILE_DELETED;
	file->record.path = index_intern(&files->strings, name);
	file->written = false;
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
	if (*in->path == '/' && !strstr(in->path, ENTRY_MARK) && !by_address) {
		key.inode = in->inode;
		key.generation = in->generation;
	}
	file = file_of(files, &key, &added);
	if (!added)
		return file->record.id;

	perf_files_name(files, file, in->prot & PERF_PROT_JIT ? jit_label(in->path) : in->path);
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
	if (!(in->prot & PERF_PROT_EXEC) && kind != PERF_BINARY_DEX && !by_address)
		return false;
	*out = (struct record_mapping){
		.start = in->start,
		.end = in->start + in->size,
		.offset = by_address ? in->start : in->offset,
	};
	if (by_address || (stored && stored->symbols.count) || !perf_is_anonymous(in->path))
		out->file = mapped_file(files, in, stored, by_address);
	else
		out->flags = MAPPING_ANONYMOUS | (strcmp(in->path, "[vdso]") ? 0 : MAPPING_VDSO);
	return true;
}

static struct perf_file *find_loaded(const struct perf_files *files, const struct perf_inode *inode,
				     u32 reuse)
{
	struct file_key key = { NO_ID, NO_ID, *inode, reuse };
	u32 id = index_find(&files->keys, &key, sizeof(key));

	return id == NO_ID ? NULL : &files->files.items[id];
}

struct perf_file *perf_files_find_loaded(const struct perf_files *files, const struct perf_inode *inode)
{
	struct perf_file *first = find_loaded(files, inode, 0);

	return first && first->nr_reuses ? find_loaded(files, inode, first->nr_reuses) : first;
}

static NOINLINE struct perf_file *look_up_loaded(struct perf_files *files, const struct perf_inode *inode)
{
	struct perf_file *file = perf_files_find_loaded(files, inode);
	struct file_key key = { NO_ID, NO_ID, *inode, 0 };
	bool added;

	if (file && file->unlinked)
		key.generation = ++find_loaded(files, inode, 0)->nr_reuses;
	if (!file || file->unlinked)
		file = file_of(files, &key, &added);
	files->latest = file->record.id + 1;
	return file;
}

struct perf_file *perf_files_loaded(struct perf_files *files, const struct perf_inode *inode)
{
	struct perf_file *file = files->latest ? &files->files.items[files->latest - 1] : NULL;

	if (file && !file->unlinked && file->record.inode == inode->number &&
	    file->record.major == inode->major && file->record.minor == inode->minor &&
	    file->record.kind == FILE_REGULAR)
		return file;
	return look_up_loaded(files, inode);
}

void perf_file_unlink(struct perf_file *file, u64 time_ns)
{
	/* We read this event late, and what we found by the inode's number was its next holder. */
	if (file->looked_up_ns > time_ns) {
		file->record.path = file->mapped_path;
		file->record.kind = FILE_REGULAR;
		file->looked_up_ns = 0;
	}
	file->written &= file->unlinked;
	file->unlinked = true;
	file->record.flags |= FILE_DELETED;
}

static NOINLINE int write_file(struct perf_file *file, u32 id, struct record_sink *sink, u64 time_ns)
{
	struct record record = { .type = RECORD_FILE, .time_ns = time_ns, .file = file->record };
	AUTO_FREE char *numbers = NULL;

	if (id >= RECORD_MAX_FILES)
		return fail("there are more than %u files: record for a shorter time", RECORD_MAX_FILES);
	file->written = true;
	if (!record.file.path) {
		numbers = xasprintf("%u_%" PRIu64, record.file.major << PERF_MINOR_BITS | record.file.minor,
				    record.file.inode);
		record.file.path = numbers;
	}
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

int perf_files_write(struct perf_files *files, u32 id, struct record_sink *sink, u64 time_ns)
{
	struct perf_file *file = &files->files.items[id];

	return file->written ? 0 : write_file(file, id, sink, time_ns);
}

void perf_files_deinit(struct perf_files *files)
{
	index_free(&files->keys);
	vector_free(&files->files);
	index_free(&files->strings);
}
