// SPDX-License-Identifier: GPL-2.0
#include <iconv.h>
#include <string.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/text_file.h"
#include "cli.h"
#include "forgery.h"
#include "report/inodes.h"
#include "source/import/import.h"
#include "source/import/inode_table.h"

#define DEVICE		(254 << 20 | 12)
#define CODE		0x70000000
#define FIELD(name, offset, size) \
	"\tfield:unsigned long " name ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define FOLIOS		FIELD("i_ino", 0, 8) FIELD("index", 8, 8) FIELD("s_dev", 16, 4) \
			FIELD("order", 20, 1)
#define PAGES_32_BIT	FIELD("i_ino", 0, 4) FIELD("index", 8, 4) FIELD("s_dev", 16, 4)
#define TABLE		"{\"pagetrail_inodes\": 1, \"files\": [\r\n" \
			"{\"dev\": \"254:12\", \"inode\": \"7\", \"path\": \"/data/\xc3\xa9\xf0\x9f\x93\x84\"},\r\n" \
			"{\"dev\": \"254:12\", \"inode\": 8, \"path\": \"\", \"path_hex\": \"2fff\"}]}\r\n"

enum { TRACING_DATA = 1, META = 129, FILE_MESSAGES = 132 };
enum { BUILD_ID = 67, ROUND, AUXTRACE = 71, COMPRESSED = 81, PIECE = 32772, LAST_PIECE };

static void save(struct forgery *capture, const char *path)
{
	CLEANUP(buffer_free) struct buffer bytes = forge_end(capture);

	save_bytes(path, bytes.data, bytes.size);
}

static void add_load(struct forgery *capture, u64 inode, u64 index, u64 order)
{
	u64 raw[] = { inode, index, order << 32 | DEVICE };

	forge_sample(capture, 10 + index, 1, CODE + 0x10, CODE + 0x110, (struct bytes){ (u8 *)raw, 21 });
}

/* Inode 7 gets three events, 8 and 9 one each; only 9 is mapped. */
static void forge_filemap(struct forgery *capture, u32 page_size, const char *fields)
{
	forge_begin(capture, PERF_TYPE_TRACEPOINT, FILEMAP_ID);
	capture->features[TRACING_DATA] = forge_tracing_data(page_size, fields);
	forge_comm(capture, 1, "app");
	add_load(capture, 9, 0, 0);
	forge_mapping(capture, 10, CODE, 0x3000, 9, "/system/libx.so");
	add_load(capture, 7, 1, 0);
	add_load(capture, 7, 4, 2);
	add_load(capture, 7, 512, 9);
	add_load(capture, 8, 600, 0);
}

static void save_filemap(const char *path, u32 page_size, const char *fields)
{
	struct forgery capture;

	forge_filemap(&capture, page_size, fields);
	save(&capture, path);
}

static s64 loaded(const json_t *report, const char *path)
{
	return figure(row_named(report, "files", "path", path), "loaded_bytes");
}

TEST(folios_count_whole_at_the_recorded_page_size)
{
	struct outcome outcome;

	save_filemap("capture.txt", 16384, FOLIOS);
	outcome = cli_run(0, "report -i capture.txt --format json");
	assert_int_equal(loaded(outcome.json, "266338316_7"), (1 + 4 + 512) * 16384);
	assert_int_equal(loaded(outcome.json, "/system/libx.so"), 16384);
	assert_true(json_is_null(member(outcome.json, "totals.evicted_bytes")));
	assert_has(outcome.err, "--inode-file");
	outcome = cli_run(0, "report -i capture.txt --format json --dev_inode 266338316_8");
	assert_int_equal(figure(outcome.json, "totals.loaded_bytes"), 16384);
	assert_int_equal(cli_count_files(), 1);
}

TEST(an_old_32_bit_kernels_capture_is_compared_with_a_new_one)
{
	json_t *json;

	save_filemap("old", 4096, PAGES_32_BIT);
	save_filemap("new", 4096, FOLIOS);
	json = cli_run(0, "diff old new --format json").json;
	assert_int_equal(figure(json, "totals.loaded_bytes.before"), 5 * 4096);
	assert_int_equal(figure(json, "totals.loaded_bytes.after"), 519 * 4096);
}

