/* SPDX-License-Identifier: GPL-2.0 */
/* /tmp/perf-PID.map, in which a compiler at run time lists the code that it makes. */
#ifndef SYMBOLIZE_SYMBOLS_PERF_MAP_H
#define SYMBOLIZE_SYMBOLS_PERF_MAP_H

#include "symbolize/symbols/list.h"

/* Adds each line "START SIZE NAME" of normalized text, which it changes, and skips any other. */
void perf_map_parse(struct symbol_list *list, char *text);
/* Adds the process's map under @root, which is "" for this machine.  Returns whether there is one. */
bool perf_map_load(struct symbol_list *list, const char *root, u32 pid);

#endif
