/* SPDX-License-Identifier: GPL-2.0 */
/* Where the symbols of a stripped binary went. */
#ifndef SYMBOLIZE_ELF_DEBUG_FILE_H
#define SYMBOLIZE_ELF_DEBUG_FILE_H

#include "symbolize/elf/image.h"
#include "symbolize/elf/sysroot.h"

/*
 * Finds @image's debug file by build id or .gnu_debuglink, or returns NULL.
 * @image was read from @source, and the device had it at @path.
 */
struct image *debug_file_find(struct image *image, const char *source, const char *path,
			      struct sysroot *sysroot);

/* Unpacks MiniDebugInfo, the symbols that Android and Fedora keep in .gnu_debugdata. */
struct image *debug_file_unpack(struct image *image);

#endif
