/* SPDX-License-Identifier: GPL-2.0 */
/* The small files of /proc and /sys.  These print nothing: they set errno. */
#ifndef SYSTEM_SETTING_H
#define SYSTEM_SETTING_H

/* The caller frees the text. */
char *setting_read(const char *path);
int setting_write(const char *path, const char *value);

#endif
