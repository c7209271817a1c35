/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOLIZE_SYMBOLS_DEMANGLE_H
#define SYMBOLIZE_SYMBOLS_DEMANGLE_H

/* A C++ or Rust name as its source has it, or any other as it is: a new string. */
char *demangle(const char *name);

#endif
