// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/unmounted.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text_file.h"
#include "symbolize/elf/debug_file.h"
#include "system/maps.h"

bool process_uses_device(pid_t pid, dev_t device)
{
	AUTO_FREE char *root = xasprintf("/proc/%d/root", pid);
	AUTO_FREE char *table = xasprintf("/proc/%d/mountinfo", pid);
	AUTO_FREE char *number = xasprintf(" %u:%u ", major(device), minor(device));
	CLEANUP(buffer_free) struct buffer text = {};
	CLEANUP(maps_close) struct maps maps = {};
	struct maps_entry mapping;
	struct stat status;

	if (stat(root, &status))
		return false;
	if (status.st_dev == device ||
	    (!text_file_read(table, SIZE_MAX, &text) && strstr((const char *)text.data, number)))
		return true;
	maps_open(&maps, pid, false);
	while (maps_next(&maps, &mapping))
		if (makedev(mapping.major, mapping.minor) == device)
			return true;
	return false;
}

/* With the same time, by which finishing knows it. */
static int copy(int from, const char *neighbour)
{
	AUTO_FREE char *path = xasprintf("%s.XXXXXX", neighbour);
	int to = mkostemp(path, O_CLOEXEC);
	struct stat status;
	ssize_t sent = 1;
	off_t offset = 0;

	if (to < 0)
		return -1;
	unlink(path);
	while (sent > 0)
		sent = sendfile(to, from, &offset, INT_MAX);
	if (!sent && !fstat(from, &status) &&
	    !futimens(to, (struct timespec[]){ status.st_atim, status.st_mtim }))
		return to;
	close(to);
	return -1;
}

static bool exchange(struct handles *handles, const char **handle, dev_t device,
		     const char *neighbour)
{
	const char *new;
	int from;

	if (!handle_is_on(handles, *handle, device))
		return true;
	from = handle_open(handles, *handle);
	/* A FIFO under a perf map's name is no loss. */
	if (from < 0 || lseek(from, 0, SEEK_SET)) {
		new = NULL;
	} else {
		new = handle_adopt(handles, copy(from, neighbour));
		if (!new) {
			close(from);
			return false;
		}
	}
	close(from);
	*handle = new;
	return true;
}

/* The folders in which it would be looked for are about to go. */
static void find_debug_file(struct held_file *file, struct handles *handles)
{
	struct image *image = image_from_path(file->file), *debug = NULL;

	if (image)
		debug = debug_file_find(image, file, &(struct sysroot){});
	if (debug)
		file->debug_file = handle_adopt(handles, fcntl(debug->fd, F_DUPFD_CLOEXEC, 0));
	image_free(debug);
	image_free(image);
}

bool copy_from_device(struct held *held, struct handles *handles, dev_t device,
		      const char *neighbour)
{
	vector_for_each(file, &held->files) {
		if (!file->debug_file && handle_is_on(handles, file->file, device))
			find_debug_file(file, handles);
		if (!exchange(handles, &file->file, device, neighbour) ||
		    !exchange(handles, &file->debug_file, device, neighbour))
			return false;
		if (handle_is_on(handles, file->folder, device))
			file->folder = NULL;
		if (handle_is_on(handles, file->root, device))
			file->root = NULL;
	}
	vector_for_each(map, &held->perf_maps)
		if (!exchange(handles, map, device, neighbour))
			return false;
	vector_for_each(root, &held->roots)
		if (handle_is_on(handles, *root, device))
			*root = NULL;
	return true;
}
