/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Descriptors of other processes' files and folders.  An ordinary one would make
 * umount fail, so each of these is on a bind mount of our own that is attached nowhere.
 */
#ifndef SYMBOLIZE_LIVE_HANDLES_H
#define SYMBOLIZE_LIVE_HANDLES_H

#include <sys/stat.h>

#include "base/index.h"

struct handle {
	int fd;			/* or -1 if it is free */
	bool is_folder;
	dev_t device;
	ino_t inode;
};

/* They serve the one thread that has called handles_attach_thread(). */
struct handles {
	int proc;
	int our_namespace;
	bool away;		/* the thread is in another mount namespace */
	size_t limit;
	VECTOR(struct handle) open;
	struct index paths;
};

/* Returns false if this process lacks the privileges.  Deinit in either case. */
bool handles_init(struct handles *handles);
bool handles_attach_thread(void);
void handles_deinit(struct handles *handles);

/* Only mounts of the thread's own namespace can be bound.  @process is its folder in /proc. */
bool handles_enter(struct handles *handles, int process);
void handles_leave(struct handles *handles);

/* A handle is a path in /proc/self/fd, valid until it is closed.  These return NULL on failure. */

/* As for openat(), but an empty @path is @from itself.  A folder is opened only once. */
const char *handle_bind(struct handles *handles, int from, const char *path);
/* Takes over a descriptor, or -1.  One that can keep a mount busy must be closed at once. */
const char *handle_adopt(struct handles *handles, int fd);

int handle_fd(const char *handle);
/* Opens its file for reading, also while the thread is away. */
int handle_open(const struct handles *handles, const char *handle);
bool handle_is_on(const struct handles *handles, const char *handle, dev_t device);
void handle_close(struct handles *handles, const char *handle);
void handles_close_device(struct handles *handles, dev_t device);

#endif
