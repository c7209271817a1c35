// SPDX-License-Identifier: GPL-2.0
/* The JSON of a report and of a diff.  Rows are streamed, one on each line. */
#include <inttypes.h>
#include <string.h>

#include "report/formats.h"
#include "report/json_detail.h"
#include "report/json_overview.h"
#include "report/names.h"
#include "report/trials.h"

static void identify_file(json_t *object, const struct model_file *file, bool by_name)
{
	json_object_set_new(object, "kind", json_string(file_kind_names[file->kind]));
	json_set_name(object, "path", file->path);
	json_object_set_new(object, "dev", file->flags & FILE_HAS_DEVICE ?
			    json_sprintf("%u:%u", file->major, file->minor) : json_null());
	json_object_set_new(object, "inode", file->flags & FILE_HAS_INODE ?
			    json_sprintf("%" PRIu64, file->inode) : json_null());
	if (file->flags & FILE_DELETED)
		json_object_set_new(object, "deleted", json_true());
	if (!by_name)
		json_object_set_new(object, "size", file->kind == FILE_REGULAR ?
				    json_figure(file->size) : json_null());
}

static json_t *json_build_id(const struct model *model, u32 library)
{
	const char *build_id = library == NO_ID ? "" : model->libraries.items[library].build_id;

	return *build_id ? json_text(build_id) : json_null();
}

static void identify_function(json_t *object, const struct model *model, u32 id, bool by_name)
{
	const struct model_function *function = &model->functions.items[id];
	bool is_code = function->library != NO_ID;

	json_object_set_new(object, "kind", json_string(frame_kind_names[function->kind]));
	json_object_set_new(object, "library",
			    is_code ? json_text(function_library(model, function)) : json_null());
	if (by_name)
		return;
	json_object_set_new(object, "build_id", json_build_id(model, function->library));
	json_object_set_new(object, "address",
			    is_code ? json_sprintf("0x%" PRIx64, function->address) : json_null());
	if (function->line) {
		json_object_set_new(object, "source", json_text(function->source));
		json_object_set_new(object, "line", json_figure(function->line));
	}
}

static void identify_stack(json_t *object, const struct model *model, u32 id)
{
	const struct model_function *root = stack_root(model, id);
	u32 kernel_frames = 0;

	json_object_set_new(object, "frames", json_frames(model, id));
	for (; id != NO_ID; id = model->stacks.items[id].parent)
		kernel_frames += stack_function(model, id)->kind == FRAME_KERNEL;
	json_object_set_new(object, "kernel_frames", json_figure(kernel_frames));
	if (*root->reason)
		json_object_set_new(object, "truncated", json_text(root->reason));
}

static void identify_process(json_t *object, const struct model_process *process)
{
	json_object_set_new(object, "pid", process->pid ? json_figure(process->pid) : json_null());
	json_object_set_new(object, "parent",
			    process->parent == NO_ID ? json_null() : json_figure(process->parent));
	json_object_set_new(object, "command", process->command ? json_text(process->command) : json_null());
}

/* @by_name leaves out what the two sides of a diff do not share. */
static json_t *identify_row(const struct model *model, enum grouping by, const struct row *row,
			    bool by_name)
{
	json_t *object = json_object();

	if (rows_are_files(by))
		identify_file(object, &model->files.items[row->id], by_name);
	else if (by == BY_STACK)
		identify_stack(object, model, row->id);
	else
		json_set_name(object, "name", row->name);

	if (by == BY_FILE && !by_name && model_is_reduced(model))
		json_object_set_new(object, "cached_bytes",
				    model->files.items[row->id].kind == FILE_OTHER ? json_null() :
				    json_figure(model->files.items[row->id].cached_bytes));
	if (by == BY_FUNCTION)
		identify_function(object, model, row->id, by_name);
	if (by == BY_LIBRARY && !by_name)
		json_object_set_new(object, "build_id", json_build_id(model, row->id));
	if (by == BY_PROCESS && !by_name)
		identify_process(object, &model->processes.items[row->id]);
	if (by == BY_THREAD && !by_name) {
		json_object_set_new(object, "pid", json_figure(model->threads.items[row->id].pid));
		json_object_set_new(object, "tid", json_figure(model->threads.items[row->id].tid));
	}
	return object;
}

