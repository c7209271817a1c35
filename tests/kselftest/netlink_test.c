// SPDX-License-Identifier: GPL-2.0
/* The netlink family, as uapi/pagetrail_netlink.h promises it. */
#include <linux/capability.h>
#include <linux/netlink.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "lib/listener.h"
#include "suite.h"

#define ROOMY	((int)MiB(4))
#define CRAMPED	1

#define ADD	PAGETRAIL_RECORD_ADD
#define DELETE	PAGETRAIL_RECORD_DELETE
#define FAULT	PAGETRAIL_RECORD_FAULT

/* With the least of rings, whose overflow the stream must not feel. */
static int trace(const struct process *target)
{
	return session_start((struct pagetrail_start){
		.pid = target->pid, .ring_size = 1, .stack_size = 1,
	});
}

static void stop(int fd)
{
	must(!ioctl(fd, PAGETRAIL_IOC_STOP));
}

/* Requires that what the listener got and missed is what the session's counters have. */
static void check_against_counters(const struct listener *listener, int fd)
{
	const struct pagetrail_tally *got = &listener->received, *missed = &listener->missed;
	long long loaded = 0, evicted = 0, faults = 0;

	for (unsigned int id = session_status(fd).nr_files; id--;) {
		struct pagetrail_file file = session_file(fd, id);

		loaded += file.loaded_pages;
		evicted += file.evicted_pages;
		faults += file.major_faults + file.minor_faults;
	}
	EXPECT_EQ(pages(loaded), got->added_bytes + missed->added_bytes);
	EXPECT_EQ(pages(evicted), got->deleted_bytes + missed->deleted_bytes);
	EXPECT_EQ(pages(faults), got->faulted_bytes + missed->faulted_bytes);
}

static long long if_traced(long long bytes)
{
	return has_tracepoints() ? bytes : 0;
}

CASE(bytes_equal_the_counters)
{
	struct listener *before = subscribe(ROOMY), *during;
	struct process *target;
	int fd;

	create_file("mapped", pages(64));
	create_file("read", MiB(2));
	target = start_paused("child touch mapped end thread read read remove read pause");
	fd = trace(target);
	during = subscribe(ROOMY);
	advance(target);
	stop(fd);

	for (struct listener **each = (struct listener *[]){ before, during, NULL }; *each; each++) {
		hear_all(*each);
		EXPECT_EQ(PAGETRAIL_END_STOPPED, (*each)->reason);
		EXPECT_EQ(target->pid, (*each)->target_pid);
		EXPECT_EQ(0, (*each)->missed.events);
		EXPECT_EQ(pages(64), heard_bytes(*each, FAULT, "mapped"));
		EXPECT_EQ(if_traced(pages(64)), heard_bytes(*each, ADD, "mapped"));
		EXPECT_EQ(if_traced(MiB(2)), heard_bytes(*each, ADD, "read"));
		EXPECT_EQ(if_traced(MiB(2)), heard_bytes(*each, DELETE, "read"));
		check_against_counters(*each, fd);
	}
}

CASE(event_has_its_file_offset_task_and_time)
{
	const long long index = scratch_is_fat() ? 77 : MiB(4096) / pages(1) + 77;
	struct listener *listener = subscribe(ROOMY);
	long long start_ms, nr_faults = 0;
	struct process *target;
	struct stat status;

	create_sparse_file("data", pages(index + 1));
	must(!stat("data", &status));
	target = start_paused("touch-page %lld data", index);
	trace(target);
	start_ms = now_ms();
	complete(target);
	hear_all(listener);
	EXPECT_EQ(PAGETRAIL_END_EXITED, listener->reason);

	for (const struct heard_event *heard = listener->events;
	     heard < listener->events + listener->nr_events; heard++) {
		if (heard->event.type != FAULT || strcmp(basename(heard->path), "data") != 0)
			continue;
		nr_faults++;
		EXPECT_CONTAINS(absolute("data"), heard->path);
		EXPECT_EQ(status.st_ino, heard->file.inode);
		EXPECT_EQ(pages(index), heard->event.offset);
		EXPECT_EQ(target->pid, heard->event.pid);
		EXPECT_EQ(target->pid, heard->event.tid);
		EXPECT_EQ(PAGETRAIL_EVENT_MAJOR, heard->event.flags);
		EXPECT_LE(start_ms, heard->event.time_ns / 1000000);
		EXPECT_GE(now_ms(), heard->event.time_ns / 1000000);
	}
	EXPECT_EQ(1, nr_faults);
}

