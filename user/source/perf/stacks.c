// SPDX-License-Identifier: GPL-2.0
#include "source/perf/stacks.h"

#include <string.h>
#include <zlib.h>

#define WORD		sizeof(u64)
#define BRANCH_WORDS	3
/* PERF_CONTEXT_*: in a chain, these say whose the addresses after them are. */
#define CONTEXT_KERNEL	((u64)-128)
#define CONTEXT_USER	((u64)-512)
#define CONTEXT_OTHER	((u64)-4095)
#define MAX_REGISTERS	33
#define X86_PC		8
#define ARM64_PC	32
#define ARM_PC		15
#define ARM64_TAG	(0xffULL << 56)
/* perf has no such register. */
#define ABSENT		63

#define NO_CALLERS	"the capture has no call stacks: record it with -g"
#define NO_UNWINDER	"only x86 and ARM stacks can be unwound: record with frame pointers (--call-graph fp)"
#define NO_MODULE	"with perf events, only a fault that loads pages has its callers: load the module"
#define NO_STACK	"the stack could not be read at that moment, as when it is paged out"

/* For each of our registers, perf's number for it. */
struct layout {
	u8 count;
	u8 sp;
	u8 pc;
	u8 numbers[MAX_REGISTERS];
};

static const struct layout layouts[NR_ABIS] = {
	[ABI_X86_64] = { 17, 7, 16, { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 } },
	[ABI_I386] = { 9, 4, 8, { 0, 2, 3, 1, 7, 6, 4, 5, 8 } },
	[ABI_ARM64] = { 33, 31, 32, { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
				      19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 } },
	[ABI_ARM] = { 17, 13, 15, { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, ABSENT } },
};

struct registers {
	enum abi abi;
	u64 sp;
	u64 pc;
	u64 values[MAX_REGISTERS];
};

enum perf_family perf_family_of(const char *machine)
{
	if (strstr(machine, "86"))
		return PERF_FAMILY_X86;
	if (strstr(machine, "arm") || strstr(machine, "aarch64"))
		return PERF_FAMILY_ARM;
	return PERF_FAMILY_UNKNOWN;
}

u64 perf_pointer_auth_mask(const char *machine, u64 high_address)
{
	int bits = high_address > UINT32_MAX ? 64 - __builtin_clzll(high_address) : 48;

	return perf_family_of(machine) == PERF_FAMILY_ARM && bits < 56 ? ~0ULL << bits & ~ARM64_TAG : 0;
}

u64 perf_pc_register(enum perf_family family, u64 mask)
{
	if (family == PERF_FAMILY_X86)
		return 1ULL << X86_PC;
	return 1ULL << (mask >> ARM64_PC ? ARM64_PC : ARM_PC);
}

static u64 word_at(struct bytes words, size_t i)
{
	struct cursor in = cursor_over(words.data, words.size);

	cursor_seek(&in, i * WORD);
	return cursor_uint(&in, WORD);
}

static u64 register_of(const struct perf_sample *sample, u32 number)
{
	u64 bit = 1ULL << number, mask = sample->register_mask;

	return mask & bit ? word_at(sample->registers, __builtin_popcountll(mask & (bit - 1))) : 0;
}

static bool read_registers(const struct perf_stacks *stacks, const struct perf_sample *sample,
			   struct registers *out)
{
	bool wide = sample->abi == PERF_ABI_64;
	const struct layout *layout;

	if (!sample->abi || stacks->family == PERF_FAMILY_UNKNOWN)
		return false;
	if (stacks->family == PERF_FAMILY_X86)
		*out = (struct registers){ .abi = wide ? ABI_X86_64 : ABI_I386 };
	else
		*out = (struct registers){ .abi = wide ? ABI_ARM64 : ABI_ARM };
	layout = &layouts[out->abi];
	for (size_t i = 0; i < layout->count; i++) {
		u32 number = layout->numbers[i];

		/* Older arm64 kernels give a 32-bit task's pc only in its own place. */
		if (out->abi == ABI_ARM && number == ARM_PC && sample->register_mask >> ARM64_PC & 1)
			number = ARM64_PC;
		out->values[i] = register_of(sample, number) & (wide ? UINT64_MAX : UINT32_MAX);
	}
	out->sp = out->values[layout->sp];
	out->pc = out->values[layout->pc];
	if (out->abi == ABI_ARM64)
		out->sp &= ~ARM64_TAG;
	return out->pc;
}