static json_t *describe_values(const struct rows *rows, const struct row *row,
			       struct figures figures)
{
	const struct model *model = rows->selection->model;
	json_t *object = json_object();

	for (int field = 0; field < NR_FIELDS; field++) {
		enum presence presence = row_presence(model, rows->by, row, figures.values, field);

		if (presence != VALUE_ABSENT)
			json_object_set_new(object, fields[field].name, presence == VALUE_KNOWN ?
					    json_figure(figures.values[field]) : json_null());
	}
	json_add_bounds(object, model, &figures);
	return object;
}

static json_t *describe_figures(const struct rows *rows, const struct row *row)
{
	json_t *object = describe_values(rows, row, row_figures(rows, row));

	if (groupings[rows->by].inclusive)
		json_object_set_new(object, "total", describe_values(rows, row, row_total(rows, row)));
	return object;
}

static void add_entries(json_t *object, const struct rows *entries, u32 archive)
{
	size_t count;
	const struct row *rows = entries_of(entries, archive, &count);

	if (count)
		json_object_set_new(object, "entries", json_array());
	for (size_t i = 0; i < count; i++) {
		const struct model_file *file = &entries->selection->model->files.items[rows[i].id];
		json_t *entry = json_object();

		json_set_name(entry, "name", file->entry_name);
		json_set_name(entry, "path", file->path);
		json_object_set_new(entry, "offset", json_figure(file->offset));
		json_object_set_new(entry, "size", json_figure(file->size));
		json_object_update_new(entry, describe_figures(entries, &rows[i]));
		json_array_append_new(json_object_get(object, "entries"), entry);
	}
}

static void print_rows(FILE *out, const struct selection *selection, enum grouping by, bool detailed)
{
	struct rows entries = detailed ? group_entries(selection) : (struct rows){};
	struct file_details details = detailed ? file_details_gather(selection) :
						 (struct file_details){};
	struct rows rows = group_rows(selection, by);

	fprintf(out, "  \"%s\": [", groupings[by].plural);
	vector_for_each(row, &rows.list) {
		json_t *object = identify_row(selection->model, by, row, false);

		json_object_update_new(object, describe_figures(&rows, row));
		if (detailed)
			json_add_file_detail(object, &details, &rows, row);
		add_entries(object, &entries, row->id);
		json_print_item(out, object, row == rows.list.items);
	}
	fputs("\n  ]", out);
	file_details_free(&details);
	rows_free(&entries);
	rows_free(&rows);
}

static void print_memory(FILE *out, const struct model *model)
{
	fputs("  \"memory\": [", out);
	vector_for_each(memory, &model->memory)
		json_print_item(out, json_memory(memory), memory == model->memory.items);
	fputs("\n  ],\n", out);
}

int json_write(FILE *out, const struct selection *selection, const struct report_options *options)
{
	json_t *overview = json_overview(selection);
	const struct model *model = selection->model;

	if (options->counters_only) {
		json_object_del(overview, "stack_coverage");
		json_object_del(overview, "findings");
	} else {
		json_add_causes(json_object_get(overview, "totals"), model,
				selection->loaded_by_cause);
		json_object_set_new(json_object_get(overview, "recording"), "main_thread_wait_ns",
				    has_main_wait(model) ? json_figure(model->main_wait_ns) : json_null());
	}
	json_add_growth(overview, model);
	json_add_pressure(overview, model);
	fputs("{\n", out);
	json_print_members(out, overview);
	if (!options->counters_only) {
		json_print_evictions(out, selection);
		fputs(",\n", out);
	}
	if (model->memory.count)
		print_memory(out, model);
	print_rows(out, selection, BY_FILE, !options->counters_only);
	if (options->by != BY_FILE) {
		fputs(",\n", out);
		print_rows(out, selection, options->by, false);
	}
	fputs("\n}\n", out);
	return 0;
}

static json_t *compare_figures(json_t *before, json_t *after)
{
	json_t *delta = json_null();

	if (json_is_integer(before) && json_is_integer(after))
		delta = json_integer(json_integer_value(after) - json_integer_value(before));
	return json_pack("{sO? sO? so}", "before", before, "after", after, "delta", delta);
}

