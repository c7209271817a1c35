// SPDX-License-Identifier: GPL-2.0
#include "symbolize/art/java.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/bisect.h"
#include "base/memory.h"
#include "symbolize/art/dex.h"
#include "symbolize/recorded_file.h"

#define JIT_LABEL	"[jit]"
#define DEX_LABEL	"[dex]"
/* How far below an address to look for functions that have been there, which bounds the work. */
#define MAX_OVERLAPPING	4096

struct java_entry {
	struct record_art record;	/* but for its contents, which are in @dex.copy */
	u64 removed_ns;		/* when it was found missing */
	struct identity file;
	struct dex dex;
	u32 nr_functions;
	struct object *object;	/* NULL until it is needed */
};

struct jit_function {
	u64 start;
	u64 end;
	u64 reach;		/* the highest end of this one and those below it */
	u32 name;		/* its checksum */
	struct java_entry *entry;
};

struct java_process {
	struct places *places;
	VECTOR(struct java_entry *) images;
	VECTOR(struct java_entry *) dex_files;
	bool is_sorted;
	VECTOR(struct jit_function) functions;
};

static struct java_process *add_process(struct java *java, u32 pid)
{
	u32 number = index_add(&java->pids, &pid, sizeof(pid), NULL);
	struct java_process **process = vector_at(&java->processes, number);

	if (!*process)
		*process = xcalloc(1, sizeof(**process));
	(*process)->places = java->places;
	return *process;
}

static struct java_entry *add_entry(struct java *java, const struct record_art *record,
				    const struct identity *file)
{
	struct java_process *process = add_process(java, record->pid);
	struct java_entry *entry = xcalloc(1, sizeof(*entry));

	*entry = (struct java_entry){ .record = *record, .removed_ns = UINT64_MAX, .dex.fd = -1 };
	if (record->change == ART_JIT_CODE) {
		*vector_push(&process->images) = entry;
	} else if (record->change == ART_DEX_IN_MEMORY) {
		*vector_push(&process->dex_files) = entry;
	} else if (record->change == ART_DEX_IN_FILE && file) {
		entry->file = *file;
		*vector_push(&process->dex_files) = entry;
	}
	return entry;
}

void java_note(struct java *java, const struct record_art *record, const struct identity *file)
{
	u32 number = index_add(&java->numbers, &record->entry, sizeof(record->entry), NULL);
	struct java_entry **entry = vector_at(&java->entries, number);

	if (!*entry)
		*entry = add_entry(java, record, file);
	if (record->change == ART_REMOVED)
		(*entry)->removed_ns = record->look_ns;
	else if (record->contents.size)
		buffer_append(&(*entry)->dex.copy, record->contents.data, record->contents.size);
}

void java_deinit(struct java *java)
{
	vector_for_each(entry, &java->entries) {
		if ((*entry)->object)
			object_free((*entry)->object);
		if ((*entry)->dex.fd >= 0)
			close((*entry)->dex.fd);
		dex_deinit(&(*entry)->dex);
		free(*entry);
	}
	vector_for_each(process, &java->processes) {
		vector_free(&(*process)->images);
		vector_free(&(*process)->dex_files);
		vector_free(&(*process)->functions);
		free(*process);
	}
	vector_free(&java->entries);
	vector_free(&java->processes);
	index_free(&java->numbers);
	index_free(&java->pids);
}

struct java_process *java_process(const struct java *java, u32 pid)
{
	u32 number = index_find(&java->pids, &pid, sizeof(pid));

	return number == NO_ID ? NULL : java->processes.items[number];
}

static struct binary *open_image(struct java_process *process, const struct java_entry *entry)
{
	return binary_from_memory(JIT_LABEL, (struct bytes){ entry->dex.copy.data, entry->dex.copy.size },
				  process->places);
}

struct listing {
	struct java_process *process;
	struct java_entry *entry;
};

static void add_function(u64 start, u64 size, const char *name, void *context)
{
	struct listing *listing = context;

	listing->entry->nr_functions++;
	*vector_push(&listing->process->functions) = (struct jit_function){
		.start = start,
		.end = start + size,
		.name = name ? crc32(0, (const u8 *)name, strlen(name)) : 0,
		.entry = listing->entry,
	};
}

