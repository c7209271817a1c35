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
#define FAT_MTIME_STEP_NS	(2 * NSEC_PER_SEC)

enum file_state { FILE_UNTRIED, FILE_READ, FILE_SKIPPED };

static bool has_changed(const struct plan_file *file, const struct stat *status)
{
	u64 now = file_mtime_ns(status);
	u64 then = file->mtime_ns ?: now;

	return (u64)status->st_size != file->size ||
	       max(now, then) - min(now, then) > (file->flags & FILE_UNSTABLE_INODE ? FAT_MTIME_STEP_NS : 0);
}

/* Reads @count ranges of one file.  Returns why it could not, or NULL. */
static const char *read_file(const struct plan_file *file, const struct plan_read *reads,
			     size_t count, u64 *bytes)
{
	const char *reason = NULL;
	struct stat status;
	int fd = open_regular(file->path, &status);

	if (fd < 0)
		return errno == EINVAL ? "it is not a regular file" : strerror(errno);
	if (has_changed(file, &status))
		reason = "it has changed since it was recorded";
	for (size_t i = 0; i < count; i++) {
		for (u64 done = 0; !reason && done < reads[i].size; done += REQUEST_SIZE) {
			size_t size = min(reads[i].size - done, REQUEST_SIZE);

			if (readahead(fd, (off_t)(reads[i].offset + done), size))
				reason = strerror(errno);
			else
				*bytes += size;
		}
	}
	close(fd);
	return reason;
}

struct prefetch_result prefetch_run(const struct plan *plan)
{
	AUTO_FREE enum file_state *states = xcalloc(plan->files.count + 1, sizeof(*states));
	const struct plan_read *reads = plan->reads.items;
	struct prefetch_result result = {};

	for (size_t first = 0, end = 0; first < plan->reads.count; first = end) {
		const struct plan_file *file = &plan->files.items[reads[first].file];
		enum file_state *state = &states[reads[first].file];
		const char *reason;

		while (end < plan->reads.count && reads[end].file == reads[first].file)
			end++;
		if (*state == FILE_SKIPPED)
			continue;
		reason = read_file(file, &reads[first], end - first, &result.bytes);
		if (reason && !result.nr_skipped++) {
			result.first_skipped = file->path;
			result.reason = reason;
		}
		result.nr_files += !reason && *state == FILE_UNTRIED;
		*state = reason ? FILE_SKIPPED : FILE_READ;
	}
	return result;
}
