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
	const struct perf_attr attr = { .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_STACK_USER };
	size_t page_size = sysconf(_SC_PAGESIZE);
	AUTO_FREE u8 *memory = calloc(1, page_size + RING_SIZE);
	struct perf_event_mmap_page *control = (void *)memory;
	struct perf_rings rings = {};
	u64 count = 0;

	*vector_push(&rings.rings) = (struct perf_ring){ .cpu = 3, .size = RING_SIZE, .control = control };
	vector_push(&rings.layouts)->attr = attr;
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(samples_of_an_odd_size_wrap_around_anywhere),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
