// SPDX-License-Identifier: GPL-2.0
#include "report/conditions.h"

#include <string.h>

#include "base/memory.h"
#include "base/strbuf.h"
#include "base/units.h"
#include "report/json.h"

/* The figures that a condition changes, whatever the program does. */
#define NO_FIELDS	0U
#define ALL_FIELDS	(~0U)
#define CPU_FIELDS	(FIELD_BIT(FIELD_CPU) | FIELD_BIT(FIELD_SAMPLES))
#define MEMORY_FIELDS	(~CPU_FIELDS)

enum value_type { AS_TEXT, AS_FLAG, AS_COUNT, AS_BYTES, AS_TIME };

static const struct condition_info {
	const char *name;
	const char *key;	/* in JSON */
	enum value_type type;
	u32 changes;
	bool of_system;
} infos[NR_CONDITIONS] = {
	[CONDITION_SOURCE] = { "source", "source", AS_TEXT, ALL_FIELDS, false },
	[CONDITION_TARGET] = { "target", "target", AS_TEXT, ALL_FIELDS, false },
	[CONDITION_COLD] = { "cold", "cold", AS_FLAG, ALL_FIELDS, false },
	[CONDITION_EXACT_USE] = { "exact use", "exact_use", AS_FLAG, ALL_FIELDS, false },
	[CONDITION_CHILDREN] = { "children", "children", AS_FLAG, ALL_FIELDS, false },
	/* It matters only if it was reached, which the gate sees from the recording's end. */
	[CONDITION_TIME_LIMIT] = { "time limit", "time_limit_ns", AS_TIME, NO_FIELDS, false },
	[CONDITION_FREQUENCY] = { "sampling frequency", "frequency", AS_COUNT,
				  FIELD_BIT(FIELD_SAMPLES), false },
	[CONDITION_PERIOD] = { "sampling period", "period", AS_COUNT, FIELD_BIT(FIELD_SAMPLES),
			       false },
	[CONDITION_FAULT_AROUND] = { "fault-around", "fault_around_bytes", AS_BYTES, MEMORY_FIELDS,
				     true },
	[CONDITION_READAHEAD] = { "readahead", "readahead_bytes", AS_BYTES, MEMORY_FIELDS, true },
	[CONDITION_MEMORY] = { "memory", "memory_bytes", AS_BYTES, NO_FIELDS, true },
	[CONDITION_UNDROPPED] = { "still cached after the drop", "undropped_bytes", AS_BYTES, NO_FIELDS,
				  true },
};

const struct record_condition *condition_find(const struct model *model, enum condition kind)
{
	vector_for_each(condition, &model->conditions)
		if (condition->kind == kind)
			return condition;
	return NULL;
}

const struct record_condition *condition_readahead(const struct model *model,
						   const struct model_file *file)
{
	vector_for_each(condition, &model->conditions)
		if (condition->kind == CONDITION_READAHEAD && file->flags & FILE_HAS_DEVICE &&
		    condition->major == file->major && condition->minor == file->minor)
			return condition;
	return NULL;
}

/* The distinct settings of the devices that the recording's files are on, as keys. */
static struct index list_readaheads(const struct model *model)
{
	struct index settings = {};

	vector_for_each(condition, &model->conditions)
		if (condition->kind == CONDITION_READAHEAD)
			index_add(&settings, &condition->value, sizeof(condition->value), NULL);
	return settings;
}

static char *describe_readahead(const struct model *model)
{
	struct index settings = list_readaheads(model);
	struct strbuf text = {};

	vector_for_each(key, &settings.keys)
		strbuf_join(&text, " or ", format_size(*(const u64 *)key->data).text);
	index_free(&settings);
	return text.bytes.size ? strbuf_take(&text) : NULL;
}

/* Returns NULL if it is unknown. */
static char *describe(const struct model *model, enum condition kind)
{
	const struct record_condition *condition = condition_find(model, kind);

	if (!condition)
		return NULL;
	if (kind == CONDITION_READAHEAD)
		return describe_readahead(model);
	switch (infos[kind].type) {
	case AS_TEXT:
		return xstrdup(condition->text);
	case AS_FLAG:
		return xstrdup(condition->value ? "yes" : "no");
	case AS_COUNT:
		return xstrdup(condition->value ? format_count(condition->value).text : "none");
	case AS_TIME:
		return xstrdup(condition->value ? format_duration(condition->value).text : "none");
	default:
		return xstrdup(format_size(condition->value).text);
	}
}

struct conditions conditions_describe(const struct model *model)
{
	struct conditions conditions = {};

