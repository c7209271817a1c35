// SPDX-License-Identifier: GPL-2.0
#include "source/heap/source.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/heap/blocks.h"
#include "source/heap/command.h"
#include "source/heap/ring.h"
#include "source/heap/watch.h"
#include "source/perf/stacks.h"
#include "source/spool.h"
#include "source/target.h"
#include "system/helper.h"

#define DEFAULT_INTERVAL	(32U << 10)
#define DEFAULT_STACK_SIZE	(128U << 10)
#define DEFAULT_RING_SIZE	(1U << 20)
#define STACKS_PER_RING		4
#define DRAIN_INTERVAL_NS	(50 * NSEC_PER_MSEC)
#define HOLD_NS			(250 * NSEC_PER_MSEC)
#define MEMORY_INTERVAL_NS	(100 * NSEC_PER_MSEC)
/* Between two programs, a process has no library loaded. */
#define EXEC_GRACE_NS		(250 * NSEC_PER_MSEC)

/* A process, from its first sample to its exit or exec. */
struct program {
	int fd;
	struct ring_reader ring;
	struct watch watch;
	struct heap_blocks blocks;
	bool calls_malloc;
	bool has_ended;		/* in the recording, which may have no room for more */
	struct heap_ring header;	/* at the last drain */
};

struct profiler {
	struct source source;
	struct heap_session settings;
	struct heap_folder folder;
	char *old_preload;
	struct pollfd polled;

	struct watched_files files;
	struct heap_output output;
	VECTOR(struct program *) programs;	/* the oldest first */
	u32 nr_programs;			/* so far */
	struct record_heap_totals totals;

	u64 memory_ns;
	bool has_put_exit;
};

static struct profiler *profiler_of(struct source *source)
{
	return container_of(source, struct profiler, source);
}

const struct heap_folder *heap_source_folder(struct source *source)
{
	return &profiler_of(source)->folder;
}

static int put(struct profiler *profiler, struct record *record)
{
	record->time_ns = record->time_ns ?: monotonic_ns();
	return profiler->source.sink->put(profiler->source.sink, record);
}

static struct heap_session settings_for(const struct source_options *options)
{
	u32 stack_size = options->stack_size ?: DEFAULT_STACK_SIZE, ring_size = 1;

	stack_size = DIV_ROUND_UP(stack_size, STACK_BLOCK) * STACK_BLOCK;
	while (ring_size < max(options->buffer_size ?: DEFAULT_RING_SIZE,
			       STACKS_PER_RING * (stack_size + sizeof(struct heap_sample))))
		ring_size *= 2;
	return (struct heap_session){
		.interval = options->heap_interval ?: DEFAULT_INTERVAL,
		.ring_size = ring_size,
		.stack_size = stack_size,
	};
}

static int profiler_open(struct source *source)
{
	struct profiler *profiler = profiler_of(source);
	char **command = source->options->target->command;
	int bits = command ? heap_command_bits(*command) : 0;
	AUTO_FREE char *preload = NULL;

	source->seen = SEEN_HEAP;
	profiler->settings = settings_for(source->options);
	if (bits < 0 || heap_folder_create(&profiler->folder, &profiler->settings))
		return -1;
	if (!command)
		return 0;
	preload = heap_command_preload(profiler->folder.path, bits);
	profiler->old_preload = getenv("LD_PRELOAD") ? xstrdup(getenv("LD_PRELOAD")) : NULL;
	setenv("LD_PRELOAD", preload, true);
	return 0;
}

static int put_info(struct profiler *profiler)
{
	AUTO_FREE char *command = target_describe(profiler->source.options->target);
	struct utsname system;
	struct timespec now;

	uname(&system);
	clock_gettime(CLOCK_REALTIME, &now);
	return put(profiler, &(struct record){
		.type = RECORD_INFO,
		.info = {
			.raw = true,
			.seen = SEEN_HEAP,
			.page_size = profiler->output.page_size,
			.pid = profiler->source.progress.pid,
			.stack_size = profiler->settings.stack_size,
			.wall_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec,
			.pointer_auth_mask = perf_pointer_auth_mask(system.machine, (uintptr_t)&now),
			.machine = system.machine,
			.kernel = system.release,
			.command = command,
		},
	});
}

static int begin_with(struct profiler *profiler, u32 pid)
{
	struct source *source = &profiler->source;

	source->progress.pid = (int)pid;
	source->progress.found = FOUND_AT_EXEC;
	source->progress.nr_processes = 1;
	if (source->options->target->no_children)
		profiler->folder.session->only_pid = pid;
	return source->is_second ? 0 : put_info(profiler);
}

