// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/explore.h"

#include "base/index.h"

#define MAX_INSTRUCTIONS	50000
#define MAX_PATHS		4096
#define MAX_TABLE_ENTRIES	1024
#define MAX_CASE_DISTANCE	(256U << 10)
#define ALWAYS			14	/* as an ARM condition; its lowest bit negates one */
#define ARM_JUMP		0xea	/* the top byte of a B with no condition */
#define CALL_ALIGNMENT		16	/* of the stack pointer, on x86 */

struct explorer {
	struct observer *observer;
	bool done;
	struct index visited;
	VECTOR(struct path) paths;
	VECTOR(struct path) past_calls;	/* those wait until the others are used up */
};

const struct isa *code_isa(const struct code *code)
{
	if (code->abi == ABI_ARM)
		return code->thumb ? &thumb_isa : &arm_isa;
	return code->abi == ABI_ARM64 ? &arm64_isa : &x86_isa;
}

static struct instruction execute(const struct code *at, struct machine *machine)
{
	struct instruction instruction = {
		.image = at->binary->image,
		.address = at->address,
		.wide = at->abi == ABI_X86_64,
	};

	code_isa(at)->execute(&instruction, machine);
	return instruction;
}

/* Gives the condition of the path's instruction, and moves an IT block on. */
static u8 take_condition(struct path *path)
{
	u8 state = path->it_state;
	u32 word;

	if (path->at.abi != ABI_ARM)
		return ALWAYS;
	word = image_word(path->at.binary->image, path->at.address, path->at.thumb ? 2 : 4);
	if (!path->at.thumb)
		return min(word >> 28, ALWAYS);
	if (state) {
		path->it_state = state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
		return min(state >> 4, ALWAYS);
	}
	if (word >> 8 == 0xbf && word & 0xf)
		path->it_state = word;
	return ALWAYS;
}

static void fork_path(struct explorer *explorer, const struct path *path, u64 address)
{
	struct path *copy;

	if (explorer->paths.count >= MAX_PATHS)
		return;
	copy = vector_push(&explorer->paths);
	*copy = *path;
	copy->at.address = address;
}

/* Returns 0 for what cannot be an entry. */
static u64 case_at(const struct instruction *instruction, u64 entry)
{
	u32 word = image_word(instruction->image, entry, 4);
	u64 table = instruction->target, target;

	switch (instruction->table) {
	case TABLE_OF_JUMPS:
		return word >> 24 == ARM_JUMP ? entry + 8 + 4 * sign_extend(word, 24) : 0;
	case TABLE_OF_WORDS:
		return word & 1 && word + MAX_CASE_DISTANCE < 2 * MAX_CASE_DISTANCE ?
		       table + (s32)word - 1 : 0;
	default:
		target = table + 2 * (instruction->table == TABLE_OF_BYTES ? (u8)word : (u16)word);
		return target > entry ? target : 0;
	}
}

/* A table ends where the first case after it starts, if not before. */
static void fork_cases(struct explorer *explorer, const struct path *path,
		       const struct instruction *instruction)
{
	u32 entry_size = 1U << min(instruction->table, TABLE_OF_WORDS);
	u64 end = instruction->target + min(instruction->nr_cases, MAX_TABLE_ENTRIES) * entry_size;
	u64 last = 0;

	for (u64 entry = instruction->target; entry < end; entry += entry_size) {
		u64 target = case_at(instruction, entry);

		if (!target)
			break;
		if (target > entry)
			end = min(end, target);
		if (target != last)
			fork_path(explorer, path, target);
		last = target;
	}
}

/* Whether a call that ends here cannot return, since no code of its function follows. */
static bool is_past_the_end(const struct code *at)
{
	const struct isa *isa = code_isa(at);

	return binary_next_symbol(at->binary, at->address - 1) == at->address ||
	       (isa->is_literal && isa->is_literal(at->binary->image, at->address));
}

static void pass_call(struct explorer *explorer, struct path *path)
{
	path->called = true;
	path->sp_at_call = path->machine.registers[path->machine.abi->sp];
	machine_call(&path->machine);
	if (explorer->past_calls.count < MAX_PATHS)
		*vector_push(&explorer->past_calls) = *path;
}

/*
 * x86 has no link register whose loss would show that we ran into the next
 * function.  But that one's calls and return would find the stack out of
 * alignment.
 */
static bool is_aligned_like_call(const struct path *path)
{
	struct place sp = path->machine.registers[path->machine.abi->sp];

	return path->machine.abi->lr != NO_REGISTER || !path->called ||
	       !place_is_based_on(path->sp_at_call, sp.base) ||
	       !(((s64)sp.offset - path->sp_at_call.offset) % CALL_ALIGNMENT);
}

static void meet_call(struct explorer *explorer, struct path *path)
{
	if (!is_aligned_like_call(path))
		return;
	path->at.after_call = true;
	if (explorer->observer->at_call)
		explorer->observer->at_call(explorer->observer, path);
	pass_call(explorer, path);
}

static void meet_switch(struct explorer *explorer, const struct path *path)
{
	if (explorer->observer->at_switch)
		explorer->observer->at_switch(explorer->observer, path);
}

static void meet_return(struct explorer *explorer, const struct path *path, struct place pc)
{
	struct observer *observer = explorer->observer;

	if (observer->at_return && is_aligned_like_call(path))
		explorer->done = observer->at_return(observer, path, pc) == END_ALL;
}

