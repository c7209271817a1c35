// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/handles.h"

#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "symbolize/host.h"

#define PROC		"/proc/"
#define OWN_FILES	PROC "self/fd/"
/* One part in this many of all descriptors.  The sources and finishing need the rest. */
#define SHARE		4

bool handles_init(struct handles *handles)
{
	struct rlimit limit = {};

	host_allow_many_files();
	getrlimit(RLIMIT_NOFILE, &limit);
	*handles = (struct handles){
		.proc = open(PROC, O_PATH | O_CLOEXEC),
		.our_namespace = open(PROC "self/ns/mnt", O_RDONLY | O_CLOEXEC),
		.limit = limit.rlim_cur / SHARE,
	};
	return handles->proc >= 0 && handles->our_namespace >= 0 && !geteuid();
}

/* Only a thread that has a root and a working directory of its own may change its namespace. */
bool handles_attach_thread(void)
{
	return !unshare(CLONE_FS);
}

void handles_deinit(struct handles *handles)
{
	vector_for_each(handle, &handles->open)
		if (handle->fd >= 0)
			close(handle->fd);
	vector_free(&handles->open);
	index_free(&handles->paths);
	close(handles->our_namespace);
	close(handles->proc);
}

bool handles_enter(struct handles *handles, int process)
{
	struct stat ours, theirs;
	int namespace;

	if (fstat(handles->our_namespace, &ours) || fstatat(process, "ns/mnt", &theirs, 0))
		return false;
	if (ours.st_ino == theirs.st_ino)
		return true;
	namespace = openat(process, "ns/mnt", O_RDONLY | O_CLOEXEC);
	if (namespace < 0)
		return false;
	handles->away = !setns(namespace, CLONE_NEWNS);
	close(namespace);
	return handles->away;
}

/* setns() leads to the namespace's root, and we may run in a chroot below it. */
void handles_leave(struct handles *handles)
{
	if (handles->away && !setns(handles->our_namespace, CLONE_NEWNS) && !fchdir(handles->proc))
		handles->away = chroot("self/root");
}

static const char *path_of(struct handles *handles, int fd)
{
	AUTO_FREE char *path = xasprintf(OWN_FILES "%d", fd);

	return index_intern(&handles->paths, path);
}

const char *handle_adopt(struct handles *handles, int fd)
{
	struct handle *slot = NULL;
	struct stat status;

	if (fd < 0)
		return NULL;
	vector_for_each(handle, &handles->open)
		if (handle->fd < 0)
			slot = handle;
	if (fstat(fd, &status) || (!slot && handles->open.count >= handles->limit)) {
		close(fd);
		return NULL;
	}
	*(slot ?: vector_push(&handles->open)) =
		(struct handle){ fd, S_ISDIR(status.st_mode), status.st_dev, status.st_ino };
	return path_of(handles, fd);
}

const char *handle_bind(struct handles *handles, int from, const char *path)
{
	struct stat status;

	if (fstatat(from, path, &status, AT_EMPTY_PATH))
		return NULL;
	vector_for_each(handle, &handles->open)
		if (handle->fd >= 0 && handle->is_folder && handle->device == status.st_dev &&
		    handle->inode == status.st_ino)
			return path_of(handles, handle->fd);
	return handle_adopt(handles, (int)syscall(SYS_open_tree, from, path,
						  OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH));
}

int handle_fd(const char *handle)
{
	return (int)strtol(handle + strlen(OWN_FILES), NULL, 10);
}

int handle_open(const struct handles *handles, const char *handle)
{
	return openat(handles->proc, handle + strlen(PROC),
		      O_RDONLY | O_NONBLOCK | O_NOATIME | O_CLOEXEC);
}

static struct handle *find(const struct handles *handles, const char *path)
{
	int fd = path ? handle_fd(path) : -1;

	vector_for_each(handle, &handles->open)
		if (fd >= 0 && handle->fd == fd)
			return handle;
	return NULL;
}

bool handle_is_on(const struct handles *handles, const char *path, dev_t device)
{
	const struct handle *handle = find(handles, path);

	return handle && handle->device == device;
}

static void release(struct handle *handle)
{
	close(handle->fd);
	handle->fd = -1;
}

void handle_close(struct handles *handles, const char *handle)
{
	struct handle *found = find(handles, handle);

	if (found)
		release(found);
}

void handles_close_device(struct handles *handles, dev_t device)
{
	vector_for_each(handle, &handles->open)
		if (handle->fd >= 0 && handle->device == device)
			release(handle);
}
