// SPDX-License-Identifier: GPL-2.0
#include "system/prefetch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* The kernel cuts a request down to the device's readahead, or to its largest transfer. */
#define REQUEST_SIZE		(128U << 10)
/*
 * The kernel sorts what is pending by its place on the disk.  So a longer queue loses the
 * order of need, and holds up the command's own reads, such as those of folders.
 */
#define MAX_PENDING_BYTES	(1U << 20)
#define FAT_MTIME_STEP_NS	(2 * NSEC_PER_SEC)

enum file_state { FILE_UNTRIED, FILE_READ, FILE_SKIPPED };

static bool has_changed(const struct plan_file *file, const struct stat *status)
{
	u64 now = file_mtime_ns(status);
	u64 then = file->mtime_ns ?: now;

	return (u64)status->st_size != file->size ||
	       max(now, then) - min(now, then) > (file->flags & FILE_UNSTABLE_INODE ? FAT_MTIME_STEP_NS : 0);
}

static void skip_file(struct prefetch *prefetch, u32 file, const char *reason)
{
	prefetch->nr_files -= prefetch->states[file] == FILE_READ;
	prefetch->states[file] = FILE_SKIPPED;
	if (!prefetch->nr_skipped++) {
		prefetch->first_skipped = prefetch->plan->files.items[file].path;
		prefetch->reason = reason;
	}
}

static int open_file(struct prefetch *prefetch, u32 number)
{
	const struct plan_file *file = &prefetch->plan->files.items[number];
	struct stat status;
	int fd = open_regular(file->path, &status);

	if (fd < 0) {
		skip_file(prefetch, number, errno == EINVAL ? "it is not a regular file" : strerror(errno));
		return -1;
	}
	if (has_changed(file, &status)) {
		skip_file(prefetch, number, "it has changed since it was recorded");
		close(fd);
		return -1;
	}
	/* Waiting for a page that has gone again must not read its neighbours. */
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	prefetch->nr_files += prefetch->states[number] == FILE_UNTRIED;
	prefetch->states[number] = FILE_READ;
	return fd;
}

/* Returns a descriptor for the next read alone, or -1. */
static int open_next(struct prefetch *prefetch)
{
	const struct plan_read *reads = prefetch->plan->reads.items;
	u32 number = reads[prefetch->asked].file;
	int fd = -1;

	if (prefetch->states[number] == FILE_SKIPPED)
		return -1;
	for (size_t i = prefetch->done; fd < 0 && i < prefetch->asked; i++)
		if (reads[i].file == number)
			fd = fcntl(prefetch->fds[i % MAX_PENDING_READS], F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? open_file(prefetch, number) : fd;
}

static void ask_next(struct prefetch *prefetch)
{
	const struct plan_read *read = &prefetch->plan->reads.items[prefetch->asked];
	int fd = open_next(prefetch);

	for (u64 done = 0; fd >= 0 && done < read->size; done += REQUEST_SIZE) {
		size_t size = min(read->size - done, REQUEST_SIZE);

		if (readahead(fd, (off_t)(read->offset + done), size)) {
			skip_file(prefetch, read->file, strerror(errno));
			break;
		}
		prefetch->bytes += size;
	}
	prefetch->fds[prefetch->asked++ % MAX_PENDING_READS] = fd;
	prefetch->pending_bytes += fd >= 0 ? read->size : 0;
}

static void drop_oldest(struct prefetch *prefetch, bool wait)
{
	const struct plan_read *read = &prefetch->plan->reads.items[prefetch->done];
	int fd = prefetch->fds[prefetch->done++ % MAX_PENDING_READS];
	char byte;

	if (fd < 0)
		return;
	if (wait && pread(fd, &byte, 1, (off_t)read->offset) < 0 &&
	    prefetch->states[read->file] != FILE_SKIPPED)
		skip_file(prefetch, read->file, strerror(errno));
	prefetch->pending_bytes -= read->size;
	close(fd);
}

static bool has_room(const struct prefetch *prefetch)
{
	return prefetch->asked - prefetch->done < MAX_PENDING_READS &&
	       prefetch->pending_bytes < MAX_PENDING_BYTES;
}

void prefetch_init(struct prefetch *prefetch, const struct plan *plan)
{
	*prefetch = (struct prefetch){ .plan = plan, .states = xcalloc(plan->files.count + 1, 1) };
}

void prefetch_begin(struct prefetch *prefetch)
{
	while (prefetch->asked < prefetch->plan->reads.count && has_room(prefetch))
		ask_next(prefetch);
}

void prefetch_finish(struct prefetch *prefetch, bool paced)
{
	while (prefetch->asked < prefetch->plan->reads.count) {
		if (has_room(prefetch))
			ask_next(prefetch);
		else
			drop_oldest(prefetch, paced);
	}
}

void prefetch_deinit(struct prefetch *prefetch)
{
	while (prefetch->done < prefetch->asked)
		drop_oldest(prefetch, false);
	free(prefetch->states);
}
