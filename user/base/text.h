/* SPDX-License-Identifier: GPL-2.0 */
/* Other people's text: file, thread and symbol names, which are any bytes. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdio.h>

#include "base/types.h"

/* Returns the length of the character that starts @text, or 0 if it is not UTF-8. */
size_t utf8_decode(const char *text, u32 *code_point);
bool utf8_valid(const char *text);
/* C0, DEL and C1; line separators; the marks that reorder a line. */
bool text_is_control(u32 c);

/*
 * Prints on one line what cannot command a terminal: control characters and
 * bytes that are not UTF-8 become \xNN.
 */
void text_print(FILE *out, const char *text);
/* How many bytes at the start of @text that prints as they are. */
size_t text_plain_length(const char *text);

/* What follows the last slash of a path in a recording. */
const char *path_name(const char *path);
/* Cuts off the " (deleted)" that the kernel appends.  Returns whether it was there. */
bool path_strip_deleted(char *path);

#endif