u64 perf_stacks_user_pc(const struct perf_stacks *stacks, const struct perf_record *sample)
{
	struct registers registers;

	if (perf_in_user_mode(sample) && sample->sample.ip)
		return sample->sample.ip;
	if (read_registers(stacks, &sample->sample, &registers))
		return registers.pc;
	for (size_t i = 0; i < sample->sample.chain.size / WORD; i++)
		if (word_at(sample->sample.chain, i) == CONTEXT_USER)
			return word_at(sample->sample.chain, i + 1);
	return 0;
}

/* Leaves in stacks->frames the part of the chain that is in @wanted. */
static void select_frames(struct perf_stacks *stacks, const struct perf_record *sample, u64 wanted)
{
	u64 context = perf_in_user_mode(sample) ? CONTEXT_USER :
		      perf_in_kernel_mode(sample) ? CONTEXT_KERNEL : CONTEXT_OTHER;
	struct bytes chain = sample->sample.chain;
	bool own_context = context == wanted;

	stacks->frames.size = 0;
	for (size_t i = 0; i < chain.size / WORD; i++) {
		u64 address = word_at(chain, i);

		if (address >= CONTEXT_OTHER)
			context = address;
		else if (context == wanted && address)
			buffer_uint(&stacks->frames, address, WORD);
	}
	if (!stacks->frames.size && own_context && sample->sample.ip)
		buffer_uint(&stacks->frames, sample->sample.ip, WORD);
}

static struct bytes bytes_of(const struct buffer *buffer)
{
	return (struct bytes){ buffer->data, buffer->size };
}

static void swap_buffers(struct buffer *a, struct buffer *b)
{
	struct buffer spare = *a;

	*a = *b;
	*b = spare;
}

/* Whole blocks, from the one that holds the stack pointer. */
static void align_stack(struct perf_stacks *stacks, struct bytes stack, u64 sp)
{
	size_t lead = sp % STACK_BLOCK;

	stacks->memory.size = 0;
	memset(buffer_reserve(&stacks->memory, lead), 0, lead);
	stacks->memory.size = lead;
	buffer_append(&stacks->memory, stack.data, stack.size);
	stacks->memory.size -= stacks->memory.size % STACK_BLOCK;
}

static void find_changes(struct perf_stacks *stacks, const struct perf_user_slot *old, u64 base)
{
	stacks->blocks.size = 0;
	stacks->changed.size = 0;
	for (size_t i = 0; i < stacks->memory.size / STACK_BLOCK; i++) {
		const u8 *block = stacks->memory.data + i * STACK_BLOCK;
		u64 at = base + i * STACK_BLOCK - old->base;

		if (!(i % 8))
			buffer_uint(&stacks->changed, 0, 1);
		if (at < old->memory.size && !memcmp(block, old->memory.data + at, STACK_BLOCK))
			continue;
		stacks->changed.data[i / 8] |= 1U << i % 8;
		buffer_append(&stacks->blocks, block, STACK_BLOCK);
	}
}

static void describe_stack(struct perf_stacks *stacks, const struct perf_record *sample,
			   const struct registers *registers, struct record_user_stack *out)
{
	struct perf_user_slot *slot = &stacks->user[out->slot];

	align_stack(stacks, sample->sample.stack, registers->sp);
	out->abi = registers->abi;
	out->base = registers->sp - registers->sp % STACK_BLOCK;
	out->nr_blocks = stacks->memory.size / STACK_BLOCK;
	out->flags = STACK_FROM_SP | (out->abi == ABI_ARM ? STACK_NO_CPSR : 0) |
		     (sample->sample.stack_clipped ? STACK_CLIPPED : 0);
	stacks->frames.size = 0;
	for (size_t i = 0; i < layouts[out->abi].count; i++)
		buffer_uint(&stacks->frames, registers->values[i], WORD);
	out->registers = bytes_of(&stacks->frames);

	find_changes(stacks, slot, out->base);
	out->changed = bytes_of(&stacks->changed);
	out->blocks = bytes_of(&stacks->blocks);
	slot->base = out->base;
	swap_buffers(&slot->memory, &stacks->memory);
}

/* The CPU's own list of the calls in progress needs no frame pointers, so it replaces the chain. */
static void select_calls(struct perf_stacks *stacks, struct bytes branches)
{
	stacks->frames.size = WORD;
	for (size_t i = 0; i < branches.size / WORD; i += BRANCH_WORDS)
		buffer_uint(&stacks->frames, word_at(branches, i) + !stacks->calls_not_returns, WORD);
}

