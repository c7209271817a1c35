/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes had a part in one file. */
#ifndef REPORT_USERS_H
#define REPORT_USERS_H

#include "report/group.h"

struct file_users {
	u32 first_loader;	/* a process, or NO_ID */
	VECTOR(u32) others;	/* that loaded it, or faulted on it, or read what was cached */
};

/* @file is one of @files, which are by file. */
struct file_users file_users_of(const struct rows *files, const struct row *file);
void file_users_free(struct file_users *users);

#endif
