// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"

#include "base/message.h"
#include "report/formats.h"
#include "report/trials.h"
#include "report/warnings.h"

struct model_options report_needs(enum report_format format)
{
	switch (format) {
	case FORMAT_JSON:
		return (struct model_options){ .nr_steps = SERIES_STEPS };
	case FORMAT_HTML:
		return (struct model_options){
			.nr_slices = TIMELINE_SLICES, .max_ranges = PAGE_RANGES, .ranges_by_load = true,
		};
	case FORMAT_TRACE:
		return (struct model_options){ .events = true };
	case FORMAT_RANGES:
	case FORMAT_PACK:
		return (struct model_options){ .max_ranges = EXACT_RANGES };
	default:
		return (struct model_options){};
	}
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

	warnings_announce(selection, NULL);
	switch (options->format) {
	case FORMAT_CSV:
		return csv_write(out, selection, options->by);
	case FORMAT_FOLDED:
		return folded_write(out, selection);
	case FORMAT_PPROF:
		return pprof_write(out, selection);
	case FORMAT_RANGES:
		return ranges_write(out, selection);
	case FORMAT_PACK:
		return pack_write(out, selection);
	default:
		return trace_write(out, selection);
	}
}

int report_write(FILE *out, const struct model *model, const struct report_options *options)
{
	struct report_options resolved = *options;
	struct selection selection;
	int result;

	if (report_resolve(&resolved, model))
		return -1;
	filter_check(&resolved.filter, &model, 1);
	selection_init(&selection, model, &resolved.filter, resolved.metric);
	selection_fill(&selection);
	result = write_format(out, &selection, &resolved);
	selection_free(&selection);
	return result;
}

void report_summary(FILE *out, const struct model *model)
{
	struct report_options options = {};
	struct selection selection;

	if (report_resolve(&options, model))
		return;
	selection_init(&selection, model, &options.filter, options.metric);
	selection_fill(&selection);
	text_write_summary(out, &selection, options.by);
	selection_free(&selection);
}

bool report_can_diff(enum report_format format)
{
	return format == FORMAT_TEXT || format == FORMAT_JSON || format == FORMAT_CSV ||
	       format == FORMAT_HTML;
}

int report_write_diff(FILE *out, const struct diff *diff, const struct report_options *options)
{
	if (diff->trials && options->format != FORMAT_TEXT && options->format != FORMAT_JSON) {
		trials_print(stderr, diff->trials);
		notice("the %s has only the middle run of each side", format_names[options->format]);
	}
	switch (options->format) {
	case FORMAT_JSON:
		return json_write_diff(out, diff, options->by);
	case FORMAT_CSV:
		vector_for_each(difference, &diff->differences.list)
			notice("%s", difference->text);
		for (int side = 0; side < NR_SIDES; side++)
			warnings_announce(&diff->sides[side], diff->labels[side]);
		return csv_write_diff(out, diff, options->by);
	case FORMAT_HTML:
		return html_write_diff(out, diff);
	default:
		return text_write_diff(out, diff, options);
	}
}
