/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a command can preload the library, and how. */
#ifndef SOURCE_HEAP_COMMAND_H
#define SOURCE_HEAP_COMMAND_H

/* Returns the word size of the program that @name runs, or fails if it takes no library. */
int heap_command_bits(const char *name);
/* The value of LD_PRELOAD for the library in @folder.  The caller frees it. */
char *heap_command_preload(const char *folder, int bits);

#endif