	*vector_push(&conditions.lines) = (struct condition_line){
		"page size", xstrdup(format_size(model->page_size).text), true,
	};
	for (int kind = 0; kind < NR_CONDITIONS; kind++) {
		const struct condition_info *info = &infos[kind];
		char *value = describe(model, kind);

		/* Of the two sampling rates, one is not in force. */
		if (value && (info->type != AS_COUNT || condition_find(model, kind)->value))
			*vector_push(&conditions.lines) =
				(struct condition_line){ info->name, value, info->of_system };
		else
			free(value);
	}
	return conditions;
}

void conditions_free(struct conditions *conditions)
{
	vector_for_each(line, &conditions->lines)
		free(line->value);
	vector_free(&conditions->lines);
}

char *conditions_join(const struct model *model, bool of_system)
{
	struct conditions conditions = conditions_describe(model);
	struct strbuf text = {};

	vector_for_each(line, &conditions.lines) {
		if (line->of_system != of_system)
			continue;
		strbuf_join(&text, ", ", line->name);
		strbuf_join(&text, " ", line->value);
	}
	conditions_free(&conditions);
	if (!text.bytes.size)
		strbuf_printf(&text, "unknown");
	return strbuf_take(&text);
}

static json_t *readahead_json(const struct model *model)
{
	struct index settings = list_readaheads(model);
	json_t *list = json_array();

	vector_for_each(key, &settings.keys)
		json_array_append_new(list, json_figure(*(const u64 *)key->data));
	index_free(&settings);
	return list;
}

json_t *conditions_json(const struct model *model)
{
	json_t *object = json_object(), *value;

	for (int kind = 0; kind < NR_CONDITIONS; kind++) {
		const struct record_condition *condition = condition_find(model, kind);

		if (!condition)
			value = json_null();
		else if (kind == CONDITION_READAHEAD)
			value = readahead_json(model);
		else if (infos[kind].type == AS_TEXT)
			value = json_text(condition->text);
		else if (infos[kind].type == AS_FLAG)
			value = json_boolean(condition->value);
		else
			value = json_figure(condition->value);
		json_object_set_new(object, infos[kind].key, value);
	}
	return object;
}

struct comparer {
	struct differences *differences;
	const struct metric *metric;
};

static void compare_values(const struct comparer *comparer, const char *name, u32 changes,
			   const char *before, const char *after)
{
	if (strcmp(before, after) != 0)
		*vector_push(&comparer->differences->list) = (struct difference){
			xasprintf("%s: %s before, %s after", name, before, after),
			changes & comparer->metric->fields,
		};
}

static const char *start_of(const struct model *model)
{
	return model->found == FOUND_RUNNING ? "already running" : "started while recording";
}

/* Early recordings have none.  Two of those are taken to be alike, as nothing else is known. */
static void compare_unknown(struct differences *differences, bool has_before, bool has_after)
{
	if (!has_before && !has_after)
		*vector_push(&differences->list) = (struct difference){
			xstrdup("options: neither recording has them, so they may differ"), false,
		};
	else if (has_before != has_after)
		*vector_push(&differences->list) = (struct difference){
			xasprintf("options: unknown %s, as an older pagetrail recorded it",
				  has_before ? "after" : "before"), true,
		};
}

void conditions_compare(struct differences *differences, const struct model *before,
			const struct model *after, const struct metric *metric)
{
	const struct comparer comparer = { differences, metric };

	compare_unknown(differences, condition_find(before, CONDITION_SOURCE),
			condition_find(after, CONDITION_SOURCE));
	for (int kind = 0; kind < NR_CONDITIONS; kind++) {
		AUTO_FREE char *old = describe(before, kind), *new = describe(after, kind);

		if (old && new && kind != CONDITION_READAHEAD && kind != CONDITION_UNDROPPED)
			compare_values(&comparer, infos[kind].name, infos[kind].changes, old, new);
	}
	if (before->found && after->found)
		compare_values(&comparer, "process", ALL_FIELDS, start_of(before), start_of(after));
	if (*before->event && *after->event)
		compare_values(&comparer, "event", CPU_FIELDS, before->event, after->event);
	compare_values(&comparer, "page size", MEMORY_FIELDS, format_size(before->page_size).text,
		       format_size(after->page_size).text);
	compare_values(&comparer, "kernel", NO_FIELDS, before->kernel, after->kernel);
	compare_values(&comparer, "machine", NO_FIELDS, before->machine, after->machine);
}

void conditions_compare_readahead(struct differences *differences, const char *path, u64 before,
				  u64 after, const struct metric *metric)
{
	AUTO_FREE char *name = xasprintf("readahead for %s", path);

	compare_values(&(struct comparer){ differences, metric }, name,
		       infos[CONDITION_READAHEAD].changes, format_size(before).text,
		       format_size(after).text);
}

void differences_free(struct differences *differences)
{
	vector_for_each(difference, &differences->list)
		free(difference->text);
	vector_free(&differences->list);
}
