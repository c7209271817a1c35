// SPDX-License-Identifier: GPL-2.0
/*
 * Random calls from several threads.  $PAGETRAIL_SEED chooses the sequences,
 * though not how they interleave.
 */
#include <linux/genetlink.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/socket.h>

#include "lib/report.h"
#include "suite.h"
#include "uapi/pagetrail_flight.h"
#include "uapi/pagetrail_netlink.h"

#define THREADS		4
#define ROOM		8192

struct abuser {
	pthread_t thread;
	unsigned int seed;
	int socket;
	__u8 *map;
	size_t map_size;
	__u8 argument[ROOM] __attribute__((aligned(8)));
	__u8 output[ROOM];
};

static int descriptors[2];
static int family;
static pid_t target_pid;
static atomic_long successes, poisoned;

static unsigned int below(struct abuser *abuser, unsigned int limit)
{
	return (unsigned int)rand_r(&abuser->seed) % limit;
}

static __u32 odd_number(struct abuser *abuser)
{
	static const __u32 numbers[] = { 0, 1, 2, 7, 8, 255, 4096, 0x7fffffff, 0x80000000, -1U };

	return numbers[below(abuser, ARRAY_SIZE(numbers))];
}

static void spoil(struct abuser *abuser, void *data, size_t size)
{
	while (size >= sizeof(__u32) && !below(abuser, 3))
		((__u32 *)data)[below(abuser, size / sizeof(__u32))] = odd_number(abuser);
}

/*
 * The debug lane fills the module's variables, and new slab objects, with these
 * bytes.  No field that the module sets can hold four in a row.
 */
static void look_for_poison(const void *data, size_t size)
{
	if (memmem(data, size, "\xfe\xfe\xfe\xfe", 4) || memmem(data, size, "\x5a\x5a\x5a\x5a", 4) ||
	    memmem(data, size, "\x6b\x6b\x6b\x6b", 4))
		atomic_fetch_add(&poisoned, 1);
}

/* Returns a command, with an argument that makes sense. */
static unsigned int choose_call(struct abuser *abuser)
{
	const __u64 output = (unsigned long)abuser->output;
	void *argument = abuser->argument;

	switch (below(abuser, 64) / 4) {
	case 0:
		*(struct pagetrail_start *)argument = (struct pagetrail_start){
			.pid = target_pid, .ring_size = 1, .stack_size = 1, .max_files = 16,
		};
		return PAGETRAIL_IOC_START;
	case 1:
		*(struct pagetrail_start *)argument = (struct pagetrail_start){
			.name = "workload", .flags = below(abuser, 16), .ring_size = 1,
			.stack_size = 1, .max_files = 16,
		};
		return PAGETRAIL_IOC_START;
	case 2:
		return (unsigned int[]){ PAGETRAIL_IOC_STOP, PAGETRAIL_IOC_END, PAGETRAIL_IOC_CLAIM,
					 PAGETRAIL_IOC_CLAIM }[below(abuser, 4)];
	case 3 ... 5:
		*(struct pagetrail_files *)argument = (struct pagetrail_files){
			.files = output, .file_size = 8 << below(abuser, 6), .count = 16,
		};
		return PAGETRAIL_IOC_FILES;
	case 6 ... 7:
		*(struct pagetrail_path *)argument = (struct pagetrail_path){
			.buffer = output, .size = ROOM, .file = below(abuser, 4),
		};
		return PAGETRAIL_IOC_PATH;
	case 8:
		*(__u64 *)argument = device_info().anchor + below(abuser, 1 << 16);
		return PAGETRAIL_IOC_SYMBOL;
	case 9:
		*(struct pagetrail_flight *)argument = (struct pagetrail_flight){
			.buffer = output, .size = ROOM,
		};
		return PAGETRAIL_IOC_FLIGHT_READ;
	case 10:
		return _IOC(below(abuser, 4), PAGETRAIL_IOC_TYPE, 0x80 + below(abuser, 16), 64);
	case 11 ... 12:
		return PAGETRAIL_IOC_INFO;
	default:
		return PAGETRAIL_IOC_STATUS;
	}
}

