/* SPDX-License-Identifier: GPL-2.0 */
/* Text files that may have been through Windows. */
#ifndef BASE_TEXT_FILE_H
#define BASE_TEXT_FILE_H

#include "base/buffer.h"

/*
 * Turns UTF-16 into UTF-8 and every line end into \n, and drops a byte order mark.
 * Other bytes stay as they are.  A NUL follows the text.
 */
void text_normalize(struct buffer *text);

/* Reads and normalizes.  It prints nothing: errno is as for open_regular(), or EFBIG. */
int text_file_read(const char *path, size_t limit, struct buffer *text);

#endif
