// SPDX-License-Identifier: GPL-2.0
/* The records in the rings, as uapi/pagetrail.h promises them. */
#include <poll.h>
#include <sched.h>
#include <sys/wait.h>

#include "lib/life.h"
#include "suite.h"

#define for_each_record(record, records) \
	for (const struct pagetrail_record **next_ = (records), *record; (record = *next_); next_++)

static int trace(const struct process *target, unsigned int ring_size)
{
	return session_start((struct pagetrail_start){
		.pid = target->pid, .ring_size = ring_size, .stack_size = KiB(16),
	});
}

/* Returns the record as an event, if it is of that type and in that file. */
static const struct pagetrail_event *event_in(const struct pagetrail_record *record, int type,
					      int file)
{
	const struct pagetrail_event *event = (const void *)record;

	return record->type == type && (int)event->file == file ? event : NULL;
}

CASE(one_read_is_one_user_stack_and_few_records)
{
	enum { NR_PAGES = 32 };
	long long nr_records = 0, nr_pages = 0, nr_stacks = 0, stack_of_first = 0;
	cpu_set_t first_cpu = {};
	struct process *target;
	int fd, file;

	need_tracepoints();
	create_file("data", pages(NR_PAGES));
	target = start_paused("read-once data");
	/* Each ring that the thread moves to is told its stack again. */
	CPU_SET(0, &first_cpu);
	must(!sched_setaffinity(target->pid, sizeof(first_cpu), &first_cpu));
	fd = trace(target, MiB(1));
	complete(target);
	file = session_find(fd, "data");

	for_each_record(record, session_records(fd)) {
		const struct pagetrail_event *add = event_in(record, PAGETRAIL_RECORD_ADD, file);

		nr_stacks += record->type == PAGETRAIL_RECORD_USER_STACK;
		if (!add)
			continue;
		if (!nr_records++)
			stack_of_first = nr_stacks;
		EXPECT_EQ(stack_of_first, nr_stacks);
		EXPECT_EQ(nr_pages, add->index);
		EXPECT_EQ(target->pid, record->pid);
		EXPECT_EQ(PAGETRAIL_CAUSE_READ, add->cause);
		EXPECT_TRUE(record->flags & PAGETRAIL_EVENT_USER_STACK);
		nr_pages += add->pages;
	}
	printf("# %lld pages in %lld records\n", nr_pages, nr_records);
	EXPECT_GT(stack_of_first, 0);
	EXPECT_EQ(NR_PAGES, nr_pages);
	/* A merged record closes after 50 ms, which an emulated kernel can outlast. */
	EXPECT_LE(nr_records, NR_PAGES / 4);
}

/* The loop changes its counters and pointers between two faults, but not its callers. */
CASE(faults_of_one_loop_share_a_user_stack)
{
	int fd, file, nr_faults = 0, nr_stacks = 0;
	struct process *target;

	create_sparse_file("data", pages(256));
	target = start_paused("touch data");
	fd = trace(target, MiB(1));
	complete(target);
	file = session_find(fd, "data");

	for_each_record(record, session_records(fd)) {
		nr_faults += !!event_in(record, PAGETRAIL_RECORD_FAULT, file);
		nr_stacks += record->type == PAGETRAIL_RECORD_USER_STACK && nr_faults && nr_faults < 256;
	}
	printf("# %d stacks for %d faults\n", nr_stacks, nr_faults);
	EXPECT_EQ(256, nr_faults);
	/* A move to another CPU takes a new one. */
	EXPECT_LT(nr_stacks, 64);
}

CASE(fault_has_its_file_offset_and_mapping)
{
	const long long index = scratch_is_fat() ? 77 : MiB(4096) / pages(1) + 77;
	int fd, file, program, nr_faults = 0, nr_mappings = 0;
	struct process *target;

	create_sparse_file("data", pages(index + 1));
	target = start_paused("touch-page %lld data", index);
	fd = trace(target, MiB(1));
	complete(target);
	file = session_find(fd, "data");
	program = session_find(fd, "workload");

	for_each_record(record, session_records(fd)) {
		const struct pagetrail_event *fault = event_in(record, PAGETRAIL_RECORD_FAULT, file);
		const struct pagetrail_mapping *mapping = (const void *)record;

		nr_mappings += record->type == PAGETRAIL_RECORD_MAPPING && (int)mapping->file == program;
		if (!fault)
			continue;
		nr_faults++;
		EXPECT_GT(nr_mappings, 0);
		EXPECT_EQ(index, fault->index);
		EXPECT_TRUE(record->flags & PAGETRAIL_EVENT_MAJOR);
		EXPECT_EQ(session_file(fd, file).fault_wait_ns, fault->wait_ns);
	}
	EXPECT_EQ(1, nr_faults);
}

CASE(each_new_mapping_of_code_is_one_record)
{
	int fd, file, nr_mappings = 0;
	struct process *target;

	need_kprobes();
	create_sparse_file("code", pages(600));
	target = start_paused("map-code 300 code");
	fd = trace(target, MiB(4));
	complete(target);
	file = session_find(fd, "code");

	for_each_record(record, session_records(fd))
		nr_mappings += record->type == PAGETRAIL_RECORD_MAPPING &&
			       (int)((const struct pagetrail_mapping *)record)->file == file;
	/* The first is also in the listing of all the process's code. */
	EXPECT_GE(nr_mappings, 300);
	EXPECT_LE(nr_mappings, 302);
}

