// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"

#include "base/message.h"
#include "report/formats.h"
#include "report/warnings.h"

const char *const format_names[NR_FORMATS] = {
	[FORMAT_TEXT] = "text",
	[FORMAT_JSON] = "json",
	[FORMAT_CSV] = "csv",
	[FORMAT_FOLDED] = "folded",
	[FORMAT_HTML] = "html",
	[FORMAT_PPROF] = "pprof",
	[FORMAT_TRACE] = "trace",
};

struct model_options report_needs(enum report_format format)
{
	bool timeline = format == FORMAT_HTML || format == FORMAT_TRACE;

	return (struct model_options){
		.nr_slices = timeline ? TIMELINE_SLICES : 0,
		.spans = timeline || format == FORMAT_JSON,
	};
}

int report_settle(struct report_options *options, const struct model *model)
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

static int write_format(FILE *out, const struct selection *selection,
			const struct report_options *options)
{
	if (options->format == FORMAT_TEXT)
		return text_write(out, selection, options);
	if (options->format == FORMAT_JSON)
		return json_write(out, selection, options);
	if (options->format == FORMAT_HTML)
		return html_write(out, selection);

	warnings_announce(selection->model, NULL);
	switch (options->format) {
	case FORMAT_CSV:
		return csv_write(out, selection, options->by);
	case FORMAT_FOLDED:
		return folded_write(out, selection);
	case FORMAT_PPROF:
		return pprof_write(out, selection);
	default:
		return trace_write(out, selection);
	}
}

int report_write(FILE *out, const struct model *model, const struct report_options *options)
{
	struct report_options settled = *options;
	struct selection selection;
	int result;

	if (report_settle(&settled, model))
		return -1;
	filter_check(&settled.filter, &model, 1);
	selection_init(&selection, model, &settled.filter, settled.metric);
	selection_fill(&selection);
	result = write_format(out, &selection, &settled);
	selection_free(&selection);
	return result;
}
