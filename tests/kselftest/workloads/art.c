// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for Android's runtime, under the name libart.so: it keeps the lists of
 * runtime/jit/debugger_interface.cc, and calls through interpreted and compiled frames.
 * Its command line is a list of the steps at the end of this file.
 */
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "art-machine.h"
#include "pause.h"
#include "workload.h"

#define NR_SLOTS	10
#define SLOT_SIZE	64
#define DEX_SIZE_OFFSET	32
#define CACHE_SIZE	(64 << 10)
#define IMAGE_SIZE	4096
#define MAX_CALLS	16
#define SPIN_CLOCKS	(CLOCKS_PER_SEC / 5)
#define SIZE_OF(text)	(sizeof(text) - 1)

struct entry {
	struct entry *_Atomic next;
	struct entry *previous;
	const void *contents;
	uint64_t size;
	uint64_t time_ns;
	_Atomic uint32_t seqlock;
};

struct descriptor {
	uint32_t version;
	uint32_t action;
	struct entry *latest;
	struct entry *_Atomic first;
	char magic[8];
	uint32_t flags;
	uint32_t descriptor_size;
	uint32_t entry_size;
	_Atomic uint32_t seqlock;
	uint64_t time_ns;
};

#define EMPTY_LIST {								\
	.version = 1, .magic = "Android2", .time_ns = 1,			\
	.descriptor_size = sizeof(struct descriptor), .entry_size = sizeof(struct entry),	\
}

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the interface */
struct descriptor __jit_debug_descriptor = EMPTY_LIST, __dex_debug_descriptor = EMPTY_LIST;
/* NOLINTEND(bugprone-reserved-identifier) */

struct call {
	const char *dex_pc;
	const char *code;
	const char *page;	/* for the last; with none, it spins */
};

typedef CALL void invoker(const struct call *call);
typedef CALL void compiled_method(const struct call *next, invoker *invoke);

CALL void ExecuteNterpImpl(const struct call *next, invoker *invoke, const char *dex_pc);
asm(".text; .balign 4; .globl ExecuteNterpImpl; .type ExecuteNterpImpl, %function\n"
    "ExecuteNterpImpl: .cfi_startproc\n" INTERPRETER
    ".cfi_endproc; .size ExecuteNterpImpl, . - ExecuteNterpImpl");

static char *writable_code, *code;
static const struct entry *dex;
static struct {
	const char *name;
	struct entry *entry;
} slots[NR_SLOTS];

void check(bool ok, const char *what)
{
	if (!ok)
		err(1, "%s", what);
}

static struct entry *add_entry(struct descriptor *list, const void *contents, size_t size)
{
	struct entry *entry = malloc(sizeof(*entry));
	struct timespec now;

	check(entry && !clock_gettime(CLOCK_MONOTONIC, &now), "entry");
	*entry = (struct entry){
		list->first, NULL, contents, size, now.tv_sec * 1000000000ULL + now.tv_nsec, 2,
	};
	list->seqlock++;
	if (entry->next)
		entry->next->previous = entry;
	list->first = entry;
	list->time_ns = entry->time_ns;
	list->seqlock++;
	return entry;
}

static void remove_method(struct entry *entry)
{
	struct descriptor *list = &__jit_debug_descriptor;

	list->seqlock++;
	if (entry->next)
		entry->next->previous = entry->previous;
	*(entry->previous ? &entry->previous->next : &list->first) = entry->next;
	list->seqlock++;
	entry->seqlock++;
	memset((void *)entry->contents, 0, entry->size);
}

static char *map(int fd, size_t size, int protection, int flags)
{
	char *memory = mmap(NULL, size, protection, flags, fd, 0);

	check(memory != MAP_FAILED, "mmap");
	return memory;
}

static char *map_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	char *memory = map(fd, lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE);

	close(fd);
	return memory;
}

static void put_padded(FILE *out, uint32_t id, const void *start, size_t start_size, const char *rest,
		       size_t rest_size)
{
	uint32_t header[] = { (sizeof(id) + start_size + rest_size + 3) & ~3U, id };

	fwrite(header, sizeof(header), 1, out);
	fwrite(start, start_size, 1, out);
	fwrite(rest, rest_size, 1, out);
	while (ftell(out) % 4)
		fputc(0, out);
}

