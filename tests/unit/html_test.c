// SPDX-License-Identifier: GPL-2.0
/* The data in the page.  What the page makes of it is for tests/browser. */
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/memory.h"
#include "report/formats.h"
#include "report/names.h"
#include "system/string_stream.h"

#include <cmocka.h>

#define DATA_START "<script id=\"data\" type=\"application/json\">"

/* Two files, each with one of everything that can belong to a file. */
static void fill_model(struct model *model)
{
	*model = (struct model){
		.page_size = 16384, .command = "</script>\"\\\n\xff", .kernel = "", .machine = "",
		.event = "",
		.fields = FIELD_BIT(FIELD_LOADED) | FIELD_BIT(FIELD_USED) | FIELD_BIT(FIELD_UNUSED),
		.unavailable_fields = FIELD_BIT(FIELD_UNUSED),
	};
	*vector_push(&model->functions) = (struct model_function){
		.name = "[exec]", .kind = FRAME_MARKER, .library = NO_ID, .reason = "" };
	*vector_push(&model->stacks) = (struct model_stack){ .parent = NO_ID, .depth = 1 };
	*vector_push(&model->processes) = (struct model_process){ "app", "app <x", 5, NO_ID };
	*vector_push(&model->threads) = (struct model_thread){ .name = "main", .pid = 5, .tid = 5 };
	*vector_push(&model->pressure) = (struct model_pressure){
		7, { .limit = 80, .usage = 79, .room = 20, .cgroup = "/web" } };
	*vector_push(&model->consumers) = (struct record_consumer){ 9, 58, 57, 3, "hog" };
	*vector_push(&model->memory) = (struct model_memory){ 10, 20, 30, 40, 1ULL << 40 };
	*vector_push(&model->crashes) = (struct model_crash){
		10, 5, 6, DEATH_FAULT, 11, UINT64_MAX, NO_ID, { 10, 1, 2, 3, 4 } };
	*vector_push(&model->regions) = (struct model_region){ "[heap]", 5, 8, 4, 2, -1 };
	model->growth = (struct model_growth){ -1, 2, 3, 4 };

	for (u32 id = 0; id < 2; id++) {
		*vector_push(&model->files) = (struct model_file){ .path = id ? "/b" : "/a" };
		vector_push(&model->cells)->file = id;
		cell_add(&model->cells.items[id], FIELD_LOADED, 32768 << id);
		cell_add(&model->cells.items[id], FIELD_USED, id);
		*vector_push(&model->ranges) = (struct model_range){
			.file = id, .offset = 49152 << id, .size = 32768, .loaded = 32768 };
		*vector_push(&model->evictions) = (struct model_eviction){
			.file = id, .task = "kswapd0", .pid = 71, .bytes = 9 + id };
		*vector_push(&model->initial_evictions) = (struct model_eviction){
			.file = id, .task = "kswapd0", .pid = 71, .thread = NO_ID, .bytes = 20 + id };
		*vector_push(&model->sharers) = (struct model_sharer){ id, 1, "init" };
		*vector_push(&model->findings) = (struct model_finding){ "k", "s", "a", .file = id };
	}
}

/* Cuts the data out where a browser would end its element. */
static json_t *page_data(const char *glob)
{
	AUTO_FREE char *page = NULL;
	struct string_stream stream;
	struct selection selection;
	struct filter filter = {};
	struct model model;
	const char *start;

	fill_model(&model);
	if (glob)
		assert_int_equal(filter_add(&filter, FILTER_FILE, glob), 0);
	selection_init(&selection, &model, &filter, metric_find("loaded"));
	selection_fill(&selection);
	assert_int_equal(html_write(string_open(&stream), &selection), 0);
	page = string_close(&stream);
	selection_free(&selection);
	filter_free(&filter);
	model_free(&model);

	start = strstr(page, DATA_START) + strlen(DATA_START);
	return json_loadb(start, strcspn(start, "<"), 0, NULL);
}

