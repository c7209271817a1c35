/* SPDX-License-Identifier: GPL-2.0 */
/* Where the symbols of a stripped binary went. */
#ifndef SYMBOLIZE_ELF_DEBUG_FILE_H
#define SYMBOLIZE_ELF_DEBUG_FILE_H

#include "symbolize/elf/image.h"
#include "symbolize/elf/sysroot.h"
#include "symbolize/held.h"

/* Finds the debug file of @image, which is at @place, by build id or .gnu_debuglink; or NULL. */
struct image *debug_file_find(struct image *image, const struct held_file *place,
			      struct sysroot *sysroot);
/* The one that .gnu_debugaltlink names, with what dwz has found common to several; or NULL. */
struct image *debug_file_find_shared(const char *path, struct bytes build_id,
				     const struct held_file *place, struct sysroot *sysroot);

/* Unpacks MiniDebugInfo, the symbols that Android and Fedora keep in .gnu_debugdata. */
struct image *debug_file_unpack(struct image *image);

#endif
