// SPDX-License-Identifier: GPL-2.0
#include "source/choose.h"

#include "source/module/source.h"
#include "source/perf/sampler.h"

struct source_choice sources_choose(const struct source_options *options)
{
	return (struct source_choice){ .types = { options->cpu ? &cpu_source : &module_source } };
}