static void call(struct abuser *abuser, int fd)
{
	unsigned int command;

	memset(abuser->argument, 0, ROOM);
	memset(abuser->output, 0, ROOM);
	command = choose_call(abuser);
	/* An address stays whole, or the module would be asked to write over this program. */
	if (_IOC_NR(command) == _IOC_NR(PAGETRAIL_IOC_FILES))
		spoil(abuser, abuser->argument + offsetof(struct pagetrail_files, first), 4);
	else
		spoil(abuser, abuser->argument + 8, _IOC_SIZE(command) > 8 ? _IOC_SIZE(command) - 8 : 0);
	if (!below(abuser, 8))
		command = (command & ~IOCSIZE_MASK) | below(abuser, ROOM) << _IOC_SIZESHIFT;

	if (!ioctl(fd, command, below(abuser, 32) ? abuser->argument : NULL))
		atomic_fetch_add(&successes, 1);
	look_for_poison(abuser->argument, ROOM);
	look_for_poison(abuser->output, ROOM);
}

static void remap(struct abuser *abuser, int fd)
{
	struct pagetrail_info info = device_info();
	size_t size = info.page_size + info.ring_size;

	if (abuser->map)
		munmap(abuser->map, abuser->map_size);
	abuser->map_size = below(abuser, 4) ? size : (size_t)pages(1 + below(abuser, 8));
	abuser->map = mmap(NULL, abuser->map_size, PROT_READ | PROT_WRITE,
			   below(abuser, 8) ? MAP_SHARED : MAP_PRIVATE, fd,
			   (off_t)(size * below(abuser, info.nr_rings + 1)));
	if (abuser->map == MAP_FAILED)
		abuser->map = NULL;
}

static void scribble(struct abuser *abuser)
{
	struct pagetrail_ring *ring = (struct pagetrail_ring *)abuser->map;

	if (!ring)
		return;
	ring->tail = below(abuser, 2) ? ring->head : ring->head - odd_number(abuser);
	if (!below(abuser, 4))
		ring->head = odd_number(abuser);
	spoil(abuser, ring, abuser->map_size);
}

static void send_message(struct abuser *abuser)
{
	struct {
		struct nlmsghdr netlink;
		struct genlmsghdr generic;
		__u32 attributes[4];
	} message = {
		.netlink.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
		.netlink.nlmsg_type = family,
		.netlink.nlmsg_flags = NLM_F_REQUEST,
		.generic.cmd = below(abuser, PAGETRAIL_CMD_END + 2),
	};
	ssize_t size;

	if (!below(abuser, 4)) {
		message.netlink.nlmsg_len += below(abuser, sizeof(message.attributes));
		message.netlink.nlmsg_flags |= below(abuser, 1 << 12);
		spoil(abuser, message.attributes, sizeof(message.attributes));
	}
	if (!below(abuser, 16) || abuser->socket < 0) {
		close(abuser->socket);
		abuser->socket = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	}
	send(abuser->socket, &message, message.netlink.nlmsg_len, MSG_DONTWAIT);
	while ((size = recv(abuser->socket, abuser->output, ROOM, MSG_DONTWAIT)) > 0)
		look_for_poison(abuser->output, size);
}

static void *abuse(void *data)
{
	struct abuser *abuser = data;

	for (long left = sized(100, 5000); left; left--) {
		int fd = descriptors[below(abuser, ARRAY_SIZE(descriptors))];

		switch (below(abuser, 10)) {
		case 0:
			remap(abuser, fd);
			break;
		case 1 ... 2:
			scribble(abuser);
			break;
		case 3:
			poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, (int)below(abuser, 2));
			break;
		case 4 ... 5:
			if (family)
				send_message(abuser);
			break;
		default:
			call(abuser, fd);
		}
	}
	if (abuser->map)
		munmap(abuser->map, abuser->map_size);
	close(abuser->socket);
	return NULL;
}

