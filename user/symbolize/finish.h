/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a raw recording into one that stands alone. */
#ifndef SYMBOLIZE_FINISH_H
#define SYMBOLIZE_FINISH_H

#include "recording/record.h"

struct finish_options {
	const char *sysroot;	/* where the binaries are, or NULL */
	const char *vmlinux;	/* a vmlinux or System.map, or NULL */
	const struct held *held;	/* what was kept open while the target ran, or NULL */
	bool no_unwind;		/* stay raw, and add what another machine needs */
	bool readable;		/* by everyone, whatever the umask */
	u32 *refused;		/* if not NULL: how many needed binaries were missing or changed */
};

/* Writes @output whole or not at all, and leaves @input as it is. */
int finish_recording(const char *input, const char *output, const struct finish_options *options);

#endif
