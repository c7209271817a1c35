/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_ARGUMENTS_H
#define BASE_ARGUMENTS_H

#include <stddef.h>

/* A command line for people to read, which the caller frees. */
char *describe_arguments(char **argv);
/* The same for arguments with NULs between them, as the kernel keeps them. */
char *describe_argument_block(const char *block, size_t size);

#endif
