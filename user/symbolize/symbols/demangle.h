/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLIZE_SYMBOLS_DEMANGLE_H
#define SYMBOLIZE_SYMBOLS_DEMANGLE_H

/* A C++ or Rust name as its source has it, or any other as it is: a new string. */
char *demangle(const char *name);
/* The same for a symbol of the binary at @path. */
char *demangle_in(const char *path, const char *name);

#endif
