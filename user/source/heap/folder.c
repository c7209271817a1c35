// SPDX-License-Identifier: GPL-2.0
#include "source/heap/folder.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "source/heap/libraries.h"
#include "system/restorer.h"
#include "system/threads.h"

#define MAX_PARENT_LENGTH	128
#define LISTENER_STACK_SIZE	(256U << 10)

static struct restorer remover;

/* The first three are in memory.  Android has only /dev and the last. */
static char *create_outer_folder(void)
{
	const char *parents[] = { "/dev/shm", "/run", "/dev", getenv("TMPDIR"), "/tmp", "/data/local/tmp" };
	struct statvfs filesystem;

	for (size_t i = 0; i < ARRAY_SIZE(parents); i++) {
		const char *parent = parents[i];
		char *path;

		/* Spaces and colons divide LD_PRELOAD. */
		if (!parent || *parent != '/' || strpbrk(parent, " :") || strlen(parent) > MAX_PARENT_LENGTH ||
		    statvfs(parent, &filesystem) || filesystem.f_flag & ST_NOEXEC)
			continue;
		path = xasprintf("%s/pagetrail-XXXXXX", parent);
		if (mkdtemp(path))
			return path;
		free(path);
	}
	return NULL;
}

bool heap_file_is_locked(int fd)
{
	return flock(fd, LOCK_EX | LOCK_NB) ? errno == EWOULDBLOCK : flock(fd, LOCK_UN);
}

static void remove_folder(const void *context)
{
	AUTO_FREE char *path = xstrdup(context);
	DIR *entries = opendir(path);
	int fd = entries ? openat(dirfd(entries), HEAP_SESSION_NAME, O_WRONLY | O_NOFOLLOW) : -1;
	bool in_use = fd >= 0 && heap_file_is_locked(fd);

	chmod(path, 0711);
	if (fd >= 0)
		write_all(fd, &(struct heap_session){ .ended = true }, sizeof(u32));
	for (struct dirent *entry; entries && (entry = readdir(entries));)
		if (!in_use || strstr(entry->d_name, HEAP_LIBRARY_PREFIX) != entry->d_name)
			unlinkat(dirfd(entries), entry->d_name, 0);
	rmdir(path);
	rmdir(dirname(path));
}

static void remove_at_exit(void)
{
	restorer_run(&remover);
}

