// SPDX-License-Identifier: GPL-2.0
#include "code.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "input.h"
#include "symbolize/art/dex.h"
#include "symbolize/art/java.h"
#include "symbolize/elf/go.h"
#include "symbolize/live/art.h"
#include "symbolize/unwind/exidx.h"
#include "symbolize/unwind/walk.h"

#define NR_WALKS	32
#define DEX_HEADER_SIZE	0x70
/* The pointers in the seeds lead here. */
#define ART_ADDRESS	0x10000000UL
#define ART_SIZE	4096
#define ART_TIME_NS	1000

bool parse_exidx(struct bytes input)
{
	struct image *image = image_from_memory(input);
	bool found = false;

	if (!image)
		return false;
	image_for_each_segment(segment, image) {
		for (u64 i = 0; segment->p_flags & PF_X && i < MAX_LOOKUPS; i++) {
			struct rule rule = {};

			found |= exidx_find_rule(image, segment->p_vaddr + 4 * i, &rule);
		}
	}
	image_free(image);
	return found;
}

/* Returns 0 if it is not there. */
static size_t offset_of(struct bytes input, const char *magic)
{
	const u8 *found = input.size ? memmem(input.data, input.size, magic, strlen(magic)) : NULL;

	return found ? found - input.data : 0;
}

static struct identity store_file(struct bytes input)
{
	close(store_input(input));
	return (struct identity){ .path = input_path, .size = input.size };
}

/* The input is the stack too, and both are at address 0, so that small numbers lead somewhere. */
static void walk_from(struct bytes input, struct space *space, enum abi abi, u64 pc, u32 flags)
{
	struct stack_copy stack = { .abi = abi, .flags = flags, .memory = input };
	struct walk walk = {};

	stack.registers[abi_layouts[abi].pc] = pc;
	walk_stack(&walk, &stack, space);
	walk_deinit(&walk);
}

/* Returns whether it has both a rule and a name. */
static bool describe_site(struct object *object, u32 number)
{
	const struct site *site = &object->sites.items[number];
	AUTO_FREE char *name = object_function_name(object, site);
	struct source_lines lines = {};

	if (site->has_code) {
		*vector_push(&lines.list) = (struct source_line){};
		binary_source_lines(object->binary, site->address, &lines);
	}
	vector_for_each(line, &lines.list)
		free(line->file);
	vector_free(&lines.list);
	object_fallback_rule(object, number);
	return site->rule && name;
}

static void check_code_exists(struct image *image)
{
	image_for_each_segment(segment, image) {
		u64 last = segment->p_vaddr + segment->p_filesz - 1;

		if (image_has_code(image, last) && !image_at(image, last, 1).size)
			abort();
	}
}

/* A binary, alone or in an archive: its symbols, lines, CFI, expressions and instructions. */
bool parse_elf(struct bytes input)
{
	static const u32 flags[] = { 0, STACK_OF_HEAP, STACK_IN_SYSCALL, STACK_NO_CPSR };
	const struct identity file = store_file(input);
	struct places places = {};
	struct binary *binary = binary_open(&file, 1, offset_of(input, ELFMAG), &places);
	struct object *object = object_new(binary);
	struct space space = {};
	bool found = false;
	GElf_Shdr text;

	if (binary->abi != NR_ABIS) {
		check_code_exists(binary->image);
		if (!image_section(binary->image, ".text", &text))
			text = (GElf_Shdr){ .sh_size = binary->size };
		space_map(&space, &(struct region){ .end = input.size, .object = object });
		for (u64 i = 0; i < NR_WALKS; i++)
			walk_from(input, &space, binary->abi,
				  binary->start + text.sh_offset + text.sh_size * i / NR_WALKS,
				  flags[(i + input.size) % ARRAY_SIZE(flags)]);
	}
	for (u32 i = 0; i < min(object->sites.count, MAX_LOOKUPS); i++)
		found |= describe_site(object, i);
	space_clear(&space);
	object_free(object);
	return found;
}

