/* SPDX-License-Identifier: GPL-2.0 */
/* /tmp/perf-PID.map, in which a compiler at run time lists the code that it makes. */
#ifndef SYMBOLIZE_SYMBOLS_PERF_MAP_H
#define SYMBOLIZE_SYMBOLS_PERF_MAP_H

#include "symbolize/symbols/list.h"

#define NR_PERF_MAP_FOLDERS 3

/* In which one can be, below the process's root. */
extern const char *const perf_map_folders[NR_PERF_MAP_FOLDERS];

/* Adds each line "START SIZE NAME" of normalized text, which it changes, and skips any other. */
void perf_map_parse(struct symbol_list *list, char *text);
/* Adds the map at @path, or says why it cannot, calling it @name. */
bool perf_map_load(struct symbol_list *list, const char *path, const char *name);
/*
 * Adds the process's map under @root, which is "" for this machine, unless that is
 * older than @start_ns.  Returns whether there is one.
 */
bool perf_map_find(struct symbol_list *list, const char *root, u32 pid, u64 start_ns);
/* Whether a map can be from a process that started then, and not from an earlier one of its pid. */
bool perf_map_is_from(u64 mtime_ns, u64 start_ns);
/* Whether code that is mapped from @path may have been made at run time. */
bool is_shared_memory(const char *path);

#endif
