/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a recorded file that has no build id, such as an archive, and refuses every other. */
#ifndef SYMBOLIZE_RECORDED_FILE_H
#define SYMBOLIZE_RECORDED_FILE_H

#include "symbolize/elf/binary.h"

/* Returns a descriptor of file @id, or -1. */
int recorded_file_open(const struct identity *identity, u32 id, struct places *places);

#endif
