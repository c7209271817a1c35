// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/binaries.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "symbolize/elf/image.h"
#include "system/maps.h"
#include "system/process.h"

#define HEAD_SIZE	4096
#define MEMFD		"/memfd:"

static bool try_range(struct mapped_file *file, u64 start, u64 end)
{
	free(file->link);
	file->link = xasprintf("map_files/%" PRIx64 "-%" PRIx64, start, end);
	file->path = read_link(file->process, file->link);
	return file->path;
}

bool mapped_file_find(struct mapped_file *file, int process, u32 pid, u64 start, u64 end)
{
	CLEANUP(maps_close) struct maps maps = {};
	struct maps_entry mapping;

	*file = (struct mapped_file){ .process = process };
	/* The mapping may have been split or merged since. */
	if (!try_range(file, start, end)) {
		maps_open(&maps, pid, false);
		while (maps_next(&maps, &mapping) && mapping.start <= start)
			if (start - mapping.start < mapping.size)
				try_range(file, mapping.start, mapping.start + mapping.size);
	}
	return file->path && !fstatat(process, file->link, &file->status, 0) &&
	       S_ISREG(file->status.st_mode);
}

void mapped_file_deinit(struct mapped_file *file)
{
	free(file->link);
	free(file->path);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const char *keep_if_same(struct handles *handles, const char *handle, const struct stat *wanted)
{
	struct stat status;

	if (handle && !fstat(handle_fd(handle), &status) && is_same_file(&status, wanted))
		return handle;
	handle_close(handles, handle);
	return NULL;
}

/* With no bind mount of our own, so umount fails while it is open. */
static const char *open_unbound(const struct mapped_file *file, struct handles *handles)
{
	int fd = openat(file->process, file->link, O_PATH | O_CLOEXEC);

	return keep_if_same(handles, handle_adopt(handles, fd), &file->status);
}

/* Through its folder if it still has its name, so that one bind mount serves many files. */
static void hold_file(const struct mapped_file *file, struct handles *handles, char *path,
		      struct held_file *held)
{
	char *name = strrchr(path, '/');
	const char *handle;

	if (!strncmp(path, MEMFD, strlen(MEMFD))) {
		held->file = open_unbound(file, handles);
		return;
	}
	*name = '\0';
	held->folder = handle_bind(handles, AT_FDCWD, *path ? path : "/");
	*name++ = '/';
	if (held->folder) {
		handle = handle_adopt(handles, openat(handle_fd(held->folder), name,
						      O_PATH | O_NOFOLLOW | O_CLOEXEC));
		held->file = keep_if_same(handles, handle, &file->status);
	}
	if (!held->file)
		held->file = keep_if_same(handles, handle_bind(handles, file->process, file->link),
					  &file->status);
}

static const char *hold_root(int process, struct handles *handles, struct held *held)
{
	struct stat ours, theirs;
	const char *root;

	if (fstatat(handles->proc, "self/root", &ours, 0) || fstatat(process, "root", &theirs, 0) ||
	    is_same_file(&ours, &theirs))
		return NULL;
	root = handle_bind(handles, process, "root");
	vector_for_each(known, &held->roots)
		if (*known == root)
			return root;
	if (root)
		*vector_push(&held->roots) = root;
	return root;
}

static const char *without_root(int process, const char *path)
{
	AUTO_FREE char *root = read_link(process, "root");
	size_t length = root ? strlen(root) : 0;

	return length && !strncmp(path, root, length) && path[length] == '/' ? path + length : path;
}

/* The loader has just read it, so it is in the cache but for a process that started long ago. */
static ssize_t read_cached_head(int fd, u8 *head)
{
	void *mapping = mmap(NULL, HEAD_SIZE, PROT_READ, MAP_SHARED, fd, 0);
	u8 cached = 0;

	if (mapping == MAP_FAILED)
		return 0;
	mincore(mapping, HEAD_SIZE, &cached);
	munmap(mapping, HEAD_SIZE);
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	return cached & 1 ? pread(fd, head, HEAD_SIZE, 0) : 0;
}

static struct image *read_head(const struct handles *handles, const char *handle)
{
	int fd = handle_open(handles, handle);
	u8 head[HEAD_SIZE];
	ssize_t size;

	if (fd < 0)
		return NULL;
	size = read_cached_head(fd, head);
	close(fd);
	return image_from_memory((struct bytes){ head, max(size, 0) });
}

static void put_binary(const struct mapped_file *file, u32 id, const struct image *head,
		       struct record_sink *out)
{
	out->put(out, &(struct record){ .type = RECORD_BINARY, .binary = {
		.file = id,
		.build_id = head ? head->build_id : (struct bytes){},
		.size = file->status.st_size,
		.mtime_ns = file_mtime_ns(&file->status),
	} });
}

/* For a file that cannot be held, as before Linux 5.2: this lets it be recognised by path. */
static void describe_only(const struct mapped_file *file, u32 id, struct handles *handles,
			  struct record_sink *out)
{
	const char *handle = open_unbound(file, handles);
	struct image *head = handle ? read_head(handles, handle) : NULL;

	handle_close(handles, handle);
	put_binary(file, id, head, out);
	image_free(head);
}

void mapped_file_hold(const struct mapped_file *file, u32 id, struct handles *handles,
		      struct held *held, struct record_sink *out)
{
	/* From within its namespace, the link gives a path that can be opened. */
	AUTO_FREE char *path = read_link(file->process, file->link);
	struct held_file new = {};
	struct image *head;

	if (!path || *path != '/')
		return;
	if (!file->status.st_nlink)
		path_strip_deleted(path);
	hold_file(file, handles, path, &new);
	if (!new.file) {
		describe_only(file, id, handles, out);
		return;
	}
	head = read_head(handles, new.file);
	/* A compiler's cache of code must not outlive its process. */
	if (!head && !strncmp(path, MEMFD, strlen(MEMFD))) {
		handle_close(handles, new.file);
		return;
	}
	new.root = hold_root(file->process, handles, held);
	new.path = index_intern(&handles->paths, without_root(file->process, path));
	index_add(&held->ids, &id, sizeof(id), NULL);
	*vector_push(&held->files) = new;
	put_binary(file, id, head, out);
	image_free(head);
}
