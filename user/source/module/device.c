// SPDX-License-Identifier: GPL-2.0
#include "source/module/device.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"

#define MISC_MAJOR 10

_Static_assert(TARGET_NAME_SIZE <= PAGETRAIL_NAME_SIZE, "the module takes any target's name");
_Static_assert(TARGET_MAX_PIDS <= PAGETRAIL_MAX_TARGETS, "and all its pids");

/* Returns -1 if the module is not loaded. */
static int find_minor(void)
{
	FILE *misc = fopen("/proc/misc", "re");
	int minor = -1;
	char line[128];

	if (!misc)
		return -1;
	while (minor < 0 && fgets(line, sizeof(line), misc)) {
		char *name;
		long number = strtol(line, &name, 10);

		if (!strcmp(name, " pagetrail\n"))
			minor = (int)number;
	}
	fclose(misc);
	return minor;
}

bool device_is_loaded(void)
{
	return find_minor() >= 0;
}

static int open_if_device(const char *path, dev_t number)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	if (!S_ISCHR(status.st_mode) || status.st_rdev != number) {
		errno = ENOENT;
		return -1;
	}
	return open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
}

/* With no devtmpfs, a node of our own serves for as long as it takes to open it. */
static int open_own_node(dev_t number)
{
	static const char *const folders[] = { "/dev", "/tmp", "/data/local/tmp", "." };
	int fd = -1;

	for (size_t i = 0; i < ARRAY_SIZE(folders) && fd < 0; i++) {
		AUTO_FREE char *path = xasprintf("%s/.pagetrail-%d", folders[i], getpid());

		if (mknod(path, S_IFCHR | 0600, number))
			continue;
		fd = open_if_device(path, number);
		unlink(path);
	}
	return fd;
}

static int not_root(void)
{
	return fail("%s is only for root (CAP_SYS_ADMIN): run pagetrail with sudo or su", DEVICE_PATH);
}

static int open_node(void)
{
	int minor = find_minor(), fd;

	if (minor < 0 && access("/proc/self", F_OK))
		return fail("/proc is not mounted: mount it first (mount -t proc proc /proc)");
	if (minor < 0)
		return fail("%s is missing: load the module first%s (insmod pagetrail.ko)",
			    DEVICE_PATH, geteuid() ? ", as root" : "");

	fd = open_if_device(DEVICE_PATH, makedev(MISC_MAJOR, minor));
	if (fd < 0 && (errno == EACCES || errno == EPERM || geteuid()))
		return not_root();
	if (fd < 0)
		fd = open_own_node(makedev(MISC_MAJOR, minor));
	if (fd < 0)
		return fail("cannot open %s although the module is loaded: make the node (mknod %s c %d %d)",
			    DEVICE_PATH, DEVICE_PATH, MISC_MAJOR, minor);
	return fd;
}

static int refused(const char *what)
{
	if (errno == EPERM)
		return not_root();
	if (errno == ENXIO)
		return fail("the module has no session: start one with 'insmod pagetrail.ko pid=PID' (or name=NAME) or 'pagetrail record'");
	return fail("%s: cannot %s: %s: see dmesg and 'pagetrail doctor'",
		    DEVICE_PATH, what, strerror(errno));
}

static int call(struct device *device, unsigned long request, void *argument, const char *what)
{
	return ioctl(device->fd, request, argument) ? refused(what) : 0;
}

int device_refresh(struct device *device)
{
	if (call(device, PAGETRAIL_IOC_INFO, &device->info, "ask for its version"))
		return -1;
	if (device->info.version != PAGETRAIL_INTERFACE_VERSION)
		return fail("the loaded module has interface version %u, and this tool needs %u: rmmod it, and load the pagetrail.ko that came with the tool",
			    device->info.version, PAGETRAIL_INTERFACE_VERSION);
	return 0;
}

int device_open(struct device *device)
{
	*device = (struct device){ .fd = open_node() };
	return device->fd < 0 ? -1 : device_refresh(device);
}

void device_close(struct device *device)
{
	if (device->fd >= 0)
		close(device->fd);
	device->fd = -1;
}

bool device_has_target(const struct device *device)
{
	return !*device->info.name || device->info.found != PAGETRAIL_FOUND_NOT;
}

char *device_describe_target(const struct device *device)
{
	const struct pagetrail_info *info = &device->info;

	if (device_is_wide(device))
		return *info->cgroup ? xasprintf("cgroup %s", info->cgroup) : xstrdup("the whole system");
	if (!device_has_target(device))
		return xasprintf("a process named %s", info->name);
	return *info->name ? xasprintf("%s (pid %d)", info->name, info->target_pid) :
			     xasprintf("pid %d", info->target_pid);
}

int device_check_idle(const struct device *device)
{
	const struct pagetrail_info *info = &device->info;
	AUTO_FREE char *target = device_describe_target(device);

	if (info->state == PAGETRAIL_STATE_IDLE)
		return 0;
	if (info->from_parameters && !info->reader_pid)
		return fail("%s is busy %s %s for the module's parameters: end that with 'pagetrail dump --stop'",
			    DEVICE_PATH, device_has_target(device) ? "counting" : "waiting for", target);
	return fail("%s is held by pid %d (%.*s), which %s %s: wait for it, or end it",
		    DEVICE_PATH, info->reader_pid, (int)sizeof(info->reader_comm),
		    info->reader_comm, device_has_target(device) ? "records" : "waits for", target);
}