static int by_start(const void *left, const void *right)
{
	const struct jit_function *a = left, *b = right;

	return compare(a->start, b->start);
}

static int highest_and_latest_first(const void *left, const void *right)
{
	const struct java_entry *const *a = left, *const *b = right;

	return compare((*b)->record.address, (*a)->record.address) ?:
	       compare((*b)->record.since_ns, (*a)->record.since_ns);
}

static void sort(struct java_process *process)
{
	u64 reach = 0;

	if (process->is_sorted)
		return;
	process->is_sorted = true;
	vector_for_each(entry, &process->images) {
		struct binary *binary = open_image(process, *entry);

		binary_visit_functions(binary, add_function, &(struct listing){ process, *entry });
		binary_free(binary);
	}
	vector_sort(&process->functions, by_start);
	vector_for_each(function, &process->functions) {
		reach = max(reach, function->end);
		function->reach = reach;
	}
	vector_sort(&process->dex_files, highest_and_latest_first);
}

static bool was_listed(const struct java_entry *entry, u64 time_ns)
{
	return entry->record.since_ns <= time_ns && time_ns < entry->removed_ns;
}

/* ART replaces single methods by packs of many, and we may have seen only the pack. */
static bool was_packed_just_after(const struct java_entry *entry, u64 time_ns)
{
	return entry->nr_functions > 1 && entry->record.look_ns <= time_ns &&
	       time_ns < entry->record.since_ns;
}

struct object *java_find_compiled(struct java_process *process, u64 address, u64 time_ns)
{
	const struct jit_function *listed = NULL, *packed = NULL;
	struct java_entry *entry;
	size_t count;

	sort(process);
	count = vector_bisect(function, &process->functions, function->start <= address);
	for (size_t back = 1; back <= min(count, MAX_OVERLAPPING); back++) {
		const struct jit_function *function = &process->functions.items[count - back];

		entry = function->entry;
		if (function->reach <= address)
			break;
		if (function->end <= address)
			continue;
		if (was_packed_just_after(entry, time_ns))
			packed = function;
		else if (was_listed(entry, time_ns) &&
			 (!listed || listed->entry->record.since_ns < entry->record.since_ns))
			listed = function;
	}
	/* If they differ, the address was reused between two looks, and it could be either. */
	if (listed && packed ? listed->name != packed->name : !listed && !packed)
		return NULL;
	entry = (listed ?: packed)->entry;
	if (!entry->object) {
		entry->object = object_new(open_image(process, entry));
		entry->object->is_jit = true;
	}
	return entry->object;
}

static void open_dex(struct java_process *process, struct java_entry *entry)
{
	const struct identity *file = &entry->file;
	struct binary *binary = binary_from_memory(file->path ?: DEX_LABEL, (struct bytes){},
						   process->places);

	entry->object = object_new(binary);
	entry->object->dex = &entry->dex;
	if (!file->path)
		return;
	entry->dex.start = entry->record.offset;
	entry->dex.fd = recorded_file_open(file, entry->record.file, process->places);
	if (entry->dex.fd < 0) {
		binary->problem = xasprintf("%s is missing or has changed, so its methods have no names: %s",
					    file->path, identity_advice(file));
		binary->replaceable = true;
	}
}

struct object *java_find_bytecode(struct java_process *process, u64 dex_pc, u64 time_ns, u64 *offset)
{
	sort(process);
	vector_for_each(each, &process->dex_files) {
		struct java_entry *entry = *each;

		/* A compact one has its code after its end, in a part that it shares with others. */
		*offset = dex_pc - entry->record.address;
		if (*offset >= max(entry->record.size, entry->file.size) || !was_listed(entry, time_ns))
			continue;
		if (!entry->object)
			open_dex(process, entry);
		if (*offset < entry->record.size || dex_has_method(&entry->dex, *offset))
			return entry->object;
	}
	return NULL;
}