/* The PLT's first entry jumps to the dynamic loader, which takes off what it pushed. */
static void undo_lazy_binding(struct machine *machine)
{
	const struct abi_layout *abi = machine->abi;

	if (abi->lr == ARM_LR)
		machine->registers[ARM_LR] = machine_pop(machine);
	else
		machine_add(machine, abi->sp, abi->sp, 2 * abi->word_size);
}

/* A load into lr is no proof, since compilers use it as one more register. */
static bool took_frame_down(const struct machine *machine)
{
	const struct abi_layout *abi = machine->abi;
	struct place sp = machine->registers[abi->sp];

	return sp.kind == PLACE_VALUE && sp.offset > 0 &&
	       (abi->lr == NO_REGISTER || machine->registers[abi->lr].kind == PLACE_SAVED);
}

static void meet_jump_through_pointer(struct explorer *explorer, struct path *path,
				      const struct instruction *instruction)
{
	struct machine *machine = &path->machine;
	const struct abi_layout *abi = machine->abi;
	GElf_Shdr plt;

	if (image_section(instruction->image, ".plt", &plt) &&
	    instruction->address - plt.sh_addr < plt.sh_size) {
		if (instruction->address - plt.sh_addr < (path->at.abi == ABI_ARM64 ? 32 : 16) &&
		    image_segment(instruction->image, PT_DYNAMIC))
			undo_lazy_binding(machine);
	} else if (instruction->flow == FLOW_INDIRECT && !took_frame_down(machine)) {
		meet_switch(explorer, path);
		return;
	}
	meet_return(explorer, path,
		    abi->lr == NO_REGISTER ? machine_pop(machine) : machine->registers[abi->lr]);
}

static bool is_new(struct explorer *explorer, const struct path *path)
{
	u64 key = path->at.address << 8 | path->assumed;
	bool added;

	index_add(&explorer->visited, &key, sizeof(key), &added);
	explorer->done |= explorer->visited.keys.count > MAX_INSTRUCTIONS;
	return added && !explorer->done;
}

/* Returns whether the path takes its instruction; the other way becomes another path. */
static bool decide_condition(struct explorer *explorer, struct path *path)
{
	u8 it_state = path->it_state, condition = take_condition(path);

	if (condition >> 1 == path->assumed >> 1)
		return condition == path->assumed;
	if (condition != ALWAYS) {
		struct path other = *path;

		other.it_state = it_state;
		other.assumed = condition ^ 1;
		fork_path(explorer, &other, other.at.address);
	}
	path->assumed = condition;
	return true;
}

/* Returns whether the path goes on. */
static bool advance(struct explorer *explorer, struct path *path)
{
	struct instruction instruction;

	if (!decide_condition(explorer, path)) {
		struct machine unused = path->machine;

		path->at.address += execute(&path->at, &unused).size;
		return true;
	}
	instruction = execute(&path->at, &path->machine);
	path->at.address += instruction.size;
	switch (instruction.flow) {
	case FLOW_NEXT:
		return true;
	case FLOW_BRANCH:
		fork_path(explorer, path, instruction.target);
		return true;
	case FLOW_JUMP:
		path->at.address = instruction.target;
		path->at.thumb &= !instruction.leaves_thumb;
		return true;
	case FLOW_TABLE:
		fork_cases(explorer, path, &instruction);
		break;
	case FLOW_CALL:
		meet_call(explorer, path);
		break;
	case FLOW_RETURN:
		meet_return(explorer, path, instruction.destination);
		break;
	case FLOW_TAIL_CALL:
	case FLOW_INDIRECT:
		meet_jump_through_pointer(explorer, path, &instruction);
		break;
	case FLOW_SWITCH:
		meet_switch(explorer, path);
		break;
	case FLOW_STOP:
		break;
	}
	return false;
}

static void follow(struct explorer *explorer, struct path path)
{
	struct observer *observer = explorer->observer;
	enum verdict verdict = GO_ON;

	do {
		if (!image_has_code(path.at.binary->image, path.at.address) ||
		    !is_new(explorer, &path))
			return;
		path.had_frame |= machine_has_frame(&path.machine);
		if (observer->at_instruction)
			verdict = observer->at_instruction(observer, &path);
		explorer->done |= verdict == END_ALL;
	} while (verdict == GO_ON && advance(explorer, &path));
}

void explore(const struct code *from, struct observer *observer)
{
	struct explorer explorer = { .observer = observer };
	struct path first = { .at = *from, .assumed = ALWAYS };
	size_t resumed = 0;

	machine_init(&first.machine, from->abi);
	if (from->after_call)
		pass_call(&explorer, &first);
	else
		*vector_push(&explorer.paths) = first;

	while (!explorer.done) {
		if (explorer.paths.count)
			follow(&explorer, explorer.paths.items[--explorer.paths.count]);
		else if (resumed == explorer.past_calls.count)
			break;
		else if (!is_past_the_end(&explorer.past_calls.items[resumed++].at))
			follow(&explorer, explorer.past_calls.items[resumed - 1]);
	}
	vector_free(&explorer.past_calls);
	vector_free(&explorer.paths);
	index_free(&explorer.visited);
}

u64 explore_straight(const struct code *from, u64 limit)
{
	struct path path = { .at = *from };

	machine_init(&path.machine, from->abi);
	while (path.at.address < limit) {
		bool always = take_condition(&path) == ALWAYS;
		struct instruction instruction = execute(&path.at, &path.machine);

		path.at.address += instruction.size;
		if (instruction.flow == FLOW_CALL ? is_past_the_end(&path.at) :
		    instruction.flow != FLOW_NEXT && instruction.flow != FLOW_BRANCH && always)
			break;
	}
	return min(path.at.address, limit);
}
