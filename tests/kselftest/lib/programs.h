/* SPDX-License-Identifier: GPL-2.0 */
/* The files of an installed program, as its loader names them, with links resolved. */
#ifndef LIB_PROGRAMS_H
#define LIB_PROGRAMS_H

#define MAX_PROGRAM_FILES 64

/* Puts the program, its libraries and its loader in @paths, and returns their number. */
int list_program_files(const char *name, const char *paths[MAX_PROGRAM_FILES]);
const char *loader_of(const char *name);

#endif