static void save_encoded(const char *path, const char *text, const char *encoding)
{
	size_t left = strlen(text), room = 1024;
	iconv_t converter = iconv_open(encoding, "UTF-8");
	char encoded[1024], *end = encoded;

	assert_int_equal(iconv(converter, (char **)&text, &left, &end, &room), 0);
	iconv_close(converter);
	save_bytes(path, encoded, end - encoded);
}

TEST(the_inode_table_reads_the_same_from_windows)
{
	static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE" };

	save_filemap("capture", 4096, FOLIOS);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(encodings); i++) {
		struct outcome outcome;

		save_encoded("table", i % 2 ? "\xef\xbb\xbf" TABLE : TABLE, encodings[i / 2]);
		outcome = cli_run(0, "report -i capture --format json --inode_file table");
		assert_int_equal(loaded(outcome.json, "/data/\xc3\xa9\xf0\x9f\x93\x84"), 517 * 4096);
		assert_has(outcome.out, "\"2fff\"");
		assert_lacks(outcome.err, "table");
	}
}

TEST(every_line_end_becomes_one_newline)
{
	CLEANUP(buffer_free) struct buffer text = {};

	buffer_append(&text, "a\r\nb\rc\r\r\nd\n\xff", 12);
	text_normalize(&text);
	assert_string_equal(text.data, "a\nb\nc\nd\n\xff");
}

TEST(a_table_of_another_schema_gets_a_warning)
{
	static const char *const tables[] = {
		"", "<html>", "{\"266338316\": {\"7\": \"/data/x\"}}",
		"{\"pagetrail_inodes\": 2, \"files\": []}",
		"{\"pagetrail_inodes\": 1, \"files\": [{\"dev\": \"254:12\", \"inode\": 7, \"path\": \"/x\"}, {}]}",
	};

	save_filemap("capture", 4096, FOLIOS);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		struct outcome outcome;

		save_bytes("table", tables[i], strlen(tables[i]));
		outcome = cli_run(0, "report -i capture --format json --inode-file table");
		assert_has(outcome.err, "warning: table is not pagetrail's inode table");
		assert_int_equal(loaded(outcome.json, "266338316_7"), 517 * 4096);
	}
	cli_refuses(1, "report -i capture --inode-file absent", "cannot read the inode table absent");
}

TEST(a_written_table_reads_back)
{
	struct model_file file = {
		.path = "/a\"\n\xff", .flags = FILE_HAS_DEVICE | FILE_HAS_INODE,
		.major = 254, .minor = 12, .inode = UINT64_MAX, .size = 5,
	};
	struct model_file files[] = { { .path = "[lost]" }, file };
	struct model model = { .files = { files, ARRAY_SIZE(files), 0 } };
	CLEANUP(inode_table_free) struct inode_table table = {};
	struct perf_inode inode = { 254, 12, UINT64_MAX };
	FILE *out = fopen("table", "we");

	inodes_write(out, &model);
	fclose(out);
	assert_int_equal(inode_table_read(&table, "table"), 0);
	assert_int_equal(table.rows.count, 1);
	assert_string_equal(inode_table_find(&table, &inode)->path, file.path);
	assert_int_equal(inode_table_find(&table, &inode)->size, 5);
}

TEST(lost_samples_make_the_figures_inexact)
{
	struct forgery capture;
	json_t *json;

	forge_filemap(&capture, 4096, FOLIOS);
	forge_lost(&capture, 3);
	forge_lost(&capture, 4);
	save(&capture, "capture");
	json = cli_run(0, "report -i capture --format json").json;
	assert_int_equal(figure(json, "lost.records"), 7);
	member(json, "inexact.loaded_bytes");
}

