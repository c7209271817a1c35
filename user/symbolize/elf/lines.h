/* SPDX-License-Identifier: GPL-2.0 */
/* What a binary's DWARF says of an address: file, line, and the functions that were inlined. */
#ifndef SYMBOLIZE_ELF_LINES_H
#define SYMBOLIZE_ELF_LINES_H

#include "symbolize/elf/image.h"
#include "symbolize/places.h"
#include "symbolize/symbols/source_line.h"

/* Returns NULL if there is no such DWARF, or, with a notice, if it would not fit in memory. */
struct lines *lines_open(const struct image *image, const struct image *debug_file,
			 const struct held_file *place, struct places *places);
void lines_close(struct lines *lines);
/* @found has one empty line.  Fills that in, and adds the functions that were inlined. */
void lines_find(struct lines *lines, u64 address, struct source_lines *found);

#endif