/* Replayed in the order heard, no page may be added twice or deleted when it is absent. */
CASE(adds_and_deletes_on_several_cpus_stay_in_order)
{
	enum { NR_PAGES = 32 };
	struct listener *listener = subscribe(ROOMY);
	bool cached[NR_PAGES + 1] = {};
	struct process *target;
	int fd;

	need_tracepoints();
	need_fadvise();
	create_file("data", pages(NR_PAGES));
	target = start_paused("stress data");
	fd = trace(target);
	resume(target);
	while (heard_bytes(listener, DELETE, "data") < pages(8 * NR_PAGES)) {
		evict("data", 0, pages(NR_PAGES));
		hear(listener, 5);
	}
	stop(fd);
	hear_all(listener);
	ASSERT_EQ(0, listener->missed.events);

	for (const struct heard_event *heard = listener->events;
	     heard < listener->events + listener->nr_events; heard++) {
		const struct pagetrail_live_event *event = &heard->event;

		if (event->type == FAULT || strcmp(basename(heard->path), "data") != 0)
			continue;
		ASSERT_LE(event->offset + event->bytes, pages(NR_PAGES + 1));
		for (__u64 at = event->offset; at < event->offset + event->bytes; at += pages(1)) {
			ASSERT_EQ(event->type == DELETE, cached[at / pages(1)]);
			cached[at / pages(1)] = event->type == ADD;
		}
	}
}

CASE(stalled_listener_is_told_what_it_missed)
{
	struct listener *stalled = subscribe(CRAMPED), *brisk = subscribe(ROOMY);
	struct pagetrail_tally before = emitted_so_far(), after;
	struct process *target;
	int fd;

	create_file("data", pages(512));
	target = start_paused("touch data remove data pause");
	fd = trace(target);
	advance(target);
	stop(fd);
	after = emitted_so_far();

	/* Both it and the target have finished while the other has read nothing. */
	hear_all(brisk);
	EXPECT_EQ(0, brisk->missed.events);
	EXPECT_EQ(pages(512), heard_bytes(brisk, FAULT, "data"));

	hear_all(stalled);
	printf("# received %llu + missed %llu = emitted %llu\n", stalled->received.events,
	       stalled->missed.events, after.events - before.events);
	EXPECT_GT(stalled->missed.events, 0);
	EXPECT_EQ(after.events - before.events, stalled->received.events + stalled->missed.events);
	EXPECT_EQ(brisk->nr_events, stalled->emitted.events);
	EXPECT_EQ(after.added_bytes - before.added_bytes, stalled->emitted.added_bytes);
	check_against_counters(stalled, fd);
}

CASE(listener_that_reads_again_gets_events_again)
{
	struct listener *listener = subscribe(CRAMPED);
	int room = ROOMY;
	struct process *target;
	int fd;

	create_file("early", pages(256));
	create_file("late", pages(8));
	target = start_paused("touch early pause touch late");
	fd = trace(target);
	advance(target);
	emitted_so_far();
	must(!setsockopt(listener->fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)));
	await(hear(listener, 100) && listener->missed.events);
	while (hear(listener, 0))
		continue;

	complete(target);
	hear_all(listener);
	EXPECT_EQ(pages(8), heard_bytes(listener, FAULT, "late"));
	check_against_counters(listener, fd);
}

/* It is killed after ten seconds of that, before RCU would report a stall. */
static void hog_first_cpu(void)
{
	const struct rlimit limit = { 10000000, 10000000 };
	cpu_set_t first = {};

	CPU_SET(0, &first);
	must(!setrlimit(RLIMIT_RTTIME, &limit));
	must(!sched_setaffinity(0, sizeof(first), &first));
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }));
}

/* The worker is confined to the CPU that the target monopolises. */
CASE(overflow_of_the_feed_is_told_to_each_listener)
{
	enum { NR_FAULTS = 4500 };
	const char *workers = "/sys/devices/virtual/workqueue/cpumask";
	const char *throttle = "/proc/sys/kernel/sched_rt_runtime_us", *share = read_text(throttle);
	struct listener *first = subscribe(ROOMY), *second = subscribe(ROOMY);
	struct process *target;
	int fd;

	if (!exists(workers))
		skip("%s is missing", workers);
	change_setting(workers, "1");
	create_file("data", pages(1));
	make_warm("data");
	make_warm(find_program("flicker"));
	target = start_prepared(hog_first_cpu, "workload pause exec flicker %d data", NR_FAULTS);
	await_pause(target);
	fd = session_start((struct pagetrail_start){
		.pid = target->pid, .flags = PAGETRAIL_START_NO_STACKS,
	});
	write_text(throttle, "-1");
	resume(target);
	finish(target);
	write_text(throttle, share);
	hear_all(first);
	hear_all(second);

	check_against_counters(first, fd);
	EXPECT_EQ(first->missed.events, second->missed.events);
	EXPECT_EQ(first->nr_events, second->nr_events);
	if (!first->missed.events)
		skip("%s before a ring was full",
		     target->status ? "the target's time ran out" : "the worker got to run");
	EXPECT_LT(heard_bytes(first, FAULT, "data"), pages(session_counters(fd, "data").minor_faults));
}

