// SPDX-License-Identifier: GPL-2.0
/* The parts of a model that only some recordings have, set by hand. */
#include <string.h>

#include "base/memory.h"
#include "cli.h"
#include "report/names.h"
#include "report/report.h"
#include "samples.h"

#define DATABASE 0

static void load_sample(struct model *model)
{
	struct model_options needs = report_needs(FORMAT_TRACE);

	sample_start("sample", SCRIPT_SEEN_ALL);
	assert_int_equal(model_load(model, "sample", &needs), 0);
	assert_string_equal(model->files.items[DATABASE].path, "/data/app.db");
	model->findings.count = model->evictions.count = model->memory.count = 0;
}

static const char *written(const struct model *model, struct report_options options)
{
	FILE *out = fopen("report", "we");

	assert_int_equal(report_write(out, model, &options), 0);
	fclose(out);
	return cli_file("report");
}

static json_t *parsed(const struct model *model, struct report_options options)
{
	options.format = FORMAT_JSON;
	return json_loads(written(model, options), 0, NULL);
}

static u32 stack_ending_in(const struct model *model, const char *name)
{
	u32 stack = 0;

	while (strcmp(stack_function(model, stack)->name, name) != 0)
		stack++;
	return stack;
}

static void add_events(struct model *model)
{
	u32 query = stack_ending_in(model, "query");
	struct model_cell *cell;

	*vector_push(&model->crashes) = (struct model_crash){
		5000000, 91, 93, DEATH_FAULT, 11, 0, query, { 5000000, 1024, 2048, 0, 8192 },
	};
	*vector_push(&model->regions) = (struct model_region){ "[heap]", 91, 8192, 4096, 0, 1024 };
	*vector_push(&model->sharers) = (struct model_sharer){ DATABASE, 55, "indexer" };
	model->growth = (struct model_growth){ .file_rss = -2048 };
	model->fields |= FIELD_BIT(FIELD_ALREADY_CACHED);
	model->unavailable_fields = 0;
	cell = vector_push(&model->cells);
	*cell = (struct model_cell){ .file = DATABASE, .stack = query };
	cell_add(cell, FIELD_ALREADY_CACHED, 12288);
	*vector_push(&model->findings) = (struct model_finding){
		"readahead", "most is unused", "advise random access", DATABASE, .stack = query,
	};
	*vector_push(&model->evictions) = (struct model_eviction){
		.file = 0, .cause = CAUSE_ADVICE, .task = "rm", .pid = 7, .bytes = 8192,
	};
	*vector_push(&model->evictions) = (struct model_eviction){
		.file = 1, .cause = CAUSE_ADVICE, .task = "rm", .pid = 7, .bytes = 4096,
	};
	*vector_push(&model->evictions) = (struct model_eviction){
		.file = 0, .cause = CAUSE_OTHER, .task = "", .pid = 0, .bytes = 4096,
	};
	*vector_push(&model->memory) = (struct model_memory){ 0, 1024, 2048, 0, 8192 };
	*vector_push(&model->memory) = (struct model_memory){ 1000, 4096, 2048, 0, 8192 };
	*vector_push(&model->memory) = (struct model_memory){ 2000, 3072, 2048, 0, 8192 };
}

TEST(events_show_in_text)
{
	struct report_options options = {};
	struct model model;
	const char *text;

	load_sample(&model);
	add_events(&model);
	text = written(&model, options);
	assert_has(text, "Findings\n  1. most is unused\n     advise random access\n");
	assert_has(text, "signal 11 (SIGSEGV) at address 0x0 in pid 91, tid 93, after 5.0 ms\n"
			 "  with 8.0 KiB of address space, 2.0 KiB anonymous and 1.0 KiB file RSS\n"
			 "  query < main < _start\n");
	assert_has(text, "   12.0 KiB  75.0%  advice, by rm (pid 7)\n    4.0 KiB  25.0%  other\n");
	assert_has(text, "  file RSS           1.0 KiB    4.0 KiB    3.0 KiB     -2.0 KiB/s\n");
	assert_has(text, "    4.0 KiB     +1.0 KiB/s    8.0 KiB              0  [heap] (pid 91)\n");
	assert_has(text, "  ~12.0 KiB  /data/app.db\n"
			 "               also mapped by indexer (pid 55)\n");

	filter_add(&options.filter, FILTER_FILE, "libc.so");
	text = written(&model, options);
	assert_lacks(text, "Findings");
	assert_has(text, "    4.0 KiB 100.0%  advice");
	filter_free(&options.filter);
	model_free(&model);
}

