/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_ARGUMENTS_H
#define BASE_ARGUMENTS_H

/* A command line for people to read, which the caller frees. */
char *describe_arguments(char **argv);

#endif