/* As when the mapping was made on a CPU whose ring perf read later. */
TEST(perfs_records_are_put_in_order_across_a_round)
{
	struct forgery capture;

	forge_begin(&capture, PERF_TYPE_HARDWARE, 0);
	forge_sample(&capture, 40, 5, CODE + 1, 0, (struct bytes){});
	forge_sample(&capture, 20, 3, CODE + 1, 0, (struct bytes){});
	forge_record(&capture, ROUND, 0, &(struct buffer){});
	forge_mapping(&capture, 30, CODE, 0, 2, "/absent/second");
	forge_mapping(&capture, 10, CODE, 0, 1, "/absent/first");
	forge_record(&capture, ROUND, 0, &(struct buffer){});
	save(&capture, "capture");
	assert_string_equal(cli_run(0, "report -i capture --format folded").out,
			    "[truncated];first+0x1 3\n[truncated];second+0x1 5\n");
}

/* Its code is linked at 0x5000, and is at 0x3000 in the file. */
static void store_symbols(struct forgery *capture)
{
	static const char message[] =
		"\x0a\x0f/system/libx.so" "\x10\x02" "\x18\x80\xa0\x01"
		"\x22\x11" "\x08\x80\xa0\x01" "\x10\x80\x02" "\x1a\x08_Z4loadv"
		"\x22\x0d" "\x08\x80\xa2\x01" "\x10\x80\x02" "\x1a\x04main"
		"\x32\x03" "\x08\x80\x60";

	buffer_uint(&capture->features[FILE_MESSAGES], sizeof(message) - 1, 4);
	buffer_append(&capture->features[FILE_MESSAGES], message, sizeof(message) - 1);
}

/* Wraps @bytes in records of @type, cut anywhere. */
static void add_in_parts(struct forgery *capture, u32 type, const u8 *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += 100) {
		struct buffer body = {};

		buffer_append(&body, bytes + at, min(size - at, 100));
		forge_record(capture, type, 0, &body);
	}
}

/* As a recent simpleperf writes: its tracing data in pieces, and its symbols as messages. */
static struct buffer forge_modern(bool compressed)
{
	struct buffer tracing = {}, plain;
	struct forgery capture, whole;
	u8 packed[1024];

	forge_filemap(&capture, 4096, FOLIOS);
	store_symbols(&capture);
	forge_begin(&whole, 0, 0);
	buffer_uint(&tracing, capture.features[TRACING_DATA].size, 4);
	buffer_append(&tracing, capture.features[TRACING_DATA].data, capture.features[TRACING_DATA].size);
	buffer_free(&capture.features[TRACING_DATA]);
	forge_record(&whole, 32777, 0, &tracing);
	add_in_parts(&capture, PIECE, whole.records.data, whole.records.size);
	forge_record(&capture, LAST_PIECE, 0, &(struct buffer){});
	buffer_free(&whole.records);
	if (compressed) {
		plain = capture.records;
		capture.records = (struct buffer){};
		add_in_parts(&capture, COMPRESSED, packed,
			     ZSTD_compress(packed, sizeof(packed), plain.data, plain.size, 1));
		buffer_free(&plain);
	}
	return forge_end(&capture);
}

TEST(a_modern_simpleperf_capture_is_named_compressed_or_not)
{
	for (int compressed = 0; compressed < 2; compressed++) {
		CLEANUP(buffer_free) struct buffer bytes = forge_modern(compressed);

		save_bytes("capture", bytes.data, bytes.size);
		assert_string_equal(cli_run(0, "report -i capture --format folded --dev-inode 254:12_7").out,
				    "[truncated];main;load() 2117632\n");
	}
}

TEST(cut_foreign_and_damaged_files_get_one_line)
{
	CLEANUP(buffer_free) struct buffer bytes = forge_modern(false);
	struct forgery capture;

	save_bytes("cut", bytes.data, bytes.size / 2);
	cli_refuses(1, "report -i cut", "cut is a perf capture that is cut short");
	save_bytes("big", "2ELIFREP", 8);
	cli_refuses(1, "report -i big", "not a little-endian perf capture");
	save_bytes("perf.data", "PK\3\4 and so on", 14);
	cli_refuses(1, "report -i perf.data", "perf.data is not a pagetrail recording");

	forge_filemap(&capture, 4096, FOLIOS);
	buffer_uint(&capture.records, 0, 8);
	save(&capture, "zeros");
	cli_refuses(1, "report -i zeros", "damage in its records");
	forge_filemap(&capture, 4096, FOLIOS);
	add_load(&capture, 7, 0, 200);
	save(&capture, "order");
	cli_refuses(1, "report -i order", "damage in its filemap events");
	save_filemap("fields", 4096, FIELD("i_ino", 0, 8));
	cli_refuses(1, "diff fields fields", "damage in its description of tracepoints");
	assert_int_equal(cli_count_files(), 6);
}

