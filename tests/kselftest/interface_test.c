// SPDX-License-Identifier: GPL-2.0
/* The device's answers to wrong and unprivileged callers.  Also built for 32 bits on arm64. */
#include <limits.h>
#include <sys/mount.h>
#include <sys/param.h>

#include "suite.h"

#define with_size(command, size) \
	_IOC(_IOC_DIR(command), _IOC_TYPE(command), _IOC_NR(command), size)

#define call(fd, command, argument) error_of(ioctl(fd, command, argument))
#define try_start(fd, ...) call(fd, PAGETRAIL_IOC_START, (&(struct pagetrail_start){ __VA_ARGS__ }))

static const unsigned int commands[] = {
	PAGETRAIL_IOC_INFO, PAGETRAIL_IOC_START, PAGETRAIL_IOC_CLAIM, PAGETRAIL_IOC_STOP,
	PAGETRAIL_IOC_END, PAGETRAIL_IOC_STATUS, PAGETRAIL_IOC_FILES, PAGETRAIL_IOC_PATH,
	PAGETRAIL_IOC_SYMBOL,
};

static uint64_t room[(_IOC_SIZEMASK + 1) / sizeof(uint64_t)];

/* Returns the descriptor of a session that has seen the file "data". */
static int start_with_a_file(void)
{
	struct process *target;
	int fd;

	create_sparse_file("data", pages(3));
	target = start_paused("touch data pause");
	fd = session_start((struct pagetrail_start){ .pid = target->pid, .max_files = 64 });
	advance(target);
	return fd;
}

static int try_map(int fd, size_t size, int flags, off_t offset)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, offset) == MAP_FAILED ? errno : 0;
}

CASE(info_describes_this_kernel)
{
	struct pagetrail_info info = device_info();

	EXPECT_EQ(PAGETRAIL_INTERFACE_VERSION, info.version);
	EXPECT_EQ(pages(1), info.page_size);
	EXPECT_GE(info.nr_rings, sysconf(_SC_NPROCESSORS_ONLN));
	EXPECT_EQ(has_tracepoints(), !!(info.features & PAGETRAIL_FEATURE_PAGE_CACHE));
	EXPECT_EQ(has_kallsyms(), !!(info.features & PAGETRAIL_FEATURE_KERNEL_NAMES));
	EXPECT_TRUE(info.features & PAGETRAIL_FEATURE_FAULTS);
	EXPECT_EQ(0, info.target_pid);
}

CASE(calls_that_need_a_session)
{
	struct pagetrail_files files = { .files = (uintptr_t)room, .file_size = 8, .count = 1 };
	struct pagetrail_path path = { .buffer = (uintptr_t)room, .size = PAGETRAIL_PATH_SIZE };
	int fd = device_open();

	EXPECT_EQ(ENXIO, call(fd, PAGETRAIL_IOC_CLAIM, NULL));
	EXPECT_EQ(ENXIO, call(fd, PAGETRAIL_IOC_STOP, NULL));
	EXPECT_EQ(ENXIO, call(fd, PAGETRAIL_IOC_END, NULL));
	EXPECT_EQ(ENXIO, call(fd, PAGETRAIL_IOC_STATUS, room));
	EXPECT_EQ(ENXIO, call(fd, PAGETRAIL_IOC_FILES, &files));
	EXPECT_EQ(ENXIO, call(fd, PAGETRAIL_IOC_PATH, &path));
	EXPECT_EQ(ENXIO, try_map(fd, pages(1), MAP_SHARED, 0));
}

