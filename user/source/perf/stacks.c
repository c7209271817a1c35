// SPDX-License-Identifier: GPL-2.0
#include "source/perf/stacks.h"

#include <string.h>

#include "base/units.h"

#define WORD		sizeof(u64)
#define BRANCH_WORDS	3
/* PERF_CONTEXT_*: in a chain, these say whose the addresses after them are. */
#define CONTEXT_KERNEL	((u64)-128)
#define CONTEXT_USER	((u64)-512)
#define CONTEXT_OTHER	((u64)-4095)
#define X86_PC		8
#define ARM64_PC	32
#define ARM_PC		15
#define ARM64_TAG	(0xffULL << 56)
/* perf has no such register. */
#define ABSENT		63
/* Longer than a readahead takes for a page, and too short for a JIT to replace the code. */
#define REUSE_NS	NSEC_PER_MSEC

#define NO_CALLERS	"the capture has no call stacks: record it with -g"
#define NO_UNWINDER	"only x86 and ARM stacks can be unwound: record with frame pointers (--call-graph fp)"
#define NO_MODULE	"with perf events, only a fault that loads pages has its callers: load the module"
#define NO_STACK	"the stack could not be read at that moment, as its innermost page was paged out or not yet touched"

/* For each of our registers, perf's number for it. */
struct layout {
	u8 count;
	u8 sp;
	u8 pc;
	u8 numbers[PERF_MAX_REGISTERS];
};