/* As ART makes them: no program headers and no code, but symbols and CFI at their true addresses. */
static struct entry *announce(int first, int count)
{
	static const char section_names[] = "\0.text\0.symtab\0.strtab\0.debug_frame";
	struct image {
		ElfW(Ehdr) header;
		ElfW(Shdr) sections[5];
		ElfW(Sym) symbols[NR_SLOTS + 1];
		char rest[IMAGE_SIZE];
	} *image = calloc(1, sizeof(*image));
	size_t rest = offsetof(struct image, rest), frames_size, size;
	FILE *out = fmemopen(image->rest, IMAGE_SIZE, "w");

	put_padded(out, UINT32_MAX, "\1zR\0\1", 5, METHOD_CIE, SIZE_OF(METHOD_CIE));
	for (int i = first; i < first + count; i++)
		put_padded(out, 0, (uintptr_t[]){ (uintptr_t)code + i * SLOT_SIZE, SIZE_OF(METHOD), 0 },
			   2 * sizeof(uintptr_t) + 1, METHOD_FDE, SIZE_OF(METHOD_FDE));
	frames_size = ftell(out);
	fwrite(section_names, sizeof(section_names), 1, out);
	for (int i = first; i < first + count; i++) {
		image->symbols[i - first + 1] = (ElfW(Sym)){
			.st_name = ftell(out) - frames_size,
			.st_info = ELF32_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = 1,
			.st_value = (uintptr_t)code + i * SLOT_SIZE + THUMB_BIT,
			.st_size = SIZE_OF(METHOD),
		};
		fwrite(slots[i].name, strlen(slots[i].name) + 1, 1, out);
	}
	size = ftell(out);
	fclose(out);

