// SPDX-License-Identifier: GPL-2.0
#include "symbolize/symbols/perf_map.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/text_file.h"

#define MAX_MAP_MIB	64
#define MAX_NAME_SIZE	4096
/* Files take their times from a clock that lags by a tick or so. */
#define CLOCK_LAG_NS	(50 * NSEC_PER_MSEC)

/* Android has no /tmp.  ART writes to the last. */
const char *const perf_map_folders[] = { "/tmp", "/data/local/tmp", "/data/misc/trace" };

static bool take_number(char **text, u64 *number)
{
	*text += strspn(*text, " \t");
	if (!isxdigit((u8)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, text, 16);
	return !errno && isblank((u8)**text);
}

void perf_map_parse(struct symbol_list *list, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		u64 start, size;

		if (!take_number(&line, &start) || !take_number(&line, &size))
			continue;
		line += strspn(line, " \t");
		line[strnlen(line, MAX_NAME_SIZE)] = '\0';
		symbol_list_add(list, start, size, start, line);
	}
}

/* With a @link, the file must be that one, and not one that it leads to. */
static const char *read_map(const char *path, const struct stat *link, struct buffer *text)
{
	struct stat status;
	ssize_t got = -1;
	int fd;

	if (link && !S_ISREG(link->st_mode))
		return "it is not a regular file";
	fd = open_regular(path, &status);
	if (fd < 0)
		return errno == EINVAL ? "it is not a regular file" : strerror(errno);
	/* No more than was there at first, as its process may still be adding to it. */
	if (status.st_size <= MAX_MAP_MIB << 20 &&
	    (!link || (status.st_dev == link->st_dev && status.st_ino == link->st_ino)))
		got = read(fd, buffer_reserve(text, status.st_size), status.st_size);
	close(fd);
	if (got < 0)
		return status.st_size > MAX_MAP_MIB << 20 ? "it is too large" :
							    "it changed or could not be read";
	text->size = got;
	return NULL;
}

static bool load(struct symbol_list *list, const char *path, const char *name,
		 const struct stat *link)
{
	CLEANUP(buffer_free) struct buffer text = {};
	const char *problem = read_map(path, link, &text);

	if (problem) {
		notice("%s names no code, as %s: it must be a plain file of at most %d MiB", name,
		       problem, MAX_MAP_MIB);
		return false;
	}
	text_normalize(&text);
	perf_map_parse(list, (char *)text.data);
	return true;
}

bool perf_map_load(struct symbol_list *list, const char *path, const char *name)
{
	return load(list, path, name, NULL);
}

/* Anyone can make a file there, so a link must not lead root to another. */
static bool try_folder(struct symbol_list *list, const char *root, const char *folder, u32 pid,
		       u64 start_ns)
{
	AUTO_FREE char *path = xasprintf("%s%s/perf-%u.map", root, folder, pid);
	struct stat link;

	return !lstat(path, &link) && perf_map_is_from((link.st_mtime + 1) * NSEC_PER_SEC, start_ns) &&
	       load(list, path, path, &link);
}

bool perf_map_find(struct symbol_list *list, const char *root, u32 pid, u64 start_ns)
{
	for (size_t i = 0; i < NR_PERF_MAP_FOLDERS; i++)
		if (try_folder(list, root, perf_map_folders[i], pid, start_ns))
			return true;
	/* For one that was copied into a sysroot. */
	return *root && try_folder(list, root, "", pid, start_ns);
}

bool perf_map_is_from(u64 mtime_ns, u64 start_ns)
{
	return mtime_ns + CLOCK_LAG_NS >= start_ns;
}

/* ART and .NET map their code from shared memory, so that no one mapping can write and run it. */
bool is_shared_memory(const char *path)
{
	return strstr(path, "/memfd:") || strstr(path, "/dev/ashmem") || strstr(path, "/dev/zero");
}