static int await_child_named(const char *name, const struct process *parent)
{
	struct pagetrail_start start = { .flags = PAGETRAIL_START_NO_STACKS, .parent_pid = parent->pid };

	snprintf(start.name, sizeof(start.name), "%s", name);
	return session_start(start);
}

/* Each child is a candidate from its fork.  The second takes the name after @nr_faults. */
static struct listener *hear_two_candidates(int nr_faults)
{
	struct listener *listener = subscribe(ROOMY);
	const char *steps = "";
	struct process *parent;
	int fd;

	need_tracepoints();
	create_file("losers", pages(256));
	create_file("early", pages(256));
	create_file("late", pages(4));
	copy_file(find_program("workload"), "wanted");
	must(!chmod("wanted", 0755));
	for (int done = 0; done < nr_faults; done += 256)
		steps = text("%s touch early", steps);
	parent = start_paused("child touch losers end child %s exec ./wanted touch late end", steps);
	fd = await_child_named("wanted", parent);
	complete(parent);
	hear_all(listener);

	EXPECT_EQ(device_info().target_pid, listener->target_pid);
	EXPECT_EQ(0, heard_bytes(listener, FAULT, "losers") + heard_bytes(listener, ADD, "losers"));
	EXPECT_EQ(pages(256), heard_bytes(listener, ADD, "early"));
	check_against_counters(listener, fd);
	return listener;
}

CASE(only_the_winning_candidate_is_heard_and_from_its_fork)
{
	struct listener *listener = hear_two_candidates(256);

	EXPECT_EQ(pages(256), heard_bytes(listener, FAULT, "early"));
	EXPECT_EQ(pages(4), heard_bytes(listener, FAULT, "late"));
	EXPECT_EQ(0, listener->missed.events);
}

CASE(winners_events_beyond_the_backlog_are_missed)
{
	EXPECT_GT(hear_two_candidates(8448)->missed.events, 0);
}

static void set_sys_admin(bool effective)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	must(!syscall(SYS_capget, &header, sets));
	sets[0].effective &= ~(1U << CAP_SYS_ADMIN);
	sets[0].effective |= (unsigned int)effective << CAP_SYS_ADMIN;
	must(!syscall(SYS_capset, &header, sets));
}

static void lose_sys_admin(void)
{
	set_sys_admin(false);
}

static void enter_user_namespace(void)
{
	must(!unshare(CLONE_NEWUSER));
}

/* It opens its socket and asks while events flow to a listener who may have them. */
static void check_gets_nothing(void (*demote)(void))
{
	struct listener *allowed = subscribe(ROOMY);
	struct process *target;
	pid_t outsider;
	int status;

	create_file("data", pages(16));
	target = start_paused("touch data");
	trace(target);
	outsider = fork();
	if (!outsider) {
		struct listener *listener;

		demote();
		listener = listener_open();
		must(request(listener, PAGETRAIL_CMD_SUBSCRIBE, 0) == EPERM);
		must(request(listener, PAGETRAIL_CMD_GET, 0) == EPERM);
		raise(SIGSTOP);
		_exit(hear(listener, 0) || listener->nr_events || listener->total.events);
	}
	must(waitpid(outsider, &status, WUNTRACED) == outsider);
	ASSERT_TRUE(WIFSTOPPED(status));
	complete(target);
	hear_all(allowed);
	EXPECT_EQ(pages(16), heard_bytes(allowed, FAULT, "data"));
	must(!kill(outsider, SIGCONT) && waitpid(outsider, &status, 0) == outsider);
	EXPECT_EQ(0, status);
}

CASE(unprivileged_process_gets_nothing)
{
	check_gets_nothing(become_nobody);
}

CASE(root_without_cap_sys_admin_gets_nothing)
{
	check_gets_nothing(lose_sys_admin);
}