static void save_pipe(struct forgery *capture, const char *path)
{
	CLEANUP(buffer_free) struct buffer bytes = forge_pipe(capture);

	save_bytes(path, bytes.data, bytes.size);
}

static void set_meta(struct forgery *capture, const char *key, const char *value)
{
	buffer_append(&capture->features[META], key, strlen(key) + 1);
	buffer_append(&capture->features[META], value, strlen(value) + 1);
}

static void add_words(struct forgery *capture, u32 type, u16 misc, const u64 *words, size_t count)
{
	struct buffer body = {};

	append_words(&body, words, count);
	forge_record(capture, type, misc, &body);
}

#define ADD(capture, type, ...) \
	add_words(capture, type, PERF_RECORD_MISC_USER, (const u64[]){ __VA_ARGS__ }, \
		  ARRAY_SIZE(((const u64[]){ __VA_ARGS__ })))

TEST(samples_around_a_processor_trace_are_used)
{
	const size_t trace_size = 600000;
	struct forgery capture;
	struct outcome outcome;

	forge_begin(&capture, PERF_TYPE_HARDWARE, 0);
	forge_sample(&capture, 10, 5, CODE, 0, (struct bytes){});
	ADD(&capture, PERF_RECORD_AUX, 0, trace_size, 0, FORGED_TASK, 11);
	ADD(&capture, AUXTRACE, trace_size, 4096, 0, 0, 0);
	memset(buffer_reserve(&capture.records, trace_size), 0xff, trace_size);
	capture.records.size += trace_size;
	forge_sample(&capture, 20, 7, CODE, 0, (struct bytes){});
	save(&capture, "capture");
	outcome = cli_run(0, "report -i capture --format json");
	assert_int_equal(figure(outcome.json, "totals.cpu_events"), 12);
	assert_has(outcome.err, "has a processor trace");
}

TEST(what_simpleperf_dropped_itself_counts_as_lost)
{
	struct forgery capture;
	json_t *json;

	forge_filemap(&capture, 4096, FOLIOS);
	forge_lost(&capture, 3);
	set_meta(&capture, "record_stat",
		 "sample_record_count=5,kernelspace_lost_records=3,userspace_lost_samples=40,"
		 "userspace_lost_non_samples=200,userspace_truncated_stack_samples=1000");
	save(&capture, "capture");
	json = cli_run(0, "report -i capture --format json").json;
	assert_int_equal(figure(json, "lost.records"), 243);
	member(json, "inexact.loaded_bytes");
}

/* perf record -e '{cpu-clock,page-faults}:S', where the clock's timer was late each time. */
TEST(a_groups_samples_count_what_its_counters_say)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_READ,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED,
	};
	struct forgery capture = {};
	struct outcome outcome;

	forge_event(&capture, &attr, 1);
	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	forge_event(&capture, &attr, 2);
	ADD(&capture, PERF_RECORD_SAMPLE, CODE, FORGED_TASK, 1, 250, 2, 0, 300, 1, 10, 2);
	ADD(&capture, PERF_RECORD_SAMPLE, CODE, FORGED_TASK, 1, 250, 2, 0, 555, 1, 10, 2);
	ADD(&capture, PERF_RECORD_SAMPLE, CODE, FORGED_TASK, 1, 250, 2, 0, 871, 1, 42, 2);
	save_pipe(&capture, "capture");

	outcome = cli_run(0, "report -i capture --format json");
	assert_int_equal(figure(outcome.json, "totals.cpu_events"), 871);
	assert_has(outcome.err, "figures for page-faults, which are left out");
	outcome = cli_run(0, "report -i capture --format json --event page-faults");
	assert_int_equal(figure(outcome.json, "totals.cpu_events"), 42);
	assert_int_equal(figure(outcome.json, "totals.cpu_samples"), 2);
	cli_refuses(1, "report -i capture --event cycles", "(cpu-clock, page-faults)");
}