TEST(events_show_in_json_and_the_trace)
{
	struct model model;
	json_t *json;

	load_sample(&model);
	add_events(&model);
	json = parsed(&model, (struct report_options){});
	assert_json(member(json, "crashes"),
		    "[{'kind': 'fault', 'pid': 91, 'tid': 93, 'signal': 11, 'address': '0x0',"
		    "  'time_ns': 5000000, 'stack': ['_start', 'main', 'query'],"
		    "  'memory': {'time_ns': 5000000, 'file_rss_bytes': 1024,"
		    "             'anon_rss_bytes': 2048, 'shared_rss_bytes': 0,"
		    "             'address_space_bytes': 8192}}]");
	assert_json(member(row_named(json, "files", "path", "/data/app.db"), "mapped_by"),
		    "[{'pid': 55, 'name': 'indexer'}]");
	assert_int_equal(figure(json, "growth.file_rss_bytes_per_s"), -2048);
	assert_int_equal(sum_rows(json, "growing_mappings", "rss_bytes_per_s"), 1024);
	assert_json(member(row_named(json, "findings", "kind", "readahead"), "path"),
		    "'/data/app.db'");
	assert_int_equal(sum_rows(json, "evictions", "bytes"), 16384);
	assert_int_equal(sum_rows(json, "memory", "file_rss_bytes"), 8192);
	json_decref(json);

	json = json_loads(written(&model, (struct report_options){ .format = FORMAT_TRACE }), 0,
			  NULL);
	assert_int_equal(figure(row_named(json, "traceEvents", "name", "crash"), "tid"), 93);
	json_decref(json);
	model_free(&model);
}

TEST(fields_keep_to_their_rows)
{
	struct report_options options = {};
	struct model_cell anonymous;
	struct model model;
	json_t *json, *metadata;

	load_sample(&model);
	anonymous = (struct model_cell){
		.file = NO_ID,
		.stack = stack_ending_in(&model, "query"),
	};
	cell_add(&anonymous, FIELD_ANON, 8192);
	*vector_push(&model.cells) = anonymous;
	model.fields |= FIELD_BIT(FIELD_ANON) | FIELD_BIT(FIELD_UNUSED);
	model.unavailable_fields = 0;
	model.files.items[DATABASE].flags = FILE_DELETED;

	options.metric = metric_find("anon");
	json = parsed(&model, options);
	metadata = row_named(json, "files", "kind", "metadata");
	assert_json(member(metadata, "unused_bytes"), "null");
	assert_null(json_object_get(metadata, "anon_bytes"));
	assert_json(member(row_named(json, "files", "path", "/data/app.db"), "deleted"), "true");
	assert_json(member(row_named(json, "files", "path", "/data/app.db"), "dev"), "null");
	assert_int_equal(figure(row_named(json, "functions", "name", "query"), "anon_bytes"), 8192);
	assert_has(written(&model, options), "8.0 KiB 100.0%  query (app)\n");
	json_decref(json);
	model_free(&model);
}

TEST(counters_and_the_summary_have_no_stacks)
{
	struct model model;
	const char *text;
	FILE *out;

	load_sample(&model);
	text = written(&model, (struct report_options){ .counters_only = true });
	assert_has(text, "  /data/app.db\n");
	assert_lacks(text, "Complete stacks");
	assert_lacks(text, "pread");

	out = fopen("summary", "we");
	report_summary(out, &model);
	fclose(out);
	text = cli_file("summary");
	assert_has(text, "272.0 KiB loaded, ");
	assert_has(text, "  /data/app.db\n");
	assert_has(text, "--buffer-size");
	model_free(&model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(events_show_in_text),
		CLI_TEST(events_show_in_json_and_the_trace),
		CLI_TEST(fields_keep_to_their_rows),
		CLI_TEST(counters_and_the_summary_have_no_stacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
