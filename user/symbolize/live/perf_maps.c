// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/perf_maps.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* In /proc/PID/stat, counting from the end of the name. */
#define START_TIME_FIELD 20

static const char *read_text(int process, const char *name, struct buffer *text)
{
	int fd = openat(process, name, O_RDONLY | O_CLOEXEC), error;

	if (fd < 0)
		return "";
	error = read_rest(fd, text);
	close(fd);
	return error ? "" : (const char *)text->data;
}

/* The last one is that of its own namespace.  A kernel without those has no such line. */
static u32 own_pid(int process, u32 pid)
{
	CLEANUP(buffer_free) struct buffer text = {};
	char *next = strstr(read_text(process, "status", &text), "\nNSpid:");

	for (next = next ? next + strlen("\nNSpid:") : NULL; next && *next == '\t';)
		pid = strtoul(next, &next, 10);
	return pid;
}

static u64 ns_of(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static u64 start_time(int process)
{
	CLEANUP(buffer_free) struct buffer text = {};
	const char *field = strrchr(read_text(process, "stat", &text), ')');
	struct timespec wall, uptime;

	for (int i = 0; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field || clock_gettime(CLOCK_REALTIME, &wall) || clock_gettime(CLOCK_BOOTTIME, &uptime))
		return 0;
	return ns_of(wall) - ns_of(uptime) +
	       strtoull(field, NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

void map_search_begin(struct map_search *search, struct handles *handles, int process, u32 pid)
{
	/* A link in a container must not lead out of it. */
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	int root = openat(process, "root", O_PATH | O_CLOEXEC);

	*search = (struct map_search){ own_pid(process, pid), start_time(process), {} };
	if (root < 0)
		return;
	for (size_t i = 0; i < NR_PERF_MAP_FOLDERS; i++) {
		int folder = (int)syscall(SYS_openat2, root, perf_map_folders[i], &how, sizeof(how));

		if (folder < 0)
			continue;
		search->folders[i] = handle_bind(handles, folder, "");
		close(folder);
	}
	close(root);
}

void map_search_look(const struct map_search *search, struct handles *handles, const char **map)
{
	AUTO_FREE char *name = xasprintf("perf-%u.map", search->own_pid);
	struct stat found, held;

	for (size_t i = 0; i < NR_PERF_MAP_FOLDERS; i++) {
		int folder = search->folders[i] ? handle_fd(search->folders[i]) : -1;

		if (folder < 0 || fstatat(folder, name, &found, AT_SYMLINK_NOFOLLOW) ||
		    !perf_map_is_from(ns_of(found.st_mtim), search->start_ns))
			continue;
		if (*map && !fstat(handle_fd(*map), &held) && held.st_dev == found.st_dev &&
		    held.st_ino == found.st_ino)
			return;
		handle_close(handles, *map);
		*map = handle_adopt(handles, openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
		return;
	}
}
