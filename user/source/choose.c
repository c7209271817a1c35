// SPDX-License-Identifier: GPL-2.0
#include "source/choose.h"

#include <unistd.h>

#include "source/heap/source.h"
#include "source/module/device.h"
#include "source/module/source.h"
#include "source/perf/cpu.h"
#include "source/perf/page_cache.h"

static const struct source_type *choose_for_page_cache(const struct source_options *options)
{
	bool module = options->source == SOURCE_ANY ? device_is_loaded() : options->source == SOURCE_MODULE;

	return module ? &module_source : &page_cache_source;
}

struct source_choice sources_choose(const struct source_options *options)
{
	const struct source_type *first = options->cpu ? &cpu_source : choose_for_page_cache(options);
	bool wants_more = options->anon || options->exact_use || options->max_files || options->source;

	if (options->heap && !wants_more && (geteuid() || !device_is_loaded()))
		return (struct source_choice){ .types = { &heap_source } };
	return (struct source_choice){ .types = { first, options->heap ? &heap_source : NULL } };
}