CASE(delete_names_the_evictor_and_only_the_targets_pages)
{
	struct process *target;
	int fd, file, nr_pages = 0;

	need_tracepoints();
	need_fadvise();
	create_file("data", pages(16));
	run("workload touch-page 4 data touch-page 7 data");
	target = start_paused("touch-page 5 data touch-page 6 data pause");
	fd = trace(target, MiB(1));
	advance(target);
	make_cold("data");
	file = session_find(fd, "data");

	for_each_record(record, session_records(fd)) {
		const struct pagetrail_event *delete = event_in(record, PAGETRAIL_RECORD_DELETE, file);

		if (!delete)
			continue;
		EXPECT_EQ(getpid(), record->pid);
		EXPECT_GE(delete->index, 5);
		EXPECT_LE(delete->index + delete->pages, 7);
		nr_pages += delete->pages;
	}
	EXPECT_EQ(2, nr_pages);
}

CASE(counters_equal_events_and_losses)
{
	long long counted[PAGETRAIL_RECORD_FAULT + 1] = {}, received[PAGETRAIL_RECORD_FAULT + 1] = {};
	const struct pagetrail_record **records;
	struct pagetrail_status status;
	struct process *target;
	int fd;

	create_sparse_file("data", pages(2048));
	target = start_paused("thread touch data pause");
	fd = trace(target, 1);
	advance(target);
	make_cold("data");
	records = session_records(fd);

	for_each_record(record, records) {
		if (record->type == PAGETRAIL_RECORD_FAULT)
			received[record->type]++;
		if (record->type == PAGETRAIL_RECORD_ADD || record->type == PAGETRAIL_RECORD_DELETE)
			received[record->type] += ((const struct pagetrail_event *)record)->pages;
	}
	status = session_status(fd);
	for (unsigned int id = 0; id < status.nr_files; id++) {
		struct pagetrail_file file = session_file(fd, id);

		counted[PAGETRAIL_RECORD_ADD] += file.loaded_pages;
		counted[PAGETRAIL_RECORD_DELETE] += file.evicted_pages;
		counted[PAGETRAIL_RECORD_FAULT] += file.major_faults + file.minor_faults;
	}
	EXPECT_GT(status.lost_records, 0);
	EXPECT_GT(received[PAGETRAIL_RECORD_FAULT], 0);
	EXPECT_GE(counted[PAGETRAIL_RECORD_FAULT], 2048);
	EXPECT_EQ(counted[PAGETRAIL_RECORD_ADD], received[PAGETRAIL_RECORD_ADD] + status.lost_added_pages);
	EXPECT_EQ(counted[PAGETRAIL_RECORD_DELETE],
		  received[PAGETRAIL_RECORD_DELETE] + status.lost_deleted_pages);
	EXPECT_EQ(counted[PAGETRAIL_RECORD_FAULT], received[PAGETRAIL_RECORD_FAULT] + status.lost_faults);
}

CASE(poll_tells_of_records_and_of_the_exit)
{
	struct pollfd waiter = { .events = POLLIN };
	struct process *target;

	create_sparse_file("data", pages(1024));
	target = start_paused("touch data pause");
	waiter.fd = trace(target, 1);
	EXPECT_EQ(0, poll(&waiter, 1, 0));

	resume(target);
	ASSERT_EQ(1, poll(&waiter, 1, -1));
	EXPECT_EQ(POLLIN, waiter.revents);

	await_pause(target);
	resume(target);
	waiter.events = 0;
	ASSERT_EQ(1, poll(&waiter, 1, -1));
	EXPECT_EQ(POLLHUP, waiter.revents);
}

/* A process with much mapped takes long to exit, and is not gone before that is over. */
CASE(exit_is_recorded_before_the_target_counts_as_gone)
{
	struct pollfd device = {};
	struct process *target;
	int nr_exits = 0;

	need_tracepoints();
	need_memory(MiB(96));
	create_sparse_file("data", MiB(32));
	target = start_paused("sweep 1 data sweep 1 data sweep 1 data sweep 1 data pause exit 7");
	advance(target);
	device.fd = trace(target, MiB(1));
	resume(target);
	must(poll(&device, 1, -1) == 1);

	for_each_record(record, session_records(device.fd)) {
		if (record->type != PAGETRAIL_RECORD_EXIT)
			continue;
		nr_exits++;
		EXPECT_EQ(W_EXITCODE(7, 0), ((const struct pagetrail_event *)record)->index);
	}
	EXPECT_EQ(1, nr_exits);
}

/* Its kernel stack is freed by then, and the module must not look for the end of its read there. */
CASE(zombie_after_a_stop_is_left_alone)
{
	struct process *target;
	siginfo_t zombie;
	int fd;

	need_kprobes();
	create_sparse_file("data", MiB(65536));
	target = start_paused("read data");
	fd = trace(target, MiB(1));
	resume(target);
	await(session_find(fd, "data") >= 0);
	must(!ioctl(fd, PAGETRAIL_IOC_STOP));
	must(!kill(target->pid, SIGKILL));
	must(!waitid(P_PID, target->pid, &zombie, WEXITED | WNOWAIT));
	for (int i = 0; i < 10; i++) {
		usleep(20000);
		EXPECT_GT(session_status(fd).nr_files, 1);
	}
}

CASE(senseless_tail_means_a_full_ring)
{
	struct pagetrail_file file;
	struct process *target;
	int fd;

	create_sparse_file("data", pages(32));
	target = start_paused("touch data");
	fd = trace(target, MiB(1));
	for (unsigned int cpu = 0; cpu < device_info().nr_rings; cpu++) {
		struct pagetrail_ring *ring = ring_map(fd, cpu);

		ring->tail = ring->head + 12345;
		ring->head = 0xdeadbeef;
	}
	complete(target);

	file = session_counters(fd, "data");
	EXPECT_EQ(32, file.major_faults + file.minor_faults);
	EXPECT_GE(session_status(fd).lost_faults, 32);
}

TEST_HARNESS_MAIN
