// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "model/model.h"
#include "recording/reader.h"
#include "script.h"

#define NR_EVENTS 300

/* As docs/recording-format.md has it: a step of +5 is 10, and 300 is ac 02. */
#define THREAD_BYTES "\x06\x0a\x07\xac\x02\x07\x01hi\0"

static bool decode(const char *bytes, size_t size, struct record *record)
{
	struct cursor in = cursor_over(bytes, size);

	return record_decode(&(struct codec_state){}, &in, record) && !cursor_left(&in);
}

TEST(a_record_has_the_documented_bytes)
{
	const struct record thread = {
		.type = RECORD_THREAD,
		.time_ns = 5,
		.thread = { .pid = 300, .tid = 7, .flags = THREAD_FIRST, .name = "hi" },
	};
	struct buffer out = {};

	record_encode(&(struct codec_state){}, &out, &thread);
	assert_int_equal(out.size, sizeof(THREAD_BYTES) - 1);
	assert_memory_equal(out.data, THREAD_BYTES, out.size);
	buffer_free(&out);
}

TEST(records_of_other_releases_decode)
{
	struct record record;

	assert_true(decode("\x06\x00\x07\x01\x02\x00x\0\x55\x66", 10, &record));
	assert_string_equal(record.thread.name, "x");

	assert_true(decode("\x06\x00\x01\x09", 4, &record));
	assert_int_equal(record.thread.pid, 9);
	assert_int_equal(record.thread.tid, 0);
	assert_string_equal(record.thread.name, "");

	assert_true(decode("\x7f\x00\x02\xff\xff", 5, &record));
	assert_int_equal(record.type, NR_RECORD_TYPES);

	assert_false(decode("\x06\x00\x09\x01", 4, &record));
}

static void assert_difference(struct codec_state *state, const struct record *record,
			      const char *bytes, size_t size)
{
	struct buffer out = {};

	assert_true(record_encode_difference(state, &out, record));
	assert_int_equal(out.size, size);
	assert_memory_equal(out.data, bytes, size);
	buffer_free(&out);
}

TEST(a_difference_has_the_documented_bytes)
{
	struct record add = { .type = RECORD_ADD, .time_ns = 5, .event = { .pid = 3, .index = 9 } };
	struct codec_state codec = {};

	assert_difference(&codec, &add, "\x4f\x0a\x04\x00\x06\x07\x12", 7);
	add.event.index = 8;
	assert_difference(&codec, &add, "\x4f\x00\x02\x07\x01", 5);
}

TEST(a_stacks_difference_has_the_documented_bytes)
{
	u64 registers[2] = { 7, 9 }, block[STACK_BLOCK / sizeof(u64)] = { 5, 6 }, changed = 1 << 3;
	struct record stack = { .type = RECORD_USER_STACK, .user_stack = {
		.nr_blocks = 4,
		.registers = { (u8 *)registers, sizeof(registers) },
		.changed = { (u8 *)&changed, sizeof(changed) },
		.blocks = { (u8 *)block, sizeof(block) },
	} };
	struct codec_state codec = {};
	struct buffer whole = {};

	record_encode(&codec, &whole, &stack);
	buffer_free(&whole);
	registers[1] = 10;
	block[1] = 4;
	/* The word is field 34 + 3 * 32 + 1. */
	assert_difference(&codec, &stack, "\x48\x00\x07\x01\x02\x21\x10\x83\x01\x03", 10);
}

TEST(damaged_differences_are_refused)
{
	struct record record;

	/* Registers with no stack before them, a pid of -1, and a field with no step. */
	assert_false(decode("\x48\x00\x00", 3, &record));
	assert_false(decode("\x4f\x00\x02\x00\x01", 5, &record));
	assert_false(decode("\x4f\x00\x01\x00", 4, &record));

	assert_true(decode("\x4f\x00\x04\x30\x01\x01\x04", 7, &record));
	assert_int_equal(record.event.tid, 2);
}

static u64 scrambled(u64 number)
{
	return number * 0x9e3779b97f4a7c15 >> (number % 64);
}