static int create_file(const struct heap_folder *folder, const char *name, struct bytes contents)
{
	int fd = openat(dirfd(folder->entries), name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0 && !write_all(fd, contents.data, contents.size) && !fchmod(fd, 0644))
		return fd;
	print_failure("cannot write %s/%s: %s: %s", folder->path, name, strerror(errno),
		      write_error_remedy(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

int heap_folder_add(const struct heap_folder *folder, const char *name, struct bytes contents)
{
	int fd = create_file(folder, name, contents);

	return fd < 0 ? -1 : close(fd);
}

static int add_library(const struct heap_folder *folder, unsigned int bits)
{
	AUTO_FREE char *name = xasprintf(HEAP_LIBRARY_PREFIX "%u.so", bits);
	struct bytes library = heap_library(bits);
	CLEANUP(buffer_free) struct buffer copy = {};
	Elf32_Ehdr *header;

	if (!library.size)
		return 0;
	buffer_append(&copy, library.data, library.size);
	/* It passes no floating-point values, but glibc refuses a file marked for the other ABI. */
	header = (Elf32_Ehdr *)copy.data;
	if (header->e_machine == EM_ARM)
		header->e_flags &= ~(EF_ARM_ABI_FLOAT_HARD | EF_ARM_ABI_FLOAT_SOFT);
	return heap_folder_add(folder, name, (struct bytes){ copy.data, copy.size });
}

static int add_session(struct heap_folder *folder, const struct heap_session *settings)
{
	void *session;

	folder->session_fd = create_file(folder, HEAP_SESSION_NAME,
					 (struct bytes){ (const u8 *)settings, sizeof(*settings) });
	if (folder->session_fd < 0)
		return -1;
	session = mmap(NULL, sizeof(*settings), PROT_READ | PROT_WRITE, MAP_SHARED, folder->session_fd, 0);
	if (session == MAP_FAILED)
		return fail("cannot map a file in %s: %s: mount a tmpfs on /dev/shm", folder->path,
			    strerror(errno));
	folder->session = session;
	return 0;
}

int heap_folder_create(struct heap_folder *folder, const struct heap_session *settings)
{
	AUTO_FREE char *outer = create_outer_folder();

	*folder = (struct heap_folder){ .session_fd = -1, .wake_fd = -1 };
	if (!outer)
		return fail("--heap has nowhere to put its library: set TMPDIR to a writable folder that is not mounted noexec");
	folder->path = xasprintf("%s/XXXXXX", outer);
	if (!mkdtemp(folder->path) || restorer_start(&remover, remove_folder, folder->path) ||
	    !(folder->entries = opendir(folder->path))) {
		print_failure("cannot prepare %s: %s: free some memory or processes", outer, strerror(errno));
		remove_folder(folder->path);
		return -1;
	}
	atexit(remove_at_exit);
	if (add_library(folder, 32) || add_library(folder, 64) || add_session(folder, settings))
		return -1;
	chmod(folder->path, S_ISVTX | 0733);
	chmod(outer, 0711);
	return 0;
}

static void *listen_for_processes(void *argument)
{
	const struct heap_folder *folder = argument;

	/* With no futexes in the kernel, the regular drains have to do. */
	while (!syscall(SYS_futex, &folder->session->ended, FUTEX_WAIT, 0, NULL) || errno == EINTR)
		eventfd_write(folder->wake_fd, 1);
	return NULL;
}

int heap_folder_listen(struct heap_folder *folder)
{
	folder->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (folder->wake_fd < 0)
		return fail("cannot wait for the target's allocations: %s: the kernel needs CONFIG_EVENTFD",
			    strerror(errno));
	errno = thread_start(&folder->listener, LISTENER_STACK_SIZE, listen_for_processes, folder);
	folder->listening = !errno;
	return folder->listening ? 0 :
	       fail("cannot start a thread: %s: free some memory or processes", strerror(errno));
}

/* Whoever made the entry may mean harm: we are going to write to the file. */
static int open_ring(int folder, const char *name)
{
	struct stat before, status;
	int fd;

	if (fstatat(folder, name, &before, AT_SYMLINK_NOFOLLOW) || before.st_mode != (S_IFREG | HEAP_RING_MODE))
		return -1;
	fd = openat(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (unlinkat(folder, name, 0) || fd < 0 || fstat(fd, &status) || status.st_mode != before.st_mode ||
	    status.st_nlink || status.st_size) {
		if (fd >= 0)
			close(fd);
		return -1;
	}
	return fd;
}

int heap_folder_next_ring(struct heap_folder *folder, u32 *pid)
{
	for (struct dirent *entry; (entry = readdir(folder->entries));) {
		const char *name = entry->d_name;
		int fd = strstr(name, HEAP_RING_PREFIX) == name ? open_ring(dirfd(folder->entries), name) : -1;

		if (fd >= 0) {
			*pid = strtoul(name + strlen(HEAP_RING_PREFIX), NULL, 16);
			return fd;
		}
	}
	rewinddir(folder->entries);
	return -1;
}

void heap_folder_end_session(struct heap_folder *folder)
{
	if (!folder->session)
		return;
	__atomic_store_n(&folder->session->ended, true, __ATOMIC_SEQ_CST);
	syscall(SYS_futex, &folder->session->ended, FUTEX_WAKE, INT32_MAX);
}

void heap_folder_close(struct heap_folder *folder)
{
	if (!folder->path)
		return;
	heap_folder_end_session(folder);
	if (folder->listening)
		pthread_join(folder->listener, NULL);
	if (folder->session)
		munmap(folder->session, sizeof(*folder->session));
	if (folder->entries)
		closedir(folder->entries);
	close(folder->wake_fd);
	close(folder->session_fd);
	free(folder->path);
}
