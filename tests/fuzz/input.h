/* SPDX-License-Identifier: GPL-2.0 */
/* The input as a file, for the parsers that want one. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include "base/types.h"

/* How much is asked of one input. */
#define MAX_LOOKUPS 512

/* Valid from the first create_input() on, and removed at exit. */
extern char input_folder[], *input_path, *finished_path;

/* Both return a descriptor of the file at input_path. */
int create_input(void);
int store_input(struct bytes input);

#endif
