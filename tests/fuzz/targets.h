/* SPDX-License-Identifier: GPL-2.0 */
/* Each of our parsers, taken as far into the tool as its result goes. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include "base/types.h"

struct fuzz_target {
	const char *name;
	/* Returns whether the parser made anything of the input. */
	bool (*parse)(struct bytes input);
};

extern const struct fuzz_target fuzz_targets[];	/* the last has no name */

#endif
