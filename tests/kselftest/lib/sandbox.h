/* SPDX-License-Identifier: GPL-2.0 */
/* A case's own folder and mounts, and the way back to the system as it was. */
#ifndef LIB_SANDBOX_H
#define LIB_SANDBOX_H

void sandbox_enter(void);
void sandbox_leave(void);

/* Writes a file of /proc/sys or /sys until the case ends. */
void change_setting(const char *path, const char *value);
/* 128 KiB.  New kernels give a virtio disk 8 MiB, and so read most files in one request. */
void use_small_readahead(void);

#endif
