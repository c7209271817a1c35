// SPDX-License-Identifier: GPL-2.0
#include "source/heap/blocks.h"

#include <string.h>

#include "base/memory.h"
#include "model/heap.h"
#include "symbolize/unwind/abi.h"

#define MAX_HELD		512
#define MAX_HELD_SIZE		(2U << 20)
/* The interval for short-lived blocks doubles each time that this many were kept. */
#define SHORT_LIVED_PER_STEP	8192
#define MAX_STEPS		32
/* Those of other sources are below it. */
#define FIRST_SLOT		(1U << 16)

_Static_assert(HEAP_STACK_ALIGNMENT == STACK_BLOCK && HEAP_MAX_REGISTERS == MAX_REGISTERS,
	       "a sample's stack becomes a record's");

static int put(const struct heap_blocks *blocks, const struct record *record)
{
	return blocks->output->sink->put(blocks->output->sink, record);
}

static int put_change(const struct heap_blocks *blocks, const struct heap_message *message,
		      struct record_heap change)
{
	change.program = blocks->program;
	change.pid = blocks->pid;
	change.address = message->address;
	change.size = message->bytes;
	return put(blocks, &(struct record){ .type = RECORD_HEAP, .time_ns = message->time_ns, .heap = change });
}

static int put_thread(const struct heap_blocks *blocks, const struct heap_sample *sample)
{
	struct slot_owner *known = &blocks->output->owners[sample->tid % NR_STACK_SLOTS];
	struct slot_owner owner = { .program = blocks->program, .tid = sample->tid };

	memcpy(owner.name, sample->name, strnlen(sample->name, sizeof(owner.name) - 1));
	if (!memcmp(known, &owner, sizeof(owner)))
		return 0;
	*known = owner;
	return put(blocks, &(struct record){
		.type = RECORD_THREAD,
		.time_ns = sample->message.time_ns,
		.thread = { .pid = blocks->pid, .tid = sample->tid, .name = owner.name },
	});
}

static int put_sample(const struct heap_blocks *blocks, const struct heap_sample *sample, u64 interval)
{
	struct record stack = {
		.type = RECORD_USER_STACK,
		.time_ns = sample->message.time_ns,
		.user_stack = {
			.pid = blocks->pid,
			.tid = sample->tid,
			.flags = STACK_OF_HEAP | STACK_FROM_SP | (sample->clipped ? STACK_CLIPPED : 0),
			.abi = blocks->abi,
			.slot = FIRST_SLOT + sample->tid % NR_STACK_SLOTS,
			.registers = { (const u8 *)sample->registers,
				       abi_layouts[blocks->abi].nr_registers * sizeof(u64) },
		},
	};

	stack_changes_find(&blocks->output->stacks, sample->stack_base,
			   (struct bytes){ sample->stack, sample->stack_size }, &stack.user_stack);
	return put_thread(blocks, sample) ?: put(blocks, &stack) ?:
	       put_change(blocks, &sample->message, (struct record_heap){
		.change = sample->message.type == MESSAGE_FAIL ? HEAP_FAILED : HEAP_ALLOCATED,
		.tid = sample->tid,
		.interval = interval,
	});
}

static int put_release(const struct heap_blocks *blocks, const struct heap_message *release)
{
	return put_change(blocks, release, (struct record_heap){ .change = HEAP_RELEASED });
}

static u64 interval_of(const struct heap_blocks *blocks, const struct heap_sample *sample)
{
	return sample->message.type == MESSAGE_ALLOCATE ? blocks->output->interval : 1;
}

/* The caller frees it. */
static struct heap_sample *take_held(struct heap_blocks *blocks, size_t i)
{
	struct heap_sample **held = blocks->held.items, *sample = held[i];

	memmove(held + i, held + i + 1, (--blocks->held.count - i) * sizeof(*held));
	blocks->held_size -= sample->message.size;
	return sample;
}

static int put_held(struct heap_blocks *blocks, size_t i)
{
	AUTO_FREE struct heap_sample *sample = take_held(blocks, i);

	blocks->has_mappings |= sample->message.type == MESSAGE_MAP;
	return put_sample(blocks, sample, interval_of(blocks, sample));
}

/* It is kept as often as a sampler with the longer interval would have taken it. */
static int put_short_lived(struct heap_blocks *blocks, size_t i, const struct heap_message *release)
{
	AUTO_FREE struct heap_sample *sample = take_held(blocks, i);
	struct heap_output *output = blocks->output;
	u64 steps = min(output->nr_short_lived / SHORT_LIVED_PER_STEP, MAX_STEPS);
	u64 interval = interval_of(blocks, sample), size = sample->message.bytes;

	if (steps && output->interval > 1) {
		double chance = heap_chance(size, interval);

		interval = (u64)output->interval << steps;
		if (drand48() * chance >= heap_chance(size, interval))
			return 0;
	}
	output->nr_short_lived++;
	return put_sample(blocks, sample, interval) ?: put_release(blocks, release);
}

static int take_free(struct heap_blocks *blocks, struct heap_message *release)
{
	release->bytes = 0;
	for (size_t i = blocks->held.count; i--;)
		if (blocks->held.items[i]->message.address == release->address)
			return put_short_lived(blocks, i, release);
	return put_release(blocks, release);
}

static int take_unmap(struct heap_blocks *blocks, const struct heap_message *release)
{
	for (size_t i = blocks->held.count; i--;) {
		const struct heap_message *held = &blocks->held.items[i]->message;

		if (held->address == release->address && held->bytes == release->bytes)
			return put_short_lived(blocks, i, release);
		if ((held->address - release->address < release->bytes ||
		     release->address - held->address < held->bytes) && put_held(blocks, i))
			return -1;
	}
	return blocks->has_mappings && release->bytes ? put_release(blocks, release) : 0;
}

static int hold(struct heap_blocks *blocks, struct heap_sample *sample)
{
	*vector_push(&blocks->held) = sample;
	blocks->held_size += sample->message.size;
	while (blocks->held.count > MAX_HELD || blocks->held_size > MAX_HELD_SIZE)
		if (put_held(blocks, 0))
			return -1;
	return 0;
}

int heap_blocks_take(struct heap_blocks *blocks, struct heap_message *message)
{
	u32 page_size = blocks->output->page_size;
	int error;

	if (message->type == MESSAGE_MAP || message->type == MESSAGE_UNMAP)
		message->bytes = DIV_ROUND_UP(message->bytes, page_size) * page_size;
	blocks->output->nr_samples += message->type >= MESSAGE_ALLOCATE;

	switch (message->type) {
	case MESSAGE_ALLOCATE:
	case MESSAGE_MAP:
		return hold(blocks, (struct heap_sample *)message);
	case MESSAGE_FAIL:
		error = put_sample(blocks, (const struct heap_sample *)message, 1);
		break;
	case MESSAGE_FREE:
		error = take_free(blocks, message);
		break;
	case MESSAGE_UNMAP:
		error = take_unmap(blocks, message);
		break;
	default:
		error = heap_blocks_flush(blocks, UINT64_MAX);
	}
	free(message);
	return error;
}

int heap_blocks_flush(struct heap_blocks *blocks, u64 time_ns)
{
	while (blocks->held.count && blocks->held.items[0]->message.time_ns <= time_ns)
		if (put_held(blocks, 0))
			return -1;
	return 0;
}

void heap_blocks_deinit(struct heap_blocks *blocks)
{
	vector_for_each(sample, &blocks->held)
		free(*sample);
	vector_free(&blocks->held);
}