CASE(start_refuses_what_is_out_of_range)
{
	struct process *zombie = start("workload");
	int fd = device_open(), own = getpid();

	EXPECT_EQ(EINVAL, try_start(fd, .pid = own, .flags = 1U << 31));
	EXPECT_EQ(EINVAL, try_start(fd, .pid = own, .reserved = 1));
	EXPECT_EQ(EINVAL, try_start(fd, .pid = own, .ring_size = PAGETRAIL_MAX_RING_SIZE + 1));
	EXPECT_EQ(EINVAL, try_start(fd, .pid = own, .ring_size = UINT_MAX));
	EXPECT_EQ(EINVAL, try_start(fd, .pid = own, .stack_size = PAGETRAIL_MAX_STACK_SIZE + 1));
	EXPECT_EQ(EINVAL, try_start(fd, .pid = own, .max_files = PAGETRAIL_MAX_FILES + 1));
	EXPECT_EQ(ESRCH, try_start(fd, .pid = 0));
	EXPECT_EQ(ESRCH, try_start(fd, .pid = -1));
	EXPECT_EQ(ESRCH, try_start(fd, .pid = INT_MAX));

	await(process_state(zombie->pid) == 'Z');
	EXPECT_EQ(ESRCH, try_start(fd, .pid = zombie->pid));
	if (exists("/proc/2") && !strcmp(read_text("/proc/2/comm"), "kthreadd\n")) {
		EXPECT_EQ(ESRCH, try_start(fd, .pid = 2));
	}
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
}

CASE(smallest_sizes_work)
{
	struct pagetrail_file other;
	struct process *target;
	int fd;

	create_sparse_file("data", pages(5));
	target = start_paused("touch data");
	fd = session_start((struct pagetrail_start){
		.pid = target->pid, .ring_size = 1, .stack_size = 1, .max_files = 1,
	});
	EXPECT_EQ(pages(1), device_info().stack_size);
	EXPECT_GE(device_info().ring_size, pages(2));
	complete(target);

	other = session_file(fd, MAX(session_find(fd, "data"), PAGETRAIL_FILE_OTHER));
	EXPECT_GE(other.major_faults + other.minor_faults, 5);
}

CASE(largest_sizes_work)
{
	need_memory(MiB(256) + (long long)device_info().nr_rings * PAGETRAIL_MAX_RING_SIZE * 2);
	if (sizeof(long) < 8)
		skip("a 32-bit kernel may lack the address space");
	session_start((struct pagetrail_start){
		.pid = getpid(), .ring_size = PAGETRAIL_MAX_RING_SIZE,
		.stack_size = PAGETRAIL_MAX_STACK_SIZE, .max_files = PAGETRAIL_MAX_FILES,
	});
	EXPECT_EQ(PAGETRAIL_MAX_RING_SIZE, device_info().ring_size);
	EXPECT_EQ(PAGETRAIL_MAX_STACK_SIZE, device_info().stack_size);
}

CASE(structures_may_be_shorter_or_longer)
{
	struct pagetrail_start start = { .pid = getpid(), .max_files = 64 };
	const size_t longer = sizeof(struct pagetrail_info) + 64;
	unsigned char *bytes = (void *)room;
	int fd = device_open();

	memset(room, 0xff, sizeof(room));
	EXPECT_EQ(0, call(fd, with_size(PAGETRAIL_IOC_INFO, 4), room));
	EXPECT_EQ(0xffffffff00000000 | PAGETRAIL_INTERFACE_VERSION, room[0]);
	EXPECT_EQ(0, call(fd, with_size(PAGETRAIL_IOC_INFO, longer), room));
	EXPECT_EQ(0, bytes[longer - 1]);
	EXPECT_EQ(0xff, bytes[longer]);

	memset(room, 0, sizeof(room));
	memcpy(room, &start, sizeof(start));
	bytes[_IOC_SIZEMASK - 1] = 1;
	EXPECT_EQ(E2BIG, call(fd, with_size(PAGETRAIL_IOC_START, _IOC_SIZEMASK), room));
	EXPECT_EQ(0, call(fd, with_size(PAGETRAIL_IOC_START, sizeof(start) + 8), room));
	EXPECT_EQ(0, call(fd, PAGETRAIL_IOC_END, NULL));

	start.reserved = 1;
	EXPECT_EQ(0, call(fd, with_size(PAGETRAIL_IOC_START, 8), &start));
}