bool parse_go(struct bytes input)
{
	struct image *image = image_from_memory(input);
	struct go_table go = {};
	bool found = false;

	if (image && image_abi(image) != NR_ABIS)
		go_table_init(&go, image);
	for (size_t i = 0; i < min(go.symbols.symbols.count, MAX_LOOKUPS); i++) {
		const struct symbol *function = &go.symbols.symbols.items[i];
		const struct abi_layout *abi = &abi_layouts[image_abi(image)];
		AUTO_FREE char *name = symbol_table_name(&go.symbols, function);
		struct rule rule;

		found |= go_find_rule(&go, abi, function->start, &rule) &&
			 go_find_rule(&go, abi, function->start + function->size / 2, &rule) && name;
	}
	go_table_deinit(&go);
	image_free(image);
	return found;
}

static char *bytecode_name(struct java_process *process, u64 dex_pc)
{
	u64 offset;
	struct object *object = java_find_bytecode(process, dex_pc, ART_TIME_NS, &offset);

	return object ? dex_method_name(object->dex, offset) : NULL;
}

/* A dex file, alone or in a vdex or an APK.  A copy in memory must give the same names. */
bool parse_dex(struct bytes input)
{
	const struct identity file = store_file(input);
	const size_t start = offset_of(input, "cdex") ?: offset_of(input, "dex\n");
	CLEANUP(dex_deinit) struct dex dex = { .fd = -1 };
	CLEANUP(java_deinit) struct java java = { .places = &(struct places){} };
	bool found = false;

	buffer_append(&dex.copy, input.data + start, input.size - start);
	java_note(&java, &(struct record_art){ ART_DEX_IN_FILE, .size = DEX_HEADER_SIZE, .offset = start },
		  &file);
	for (u64 offset = 0; offset < min(dex.copy.size, 4 * MAX_LOOKUPS); offset += 4) {
		AUTO_FREE char *in_file = bytecode_name(java_process(&java, 0), offset);
		AUTO_FREE char *in_memory = dex_method_name(&dex, offset);

		if (strcmp(in_file ?: "", in_memory ?: "") != 0)
			abort();
		found |= !!in_file;
	}
	return found;
}

struct java_sink {
	struct record_sink sink;
	struct java java;
};

static int note_record(struct record_sink *sink, const struct record *record)
{
	if (record->type == RECORD_ART)
		java_note(&((struct java_sink *)sink)->java, &record->art, NULL);
	return 0;
}

/* The input is the data of a libart.so in this process, again and again, with a poll after each. */
static void poll_art(struct bytes input, struct record_sink *out)
{
	struct art_output output = { out, .handles = &(struct handles){ .our_namespace = -1 } };
	int process = open("/proc/self", O_PATH | O_CLOEXEC), fd = memfd_create("/libart.so", MFD_CLOEXEC);
	u8 *data = mmap((void *)ART_ADDRESS, ART_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	struct art_reader *reader = art_reader_new(&output, process, getpid());

	if (data != (void *)ART_ADDRESS || ftruncate(fd, ART_SIZE))
		die("cannot map memory at %#lx", ART_ADDRESS);
	for (size_t at = 0; at < input.size; at += ART_SIZE) {
		memcpy(data, input.data + at, min(input.size - at, ART_SIZE));
		art_reader_poll(reader);
	}
	art_reader_free(reader);
	index_free(&output.files);
	munmap(data, ART_SIZE);
	close(fd);
	close(process);
}

/* It is understood if both lists lead to a method's name. */
bool parse_art_list(struct bytes input)
{
	struct java_sink out = { { note_record }, { .places = &(struct places){} } };
	bool compiled = false, interpreted = false;
	struct java_process *process;

	poll_art(input, &out.sink);
	process = java_process(&out.java, getpid());
	for (u64 at = ART_ADDRESS; process && at < ART_ADDRESS + ART_SIZE; at += ART_SIZE / MAX_LOOKUPS) {
		struct object *object = java_find_compiled(process, at, ART_TIME_NS);
		AUTO_FREE char *name = bytecode_name(process, at);

		if (object && object->binary->abi != NR_ABIS)
			compiled |= describe_site(object, object_site(object, object->binary->abi, at, 0));
		interpreted |= !!name;
	}
	java_deinit(&out.java);
	return compiled && interpreted;
}
