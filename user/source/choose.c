// SPDX-License-Identifier: GPL-2.0
#include "source/choose.h"

#include <unistd.h>

#include "source/heap/source.h"
#include "source/module/device.h"
#include "source/module/source.h"
#include "source/perf/sampler.h"

struct source_choice sources_choose(const struct source_options *options)
{
	const struct source_type *first = options->cpu ? &cpu_source : &module_source;
	bool wants_more = options->anon || options->exact_use || options->max_files;

	if (options->heap && !wants_more && (geteuid() || !device_is_loaded()))
		return (struct source_choice){ .types = { &heap_source } };
	return (struct source_choice){ .types = { first, options->heap ? &heap_source : NULL } };
}