static const struct layout layouts[NR_ABIS] = {
	[ABI_X86_64] = { 17, 7, 16, { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 } },
	[ABI_I386] = { 9, 4, 8, { 0, 2, 3, 1, 7, 6, 4, 5, 8 } },
	[ABI_ARM64] = { 33, 31, 32, { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
				      19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 } },
	[ABI_ARM] = { 17, 13, 15, { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, ABSENT } },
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

/* 0 past the end. */
static u64 word_at(struct bytes words, size_t i)
{
	u64 word = 0;

	if (i < words.size / WORD)
		memcpy(&word, words.data + i * WORD, WORD);
	return little_endian(word);
}

static u64 register_bits(const struct perf_sample *sample)
{
	return sample->abi == PERF_ABI_64 ? UINT64_MAX : UINT32_MAX;
}

/* x86 counts bits slowly, and the registers below the pc are mostly all there or all absent. */
static u32 place_of(u64 bit, u64 mask)
{
	u64 below = mask & (bit - 1);

	return below == bit - 1 ? __builtin_ctzll(bit) : below ? __builtin_popcountll(below) : 0;
}

/* Older arm64 kernels give a 32-bit task's pc only in the place of a 64-bit one's. */
static inline u64 sampled_pc(const struct perf_stacks *stacks, const struct perf_sample *sample)
{
	u64 mask = sample->register_mask;
	u64 bit = perf_pc_register(stacks->family, sample->abi == PERF_ABI_64 ? UINT64_MAX : mask);

	if (!(mask & bit) || stacks->family == PERF_FAMILY_UNKNOWN)
		return 0;
	return word_at(sample->registers, place_of(bit, mask)) & register_bits(sample);
}

static void find_places(struct perf_places *places, u64 mask, enum abi abi)
{
	places->mask = mask;
	places->abi = abi;
	for (size_t i = 0; i < layouts[abi].count; i++) {
		u64 bit = 1ULL << layouts[abi].numbers[i];

		places->words[i] = mask & bit ? place_of(bit, mask) : PERF_MAX_SAMPLED;
	}
}

static bool read_registers(struct perf_stacks *stacks, const struct perf_sample *sample,
			   struct perf_latest_copy *copy)
{
	u64 pc = sampled_pc(stacks, sample), bits = register_bits(sample);
	struct perf_places *places = &stacks->places;
	struct perf_registers *out = &copy->registers;
	bool wide = sample->abi == PERF_ABI_64;
	const struct layout *layout;

	if (!pc)
		return false;
	if (stacks->family == PERF_FAMILY_X86)
		out->abi = wide ? ABI_X86_64 : ABI_I386;
	else
		out->abi = wide ? ABI_ARM64 : ABI_ARM;
	layout = &layouts[out->abi];
	if (places->mask != sample->register_mask || places->abi != out->abi)
		find_places(places, sample->register_mask, out->abi);
	copy->sampled_size = sample->registers.size;
	memcpy(copy->sampled, sample->registers.data, copy->sampled_size);
#pragma GCC unroll 8
	for (size_t i = 0, count = layout->count; i < count; i++)
		out->values[i] = copy->sampled[places->words[i]] & little_endian(bits);
	out->values[layout->pc] = little_endian(pc);
	out->sp = little_endian(out->values[layout->sp]) & (out->abi == ABI_ARM64 ? ~ARM64_TAG : UINT64_MAX);
	return true;
}

u64 perf_stacks_user_pc(const struct perf_stacks *stacks, const struct perf_record *sample)
{
	u64 pc = (perf_in_user_mode(sample) ? sample->sample.ip : 0) ?: sampled_pc(stacks, &sample->sample);

	if (pc)
		return pc;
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

static bool holds(const struct buffer *buffer, struct bytes bytes)
{
	return buffer->size == bytes.size && !memcmp(buffer->data, bytes.data, bytes.size);
}

static void replace(struct buffer *buffer, struct bytes bytes)
{
	buffer->size = 0;
	buffer_append(buffer, bytes.data, bytes.size);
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

static NOINLINE int put_chain(struct perf_stacks *stacks, const struct perf_record *sample, struct record *event)
{
	struct record record = {
		.type = RECORD_CALL_CHAIN,
		.time_ns = event->time_ns,
		.call_chain = { .pid = sample->pid, .tid = sample->tid },
	};

	stacks->latest_copy.tid = 0;
	if (!describe_chain(stacks, sample, &record.call_chain))
		return 0;
	if (event->type == RECORD_FAULT)
		record.call_chain.reason = NO_MODULE;
	event->event.flags |= EVENT_USER_STACK;
	return stacks->sink->put(stacks->sink, &record);
}

/* No frame lies above the first sp, but the kernel copies on, through the environment and up to 8 KiB of padding. */
static size_t size_of_frames(const struct perf_sample *sample, u64 sp, const struct perf_first_stack *first)
{
	size_t word = sample->abi == PERF_ABI_64 ? sizeof(u64) : sizeof(u32);
	u64 argv = first->sp + word, size = DIV_ROUND_UP(argv + WORD, STACK_BLOCK) * STACK_BLOCK - sp, text;

	if (first->sp < sp || size > sample->stack.size || argv - sp >= size)
		return sample->stack.size;
	/* This shows that @first is of the program that was sampled. */
	text = word_at((struct bytes){ sample->stack.data + (argv - sp), WORD }, 0) & register_bits(sample);
	return text >= first->arguments && text < first->arguments_end ? size : sample->stack.size;
}

int perf_stacks_put_user(struct perf_stacks *stacks, const struct perf_record *sample, u32 thread,
			 const struct perf_first_stack *first, struct record *event)
{
	struct perf_latest_copy *latest = &stacks->latest_copy;
	struct perf_registers *registers = &latest->registers;
	struct bytes memory = sample->sample.stack;
	size_t copied = memory.size;
	bool alike = latest->tid && latest->tid == sample->tid && latest->size == copied &&
		     event->time_ns - latest->time_ns < REUSE_NS &&
		     latest->sampled_size == sample->sample.registers.size &&
		     !memcmp(latest->sampled, sample->sample.registers.data, latest->sampled_size);
	struct record_user_stack *stack = &stacks->copy.user_stack;

	if (!alike && (!memory.size || !read_registers(stacks, &sample->sample, latest)))
		return put_chain(stacks, sample, event);
	memory.size = size_of_frames(&sample->sample, registers->sp, first);
	*stack = (struct record_user_stack){
		.pid = sample->pid,
		.tid = sample->tid,
		.flags = STACK_FROM_SP | (registers->abi == ABI_ARM ? STACK_NO_CPSR : 0) |
			 (sample->sample.stack_clipped && memory.size == copied ? STACK_CLIPPED : 0),
		.abi = registers->abi,
		.slot = thread % NR_STACK_SLOTS,
		.registers = { (const u8 *)registers->values, layouts[registers->abi].count * WORD },
	};
	stack_changes_find(&stacks->user, registers->sp, memory, stack);
	event->event.flags |= EVENT_USER_STACK;
	if (alike && !stack->blocks.size)
		return 0;

	latest->tid = sample->tid;
	latest->time_ns = event->time_ns;
	latest->size = copied;
	stacks->copy.type = RECORD_USER_STACK;
	stacks->copy.time_ns = event->time_ns;
	return stacks->sink->put(stacks->sink, &stacks->copy);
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

static NOINLINE int put_kernel(struct perf_stacks *stacks, const struct perf_record *sample, struct record *event)
{
	struct record record = { .type = RECORD_KERNEL_STACK, .time_ns = event->time_ns };
	struct buffer *frames = &stacks->frames, *slot;
	struct bytes chain = sample->sample.chain;
	/* Otherwise its frames depend on the rest of the sample. */
	bool says_whose = word_at(chain, 0) == CONTEXT_KERNEL && word_at(chain, 1) - 1 < CONTEXT_OTHER - 1;

	select_frames(stacks, sample, CONTEXT_KERNEL);
	if (!frames->size)
		return 0;
	event->event.stack = hash_bytes(frames->data, frames->size) % PERF_KERNEL_SLOTS + 1;
	stacks->latest_slot = event->event.stack;
	replace(&stacks->latest_chain, says_whose ? chain : (struct bytes){});
	slot = &stacks->kernel[event->event.stack - 1];
	if (holds(slot, bytes_of(frames)))
		return 0;

	replace(slot, bytes_of(frames));
	record.kernel_stack = (struct record_kernel_stack){
		.slot = event->event.stack,
		.flags = event->type == RECORD_SAMPLE ? STACK_FROM_PC : 0,
		.frames = bytes_of(slot),
	};
	return name_frames(stacks, &record) ?: stacks->sink->put(stacks->sink, &record);
}

int perf_stacks_put_kernel(struct perf_stacks *stacks, const struct perf_record *sample,
			   struct record *event)
{
	/* Each page of a readahead comes with the same chain. */
	if (!stacks->latest_chain.size || !holds(&stacks->latest_chain, sample->sample.chain))
		return put_kernel(stacks, sample, event);
	event->event.stack = stacks->latest_slot;
	return 0;
}

void perf_stacks_deinit(struct perf_stacks *stacks)
{
	stack_changes_deinit(&stacks->user);
	for (size_t i = 0; i < ARRAY_SIZE(stacks->kernel); i++)
		buffer_free(&stacks->kernel[i]);
	index_free(&stacks->named);
	buffer_free(&stacks->frames);
	buffer_free(&stacks->latest_chain);
}
