// SPDX-License-Identifier: GPL-2.0
#include "report/options.h"

#include "base/message.h"

const char *const format_names[NR_FORMATS] = {
	[FORMAT_TEXT] = "text",
	[FORMAT_JSON] = "json",
	[FORMAT_CSV] = "csv",
	[FORMAT_FOLDED] = "folded",
	[FORMAT_HTML] = "html",
	[FORMAT_PPROF] = "pprof",
	[FORMAT_TRACE] = "trace",
	[FORMAT_RANGES] = "ranges",
	[FORMAT_PACK] = "prefetch-pack",
};

int report_resolve(struct report_options *options, const struct model *model)
{
	if (!metric_default(model))
		return fail("the recording has no figure at all: see 'pagetrail doctor'");
	if (!options->metric)
		options->metric = metric_default(model);
	if (metric_require(model, options->metric, "this recording"))
		return -1;
	if (!rows_are_files(options->by) || metric_has_files(options->metric))
		return 0;
	if (options->by_given)
		return fail("--by %s: the metric %s belongs to no file: try --by function",
			    groupings[options->by].name, options->metric->name);
	options->by = BY_FUNCTION;
	return 0;
}