static struct outcome report_branches(u64 branch_type)
{
	struct forgery capture;

	forge_begin(&capture, PERF_TYPE_HARDWARE, 0);
	capture.attr.sample_type ^= PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK;
	capture.attr.branch_sample_type = branch_type;
	forge_mapping(&capture, 1, CODE, 0, 1, "/absent/x");
	ADD(&capture, PERF_RECORD_SAMPLE, CODE + 0x10, FORGED_TASK, 5, 9,
	    2, PERF_CONTEXT_USER, CODE + 0x10,
	    2, CODE + 0x120, CODE, 0, CODE + 0x230, CODE + 0x100, 0);
	save(&capture, "capture");
	return cli_run(0, "report -i capture --format folded");
}

TEST(branch_records_are_a_call_stack_or_are_said_to_be_left_out)
{
	struct outcome outcome = report_branches(PERF_SAMPLE_BRANCH_CALL_STACK);

	assert_has(outcome.out, "x+0x230;x+0x120;x+0x10 9\n");
	assert_lacks(outcome.err, "branch records");
	outcome = report_branches(PERF_SAMPLE_BRANCH_ANY);
	assert_lacks(outcome.out, "x+0x120");
	assert_has(outcome.err, "has branch records, which are left out");
}

TEST(loads_that_simpleperf_recorded_without_root_are_counted_and_explained)
{
	struct forgery capture;
	struct outcome outcome;

	forge_begin(&capture, PERF_TYPE_TRACEPOINT, FILEMAP_ID);
	capture.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	capture.attr.sample_period = 1;
	set_meta(&capture, "event_type_info", "cpu-clock,1,0\nfilemap:mm_filemap_add_to_page_cache,2,77");
	ADD(&capture, PERF_RECORD_SAMPLE, CODE, FORGED_TASK);
	ADD(&capture, PERF_RECORD_SAMPLE, CODE, FORGED_TASK);
	save(&capture, "capture");
	outcome = cli_run(0, "report -i capture --format json");
	assert_int_equal(figure(outcome.json, "totals.cpu_events"), 2);
	assert_true(json_is_null(member(outcome.json, "totals.loaded_bytes")));
	assert_has(outcome.err, "only as root");
	assert_lacks(outcome.err, "tracefs");
}

TEST(a_mapping_of_data_names_a_loaded_file)
{
	struct forgery capture;
	u64 path = 0;

	memcpy(&path, "/app.db", sizeof(path));
	forge_filemap(&capture, 4096, FOLIOS);
	ADD(&capture, PERF_RECORD_MMAP2, FORGED_TASK, 0x10000, 0x1000, 0, 12ULL << 32 | 254, 8, 0, 1, path,
	    FORGED_TASK, 900);
	save(&capture, "capture");
	assert_int_equal(loaded(cli_run(0, "report -i capture --format json").json, "/app.db"), 4096);
}

static void save_pipe_with_text(const char *text)
{
	struct forgery capture;

	forge_begin(&capture, PERF_TYPE_HARDWARE, 0);
	forge_event(&capture, &capture.attr, 1);
	forge_sample(&capture, 10, 5, CODE, 0, (struct bytes){});
	buffer_append(&capture.records, text, strlen(text));
	save_pipe(&capture, "capture");
}

TEST(a_pipe_may_have_perfs_own_messages_but_no_other_text)
{
	save_pipe_with_text("[ perf record: Woken up 1 times to write data ]\n[ perf record: Captured ]\n");
	assert_int_equal(figure(cli_run(0, "report -i capture --format json").json, "totals.cpu_events"), 5);
	save_pipe_with_text("hello, world\n");
	cli_refuses(1, "report -i capture", "without 2>&1");
}