/* Returns false if the sample has nothing of user space. */
static bool describe_chain(struct perf_stacks *stacks, const struct perf_record *sample,
			   struct record_call_chain *out)
{
	u64 pc = perf_stacks_user_pc(stacks, sample);

	select_frames(stacks, sample, CONTEXT_USER);
	if (!stacks->frames.size && pc)
		buffer_uint(&stacks->frames, pc, WORD);
	if (stacks->frames.size && sample->sample.branches_are_calls && sample->sample.branches.size)
		select_calls(stacks, sample->sample.branches);
	out->frames = bytes_of(&stacks->frames);
	out->flags = stacks->calls_not_returns ? STACK_ALL_PCS : 0;
	if (out->frames.size > WORD)
		out->reason = "";
	else if (sample->sample.abi)
		out->reason = sample->sample.stack.size ? NO_UNWINDER : NO_STACK;
	else
		out->reason = sample->sample.chain.size ? "" : NO_CALLERS;
	return out->frames.size;
}

int perf_stacks_put_user(struct perf_stacks *stacks, const struct perf_record *sample, u32 thread,
			 struct record *event)
{
	struct record record = { .type = RECORD_USER_STACK, .time_ns = event->time_ns };
	struct registers registers;

	if (sample->sample.stack.size && read_registers(stacks, &sample->sample, &registers)) {
		record.user_stack = (struct record_user_stack){
			.pid = sample->pid,
			.tid = sample->tid,
			.slot = thread % PERF_USER_SLOTS,
		};
		describe_stack(stacks, sample, &registers, &record.user_stack);
	} else {
		record.type = RECORD_CALL_CHAIN;
		record.call_chain = (struct record_call_chain){ .pid = sample->pid, .tid = sample->tid };
		if (!describe_chain(stacks, sample, &record.call_chain))
			return 0;
		if (event->type == RECORD_FAULT)
			record.call_chain.reason = NO_MODULE;
	}
	event->event.flags |= EVENT_USER_STACK;
	return stacks->sink->put(stacks->sink, &record);
}

static int name_frames(struct perf_stacks *stacks, const struct record *stack)
{
	struct bytes frames = stack->kernel_stack.frames;

	for (size_t i = 0; i < frames.size / WORD; i++) {
		struct record record = { .type = RECORD_KERNEL_SYMBOL, .time_ns = stack->time_ns };
		u64 address = word_at(frames, i);
		bool added;

		index_add(&stacks->named, &address, sizeof(address), &added);
		if (!added)
			continue;
		/* A call can be the last instruction of its function. */
		record.kernel_symbol = (struct record_kernel_symbol){
			address, perf_names_kernel(stacks->names, address - (i && !stacks->calls_not_returns))
		};
		if (record.kernel_symbol.name && stacks->sink->put(stacks->sink, &record))
			return -1;
	}
	return 0;
}

int perf_stacks_put_kernel(struct perf_stacks *stacks, const struct perf_record *sample,
			   struct record *event)
{
	struct record record = { .type = RECORD_KERNEL_STACK, .time_ns = event->time_ns };
	struct buffer *frames = &stacks->frames, *slot;
	u32 number;

	select_frames(stacks, sample, CONTEXT_KERNEL);
	if (!frames->size)
		return 0;
	number = crc32(0, frames->data, frames->size) % PERF_KERNEL_SLOTS;
	slot = &stacks->kernel[number];
	event->event.stack = number + 1;
	if (slot->size == frames->size && !memcmp(slot->data, frames->data, frames->size))
		return 0;

	slot->size = 0;
	buffer_append(slot, frames->data, frames->size);
	record.kernel_stack = (struct record_kernel_stack){
		.slot = event->event.stack,
		.flags = event->type == RECORD_SAMPLE ? STACK_FROM_PC : 0,
		.frames = bytes_of(slot),
	};
	return name_frames(stacks, &record) ?: stacks->sink->put(stacks->sink, &record);
}

void perf_stacks_deinit(struct perf_stacks *stacks)
{
	for (size_t i = 0; i < ARRAY_SIZE(stacks->user); i++)
		buffer_free(&stacks->user[i].memory);
	for (size_t i = 0; i < ARRAY_SIZE(stacks->kernel); i++)
		buffer_free(&stacks->kernel[i]);
	index_free(&stacks->named);
	buffer_free(&stacks->frames);
	buffer_free(&stacks->memory);
	buffer_free(&stacks->blocks);
	buffer_free(&stacks->changed);
}