static int profiler_start(struct source *source)
{
	struct profiler *profiler = profiler_of(source);
	const struct target *target = source->options->target;

	/* The command has been forked, and no other program of ours is to get the library. */
	if (profiler->old_preload)
		setenv("LD_PRELOAD", profiler->old_preload, true);
	else if (target->command)
		unsetenv("LD_PRELOAD");
	if (heap_folder_listen(&profiler->folder))
		return -1;

	watched_files_init(&profiler->files, source->sink);
	profiler->output.sink = source->sink;
	profiler->output.interval = profiler->settings.interval;
	profiler->output.page_size = sysconf(_SC_PAGESIZE);
	profiler->totals.interval = profiler->settings.interval;
	profiler->polled = (struct pollfd){ .fd = profiler->folder.wake_fd, .events = POLLIN };
	source->polled = &profiler->polled;
	source->nr_polled = 1;
	source->interval_ns = DRAIN_INTERVAL_NS;
	/* It has no events, which would have to wait for the other source's. */
	source->progress.complete_ns = UINT64_MAX;
	srand48((long)monotonic_ns());
	return target->command ? begin_with(profiler, target->child.pid) : 0;
}

static int put_memory(struct profiler *profiler)
{
	struct record record = { .type = RECORD_MEMORY };

	profiler->memory_ns = monotonic_ns();
	if (profiler->source.is_second || !spool_has_room(profiler->source.spool, 0))
		return 0;
	vector_for_each(program, &profiler->programs)
		watch_memory(&(*program)->watch, &record.memory);
	return record.memory.address_space ? put(profiler, &record) : 0;
}

static int put_end(struct profiler *profiler, struct program *program)
{
	if (program->has_ended)
		return 0;
	program->has_ended = true;
	return put(profiler, &(struct record){
		.type = RECORD_HEAP,
		.heap = { HEAP_ENDED, program->blocks.program, .pid = program->blocks.pid },
	});
}

static int take_message(struct profiler *profiler, struct program *program, struct heap_message *message)
{
	bool is_sample = message->type >= MESSAGE_ALLOCATE;

	program->calls_malloc |= message->type == MESSAGE_ALLOCATE;
	/* The heap stays as it was when the spool filled, and its leaks are judged by that part. */
	if (program->has_ended || (is_sample && !spool_has_room(profiler->source.spool, message->size))) {
		profiler->totals.lost_allocations += is_sample + program->blocks.held.count;
		heap_blocks_deinit(&program->blocks);
		free(message);
		return put_end(profiler, program);
	}
	if (message->type == MESSAGE_SYNC)
		program->watch.look_ns = 0;
	if (message->type == MESSAGE_FAIL && put_memory(profiler)) {
		free(message);
		return -1;
	}
	/* A process can have a clock of its own. */
	message->time_ns = min(message->time_ns, monotonic_ns());
	return heap_blocks_take(&program->blocks, message);
}

static void read_header(struct profiler *profiler, struct program *program)
{
	struct heap_ring header = ring_header(&program->ring);

	program->ring.damaged |= header.abi >= NR_ABIS;
	if (program->ring.damaged)
		return;
	program->blocks.abi = header.abi;
	profiler->totals.lost_allocations += header.lost_allocations - program->header.lost_allocations;
	profiler->totals.lost_frees += header.lost_frees - program->header.lost_frees;
	program->header = header;
}

/* The look comes after the round's start, so it finds the code of all its samples. */
static int drain_program(struct profiler *profiler, struct program *program, bool is_last)
{
	bool has_messages = ring_begin(&program->ring);
	struct heap_message *message;

	read_header(profiler, program);
	if (has_messages && watch_code(&program->watch))
		return -1;
	while ((message = ring_next(&program->ring, is_last)))
		if (take_message(profiler, program, message))
			return -1;
	return heap_blocks_flush(&program->blocks, is_last ? UINT64_MAX : monotonic_ns() - HOLD_NS);
}

static void free_program(struct program *program)
{
	heap_blocks_deinit(&program->blocks);
	watch_deinit(&program->watch);
	ring_unmap(&program->ring);
	close(program->fd);
	free(program);
}

static bool has_other_allocator(const struct program *program)
{
	u32 flags = program->header.flags;

	return flags & HEAP_RING_OTHER_NEW || (flags & HEAP_RING_OTHER_MALLOC && !program->calls_malloc);
}

static int drain_programs(struct profiler *profiler, bool is_last)
{
	size_t kept = 0;
	int error = 0;

	vector_for_each(item, &profiler->programs) {
		struct program *program = *item;
		bool ends = is_last || !heap_file_is_locked(program->fd);

		error = error ?: drain_program(profiler, program, ends);
		if (!ends && !program->ring.damaged) {
			profiler->programs.items[kept++] = program;
			continue;
		}
		error = error ?: heap_blocks_flush(&program->blocks, UINT64_MAX);
		if (!is_last)
			error = error ?: put_end(profiler, program);
		profiler->totals.lost_processes += program->ring.damaged;
		profiler->totals.other_allocators += has_other_allocator(program);
		free_program(program);
	}
	profiler->programs.count = kept;
	return error;
}

