// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a spool of any number of events, far faster than a guest could make them.
 * Its stacks are this program's own, so finishing it unwinds real code.  Every
 * page is a new one: a fault, the add that it causes, and at times a delete.  With
 * THREADS, each stack comes from the next of that many threads.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <ucontext.h>

#include "base/memory.h"
#include "recording/writer.h"

#define PID		100
#define PAGE_BYTES	4096
#define PROGRAM_FILE	(nr_files + 1)
#define DEPTH		12	/* with two functions to choose from: 4,096 stacks */
#define STACK_BLOCKS	16
#define PAGES_PER_STACK	16
#define EVICTED_SHARE	4
#define EVENT_NS	1000

extern char __executable_start[], etext[];

static struct writer writer;
static struct record_counters *counters;
static u32 nr_files = 256, nr_threads = 1, tid = PID;
static u64 now_ns, events_left;

static void put(struct record record)
{
	record.time_ns = now_ns;
	if (writer_put(&writer, &record))
		errx(EXIT_FAILURE, "cannot write the spool: %s", strerror(writer.error));
}

static bool put_event(enum record_type type, struct record_event event)
{
	if (!events_left)
		return false;
	events_left--;
	now_ns += EVENT_NS;
	event.pid = PID;
	event.tid = tid;
	event.pages = 1;
	put((struct record){ .type = type, .event = event });
	return true;
}

static void put_page(struct record_counters *file)
{
	struct record_event event = {
		.flags = EVENT_USER_STACK,
		.cause = CAUSE_FAULT,
		.file = file->file,
		/* Not adjacent, so that nothing can merge them. */
		.index = 2 * file->loaded_pages,
	};

	file->loaded_pages += put_event(RECORD_ADD, event);
	event.flags |= EVENT_MAJOR;
	file->major_faults += put_event(RECORD_FAULT, event);
	event.flags = 0;
	event.cause = CAUSE_KSWAPD;
	if (!(file->loaded_pages % EVICTED_SHARE))
		file->evicted_pages += put_event(RECORD_DELETE, event);
}

static __attribute__((noinline)) void put_stack(void)
{
	static const int order[] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};
	static u8 memory[STACK_BLOCKS * STACK_BLOCK];
	static u64 registers[ARRAY_SIZE(order)];
	static const u64 changed = (1U << STACK_BLOCKS) - 1;
	static ucontext_t context;
	uintptr_t base;

	getcontext(&context);
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		registers[i] = context.uc_mcontext.gregs[order[i]];
	base = context.uc_mcontext.gregs[REG_RSP] & -(uintptr_t)STACK_BLOCK;
	/* The stack ends soon after the program's name. */
	memcpy(memory, (void *)base, min(sizeof(memory), getauxval(AT_EXECFN) - base));
	put((struct record){
		.type = RECORD_USER_STACK,
		.user_stack = {
			.pid = PID,
			.tid = tid,
			.abi = ABI_X86_64,
			.nr_blocks = STACK_BLOCKS,
			.base = base,
			.registers = { (const u8 *)registers, sizeof(registers) },
			.changed = { (const u8 *)&changed, sizeof(changed) },
			.blocks = { memory, sizeof(memory) },
		},
	});
}

static void descend(u32 path, int depth);

static __attribute__((noinline)) void left(u32 path, int depth)
{
	descend(path, depth);
	asm volatile("# left");
}

static __attribute__((noinline)) void right(u32 path, int depth)
{
	descend(path, depth);
	asm volatile("# right");
}

static void descend(u32 path, int depth)
{
	if (depth == DEPTH)
		put_stack();
	else if (path >> depth & 1)
		left(path, depth + 1);
	else
		right(path, depth + 1);
}

static void put_program(void)
{
	char *path = realpath("/proc/self/exe", NULL);
	struct stat status;

	if (!path || stat(path, &status))
		err(EXIT_FAILURE, "/proc/self/exe");
	put((struct record){
		.type = RECORD_FILE,
		.file = { .id = PROGRAM_FILE, .size = status.st_size, .path = path },
	});
	put((struct record){
		.type = RECORD_MAPPING,
		.mapping = {
			.pid = PID,
			.file = PROGRAM_FILE,
			.start = (uintptr_t)__executable_start,
			.end = (uintptr_t)etext,
		},
	});
	free(path);
}

static void put_files(void)
{
	for (u32 id = 1; id <= nr_files; id++) {
		char path[64];

		snprintf(path, sizeof(path), "/data/projects/example/sources/%u/file-%u.c", id / 100, id);
		counters[id].file = id;
		put((struct record){
			.type = RECORD_FILE,
			.file = { .id = id, .inode = id, .size = 1ULL << 32, .path = path },
		});
	}
}

int main(int argc, char **argv)
{
	u32 pages_per_stack;
	int fd;

	if (argc != 3 && argc != 5)
		errx(2, "usage: generate EVENTS FILE [FILES THREADS]");
	if (argc == 5) {
		nr_files = max(strtoul(argv[3], NULL, 10), 1);
		nr_threads = max(strtoul(argv[4], NULL, 10), 1);
	}
	counters = xcalloc(nr_files + 1, sizeof(*counters));
	events_left = strtoull(argv[1], NULL, 10);
	/* So that every file gets a page. */
	pages_per_stack = max(min(events_left / 2 / nr_files, PAGES_PER_STACK), 1);
	fd = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, 0644);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", argv[2]);
	writer_init(&writer, fd, WRITE_FAST);

	put((struct record){
		.type = RECORD_INFO,
		.info = {
			.raw = true,
			.seen = SEEN_PAGE_CACHE | SEEN_FAULTS | SEEN_ACCESSES,
			.page_size = PAGE_BYTES,
			.pid = PID,
			.stack_size = STACK_BLOCKS * STACK_BLOCK,
			.machine = "x86_64",
			.command = "generate",
		},
	});
	put_files();
	put_program();
	for (u32 path = 0; events_left; path++) {
		tid = PID + path % nr_threads;
		if (path < nr_threads)
			put((struct record){
				.type = RECORD_THREAD,
				.thread = { PID, tid, THREAD_FIRST, "generate" },
			});
		descend(path, 0);
		for (u32 i = 0; i < pages_per_stack; i++)
			put_page(&counters[1 + path % nr_files]);
	}
	for (u32 id = 1; id <= nr_files; id++)
		put((struct record){ .type = RECORD_COUNTERS, .counters = counters[id] });
	put((struct record){ .type = RECORD_TOTALS });
	put((struct record){ .type = RECORD_END, .end.reason = END_TARGET_EXITED });
	return writer_flush(&writer) ? EXIT_FAILURE : EXIT_SUCCESS;
}
