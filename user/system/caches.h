/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYSTEM_CACHES_H
#define SYSTEM_CACHES_H

/* Drops what is clean and not mapped, of the page cache and of inodes and dentries. */
int caches_drop(const char *way_out);

#endif
