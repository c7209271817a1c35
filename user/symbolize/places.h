/* SPDX-License-Identifier: GPL-2.0 */
/* Where binaries are looked for, besides at their paths. */
#ifndef SYMBOLIZE_PLACES_H
#define SYMBOLIZE_PLACES_H

#include "symbolize/elf/sysroot.h"
#include "symbolize/held.h"

struct places {
	const struct held *held;	/* or NULL */
	struct sysroot sysroot;
	u64 dwarf_size;			/* how much has been loaded from them for lines */
};

#endif
