/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a process can have a name, by each thing that the kernel tells of it.
 * The module's probes cannot call this, and have the same rules in target/name.c.
 */
#ifndef SYSTEM_NAME_H
#define SYSTEM_NAME_H

#include <stdbool.h>

/* Of the kernel's name for a thread, with its NUL. */
#define COMM_SIZE	16

/* @path is a first argument or a program's file.  A name may leave out its directory. */
bool name_is_path(const char *name, const char *path);
/* The comm is the name, and is too short to have been cut from a longer one. */
bool name_is_comm(const char *name, const char *comm);
/* Android keeps the end of a long name. */
bool name_ends_in_comm(const char *name, const char *comm);
/* The same, or the start of its base name, which the kernel keeps. */
bool name_fits_comm(const char *name, const char *comm);

#endif
