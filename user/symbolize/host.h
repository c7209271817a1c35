/* SPDX-License-Identifier: GPL-2.0 */
/* What finishing asks of the system that it runs on. */
#ifndef SYMBOLIZE_HOST_H
#define SYMBOLIZE_HOST_H

#include "recording/record.h"

struct host_file {
	u64 size;
	u64 mtime_ns;
	u64 ctime_ns;
	u64 now_ns;		/* by the same clock */
	u64 inode;
	u32 generation;		/* or 0 */
	u32 major;
	u32 minor;
};

bool host_describe_file(int fd, struct host_file *file);
/* Whether it has the kernel that made the recording. */
bool host_has_kernel_of(const struct record_info *info);
/* The vDSO of this process, or nothing. */
struct bytes host_vdso(void);
/* Each binary stays open, and an Android app maps many hundreds. */
void host_allow_many_files(void);

#endif