	image->header = (ElfW(Ehdr)){
		.e_ident = { ELFMAG0, 'E', 'L', 'F', sizeof(long) / 4, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_DYN, .e_machine = MACHINE, .e_version = EV_CURRENT,
		.e_ehsize = sizeof(image->header), .e_shoff = offsetof(struct image, sections),
		.e_shentsize = sizeof(ElfW(Shdr)), .e_shnum = 5, .e_shstrndx = 3,
	};
	image->sections[1] = (ElfW(Shdr)){
		.sh_name = 1, .sh_type = SHT_NOBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sh_addr = (uintptr_t)code + first * SLOT_SIZE, .sh_size = count * SLOT_SIZE,
	};
	image->sections[2] = (ElfW(Shdr)){
		.sh_name = 7, .sh_type = SHT_SYMTAB, .sh_offset = offsetof(struct image, symbols),
		.sh_size = (count + 1) * sizeof(ElfW(Sym)), .sh_link = 3, .sh_entsize = sizeof(ElfW(Sym)),
	};
	image->sections[3] = (ElfW(Shdr)){
		.sh_name = 15, .sh_type = SHT_STRTAB, .sh_offset = rest + frames_size,
		.sh_size = size - frames_size,
	};
	image->sections[4] = (ElfW(Shdr)){
		.sh_name = 23, .sh_type = SHT_PROGBITS, .sh_offset = rest, .sh_size = frames_size,
	};
	return add_entry(&__jit_debug_descriptor, image, rest + size);
}

static void compile(int slot, const char *name)
{
	if (slots[slot].entry)
		remove_method(slots[slot].entry);
	slots[slot].name = name;
	slots[slot].entry = announce(slot, 1);
}

static FRAME void Java_com_example_Main_touch(const char *page)
{
	if (page) {
		(void)*(const volatile char *)page;
		return;
	}
	for (clock_t end = clock() + SPIN_CLOCKS; clock() < end;)
		for (volatile int i = 0; i < 100000; i++)
			;
}

static CALL FRAME void art_quick_invoke_stub(const struct call *call)
{
	if (call->dex_pc)
		ExecuteNterpImpl(call + 1, art_quick_invoke_stub, call->dex_pc);
	else if (call->code)
		((compiled_method *)(call->code + THUMB_BIT))(call + 1, art_quick_invoke_stub);
	else
		Java_com_example_Main_touch(call->page);
}

/* The calls are like "i1j0i2": interpreted method 1 calls the one compiled in slot 0, and so on. */
static FRAME void step_call(char **args)
{
	struct call calls[MAX_CALLS] = {}, *call = calls;

	for (const char *next = args[0]; *next; next += 2, call++) {
		uint32_t constant = 0x5eed0000 + next[1] - '0';

		if (*next == 'i')
			call->dex_pc = (char *)memmem(dex->contents, dex->size, &constant, 4) - 2;
		else
			call->code = code + (size_t)(next[1] - '0') * SLOT_SIZE;
	}
	call->page = strcmp(args[1], "spin") ? map_file(args[1]) : NULL;
	art_quick_invoke_stub(calls);
}

static void step_dex(char **args)
{
	const char *start = map_file(args[0]) + strtol(args[1], NULL, 10);

	dex = add_entry(&__dex_debug_descriptor, start, *(const uint32_t *)(start + DEX_SIZE_OFFSET));
}

static void step_extract(char **args)
{
	const char *file = map_file(args[0]);
	uint32_t size = *(const uint32_t *)(file + DEX_SIZE_OFFSET);
	char *copy = map(-1, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);

	dex = add_entry(&__dex_debug_descriptor, memcpy(copy, file, size), size);
}

static void step_compile(char **args)
{
	compile(*args[0] - '0', args[1]);
}

static void step_pack(char **args)
{
	int count = *args[0] - '0';

	announce(0, count);
	for (int i = 0; i < count; i++)
		remove_method(slots[i].entry);
}

static void *recompile(void *unused)
{
	for (int i = 0; !usleep(100); i++)
		compile(NR_SLOTS - 1, i % 2 ? "Odd.run" : "Even.run");
	return unused;
}

static void step_churn(char **args __attribute__((unused)))
{
	pthread_t thread;

	check(!pthread_create(&thread, NULL, recompile, NULL), "thread");
}

static void step_corrupt(char **args)
{
	struct descriptor *lists[] = { &__jit_debug_descriptor, &__dex_debug_descriptor };
	char *cold = map_file(args[0]);

	for (int i = 0; i < 2; i++) {
		struct entry *last = add_entry(lists[i], cold, IMAGE_SIZE);

		while (last->next)
			last = last->next;
		add_entry(lists[i], (void *)1, 1);
		add_entry(lists[i], ELFMAG, SIZE_MAX);
		add_entry(lists[i], ELFMAG "but nothing that fits it", 20);
		add_entry(lists[i], strdup("dex\n"), CACHE_SIZE);
		last->next = i ? (void *)cold : last;
		lists[i]->seqlock += 2;
	}
}

static void step_wait(char **args __attribute__((unused)))
{
	struct pause_message message = { .pid = getpid() };
	char go;

	check(write(STDIN_FILENO, &message, sizeof(message)) > 0 && read(STDIN_FILENO, &go, 1) > 0, "pause");
}

static const struct {
	const char *name;
	int nr_arguments;
	void (*run)(char **args);
} steps[] = {
	{ "dex", 2, step_dex },		/* FILE OFFSET */
	{ "extract", 1, step_extract },	/* FILE: a dex file, in anonymous memory */
	{ "compile", 2, step_compile },	/* SLOT NAME */
	{ "pack", 1, step_pack },	/* COUNT: one entry for the first slots */
	{ "call", 2, step_call },	/* CALLS FILE|spin */
	{ "churn", 0, step_churn },	/* a thread changes the JIT's list all the time */
	{ "corrupt", 1, step_corrupt },	/* FILE: the lists get a loop, and pointers into that */
	{ "pause", 0, step_wait },
};

int main(int argc __attribute__((unused)), char **args)
{
	int cache = memfd_create("jit-cache", 0);

	check(!ftruncate(cache, CACHE_SIZE), "memfd");
	writable_code = map(cache, CACHE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED);
	code = map(cache, CACHE_SIZE, PROT_READ | PROT_EXEC, MAP_SHARED);
	for (size_t i = 0; i < NR_SLOTS; i++)
		memcpy(writable_code + i * SLOT_SIZE, METHOD, SIZE_OF(METHOD));
	__builtin___clear_cache(writable_code, writable_code + IMAGE_SIZE);
	__builtin___clear_cache(code, code + IMAGE_SIZE);

	for (args++; *args;) {
		size_t i = 0;

		while (strcmp(*args, steps[i].name) != 0)
			check(++i < sizeof(steps) / sizeof(*steps), *args);
		steps[i].run(args + 1);
		args += 1 + steps[i].nr_arguments;
	}
	return 0;
}