/* @expected has apostrophes for quotes. */
static void assert_member(const json_t *object, const char *key, const char *expected)
{
	AUTO_FREE char *text = json_dumps(json_object_get(object, key),
					  JSON_COMPACT | JSON_ENCODE_ANY);

	assert_non_null(text);
	for (char *quote = strchr(text, '"'); quote; quote = strchr(quote, '"'))
		*quote = '\'';
	assert_string_equal(text, expected);
}

/* @expected is all its figures, which data.js gets in the same way. */
static void assert_column(const json_t *table, const char *key, const char *expected)
{
	const json_t *column = json_object_get(table, key), *run;
	json_int_t base = json_integer_value(json_object_get(column, "base"));
	json_int_t scale = json_integer_value(json_object_get(column, "scale"));
	json_t *unpacked = json_pack("{s[]}", key), *figures = json_object_get(unpacked, key);
	size_t i;

	json_array_foreach(json_object_get(column, "runs"), i, run) {
		json_int_t value = json_integer_value(run);

		if (value >= 0)
			json_array_append_new(figures, json_integer(base + scale * value));
		for (; value < 0; value++)
			json_array_append(figures, json_array_get(figures, json_array_size(figures) - 1));
	}
	assert_int_equal(json_integer_value(json_object_get(column, "count")), json_array_size(figures));
	assert_member(unpacked, key, expected);
	json_decref(unpacked);
}

static void every_part_of_the_model_is_written(void **state __attribute__((unused)))
{
	json_t *data = page_data(NULL);
	json_t *recording = json_array_get(json_object_get(data, "recordings"), 0);
	json_t *values = json_object_get(json_object_get(data, "cells"), "values");

	assert_string_equal(json_string_value(json_object_get(recording, "command")),
			    "</script>\"\\\\x0a\\xff");
	assert_column(values, "loaded_bytes", "[32768,65536]");
	assert_column(values, "used_bytes", "[0,1]");
	assert_null(json_object_get(values, "unused_bytes"));
	assert_column(json_object_get(data, "ranges"), "page", "[3,6]");
	assert_column(json_object_get(data, "ranges"), "pages", "[2,2]");
	assert_column(json_object_get(data, "ranges"), "evictionSlice", "[-1,-1]");
	assert_column(json_object_get(data, "memory"), "addressSpace", "[1099511627776]");
	assert_member(data, "crashes",
		      "[{'timeNs':10,'pid':5,'tid':6,'how':'fault, signal 11 (SIGSEGV) at address 0xffffffffffffffff','stack':-1,'memory':{'file':1,'anon':2,'shared':3,'addressSpace':4}}]");
	assert_member(data, "processes", "[{'name':'app','pid':5,'parent':-1,'command':'app <x'}]");
	assert_member(data, "pressure",
		      "{'timeNs':7,'room':20,'cgroup':'/web','limit':80,'usage':79,'consumers':[{'name':'hog','pid':9,'held':58,'grown':57,'loaded':3}]}");
	assert_member(data, "growth", "{'file':-1,'anon':2,'shared':3,'addressSpace':4}");
	assert_member(data, "regions",
		      "[{'name':'[heap]','pid':5,'size':8,'rss':4,'sizeRate':2,'rssRate':-1}]");
	json_decref(data);
}

static void a_filter_leaves_out_the_other_files(void **state __attribute__((unused)))
{
	json_t *data = page_data("/b");

	assert_column(json_object_get(data, "cells"), "file", "[1]");
	assert_column(json_object_get(data, "ranges"), "page", "[6]");
	assert_column(json_object_get(data, "evictions"), "bytes", "[10,21]");
	assert_column(json_object_get(data, "evictions"), "atStart", "[0,1]");
	assert_member(data, "evictors", "['kswapd0 (71)']");
	assert_member(data, "sharers", "[{'file':1,'pid':1,'name':'init'}]");
	assert_member(data, "findings",
		      "[{'kind':'k','summary':'s','advice':'a','file':1,'stack':0}]");
	json_decref(data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_part_of_the_model_is_written),
		cmocka_unit_test(a_filter_leaves_out_the_other_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
