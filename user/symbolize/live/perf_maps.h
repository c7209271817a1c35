/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a running process's perf map: under its own root, by the pid that it sees. */
#ifndef SYMBOLIZE_LIVE_PERF_MAPS_H
#define SYMBOLIZE_LIVE_PERF_MAPS_H

#include "symbolize/live/handles.h"
#include "symbolize/symbols/perf_map.h"

/* A zeroed one searches nothing. */
struct map_search {
	u32 own_pid;
	u64 start_ns;		/* of the process, since 1970 */
	const char *folders[NR_PERF_MAP_FOLDERS];
};

/* @process is its folder in /proc, and the thread must be in its namespace. */
void map_search_begin(struct map_search *search, struct handles *handles, int process, u32 pid);
/* Replaces the handle *@map, which may be NULL, if the process has written another. */
void map_search_look(const struct map_search *search, struct handles *handles, const char **map);

#endif