TEST(a_pipes_build_ids_keep_another_binary_from_being_used)
{
	struct buffer body = {};
	struct forgery capture;

	forge_begin(&capture, PERF_TYPE_HARDWARE, 0);
	forge_event(&capture, &capture.attr, 1);
	forge_mapping(&capture, 1, CODE, 0, 1, "/bin/sh");
	buffer_append(&body, "pid.twenty bytes of id..\0\0\0\0/bin/sh", 36);
	forge_record(&capture, BUILD_ID, PERF_RECORD_MISC_USER, &body);
	forge_sample(&capture, 10, 5, CODE, 0, (struct bytes){});
	save_pipe(&capture, "capture");
	assert_has(cli_run(0, "report -i capture --format json --by library").out, "7477656e7479");
}

TEST(paused_sampling_is_mentioned)
{
	struct forgery capture;

	forge_begin(&capture, PERF_TYPE_HARDWARE, 0);
	forge_sample(&capture, 10, 5, CODE, 0, (struct bytes){});
	ADD(&capture, PERF_RECORD_THROTTLE, 11, 0, 0, FORGED_TASK, 11);
	save(&capture, "capture");
	assert_has(cli_run(0, "report -i capture").err, "so cpu is too low");
}

static int discard(struct record_sink *sink, const struct record *record)
{
	(void)sink;
	(void)record;
	return 0;
}

static int import_quietly(u8 *bytes, size_t size)
{
	FILE *terminal = stderr, *file = fmemopen(bytes, size, "r");
	int result;

	stderr = fopen("/dev/null", "we");
	result = import_file(file, &(struct source_options){ .input = "" }, &(struct record_sink){ discard });
	fclose(file);
	fclose(stderr);
	stderr = terminal;
	return result;
}

TEST(every_cut_is_refused_and_no_changed_byte_does_harm)
{
	for (int compressed = 0; compressed < 2; compressed++) {
		CLEANUP(buffer_free) struct buffer bytes = forge_modern(compressed);

		for (size_t at = 1; at < bytes.size; at++) {
			u8 original = bytes.data[at];

			assert_int_equal(import_quietly(bytes.data, at), -1);
			for (int value = 0; value <= UINT8_MAX; value += 85) {
				bytes.data[at] = value;
				import_quietly(bytes.data, bytes.size);
			}
			bytes.data[at] = original;
		}
		assert_int_equal(import_quietly(bytes.data, bytes.size), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(folios_count_whole_at_the_recorded_page_size),
		CLI_TEST(an_old_32_bit_kernels_capture_is_compared_with_a_new_one),
		CLI_TEST(the_inode_table_reads_the_same_from_windows),
		CLI_TEST(every_line_end_becomes_one_newline),
		CLI_TEST(a_table_of_another_schema_gets_a_warning),
		CLI_TEST(a_written_table_reads_back),
		CLI_TEST(lost_samples_make_the_figures_inexact),
		CLI_TEST(perfs_records_are_put_in_order_across_a_round),
		CLI_TEST(a_modern_simpleperf_capture_is_named_compressed_or_not),
		CLI_TEST(cut_foreign_and_damaged_files_get_one_line),
		CLI_TEST(samples_around_a_processor_trace_are_used),
		CLI_TEST(what_simpleperf_dropped_itself_counts_as_lost),
		CLI_TEST(a_groups_samples_count_what_its_counters_say),
		CLI_TEST(branch_records_are_a_call_stack_or_are_said_to_be_left_out),
		CLI_TEST(loads_that_simpleperf_recorded_without_root_are_counted_and_explained),
		CLI_TEST(a_mapping_of_data_names_a_loaded_file),
		CLI_TEST(a_pipe_may_have_perfs_own_messages_but_no_other_text),
		CLI_TEST(a_pipes_build_ids_keep_another_binary_from_being_used),
		CLI_TEST(paused_sampling_is_mentioned),
		CLI_TEST(every_cut_is_refused_and_no_changed_byte_does_harm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