/* The process waits until the file has its size. */
static int add_program(struct profiler *profiler, int fd, u32 pid)
{
	struct program *program = xcalloc(1, sizeof(*program));
	int error;

	program->fd = fd;
	watch_init(&program->watch, &profiler->files, fd, pid);
	pid = program->watch.pid;
	program->blocks = (struct heap_blocks){
		.output = &profiler->output, .program = ++profiler->nr_programs, .pid = pid,
	};
	/* An earlier program of that pid must be done with before its mappings are replaced. */
	error = profiler->source.progress.pid ? drain_programs(profiler, false) : begin_with(profiler, pid);
	error = error ?: watch_code(&program->watch);
	if (!error && heap_file_is_locked(fd)) {
		if (!ring_map(&program->ring, fd, profiler->settings.ring_size)) {
			*vector_push(&profiler->programs) = program;
			return 0;
		}
		if (!profiler->totals.lost_processes)
			notice("warning: no buffer for pid %u in %s: %s: lower --buffer-size and --stack-size",
			       pid, profiler->folder.path, strerror(errno));
	}
	profiler->totals.lost_processes++;
	free_program(program);
	return error;
}

/* With no other source, this is all that we learn of a crash. */
static int put_exit(struct profiler *profiler)
{
	const struct child *child = &profiler->source.options->target->child;

	if (profiler->source.is_second || !child->exited || profiler->has_put_exit)
		return 0;
	profiler->has_put_exit = true;
	return put(profiler, &(struct record){
		.type = RECORD_EXIT,
		.event = { .pid = child->pid, .tid = child->pid, .value = child->wait_status },
	});
}

static bool is_running(const struct profiler *profiler)
{
	const struct target *target = profiler->source.options->target;
	u64 deadline = monotonic_ns() + EXEC_GRACE_NS;

	if (target->command && (!target->child.exited || target->no_children))
		return !target->child.exited;
	if (profiler->programs.count || target->no_children)
		return profiler->programs.count;
	while (!heap_file_is_locked(profiler->folder.session_fd)) {
		if (monotonic_ns() > deadline)
			return false;
		idle_briefly(NULL);
	}
	return true;
}

static void update_progress(struct profiler *profiler)
{
	struct source_progress *progress = &profiler->source.progress;

	if (progress->pid && !profiler->source.is_second)
		progress->nr_processes = is_running(profiler) ? max(profiler->programs.count, 1) : 0;
	progress->samples = profiler->output.nr_samples;
	progress->lost = profiler->totals.lost_allocations + profiler->totals.lost_frees;
}

static int profiler_drain(struct source *source)
{
	struct profiler *profiler = profiler_of(source);
	eventfd_t wakes;
	u32 pid;

	eventfd_read(profiler->folder.wake_fd, &wakes);
	for (int fd; (fd = heap_folder_next_ring(&profiler->folder, &pid)) >= 0;)
		if (add_program(profiler, fd, pid))
			return -1;
	if (drain_programs(profiler, false) || put_exit(profiler) ||
	    (monotonic_ns() - profiler->memory_ns >= MEMORY_INTERVAL_NS && put_memory(profiler)))
		return -1;
	update_progress(profiler);
	return 0;
}

static int profiler_checkpoint(struct source *source)
{
	struct profiler *profiler = profiler_of(source);

	return put(profiler, &(struct record){ .type = RECORD_HEAP_TOTALS, .heap_totals = profiler->totals });
}

static int profiler_stop(struct source *source, enum end_reason reason)
{
	struct profiler *profiler = profiler_of(source);

	heap_folder_end_session(&profiler->folder);
	if (drain_programs(profiler, true) || profiler_checkpoint(source))
		return -1;
	if (!profiler->nr_programs)
		notice("warning: no allocation was sampled: lower --heap-interval, and check that the program is linked dynamically and keeps LD_PRELOAD");
	return put(profiler, &(struct record){ .type = RECORD_END, .end.reason = reason });
}

static void profiler_close(struct source *source)
{
	struct profiler *profiler = profiler_of(source);

	heap_folder_close(&profiler->folder);
	vector_for_each(program, &profiler->programs)
		free_program(*program);
	vector_free(&profiler->programs);
	stack_changes_deinit(&profiler->output.stacks);
	watched_files_deinit(&profiler->files);
	free(profiler->old_preload);
}

const struct source_type heap_source = {
	.name = "heap",
	.size = sizeof(struct profiler),
	.open = profiler_open,
	.start = profiler_start,
	.drain = profiler_drain,
	.checkpoint = profiler_checkpoint,
	.stop = profiler_stop,
	.close = profiler_close,
};
