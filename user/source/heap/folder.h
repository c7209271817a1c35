/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The folder where the target's processes find the libraries and the session, and
 * create their rings.  Any user may enter it who knows its name, since a process
 * can change its user, but nobody can list it or its parent.
 */
#ifndef SOURCE_HEAP_FOLDER_H
#define SOURCE_HEAP_FOLDER_H

#include <dirent.h>
#include <pthread.h>

#include "source/heap/preload/shared.h"

struct heap_folder {
	char *path;
	DIR *entries;
	int session_fd;
	struct heap_session *session;
	int wake_fd;		/* an eventfd, for when a process wants a drain */
	pthread_t listener;
	bool listening;
};

/*
 * It is removed when we exit, even by SIGKILL: finishing needs the libraries.  They
 * stay if a process still uses them, as the programs that it starts will too.
 */
int heap_folder_create(struct heap_folder *folder, const struct heap_session *settings);
/* Adds a file that anyone may read. */
int heap_folder_add(const struct heap_folder *folder, const char *name, struct bytes contents);
/* Starts a thread for @wake_fd.  Call it with the signals blocked. */
int heap_folder_listen(struct heap_folder *folder);
/* Whether some process still maps the session's file, or a ring's. */
bool heap_file_is_locked(int fd);
/* Takes the next new ring's file out of the folder.  Returns its descriptor, or -1. */
int heap_folder_next_ring(struct heap_folder *folder, u32 *pid);
/* From here on, the libraries only pass calls on. */
void heap_folder_end_session(struct heap_folder *folder);
void heap_folder_close(struct heap_folder *folder);

#endif
