// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/report.h"
#include "lib/system.h"

static const char *show(const json_t *json)
{
	return text("%.3000s", json_dumps(json, JSON_ENCODE_ANY) ?: "nothing");
}

json_t *json_of(const struct process *process)
{
	json_error_t error;
	json_t *json = json_loads(process->output, JSON_REJECT_DUPLICATES, &error);

	if (!json)
		fail("'%s' printed bad JSON: line %d: %s", process->command, error.line, error.text);
	return json;
}

static void check_sum(const json_t *report, const char *view, const char *field)
{
	const json_t *rows = json_object_get(report, view), *row;
	long long sum = 0;
	size_t i;

	if (!rows || json_is_null(json_object_get(json_object_get(report, "totals"), field)))
		return;
	json_array_foreach(rows, i, row)
		sum += figure(row, field);
	if (sum != total(report, field))
		fail("%s of the %s sum to %lld, not to %lld", field, view, sum, total(report, field));
}

static json_t *checked(json_t *report)
{
	static const char *const views[] = {
		"files", "functions", "libraries", "processes", "threads", "stacks", NULL
	};
	static const char *const fields[] = {
		"loaded_bytes", "evicted_bytes", "resident_bytes", "major_faults", "minor_faults", NULL
	};

	if (figure(report, "format") != 1 || figure(report, "page_size") != pages(1) ||
	    !json_is_array(json_object_get(report, "files")))
		fail("wrong format, page_size or files in %s", show(report));
	for (const char *const *view = views; *view; view++)
		for (const char *const *field = fields; *field; field++)
			check_sum(report, *view, *field);
	return report;
}

json_t *report(const char *options)
{
	return checked(json_of(run("pagetrail report --format json %s", options)));
}

json_t *dump(const char *options)
{
	return checked(json_of(run("pagetrail dump --format json %s", options)));
}

long long figure(const json_t *object, const char *field)
{
	const json_t *value = json_object_get(object, field);

	if (!json_is_integer(value))
		fail("%s is no integer in %s", field, show(object));
	return json_integer_value(value);
}

const char *string(const json_t *object, const char *field)
{
	const char *value = json_string_value(json_object_get(object, field));

	if (!value)
		fail("%s is no string in %s", field, show(object));
	return value;
}

static int find_rows(const json_t *rows, const char *field, const char *value, json_t **found)
{
	int count = 0;
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (!strcmp(string(row, field), value)) {
			*found = row;
			count++;
		}
	}
	return count;
}

json_t *row_with(const json_t *rows, const char *field, const char *value)
{
	json_t *row = NULL;
	int count = find_rows(rows, field, value, &row);

	if (count != 1)
		fail("%d rows have the %s %s in %s", count, field, value, show(rows));
	return row;
}

json_t *file_row(const json_t *report, const char *path)
{
	return row_with(json_object_get(report, "files"), "path", absolute(path));
}

bool has_row(const json_t *report, const char *path)
{
	json_t *row;

	return find_rows(json_object_get(report, "files"), "path", absolute(path), &row);
}

long long total(const json_t *report, const char *field)
{
	return figure(json_object_get(report, "totals"), field);
}

long long loaded(const json_t *report, const char *path)
{
	return figure(file_row(report, path), "loaded_bytes");
}

long long faults(const json_t *report, const char *path)
{
	const json_t *row = file_row(report, path);

	return figure(row, "major_faults") + figure(row, "minor_faults");
}

void check_touched(const json_t *report, const char *path, long long size)
{
	if (pages(faults(report, path)) != size || (has_tracepoints() && loaded(report, path) != size))
		fail("%lld bytes were touched, a fault for each page, but the row is %s", size,
		     show(file_row(report, path)));
}

char *folded(const char *path, const char *options)
{
	return run("pagetrail report --format folded --file %s %s", absolute(path), options)->output;
}

long long weight(const char *stacks, const char *pattern)
{
	char *lines = text("%s", stacks);
	long long sum = 0;

	for (char *line; (line = strsep(&lines, "\n")) && *line;) {
		char *space = strrchr(line, ' ');

		if (!space)
			fail("a folded line has no value: %s", line);
		*space = '\0';
		if (!fnmatch(pattern, line, 0))
			sum += strtoll(space + 1, NULL, 10);
	}
	return sum;
}

void check_stacks(const char *stacks, const char *pattern)
{
	long long all = weight(stacks, "*");

	if (!all || weight(stacks, pattern) != all)
		fail("the stacks should all be %s, but are:\n%.3000s", pattern, stacks);
}

static bool is_spooled(const char *spool, const char *path)
{
	struct process *reporter;

	if (!exists(spool))
		return false;
	unlink("snapshot");
	copy_file(spool, "snapshot.spool");
	reporter = try("pagetrail report -i snapshot --format folded --metric faults --file %s",
		       absolute(path));
	return pages(weight(reporter->output, "*")) == file_size(path);
}

void await_spooled(const char *spool, const char *path)
{
	await(is_spooled(spool, path));
}
