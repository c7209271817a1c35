// SPDX-License-Identifier: GPL-2.0
#include "source/heap/watch.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text_file.h"
#include "base/units.h"

/* Code that is also writable does not count in VmLib. */
#define LOOK_INTERVAL_NS	NSEC_PER_SEC
/* The stack starts at most this far below the end of an address space. */
#define STACK_GAP		(16ULL << 20)

static int put_file(struct record_sink *sink, const struct record *file)
{
	struct record_sink *output = container_of(sink, struct watched_files, sink)->output;
	struct record record = *file;

	record.file.id += RECORD_MAX_FILES;
	return output->put(output, &record);
}

void watched_files_init(struct watched_files *files, struct record_sink *output)
{
	*files = (struct watched_files){
		.sink.put = put_file,
		.output = output,
		.files.names = &files->no_names,
	};
}

void watched_files_deinit(struct watched_files *files)
{
	perf_files_deinit(&files->files);
}

static const char *read_entry(u32 pid, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/%s", pid, name);

	return text_file_read(path, SIZE_MAX, text) ? "" : (const char *)text->data;
}

static bool shares_our_pids(u32 pid, const struct stat *ring)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/fd", pid);
	DIR *fds = opendir(path);
	struct stat status;
	bool found = false;

	for (struct dirent *fd; fds && !found && (fd = readdir(fds));)
		found = !fstatat(dirfd(fds), fd->d_name, &status, 0) && status.st_ino == ring->st_ino &&
			status.st_dev == ring->st_dev;
	if (fds)
		closedir(fds);
	return found;
}

/* In a namespace of its own, a process does not know our number for it.  /proc/locks is slow. */
static u32 find_pid(int ring_fd, u32 claimed)
{
	CLEANUP(buffer_free) struct buffer locks = {};
	AUTO_FREE char *file = NULL;
	struct stat ring;
	const char *at;

	if (fstat(ring_fd, &ring) || shares_our_pids(claimed, &ring) ||
	    text_file_read("/proc/locks", SIZE_MAX, &locks))
		return claimed;
	file = xasprintf(" %02x:%02x:%" PRIu64 " ", major(ring.st_dev), minor(ring.st_dev), (u64)ring.st_ino);
	at = strstr((const char *)locks.data, file);
	at = at ? memrchr(locks.data, ' ', at - (const char *)locks.data) : NULL;
	return at ? strtoul(at, NULL, 10) : claimed;
}

void watch_init(struct watch *watch, struct watched_files *files, int ring_fd, u32 pid)
{
	*watch = (struct watch){ .files = files, .pid = find_pid(ring_fd, pid) };
	maps_open(&watch->maps, watch->pid, false);
}

/* In bytes, or 0. */
static u64 status_field(const char *status, const char *name)
{
	const char *field = strstr(status, name);

	return field ? strtoull(field + strlen(name), NULL, 10) << 10 : 0;
}

static int put_mapping(struct watch *watch, const struct maps_entry *entry, struct index *seen)
{
	const u64 key[] = { entry->start, entry->size, entry->offset, entry->inode };
	struct record record = { .type = RECORD_MAPPING, .time_ns = watch->look_ns };
	struct record_mapping *mapping = &record.mapping;
	struct watched_files *files = watch->files;
	bool is_first = !watch->known.keys.count && !seen->keys.count;

	index_add(seen, key, sizeof(key), NULL);
	if (index_find(&watch->known, key, sizeof(key)) != NO_ID)
		return 0;
	perf_files_map(&files->files, &(struct perf_mapping){
		.start = entry->start,
		.size = entry->size,
		.offset = entry->offset,
		.prot = PROT_EXEC,
		.inode = { entry->major, entry->minor, entry->inode },
		.path = entry->name,
	}, mapping);
	if (!(mapping->flags & MAPPING_ANONYMOUS) &&
	    perf_files_write(&files->files, mapping->file, &files->sink, record.time_ns))
		return -1;
	mapping->pid = watch->pid;
	mapping->file += RECORD_MAX_FILES;
	mapping->flags |= MAPPING_OF_HEAP | (is_first ? MAPPING_FIRST : 0);
	return files->output->put(files->output, &record);
}

int watch_code(struct watch *watch)
{
	CLEANUP(buffer_free) struct buffer text = {};
	CLEANUP(index_free) struct index seen = {};
	u64 code_size = status_field(read_entry(watch->pid, "status", &text), "\nVmLib:");
	u64 now = monotonic_ns();
	struct maps_entry entry;

	if (!watch->maps.file ||
	    (watch->look_ns && code_size == watch->code_size && now - watch->look_ns < LOOK_INTERVAL_NS))
		return 0;
	watch->code_size = code_size;
	watch->look_ns = now;
	rewind(watch->maps.file);
	while (maps_next(&watch->maps, &entry)) {
		if (!strcmp(entry.name, "[stack]"))
			watch->stack_end = entry.start + entry.size;
		if (entry.executable && put_mapping(watch, &entry, &seen))
			return -1;
	}
	if (seen.keys.count) {
		struct index old = watch->known;

		watch->known = seen;
		seen = old;
	}
	return 0;
}

/* statm, because kernels before 4.5 have no RssAnon. */
void watch_memory(const struct watch *watch, struct record_memory *sum)
{
	CLEANUP(buffer_free) struct buffer statm = {}, status = {};
	u64 page_size = sysconf(_SC_PAGESIZE), size, resident, not_anonymous, shared, limit;
	char *next;

	size = strtoull(read_entry(watch->pid, "statm", &statm), &next, 10);
	resident = strtoull(next, &next, 10);
	not_anonymous = strtoull(next, NULL, 10);
	shared = status_field(read_entry(watch->pid, "status", &status), "\nRssShmem:") / page_size;
	shared = min(shared, not_anonymous);
	limit = DIV_ROUND_UP(watch->stack_end, STACK_GAP) * STACK_GAP / page_size;

	sum->address_space += size;
	sum->anon_rss += resident - min(resident, not_anonymous);
	sum->file_rss += not_anonymous - shared;
	sum->shared_rss += shared;
	if (size && (double)size * (double)sum->limit >= (double)sum->fullest * (double)limit) {
		sum->pid = watch->pid;
		sum->fullest = size;
		sum->limit = limit;
	}
}

void watch_deinit(struct watch *watch)
{
	maps_close(&watch->maps);
	index_free(&watch->known);
}