/* Gives each figure of either object a before, an after and a delta. */
static json_t *compare_objects(json_t *before, json_t *after, json_t *if_absent)
{
	json_t *result = json_copy(before), *value;
	const char *key;

	json_object_update_missing(result, after);
	json_object_foreach(result, key, value) {
		json_t *old = json_object_get(before, key), *new = json_object_get(after, key);

		if (!strcmp(key, "bounds"))
			value = json_pack("{sO? sO?}", "before", old, "after", new);
		else if (json_is_object(value))
			value = compare_objects(old, new, if_absent);
		else
			value = compare_figures(old ?: if_absent, new ?: if_absent);
		json_object_iter_set_new(result, json_object_key_to_iter(key), value);
	}
	return result;
}

static void print_diff_rows(FILE *out, const struct diff *diff, enum grouping by)
{
	struct diff_rows rows = diff_group(diff, by);

	fprintf(out, "  \"%s\": [", groupings[by].plural);
	vector_for_each(row, &rows.list) {
		json_t *object = identify_row(&diff->models[AFTER], by, &row->sides[AFTER], true);
		json_t *before = describe_figures(&rows.sides[BEFORE], &row->sides[BEFORE]);
		json_t *after = describe_figures(&rows.sides[AFTER], &row->sides[AFTER]);

		json_object_update_new(object, compare_objects(before, after, NULL));
		json_print_item(out, object, row == rows.list.items);
		json_decref(before);
		json_decref(after);
	}
	fputs("\n  ]", out);
	diff_rows_free(&rows);
}

static json_t *describe_side(json_t *overview, const struct diff *diff, enum side which)
{
	static const char *const kept[] = {
		"page_size", "warnings", "inexact", "unavailable", "stack_coverage",
	};
	json_t *side = json_pack("{so so so}", "input", json_text(diff->labels[which]),
				 "recording", json_recording(diff->originals[which]),
				 "crashes", json_crashes(diff->originals[which]));

	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		json_object_set(side, kept[i], json_object_get(overview, kept[i]));
	json_object_del(json_object_get(side, "stack_coverage"), "truncated_by_reason");
	return side;
}

static json_t *describe_differences(const struct diff *diff)
{
	json_t *list = json_array();

	vector_for_each(difference, &diff->differences.list)
		json_array_append_new(list, json_pack("{so sb}", "text", json_text(difference->text),
						      "changes_metric", difference->forbids));
	return list;
}

/* What holds for either side holds for their difference. */
static void merge_caveats(json_t *report, const char *key, json_t *before, json_t *after)
{
	json_t *merged = json_copy(json_object_get(before, key));

	json_object_update(merged, json_object_get(after, key));
	json_object_set_new(report, key, merged);
}

static void compare_member(json_t *report, const char *key, json_t *before, json_t *after,
			   json_t *if_absent)
{
	json_object_set_new(report, key, compare_objects(json_object_get(before, key),
							 json_object_get(after, key), if_absent));
}

int json_write_diff(FILE *out, const struct diff *diff, enum grouping by)
{
	json_t *before = json_overview(&diff->sides[BEFORE]);
	json_t *after = json_overview(&diff->sides[AFTER]);
	json_t *report = json_preamble(&diff->sides[AFTER]);
	json_t *zero = json_integer(0);

	json_object_set_new(report, "before", describe_side(before, diff, BEFORE));
	json_object_set_new(report, "after", describe_side(after, diff, AFTER));
	json_object_set_new(report, "different_conditions", describe_differences(diff));
	if (diff->trials)
		json_object_set_new(report, "runs", trials_json(diff->trials));
	compare_member(report, "lost", before, after, zero);
	merge_caveats(report, "inexact", before, after);
	merge_caveats(report, "unavailable", before, after);
	compare_member(report, "totals", before, after, NULL);
	json_decref(before);
	json_decref(after);
	json_decref(zero);

	fputs("{\n", out);
	json_print_members(out, report);
	print_diff_rows(out, diff, BY_FILE);
	if (by != BY_FILE) {
		fputs(",\n", out);
		print_diff_rows(out, diff, by);
	}
	fputs("\n}\n", out);
	return 0;
}
