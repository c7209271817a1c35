/* SPDX-License-Identifier: GPL-2.0 */
/* A process that puts a system setting back when we end, even by SIGKILL. */
#ifndef SYSTEM_GUARDIAN_H
#define SYSTEM_GUARDIAN_H

#include <sys/types.h>

struct guardian {
	pid_t pid;	/* 0 if nothing was changed */
	int lifeline;	/* it acts when this is closed */
};

/* These two print nothing: they set errno.  The caller frees the text. */
char *setting_read(const char *path);
int setting_write(const char *path, const char *value);

/*
 * Has @undo called at guardian_restore(), in a copy of this process that has no
 * open file and blocks every signal.  On failure, sets errno.
 */
int guardian_start(struct guardian *guardian, void (*undo)(const void *context), const void *context);
/* Writes @value to @path until guardian_restore().  On failure, sets errno. */
int guardian_change(struct guardian *guardian, const char *path, const char *value);
void guardian_restore(struct guardian *guardian);
/* For when there is nothing left to undo.  SIGPIPE must be ignored. */
void guardian_dismiss(struct guardian *guardian);

#endif
