/* SPDX-License-Identifier: GPL-2.0 */
/* What the user may have meant by a name that no process has. */
#ifndef SYSTEM_NEAR_NAMES_H
#define SYSTEM_NEAR_NAMES_H

/* "a (pid 7), b (pid 9)", the nearest first, which the caller frees; or NULL. */
char *near_names(const char *name);

#endif
