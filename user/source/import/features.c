// SPDX-License-Identifier: GPL-2.0
#include "source/import/features.h"

#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "system/process.h"

#define MAX_ARGUMENTS	4096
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

	return text && memchr(text, '\0', min(size, PATH_MAX)) ? (const char *)text : "";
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

/* A line "NAME,TYPE,CONFIG" for each. */
static const char *simpleperfs_name(const struct perf_data *data, u32 event)
{
	const char *line = meta_value(data, "event_type_info");

	for (; event && *line; event--) {
		line = strchrnul(line, '\n');
		line += !!*line;
	}
	return line;
}

char *perf_feature_event_name(const struct perf_data *data, u32 event)
{
	const struct perf_event_attr *attr = &data->events.items[event].attr;
	const char *name = data->is_simpleperf ? simpleperfs_name(data, event) : perfs_name(data, event);

	/* Each tool has its own spellings of these, and their modifiers. */
	if (attr->type == PERF_TYPE_HARDWARE && (u32)attr->config == PERF_COUNT_HW_CPU_CYCLES)
		return xstrdup("cpu-cycles");
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK)
		return xstrdup("cpu-clock");
	if (!*name)
		return xasprintf("event %u:%llu", attr->type, (unsigned long long)attr->config);
	return xasprintf("%.*s", (int)min(strcspn(name, data->is_simpleperf ? ",\n" : ""), MAX_NAME), name);
}