static int busy(struct device *device)
{
	if (device_refresh(device) || device_check_idle(device))
		return -1;
	return fail("%s was busy a moment ago: try again", DEVICE_PATH);
}

static int set_wide_target(const struct device *device, struct pagetrail_start *start,
			   const struct target *target)
{
	if (!(device->info.features & PAGETRAIL_FEATURE_WIDE))
		return fail("the loaded module is too old for -a and --cgroup: rmmod it, and load the pagetrail.ko that came with the tool");
	if (snprintf(start->cgroup, sizeof(start->cgroup), "%s", target->cgroup ?: "") >= PAGETRAIL_CGROUP_SIZE)
		return fail("--cgroup: the path has more than %d bytes: give a cgroup above it",
			    PAGETRAIL_CGROUP_SIZE - 1);
	if (target->all)
		start->flags |= PAGETRAIL_START_ALL;
	return 0;
}

static void set_target(struct pagetrail_start *start, const struct target *target)
{
	start->pid = target->command ? target->child.pid : target->pids[0];
	for (size_t i = 1; i < target->nr_pids; i++)
		start->other_pids[i - 1] = target->pids[i];
	start->parent_pid = target->parent_pid;
	snprintf(start->name, sizeof(start->name), "%s", target->name ?: "");
	snprintf(start->parent_name, sizeof(start->parent_name), "%s", target->parent_name ?: "");
	if (target->command)
		start->flags |= PAGETRAIL_START_ON_EXEC;
	if (target->no_children)
		start->flags |= PAGETRAIL_START_NO_CHILDREN;
	if (target->not_running)
		start->flags |= PAGETRAIL_START_NOT_RUNNING | PAGETRAIL_START_NEW_CHILDREN;
}

int device_start(struct device *device, const struct target *target, struct pagetrail_start start)
{
	if (!target_is_wide(target))
		set_target(&start, target);
	else if (set_wide_target(device, &start, target))
		return -1;
	if (!ioctl(device->fd, PAGETRAIL_IOC_START, &start))
		return device_refresh(device);
	switch (errno) {
	case EBUSY:
		return busy(device);
	case ESRCH:
		if (*start.parent_name)
			return fail("the parent %s: no such process: find its name with ps",
				    start.parent_name);
		return fail("pid %d: no such process, or it has exited or is the kernel's: find the pid with ps or pidof",
			    target_missing_pid(target) ?: start.pid ?: start.parent_pid);
	case ENOMEM:
		return fail("the kernel has too little memory for the buffers: lower --buffer-size or --max-files");
	default:
		return refused("start a session");
	}
}

int device_claim(struct device *device)
{
	if (!ioctl(device->fd, PAGETRAIL_IOC_CLAIM))
		return device_refresh(device);
	return errno == EBUSY ? busy(device) : refused("take its events");
}

int device_note_cached(struct device *device)
{
	if (!(device->info.features & PAGETRAIL_FEATURE_INITIAL))
		return 0;
	return call(device, PAGETRAIL_IOC_NOTE_CACHED, NULL, "look at what is cached") ?:
	       device_refresh(device);
}

int device_release(struct device *device)
{
	return call(device, PAGETRAIL_IOC_RELEASE, NULL, "reuse the rows of gone files");
}

bool device_has_released(const struct device *device, const struct pagetrail_info *earlier)
{
	return device->info.nr_releases != earlier->nr_releases || earlier->nr_releases % 2;
}

int device_stop(struct device *device)
{
	return call(device, PAGETRAIL_IOC_STOP, NULL, "stop the session");
}

int device_end(struct device *device)
{
	return call(device, PAGETRAIL_IOC_END, NULL, "end the session");
}

int device_status(struct device *device, struct pagetrail_status *status)
{
	return call(device, PAGETRAIL_IOC_STATUS, status, "read the totals");
}

int device_files(struct device *device, u32 first, u32 count, struct pagetrail_file_details *files)
{
	struct pagetrail_files request = {
		.files = (uintptr_t)files,
		.file_size = sizeof(*files),
		.first = first,
		.count = count,
	};

	if (call(device, PAGETRAIL_IOC_FILES, &request, "read the counters"))
		return -1;
	if (request.count != count)
		return fail("the session ended while its counters were being read: try again");
	return 0;
}

int device_path(struct device *device, u32 file, char path[PAGETRAIL_PATH_SIZE])
{
	struct pagetrail_path request = {
		.buffer = (uintptr_t)path,
		.size = PAGETRAIL_PATH_SIZE,
		.file = file,
	};

	path[0] = '\0';
	return call(device, PAGETRAIL_IOC_PATH, &request, "read a path");
}

bool device_symbol(struct device *device, struct pagetrail_symbol *symbol)
{
	return !ioctl(device->fd, PAGETRAIL_IOC_SYMBOL, symbol);
}