CASE(a_socket_opened_without_cap_sys_admin_gets_nothing_whoever_writes)
{
	struct listener *listener;

	set_sys_admin(false);
	listener = listener_open();
	set_sys_admin(true);
	EXPECT_EQ(EPERM, request(listener, PAGETRAIL_CMD_SUBSCRIBE, 0));
	EXPECT_EQ(0, request(listener_open(), PAGETRAIL_CMD_SUBSCRIBE, 0));
}

CASE(root_of_a_user_namespace_gets_nothing)
{
	if (!exists("/proc/self/ns/user"))
		skip("this kernel has no user namespaces");
	check_gets_nothing(enter_user_namespace);
}

CASE(next_holder_of_a_port_gets_nothing)
{
	struct listener *gone = subscribe(ROOMY), *other = subscribe(ROOMY), next = {};
	struct sockaddr_nl address;
	socklen_t size = sizeof(address);
	struct process *target;

	must(!getsockname(gone->fd, (void *)&address, &size) && !close(gone->fd));
	next.fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	must(!bind(next.fd, (void *)&address, size));
	create_file("data", pages(4));
	target = start_paused("touch data");
	trace(target);
	complete(target);
	hear_all(other);
	EXPECT_GT(other->nr_events, 0);
	EXPECT_FALSE(hear(&next, 0));
}

CASE(bad_requests_are_refused)
{
	struct listener *listener = listener_open(), *last = NULL;

	EXPECT_EQ(ENOTCONN, request(listener, PAGETRAIL_CMD_UNSUBSCRIBE, 0));
	EXPECT_EQ(EINVAL, request(listener, PAGETRAIL_CMD_SUBSCRIBE, 4));
	EXPECT_EQ(EOPNOTSUPP, request(listener, PAGETRAIL_CMD_EVENTS, 0));
	for (int i = 0; i < PAGETRAIL_MAX_LISTENERS; i++)
		last = subscribe(ROOMY);
	EXPECT_EQ(EALREADY, request(last, PAGETRAIL_CMD_SUBSCRIBE, 0));
	EXPECT_EQ(EUSERS, request(listener, PAGETRAIL_CMD_SUBSCRIBE, 0));
	must(!close(last->fd));
	EXPECT_EQ(0, request(listener, PAGETRAIL_CMD_SUBSCRIBE, 0));
	EXPECT_EQ(0, request(listener, PAGETRAIL_CMD_GET, 0));
	EXPECT_TRUE(listener->subscribed);
}

/* The module's largest blocks of memory, which it names if the kernel has the symbols. */
static int count_allocations(void)
{
	return count_occurrences(read_text("/proc/vmallocinfo"), "[pagetrail]");
}

CASE(feed_exists_only_while_someone_listens)
{
	struct pagetrail_tally before = emitted_so_far();
	struct listener *listener;
	struct process *target;
	int without;

	create_file("data", pages(8));
	target = start_paused("touch data pause touch data pause touch data");
	trace(target);
	without = count_allocations();
	advance(target);
	EXPECT_EQ(before.events, emitted_so_far().events);

	listener = subscribe(ROOMY);
	EXPECT_EQ(without + has_kallsyms(), count_allocations());
	advance(target);
	EXPECT_EQ(0, request(listener, PAGETRAIL_CMD_UNSUBSCRIBE, 0));
	hear_all(listener);
	EXPECT_EQ(PAGETRAIL_END_UNSUBSCRIBED, listener->reason);
	EXPECT_EQ(pages(8), heard_bytes(listener, FAULT, "data"));
	await(count_allocations() == without);

	must(!close(subscribe(ROOMY)->fd));
	await(count_allocations() == without);
}

CASE(module_unloads_under_its_listeners)
{
	struct listener *listener = subscribe(ROOMY), *stalled;
	struct process *target;

	module_unload();
	hear_all(listener);
	EXPECT_EQ(PAGETRAIL_END_UNLOADED, listener->reason);

	create_file("data", pages(16));
	target = start("workload stress data");
	for (int round = 0; round < 3; round++) {
		module_reload("pid=%d", target->pid);
		stalled = subscribe(CRAMPED);
		listener = subscribe(ROOMY);
		must(!close(subscribe(ROOMY)->fd));
		await(hear(listener, 100) && listener->nr_events);
		module_unload();
		hear_all(listener);
		EXPECT_EQ(PAGETRAIL_END_STOPPED, listener->reason);
		must(!close(stalled->fd));
	}
}

TEST_HARNESS_MAIN
