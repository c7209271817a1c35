/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_NAME_H
#define TRAIL_NAME_H

#include <linux/sched.h>

/* How much of a command line is searched for the end of its first argument. */
#define TRAIL_ARGUMENT_SIZE 512

enum trail_fit {
	TRAIL_FITS_NOT,
	TRAIL_FITS_PERHAPS,	/* the comm is full, and other names would give it too */
	TRAIL_FITS,
};

enum trail_fit trail_name_fits_comm(const char *name, const char *comm);
bool trail_name_fits_path(const char *name, const char *path);
bool trail_path_explains_comm(const char *path, const char *comm);

/* These fill @text, of TRAIL_ARGUMENT_SIZE bytes, and return it.  It is empty on failure. */
const char *trail_current_argument(char *text);
const char *trail_task_argument(struct task_struct *task, char *text);

size_t trail_current_arguments(char *to, size_t most);

#endif
