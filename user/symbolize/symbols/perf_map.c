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

/* Android has no /tmp.  The last is for a map that was copied into a sysroot. */
static const char *const folders[] = { "/tmp", "/data/local/tmp", "" };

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

/* Anyone can make a file there, so a link must not lead root to another. */
static const char *read_map(const char *path, const struct stat *link, struct buffer *text)
{
	struct stat status;
	ssize_t got = -1;
	int fd;

	if (!S_ISREG(link->st_mode))
		return "it is not a regular file";
	if (link->st_size > MAX_MAP_MIB << 20)
		return "it is too large";
	fd = open_regular(path, &status);
	if (fd < 0)
		return strerror(errno);
	/* No more than was there at first, as its process may still be adding to it. */
	if (status.st_dev == link->st_dev && status.st_ino == link->st_ino)
		got = read(fd, buffer_reserve(text, link->st_size), link->st_size);
	close(fd);
	if (got < 0)
		return "it changed or could not be read";
	text->size = got;
	return NULL;
}

bool perf_map_load(struct symbol_list *list, const char *root, u32 pid)
{
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		AUTO_FREE char *path = xasprintf("%s%s/perf-%u.map", root, folders[i], pid);
		CLEANUP(buffer_free) struct buffer text = {};
		const char *problem;
		struct stat link;

		if ((!*root && !*folders[i]) || lstat(path, &link))
			continue;
		problem = read_map(path, &link, &text);
		if (problem) {
			notice("%s names no code, as %s: give a plain copy of at most %d MiB with --sysroot",
			       path, problem, MAX_MAP_MIB);
			continue;
		}
		text_normalize(&text);
		perf_map_parse(list, (char *)text.data);
		return true;
	}
	return false;
}