/* Returns 0 on a kernel with no networking. */
static int find_family(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	struct {
		struct nlmsghdr netlink;
		struct genlmsghdr generic;
		struct nlattr name;
		char rest[ROOM];
	} message = {
		.netlink.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN + NLA_HDRLEN + 12),
		.netlink.nlmsg_type = GENL_ID_CTRL,
		.netlink.nlmsg_flags = NLM_F_REQUEST,
		.generic = { .cmd = CTRL_CMD_GETFAMILY },
		.name = { NLA_HDRLEN + sizeof(PAGETRAIL_GENL_NAME), CTRL_ATTR_FAMILY_NAME },
		.rest = PAGETRAIL_GENL_NAME,
	};
	struct nlattr *attribute = &message.name;

	if (fd < 0)
		return 0;
	must(send(fd, &message, message.netlink.nlmsg_len, 0) > 0);
	must(recv(fd, &message, sizeof(message), 0) > 0 && message.netlink.nlmsg_type == GENL_ID_CTRL);
	close(fd);
	while (attribute->nla_type != CTRL_ATTR_FAMILY_ID)
		attribute = (void *)attribute + NLA_ALIGN(attribute->nla_len);
	return *(__u16 *)(attribute + 1);
}

static void abuse_from_threads(void)
{
	static struct abuser abusers[THREADS];
	unsigned int seed = strtoul(getenv("PAGETRAIL_SEED") ?: "1", NULL, 10);

	family = find_family();
	for (size_t i = 0; i < ARRAY_SIZE(descriptors); i++)
		descriptors[i] = device_open();
	for (int i = 0; i < THREADS; i++) {
		abusers[i].seed = seed * THREADS + i;
		abusers[i].socket = -1;
		must(!pthread_create(&abusers[i].thread, NULL, abuse, &abusers[i]));
	}
	for (int i = 0; i < THREADS; i++)
		must(!pthread_join(abusers[i].thread, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(descriptors); i++)
		close(descriptors[i]);

	printf("# seed %u: %ld calls succeeded\n", seed, atomic_load(&successes));
	EXPECT_GT(atomic_load(&successes), 0);
	EXPECT_EQ(0, atomic_load(&poisoned));
}

CASE(abusing_ones_own_sessions_harms_no_later_one)
{
	struct process *load;

	create_sparse_file("busy", pages(16));
	load = start_paused("stress busy");
	target_pid = load->pid;
	resume(load);
	abuse_from_threads();
	EXPECT_EQ(128 + SIGKILL, kill_and_finish(load, SIGKILL)->status);

	await(device_info().state == PAGETRAIL_STATE_IDLE);
	create_sparse_file("data", pages(64));
	run("pagetrail record -- workload nest data");
	check_touched(report(""), "data", pages(64));
}

CASE(another_recorders_session_is_unharmed)
{
	struct process *target, *recorder;

	create_sparse_file("data", pages(256));
	target = start_paused("nest data pause");
	target_pid = target->pid;
	recorder = attach(target, "");
	resume(target);
	abuse_from_threads();
	await_pause(target);
	complete(target);
	succeed(recorder);
	check_touched(report(""), "data", pages(256));
	check_stacks(folded("data", ""), FROM_MAIN NEST "*");
}

CASE(records_hold_no_uninitialised_byte)
{
	struct process *target;
	int fd, count = 0;

	create_sparse_file("data", pages(16));
	target = start_paused("thread read data nest data anonymous 64 crash none");
	fd = session_start((struct pagetrail_start){ .pid = target->pid, .anon_interval = 1 });
	resume(target);
	EXPECT_EQ(128 + SIGSEGV, finish(target)->status);
	make_cold("data");

	for (const struct pagetrail_record **record = session_records(fd); *record; record++) {
		/* The rest of a user stack is the target's own memory. */
		look_for_poison(*record, (*record)->type == PAGETRAIL_RECORD_USER_STACK ?
				sizeof(struct pagetrail_user_stack) : (*record)->size);
		count++;
	}
	EXPECT_GT(count, 64);
	EXPECT_EQ(0, atomic_load(&poisoned));
}

TEST_HARNESS_MAIN