CASE(unknown_commands_and_bad_addresses)
{
	int fd = start_with_a_file();

	EXPECT_EQ(ENOTTY, call(fd, _IO(PAGETRAIL_IOC_TYPE, 0x7f), NULL));
	EXPECT_EQ(ENOTTY, call(fd, _IO(PAGETRAIL_IOC_TYPE, 0xff), NULL));
	EXPECT_EQ(ENOTTY, call(fd, _IOR(PAGETRAIL_IOC_TYPE + 1, 0x80, struct pagetrail_info), room));
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (_IOC_SIZE(commands[i])) {
			EXPECT_EQ(EFAULT, call(fd, commands[i], NULL));
		}
	}
}

static int try_files(int fd, struct pagetrail_files *files, __u32 size, __u32 first, __u32 count)
{
	files->file_size = size;
	files->first = first;
	files->count = count;
	return call(fd, PAGETRAIL_IOC_FILES, files);
}

CASE(files_at_their_boundaries)
{
	const size_t size = sizeof(struct pagetrail_file);
	struct pagetrail_files files = { .files = (uintptr_t)room };
	int fd = start_with_a_file();
	unsigned int nr_files = session_status(fd).nr_files;

	EXPECT_EQ(0, try_files(fd, &files, size, 0, UINT_MAX));
	EXPECT_EQ(nr_files, files.count);
	EXPECT_EQ(0, try_files(fd, &files, size, UINT_MAX, UINT_MAX));
	EXPECT_EQ(0, files.count);
	EXPECT_EQ(EINVAL, try_files(fd, &files, 7, 0, 1));
	EXPECT_EQ(EINVAL, try_files(fd, &files, 4097, 0, 1));

	memset(room, 0xff, sizeof(room));
	EXPECT_EQ(0, try_files(fd, &files, 8, 0, 1));
	EXPECT_EQ(UINT64_MAX, room[1]);
	EXPECT_EQ(0, try_files(fd, &files, 4096, 0, 1));
	EXPECT_EQ(0, room[4096 / 8 - 1]);
	EXPECT_EQ(UINT64_MAX, room[4096 / 8]);

	files.reserved = 1;
	EXPECT_EQ(EINVAL, try_files(fd, &files, size, 0, 1));
	files = (struct pagetrail_files){ .files = UINT64_MAX - 7 };
	EXPECT_EQ(EFAULT, try_files(fd, &files, size, 0, 2));
}

CASE(path_at_its_boundaries)
{
	int fd = start_with_a_file();
	struct pagetrail_path path = {
		.buffer = (uintptr_t)room, .size = UINT_MAX, .file = session_find(fd, "data"),
	};

	ASSERT_EQ(0, call(fd, PAGETRAIL_IOC_PATH, &path));
	EXPECT_CONTAINS(absolute("data"), (char *)room);
	path.size = strlen((char *)room);
	EXPECT_EQ(ERANGE, call(fd, PAGETRAIL_IOC_PATH, &path));
	path.size++;
	EXPECT_EQ(0, call(fd, PAGETRAIL_IOC_PATH, &path));
	path.buffer = 0;
	EXPECT_EQ(EFAULT, call(fd, PAGETRAIL_IOC_PATH, &path));
	path.file = session_status(fd).nr_files;
	EXPECT_EQ(ENOENT, call(fd, PAGETRAIL_IOC_PATH, &path));
}

CASE(symbol_names_the_anchor_and_nothing_wild)
{
	struct pagetrail_symbol symbol = { .address = device_info().anchor + 4 };
	int fd = device_open();

	if (!has_kallsyms())
		skip("this kernel has no kallsyms");
	EXPECT_EQ(0, call(fd, PAGETRAIL_IOC_SYMBOL, &symbol));
	EXPECT_STREQ("find_get_pid", symbol.name);
	symbol = (struct pagetrail_symbol){ .address = 0 };
	EXPECT_EQ(ENOENT, call(fd, PAGETRAIL_IOC_SYMBOL, &symbol));
	symbol = (struct pagetrail_symbol){ .address = UINT64_MAX };
	EXPECT_EQ(ENOENT, call(fd, PAGETRAIL_IOC_SYMBOL, &symbol));
}

