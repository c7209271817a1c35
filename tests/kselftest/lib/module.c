// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/module.h"

static bool is_loaded(void)
{
	return exists("/sys/module/pagetrail/initstate");
}

static const char *need_module_file(void)
{
	const char *path = getenv("PAGETRAIL_MODULE");

	if (!path)
		skip("PAGETRAIL_MODULE does not name pagetrail.ko");
	return path;
}

int module_try_load(const char *parameters)
{
	int fd = open(need_module_file(), O_RDONLY | O_CLOEXEC);
	int error;

	must(fd >= 0);
	error = error_of(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	if (!error)
		await(exists(DEVICE));
	return error;
}

int module_try_unload(void)
{
	need_module_file();
	return error_of(syscall(SYS_delete_module, "pagetrail", O_NONBLOCK));
}

/* The last reference of a process that has exited may take a moment to go. */
void module_unload(void)
{
	await(!is_loaded() || !module_try_unload());
}

void module_reload(const char *format, ...)
{
	const char *parameters = text_of_arguments(format);
	int error;

	module_unload();
	error = module_try_load(parameters);
	if (error)
		fail("insmod pagetrail.ko %s: %s", parameters, strerror(error));
}

void module_reset(void)
{
	if (!is_loaded() || device_info().state != PAGETRAIL_STATE_IDLE)
		module_reload("%s", "");
}

void module_end_session(void)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return;
	if (!ioctl(fd, PAGETRAIL_IOC_CLAIM))
		ioctl(fd, PAGETRAIL_IOC_END);
	close(fd);
}

int device_open(void)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	must(fd >= 0);
	return fd;
}

struct pagetrail_info device_info(void)
{
	struct pagetrail_info info = {};
	int fd = device_open();

	must(!ioctl(fd, PAGETRAIL_IOC_INFO, &info));
	close(fd);
	return info;
}

static bool is_alive(struct process *recorder)
{
	if (process_state(recorder->pid) == 'Z')
		fail("'%s' ended at once: %s", recorder->command, finish(recorder)->errors);
	return true;
}

struct process *attach(const struct process *target, const char *options)
{
	struct process *recorder = start("pagetrail record %s -p %d", options, target->pid);

	await(is_alive(recorder) && device_info().state == PAGETRAIL_STATE_COUNTING);
	return recorder;
}

struct process *start_recording(const char *format, ...)
{
	struct process *recorder = start("pagetrail record %s", text_of_arguments(format));

	await(is_alive(recorder) && strstr(read_descriptor(recorder->errors_fd), "pagetrail: recording "));
	return recorder;
}

int session_start(struct pagetrail_start start)
{
	int fd = device_open();

	must(!ioctl(fd, PAGETRAIL_IOC_START, &start));
	return fd;
}

struct pagetrail_status session_status(int fd)
{
	struct pagetrail_status status = {};

	must(!ioctl(fd, PAGETRAIL_IOC_STATUS, &status));
	return status;
}

struct pagetrail_file session_file(int fd, unsigned int id)
{
	struct pagetrail_file file = {};
	struct pagetrail_files request = {
		.files = (unsigned long)&file, .file_size = sizeof(file), .first = id, .count = 1,
	};

	must(!ioctl(fd, PAGETRAIL_IOC_FILES, &request) && request.count == 1);
	return file;
}

int session_find(int fd, const char *name)
{
	char path[PAGETRAIL_PATH_SIZE] = "";
	struct pagetrail_path request = { .buffer = (unsigned long)path, .size = sizeof(path) };

	for (request.file = session_status(fd).nr_files; request.file--;) {
		must(!ioctl(fd, PAGETRAIL_IOC_PATH, &request));
		if (!strcmp(basename(path), name))
			return (int)request.file;
	}
	return -1;
}

struct pagetrail_file session_counters(int fd, const char *name)
{
	int id = session_find(fd, name);

	if (id < 0)
		fail("the module has no counters for %s", name);
	return session_file(fd, id);
}

struct pagetrail_ring *ring_map(int fd, unsigned int cpu)
{
	struct pagetrail_info info = device_info();
	size_t size = info.page_size + info.ring_size;
	void *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)(cpu * size));

	must(ring != MAP_FAILED);
	return ring;
}

void ring_unmap(struct pagetrail_ring *ring, const struct pagetrail_info *info)
{
	must(!munmap(ring, info->page_size + info->ring_size));
}

/* Lists a ring's unread records at @out, and returns where the next ring's go. */
static const struct pagetrail_record **list_records(const struct pagetrail_ring *ring,
						    const struct pagetrail_info *info,
						    const struct pagetrail_record **out)
{
	const char *data = (const char *)ring + info->page_size;
	unsigned long long time_ns = info->start_ns;

	if (ring->head - ring->tail > info->ring_size)
		fail("a ring holds more than its size");
	for (__u32 position = ring->tail; position != ring->head;) {
		__u32 offset = position % info->ring_size;
		const struct pagetrail_record *record = (const void *)(data + offset);

		if (!record->size || record->size % 8 || record->size > info->ring_size - offset ||
		    record->size > ring->head - position)
			fail("the record at %u has a size of %u", position, record->size);
		position += record->size;
		if (record->type == PAGETRAIL_RECORD_PADDING)
			continue;
		if (record->time_ns < time_ns)
			fail("time falls at %u", position);
		time_ns = record->time_ns;
		*out++ = record;
	}
	return out;
}

static int compare_times(const void *left, const void *right)
{
	const struct pagetrail_record *a = *(const struct pagetrail_record *const *)left;
	const struct pagetrail_record *b = *(const struct pagetrail_record *const *)right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (a > b) - (a < b);
}

const struct pagetrail_record **session_records(int fd)
{
	struct pagetrail_info info = device_info();
	size_t room = info.nr_rings * (info.ring_size / sizeof(struct pagetrail_record)) + 1;
	const struct pagetrail_record **records = calloc(room, sizeof(void *)), **end = records;

	must(records && !ioctl(fd, PAGETRAIL_IOC_STOP));
	for (unsigned int cpu = 0; cpu < info.nr_rings; cpu++)
		end = list_records(ring_map(fd, cpu), &info, end);
	qsort(records, end - records, sizeof(void *), compare_times);
	return records;
}