struct sample {
	struct record record;
	u64 registers[DIFFERENCE_REGISTERS];
	u64 changed;
	u64 words[12 * STACK_BLOCK / sizeof(u64)];
};

/* Stacks and events in turn.  Most stacks differ from the last in registers and inner blocks only. */
static void make_sample(struct sample *sample, u32 number)
{
	*sample = (struct sample){ .changed = number % 3 ? 0 : scrambled(number) % (number % 7 ? 1 << 8 : 1 << 12) };
	sample->record.time_ns = scrambled(number);
	if (number % 2) {
		sample->record.type = RECORD_ADD + number / 2 % (RECORD_SIGNAL - RECORD_ADD + 1);
		sample->record.event = (struct record_event){
			number / 50, scrambled(number), number / 3, number / 5, number / 7, number / 11,
			number / 13, scrambled(number + 1), scrambled(number / 40), number / 17,
			number / 19, number / 23,
		};
		return;
	}
	for (u32 i = 0; i < DIFFERENCE_REGISTERS; i++)
		sample->registers[i] = scrambled(number % 6 && i % 8 ? i : number + i);
	for (u32 i = 0; i < ARRAY_SIZE(sample->words); i++)
		sample->words[i] = scrambled(number % 4 && i % 5 ? i % 32 : number + i);
	sample->record.type = RECORD_USER_STACK;
	sample->record.user_stack = (struct record_user_stack){
		number / 100, number / 30, number / 70, number / 90, number / 110, number / 130,
		number / 170,
		.registers = { (u8 *)sample->registers, (DIFFERENCE_REGISTERS - number / 190 % 2) * 8 },
		.changed = { (u8 *)&sample->changed, sizeof(sample->changed) },
		.blocks = { (u8 *)sample->words, __builtin_popcountll(sample->changed) * STACK_BLOCK },
	};
}

static void assert_same_record(const struct record *a, const struct record *b)
{
	struct buffer first = {}, second = {};

	record_encode(&(struct codec_state){}, &first, a);
	record_encode(&(struct codec_state){}, &second, b);
	assert_int_equal(first.size, second.size);
	assert_memory_equal(first.data, second.data, first.size);
	buffer_free(&first);
	buffer_free(&second);
}