CASE(only_whole_rings_can_be_mapped)
{
	int fd = start_with_a_file();
	struct pagetrail_info info = device_info();
	off_t size = info.page_size + info.ring_size;

	EXPECT_EQ(0, try_map(fd, size, MAP_SHARED, (info.nr_rings - 1) * size));
	EXPECT_NE(0, try_map(fd, size, MAP_SHARED, info.nr_rings * size));
	EXPECT_NE(0, try_map(fd, size + pages(1), MAP_SHARED, 0));
	EXPECT_NE(0, try_map(fd, size, MAP_SHARED, pages(1)));
	EXPECT_NE(0, try_map(fd, size, MAP_PRIVATE, 0));
}

CASE(second_descriptor_only_reads_counters)
{
	int owner = start_with_a_file(), other = device_open();
	struct pagetrail_info info = device_info();
	struct pagetrail_file file = session_counters(other, "data");

	EXPECT_EQ(3, file.major_faults + file.minor_faults);
	EXPECT_EQ(getpid(), info.reader_pid);
	EXPECT_CONTAINS(read_text("/proc/self/comm"), info.reader_comm);
	EXPECT_EQ(EBUSY, try_start(other, .pid = getpid()));
	EXPECT_EQ(EBUSY, call(other, PAGETRAIL_IOC_CLAIM, NULL));
	EXPECT_EQ(EBUSY, call(other, PAGETRAIL_IOC_STOP, NULL));
	EXPECT_EQ(EBUSY, call(other, PAGETRAIL_IOC_END, NULL));
	EXPECT_NE(0, try_map(other, info.page_size + info.ring_size, MAP_SHARED, 0));

	close(other);
	EXPECT_EQ(PAGETRAIL_STATE_COUNTING, device_info().state);
	close(owner);
	EXPECT_EQ(PAGETRAIL_STATE_IDLE, device_info().state);
}

CASE(stop_freezes_the_counters)
{
	struct pagetrail_file file;
	struct process *target;
	int fd;

	create_sparse_file("data", pages(3));
	target = start_paused("touch data pause touch data");
	fd = session_start((struct pagetrail_start){ .pid = target->pid });
	advance(target);
	ASSERT_EQ(0, call(fd, PAGETRAIL_IOC_STOP, NULL));
	make_cold("data");
	complete(target);

	file = session_counters(fd, "data");
	EXPECT_EQ(PAGETRAIL_STATE_STOPPED, device_info().state);
	EXPECT_EQ(3, file.major_faults + file.minor_faults);
	EXPECT_EQ(0, file.evicted_pages);
}

static void check_gives_nothing(int fd, const struct pagetrail_info *info)
{
	memset(room, 0, sizeof(room));
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		EXPECT_EQ(EPERM, call(fd, commands[i], room));
	}
	EXPECT_EQ(EPERM, try_map(fd, info->page_size + info->ring_size, MAP_SHARED, 0));
}

/* With root as the saved user, the case can clean up afterwards. */
CASE(inherited_descriptor_is_useless_without_privilege)
{
	int fd = start_with_a_file();
	struct pagetrail_info info = device_info();

	must(!seteuid(NOBODY));
	check_gives_nothing(fd, &info);
	must(!seteuid(0));
}

CASE(node_open_to_all_is_useless_without_privilege)
{
	struct pagetrail_info info;
	struct stat status;
	int fd;

	start_with_a_file();
	info = device_info();
	must(!stat(DEVICE, &status));
	EXPECT_EQ(0, status.st_mode & S_IRWXO);
	must(!mkdir("nodes", 0755) && !mount("nodes", "nodes", "tmpfs", 0, NULL));
	must(!mknod("nodes/node", S_IFCHR, status.st_rdev) && !chmod("nodes/node", 0666));

	must(!seteuid(NOBODY));
	fd = open("nodes/node", O_RDWR);
	if (fd >= 0) {
		check_gives_nothing(fd, &info);
	} else {
		EXPECT_EQ(EPERM, errno);
	}
	must(!seteuid(0));
}

TEST_HARNESS_MAIN
