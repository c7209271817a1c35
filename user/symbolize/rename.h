/* SPDX-License-Identifier: GPL-2.0 */
/* Names the kernel frames that a finished recording was left without. */
#ifndef SYMBOLIZE_RENAME_H
#define SYMBOLIZE_RENAME_H

#include "recording/record.h"
#include "symbolize/symbols/kernel_map.h"

/* Zeroed but for @map, it is ready. */
struct renamer {
	const struct kernel_map *map;

	VECTOR(u8) roles;	/* of each frame */
	VECTOR(u32) trimmed;	/* each stack without the tracing frames at its end */
};

/* Takes each record in turn, and changes it in place. */
void renamer_apply(struct renamer *renamer, struct record *record);
void renamer_deinit(struct renamer *renamer);

#endif
