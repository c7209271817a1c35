// SPDX-License-Identifier: GPL-2.0
#include "source/import/features.h"

#include <inttypes.h>
#include <string.h>

#include "base/arguments.h"
#include "base/memory.h"

#define MAX_ARGUMENTS	4096
#define MAX_TEXT	4096
#define MAX_NAME	64

static struct cursor open_feature(const struct perf_data *data, enum perf_feature feature)
{
	return cursor_over(data->features[feature].data, data->features[feature].size);
}

/* Its size, then the text with a NUL and padding. */
static const char *take_text(struct cursor *in)
{
	u32 size = cursor_uint(in, 4);
	const u8 *text = cursor_take(in, size);

	return text && memchr(text, '\0', min(size, MAX_TEXT)) ? (const char *)text : "";
}

const char *perf_feature_text(const struct perf_data *data, enum perf_feature feature)
{
	struct cursor in = open_feature(data, feature);

	return take_text(&in);
}

static const char *meta_value(const struct perf_data *data, const char *wanted)
{
	struct cursor in = open_feature(data, PERF_FEATURE_META);

	while (cursor_left(&in)) {
		const char *key = cursor_string(&in), *value = cursor_string(&in);

		if (!strcmp(key, wanted))
			return value;
	}
	return "";
}

static u64 statistic(const struct perf_data *data, const char *label)
{
	const char *found = strstr(meta_value(data, "record_stat"), label);

	return found ? min(strtoull(found + strlen(label), NULL, 10), UINT32_MAX) : 0;
}

u64 perf_feature_lost(const struct perf_data *data, u64 lost_by_kernel)
{
	return max(lost_by_kernel, statistic(data, "kernelspace_lost_records=")) +
	       statistic(data, "userspace_lost_samples=") + statistic(data, "userspace_lost_non_samples=");
}

bool perf_feature_has_off_cpu(const struct perf_data *data)
{
	return !strcmp(meta_value(data, "trace_offcpu"), "true");
}

u64 perf_feature_wall_ns(const struct perf_data *data, u64 time_ns)
{
	struct cursor in = open_feature(data, PERF_FEATURE_CLOCK);
	u64 wall_ns;

	cursor_take(&in, 8);	/* its version, and which clock */
	wall_ns = cursor_uint(&in, 8);
	wall_ns += time_ns - cursor_uint(&in, 8);
	return in.failed ? strtoull(meta_value(data, "timestamp"), NULL, 10) * NSEC_PER_SEC : wall_ns;
}

char *perf_feature_command(const struct perf_data *data)
{
	struct cursor in = open_feature(data, PERF_FEATURE_COMMAND);
	u32 count = cursor_uint(&in, 4);
	AUTO_FREE const char **words = xcalloc(min(count, MAX_ARGUMENTS) + 1, sizeof(*words));

	for (u32 i = 0; i < min(count, MAX_ARGUMENTS) && cursor_left(&in); i++)
		words[i] = take_text(&in);
	return *words ? describe_arguments((char **)words) : xstrdup(data->path);
}

static const char *perfs_name(const struct perf_data *data, u32 event)
{
	struct cursor in = open_feature(data, PERF_FEATURE_EVENTS);
	u32 count = cursor_uint(&in, 4), attr_size = cursor_uint(&in, 4);
	const char *name = "";

	for (u32 i = 0; event < count && i <= event; i++) {
		u64 nr_ids;

		cursor_take(&in, attr_size);
		nr_ids = cursor_uint(&in, 4);
		name = take_text(&in);
		cursor_take(&in, nr_ids * sizeof(u64));
	}
	return name;
}

/* It has a line "NAME,TYPE,CONFIG" for each. */
static char *simpleperfs_name(const struct perf_data *data, const struct perf_attr *attr)
{
	AUTO_FREE char *lines = xasprintf("%s\n", meta_value(data, "event_type_info"));
	AUTO_FREE char *numbers = xasprintf(",%u,%" PRIu64 "\n", attr->type, attr->config);
	char *end = strstr(lines, numbers), *start;

	if (!end)
		return NULL;
	*end = '\0';
	start = strrchr(lines, '\n');
	return xasprintf("%.*s", MAX_NAME, start ? start + 1 : lines);
}

/* Each tool has its own spellings of these, and their modifiers. */
static const char *standard_name(const struct perf_attr *attr)
{
	static const char *const hardware[] = {
		"cpu-cycles", "instructions", "cache-references", "cache-misses", "branches",
		"branch-misses",
	};
	static const char *const software[] = {
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
		"minor-faults", "major-faults",
	};

	/* The upper half says which kind of core. */
	if (attr->type == PERF_EVENT_HARDWARE && (u32)attr->config < ARRAY_SIZE(hardware))
		return hardware[(u32)attr->config];
	if (attr->type == PERF_EVENT_SOFTWARE && attr->config < ARRAY_SIZE(software))
		return software[attr->config];
	return NULL;
}

char *perf_feature_event_name(const struct perf_data *data, u32 event)
{
	const struct perf_attr *attr = &data->events.items[event];
	const char *name = standard_name(attr) ?: perfs_name(data, event);

	if (*name)
		return xasprintf("%.*s", MAX_NAME, name);
	return simpleperfs_name(data, attr) ?: xasprintf("event %u:%" PRIu64, attr->type, attr->config);
}
