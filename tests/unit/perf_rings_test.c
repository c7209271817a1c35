// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli.h"
#include "source/perf/rings.h"

#define RING_SIZE	256
#define STACK		"twelve bytes"

/* What the kernel writes when the address space ends 12 bytes past sp. */
struct __attribute__((packed)) odd_sample {
	struct perf_event_header header;
	u64 ip;
	u64 room;
	char stack[sizeof(STACK) - 1];
	u64 used;
};

static int check_sample(void *context, struct perf_record *record, int cpu)
{
	u64 *count = context;

	assert_int_equal(cpu, 3);
	assert_int_equal(record->sample.ip, (*count)++);
	assert_int_equal(record->sample.stack.size, strlen(STACK));
	assert_memory_equal(record->sample.stack.data, STACK, strlen(STACK));
	return 0;
}

TEST(samples_of_an_odd_size_wrap_around_anywhere)
{
	const struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_STACK_USER };
	size_t page_size = sysconf(_SC_PAGESIZE);
	AUTO_FREE u8 *memory = calloc(1, page_size + RING_SIZE);
	struct perf_event_mmap_page *control = (void *)memory;
	struct perf_rings rings = {};
	u64 count = 0;

	*vector_push(&rings.rings) = (struct perf_ring){
		.cpu = 3, .size = RING_SIZE, .control = control, .data = memory + page_size,
	};
	vector_push(&rings.layouts)->attr = perf_decode_attr((struct bytes){ (const u8 *)&attr, sizeof(attr) });
	for (u64 ip = 0; ip < RING_SIZE; ip++) {
		struct odd_sample sample = {
			{ PERF_RECORD_SAMPLE, 0, sizeof(sample) }, ip, strlen(STACK), STACK, strlen(STACK)
		};

		for (size_t i = 0; i < sizeof(sample); i++)
			memcpy(memory + page_size + control->data_head++ % RING_SIZE, (u8 *)&sample + i, 1);
		assert_int_equal(perf_rings_drain(&rings, check_sample, &count), 0);
		assert_int_equal(count, ip + 1);
		assert_int_equal(control->data_tail, control->data_head);
	}
	vector_for_each(ring, &rings.rings)
		buffer_free(&ring->whole);
	vector_free(&rings.rings);
	vector_free(&rings.layouts);
}

/* A tracepoint's fields, which start with the thread. */
struct raw_load {
	u32 size;
	u32 tid;
	u64 index;
};

static void write_record(struct perf_ring *ring, u32 type, const void *body, size_t size)
{
	struct perf_event_header header = { type, 0, sizeof(header) + size };
	u8 *out = (u8 *)ring->data + ring->control->data_head;

	memcpy(out, &header, sizeof(header));
	memcpy(out + sizeof(header), body, size);
	ring->control->data_head += header.size;
}

/* Its one word tells whose it is. */
static void write_stack(struct perf_ring *ring, u32 tid)
{
	const struct {
		u64 time_ns;
		struct raw_load raw;
		u64 room, word, used;
	} body = { 1, { sizeof(body.raw) - sizeof(u32), tid, 7 }, sizeof(u64), tid, sizeof(u64) };

	write_record(ring, PERF_RECORD_SAMPLE, &body, sizeof(body));
}

static void write_load(struct perf_ring *ring, u32 tid, u64 time_ns)
{
	const struct {
		u64 id;
		u32 pid, tid;
		u64 time_ns;
		struct raw_load raw;
	} body = { 0, tid, tid, time_ns, { sizeof(body.raw) - sizeof(u32), tid, 7 } };

	write_record(ring, PERF_RECORD_SAMPLE, &body, sizeof(body));
}

static int note_stack(void *context, struct perf_record *record, int cpu)
{
	u64 *words = context;

	(void)cpu;
	words[record->tid] = UINT64_MAX;
	if (!record->sample.stack_lost)
		memcpy(&words[record->tid], record->sample.stack.data, sizeof(u64));
	return 0;
}

/* Four threads load one page.  The second's load is lost, and the fourth's stack. */
TEST(a_load_gets_its_own_stack_or_none)
{
	const struct perf_event_attr attrs[] = {
		{ .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW },
		{ .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW | PERF_SAMPLE_STACK_USER, .sample_id_all = 1 },
	};
	const u64 name[] = { 0, 0, UINT64_MAX }, expected[] = { 0, 1, 0, 3, UINT64_MAX };
	struct perf_event_mmap_page controls[NR_PERF_RING_KINDS] = {};
	static u8 data[NR_PERF_RING_KINDS][16 << 10];
	struct perf_rings rings = { .stacks_event = 1 };
	u64 words[ARRAY_SIZE(expected)] = {};
	struct perf_ring *loads, *stacks;

	for (int kind = 0; kind < NR_PERF_RING_KINDS; kind++)
		*vector_push(&rings.rings) = (struct perf_ring){
			.kind = kind, .size = sizeof(*data), .control = &controls[kind], .data = data[kind],
		};
	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++)
		*vector_push(&rings.layouts) = (struct perf_layout){
			perf_decode_attr((struct bytes){ (const u8 *)&attrs[i], sizeof(*attrs) }), !i
		};
	loads = &rings.rings.items[PERF_RING_MAIN];
	stacks = &rings.rings.items[PERF_RING_STACKS];
	/* The ring's owner ends its records with an id, where a stack's event would have the time. */
	write_record(stacks, PERF_RECORD_COMM, name, sizeof(name));
	for (u32 tid = 1; tid <= 3; tid++)
		write_stack(stacks, tid);
	write_load(loads, 1, 1);
	write_load(loads, 3, 1);
	write_load(loads, 4, 2);

	assert_int_equal(perf_rings_drain(&rings, note_stack, words), 0);
	assert_memory_equal(words, expected, sizeof(expected));
	vector_free(&rings.rings);
	vector_free(&rings.layouts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(samples_of_an_odd_size_wrap_around_anywhere),
		CLI_TEST(a_load_gets_its_own_stack_or_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
