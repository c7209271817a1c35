/* SPDX-License-Identifier: GPL-2.0 */
/* Files for the workloads, and what the kernel itself says is cached of them. */
#ifndef LIB_FILES_H
#define LIB_FILES_H

#include "lib/check.h"

long long pages(long long count);	/* in bytes */

/* Both leave the file cold.  Holes are cached like data, and cost no I/O. */
void create_file(const char *path, long long size);
void create_sparse_file(const char *path, long long size);

void copy_file(const char *from, const char *to);
void write_text(const char *path, const char *content);
char *read_text(const char *path);
char *read_descriptor(int fd);
long long file_size(const char *path);
bool exists(const char *path);
const char *absolute(const char *path);

/* mincore()'s answer, once no read is on its way. */
long long cached_bytes(const char *path);

void evict(const char *path, long long offset, long long size);
void make_cold(const char *path);
void make_warm(const char *path);
void drop_caches(void);

#endif