TEST(a_spool_gives_back_every_field)
{
	int fd = open("spool", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct sample sample;
	struct writer writer;
	struct reader reader;
	struct record record;

	writer_init(&writer, fd, WRITE_FAST);
	writer_put(&writer, &(struct record){ .type = RECORD_INFO, .info.page_size = 4096 });
	for (u32 i = 0; i < 10 * NR_EVENTS; i++) {
		make_sample(&sample, i);
		writer_put(&writer, &sample.record);
	}
	assert_int_equal(writer_flush(&writer), 0);
	writer_deinit(&writer);
	close(fd);

	assert_int_equal(reader_open(&reader, "spool"), 0);
	assert_true(reader_next(&reader, &record));
	for (u32 i = 0; i < 10 * NR_EVENTS; i++) {
		make_sample(&sample, i);
		assert_true(reader_next(&reader, &record));
		assert_same_record(&record, &sample.record);
	}
	assert_false(reader_next(&reader, &record));
	reader_close(&reader);
}

static void write_events(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct writer writer;

	writer_init(&writer, fd, WRITE_SMALL);
	writer_put(&writer, &(struct record){ .type = RECORD_INFO, .info.page_size = 4096 });
	for (u32 i = 0; i < NR_EVENTS; i++)
		writer_put(&writer, &(struct record){
			.type = RECORD_FAULT,
			.time_ns = scrambled(i + 1),
			.event = { .tid = i, .index = scrambled(i), .value = scrambled(i + 2) },
		});
	writer_put(&writer, &(struct record){ .type = RECORD_END });
	assert_int_equal(writer_flush(&writer), 0);
	writer_deinit(&writer);
	close(fd);
}

/* Returns how many events there are, each of which must be right. */
static u32 read_events(const char *path, bool whole)
{
	struct reader reader;
	struct record record;
	u32 count = 0;

	assert_int_equal(reader_open(&reader, path), 0);
	while (reader_next(&reader, &record)) {
		if (record.type != RECORD_FAULT)
			continue;
		assert_int_equal(record.event.tid, count);
		assert_int_equal(record.event.index, scrambled(count));
		assert_int_equal(record.time_ns, scrambled(count + 1));
		assert_int_equal(record.event.value, scrambled(count + 2));
		count++;
	}
	assert_int_equal(reader.ended, whole);
	reader_close(&reader);
	return count;
}

TEST(cut_at_any_byte_it_opens_up_to_the_cut)
{
	u32 count = NR_EVENTS, steps = 0;
	struct stat status;

	write_events("data");
	assert_int_equal(read_events("data", true), NR_EVENTS);
	assert_int_equal(stat("data", &status), 0);
	/* The first 100 bytes hold the header and INFO. */
	for (off_t size = status.st_size - 1; size >= 100; size--) {
		u32 left;

		assert_int_equal(truncate("data", size), 0);
		left = read_events("data", false);
		assert_true(left <= count);
		steps += left < count;
		count = left;
	}
	assert_true(steps >= 4);
}

TEST(a_damaged_byte_is_a_cut)
{
	struct stat status;
	int fd;

	write_events("data");
	fd = open("data", O_RDWR | O_CLOEXEC);
	assert_int_equal(fstat(fd, &status), 0);
	for (off_t at = 100; at < status.st_size; at += 7) {
		u8 byte, damaged;

		assert_int_equal(pread(fd, &byte, 1, at), 1);
		damaged = byte ^ 0x10;
		assert_int_equal(pwrite(fd, &damaged, 1, at), 1);
		assert_true(read_events("data", false) < NR_EVENTS);
		assert_int_equal(pwrite(fd, &byte, 1, at), 1);
	}
	close(fd);
}

TEST(an_event_that_names_no_file_is_refused)
{
	write_events("data");
	cli_refuses(1, "report -i data", "senseless");
}

static u64 total(const struct model *model, enum field field, bool lost)
{
	u64 sum = 0;

	vector_for_each(cell, &model->cells) {
		u32 root = model->stacks.items[cell->stack].root;

		if ((model->functions.items[root].kind == FRAME_LOST) == lost)
			sum += cell_value(cell, field);
	}
	return sum / SCRIPT_PAGE;
}

TEST(when_deletes_are_lost_no_stack_is_said_to_stay)
{
	struct script script;
	struct model model;
	u32 file;

	script_open(&script, "data", SCRIPT_SEEN_ALL);
	file = script_file(&script, "/f", 12);
	script_add(&script, file, 0, 10, "main|a");
	script_add(&script, file, 10, 10, "main|b");
	script.dropping = true;
	script_add(&script, file, 20, 2, "main|c");
	script_delete(&script, file, 5, 7);
	script_close(&script);

	assert_int_equal(model_load(&model, "data", &(struct model_options){}), 0);
	assert_int_equal(total(&model, FIELD_LOADED, false), 20);
	assert_int_equal(total(&model, FIELD_LOADED, true), 2);
	assert_int_equal(total(&model, FIELD_EVICTED, true), 7);
	assert_int_equal(total(&model, FIELD_RESIDENT, false), 0);
	assert_int_equal(total(&model, FIELD_RESIDENT, true), 15);
	assert_int_equal(model.lost_bytes, 2 * SCRIPT_PAGE);
	model_free(&model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(a_record_has_the_documented_bytes),
		CLI_TEST(records_of_other_releases_decode),
		CLI_TEST(a_difference_has_the_documented_bytes),
		CLI_TEST(a_stacks_difference_has_the_documented_bytes),
		CLI_TEST(damaged_differences_are_refused),
		CLI_TEST(a_spool_gives_back_every_field),
		CLI_TEST(cut_at_any_byte_it_opens_up_to_the_cut),
		CLI_TEST(a_damaged_byte_is_a_cut),
		CLI_TEST(an_event_that_names_no_file_is_refused),
		CLI_TEST(when_deletes_are_lost_no_stack_is_said_to_stay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
