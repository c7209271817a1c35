// SPDX-License-Identifier: GPL-2.0
#include "commands/request.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "commands/output.h"
#include "report/names.h"

/* The first match wins. */
static const struct {
	const char *pattern;
	enum report_format format;
} extensions[] = {
	{ "*.trace.json", FORMAT_TRACE },
	{ "*.trace", FORMAT_TRACE },
	{ "*.json", FORMAT_JSON },
	{ "*.csv", FORMAT_CSV },
	{ "*.folded", FORMAT_FOLDED },
	{ "*.collapsed", FORMAT_FOLDED },
	{ "*.html", FORMAT_HTML },
	{ "*.htm", FORMAT_HTML },
	{ "*.pprof", FORMAT_PPROF },
	{ "*.pprof.gz", FORMAT_PPROF },
	{ "*.pb.gz", FORMAT_PPROF },
};

static const char *format_name(int number)
{
	return number < NR_FORMATS ? format_names[number] : NULL;
}

static const char *metric_name(int number)
{
	return metrics[number].name;
}

static const char *grouping_name(int number)
{
	return number < NR_GROUPINGS ? groupings[number].name : NULL;
}

/* Returns the number of @value among the names, or fails with a list of them. */
static int choose(const char *option, const char *value, const char *(*name)(int number))
{
	AUTO_FREE char *choices = NULL;
	struct string_stream stream;
	FILE *list;

	for (int i = 0; name(i); i++)
		if (!strcasecmp(value, name(i)))
			return i;
	list = string_open(&stream);
	for (int i = 0; name(i); i++)
		fprintf(list, "%s%s", !i ? "" : name(i + 1) ? ", " : " or ", name(i));
	choices = string_close(&stream);
	return fail("%s: '%s' is unknown: choose %s", option, value, choices);
}

int request_take(struct request *request, int option, const char *value)
{
	struct report_options *report = &request->report;
	int choice = 0;

	switch (option) {
	case 'o':
		request->output = value;
		if (!*value)
			return fail("-o: the name is empty: give one, or - for standard output");
		break;
	case REQUEST_FORMAT:
		choice = choose("--format", value, format_name);
		report->format = max(choice, 0);
		request->format_given = true;
		break;
	case REQUEST_METRIC:
		choice = choose("--metric", value, metric_name);
		report->metric = &metrics[max(choice, 0)];
		break;
	case REQUEST_BY:
		choice = choose("--by", value, grouping_name);
		report->by = max(choice, 0);
		report->by_given = true;
		break;
	case REQUEST_FILE:
		return filter_add(&report->filter, FILTER_FILE, value);
	case REQUEST_DEV_INODE:
		return filter_add(&report->filter, FILTER_DEV_INODE, value);
	case REQUEST_DSOS:
		return filter_add(&report->filter, FILTER_DSOS, value);
	case REQUEST_INODE_FILE:
		request->input.inode_file = value;
		break;
	case REQUEST_SYSROOT:
		request->input.finishing.sysroot = value;
		break;
	default:
		request->input.finishing.vmlinux = value;
	}
	return min(choice, 0);
}

static enum report_format format_of(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (!fnmatch(extensions[i].pattern, path, FNM_CASEFOLD))
			return extensions[i].format;
	return FORMAT_TEXT;
}

static bool has_rows(enum report_format format)
{
	return format == FORMAT_TEXT || format == FORMAT_JSON || format == FORMAT_CSV;
}

int request_complete(struct request *request)
{
	struct report_options *report = &request->report;

	if (!request->format_given && request->output)
		report->format = format_of(request->output);
	if (report->format == FORMAT_PPROF && output_is_standard(request->output) &&
	    isatty(STDOUT_FILENO))
		return fail("--format pprof is not for a terminal: name a file with -o");
	if (report->by_given && !has_rows(report->format)) {
		if (report->by != BY_STACK)
			notice("--by has no effect on %s: it is for text, JSON and CSV",
			       format_names[report->format]);
		report->by_given = false;
	}
	return 0;
}
