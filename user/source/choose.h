/* SPDX-License-Identifier: GPL-2.0 */
/* The one place that knows which live source measures what. */
#ifndef SOURCE_CHOOSE_H
#define SOURCE_CHOOSE_H

#include "source/source.h"

#define MAX_SOURCES	2

/* The first leads the recording.  Those that are not needed are NULL. */
struct source_choice {
	const struct source_type *types[MAX_SOURCES];
};

struct source_choice sources_choose(const struct source_options *options);

#endif
