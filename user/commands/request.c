// SPDX-License-Identifier: GPL-2.0
#include "commands/request.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/strbuf.h"
#include "commands/output.h"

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
	{ "*.ranges", FORMAT_RANGES },
	{ "*.pack", FORMAT_PACK },
};

/* Formats that we lack: plain text under such a name would only fail in the next program. */
static const char *const foreign_extensions[] = {
	"svg", "svgz", "png", "jpg", "jpeg", "gif", "webp", "bmp", "pdf", "ps", "eps", "dot", "xml",
	"xhtml", "yaml", "yml", "toml", "tsv", "xls", "xlsx", "ods", "doc", "docx", "rtf", "md",
	"jsonl", "ndjson", "cbor", "parquet", "db", "sqlite", "pb", "prof", "perfetto",
	"perfetto-trace", "pftrace", "speedscope", "cpuprofile", "jfr", "gz", "xz", "bz2", "zst",
	"zip", "tar", "tgz",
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
	struct strbuf list = {};

	for (int i = 0; name(i); i++)
		if (!strcasecmp(value, name(i)))
			return i;
	for (int i = 0; name(i); i++)
		strbuf_join(&list, name(i + 1) ? ", " : " or ", name(i));
	choices = strbuf_take(&list);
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
	case REQUEST_PROCESS:
		return filter_add(&report->filter, FILTER_PROCESS, value);
	case REQUEST_INODE_FILE:
		request->input.inode_file = value;
		break;
	case REQUEST_EVENT:
		request->input.event = value;
		break;
	case REQUEST_LINES:
		request->input.frames.lines = true;
		break;
	case REQUEST_SHOW_ART_FRAMES:
		request->input.frames.art_frames = true;
		break;
	case REQUEST_SYSROOT:
		request->input.finishing.sysroot = value;
		break;
	default:
		request->input.finishing.vmlinux = value;
	}
	return min(choice, 0);
}

static int choose_by_extension(const char *path, enum report_format *format)
{
	const char *dot = strrchr(path, '.');

	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		if (!fnmatch(extensions[i].pattern, path, FNM_CASEFOLD)) {
			*format = extensions[i].format;
			return 0;
		}
	}
	for (size_t i = 0; dot && i < ARRAY_SIZE(foreign_extensions); i++)
		if (!strcasecmp(dot + 1, foreign_extensions[i]))
			return fail("-o %s: pagetrail cannot write %s: %s", path, dot,
				    "use .html for the flame graph, or .txt, .json or .csv, or give --format");
	return 0;
}

static bool has_rows(enum report_format format)
{
	return format == FORMAT_TEXT || format == FORMAT_JSON || format == FORMAT_CSV;
}

int request_complete(struct request *request)
{
	struct report_options *report = &request->report;

	if (!request->format_given && request->output &&
	    choose_by_extension(request->output, &report->format))
		return -1;
	if ((report->format == FORMAT_PPROF || report->format == FORMAT_PACK) &&
	    output_is_standard(request->output) && isatty(STDOUT_FILENO))
		return fail("--format %s is not for a terminal: name a file with -o",
			    format_names[report->format]);
	if ((report->format == FORMAT_RANGES || report->format == FORMAT_PACK) &&
	    filter_splits_files(&report->filter))
		return fail("%s, and %s has none: pick files with --file",
			    filter_limits_libraries(&report->filter) ? "--dsos picks stacks" :
								       "--process picks processes",
			    format_names[report->format]);
	if (report->by_given && !has_rows(report->format)) {
		if (report->by != BY_STACK)
			notice("--by has no effect on %s: it is for text, JSON and CSV",
			       format_names[report->format]);
		report->by_given = false;
	}
	return 0;
}
