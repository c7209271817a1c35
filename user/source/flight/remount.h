/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names the files of an earlier boot by the mounts of this one.  A device's
 * number may have gone to another device since, so a mount counts only if one
 * of the device's files is found in it.
 */
#ifndef SOURCE_FLIGHT_REMOUNT_H
#define SOURCE_FLIGHT_REMOUNT_H

#include "recording/record.h"
#include "source/flight/snapshot.h"
#include "system/mounts.h"

struct remounted_device {
	const struct mount *mount;	/* that has its files now, or NULL */
	unsigned int nr_tries;
};

struct remount {
	struct mounts mounts;
	struct index numbers;		/* of the snapshot's devices */
	VECTOR(struct remounted_device) devices;
};

void remount_init(struct remount *remount, const struct snapshot *snapshot);
void remount_deinit(struct remount *remount);

/* As name_file(). */
char *remount_name(struct remount *remount, const struct pagetrail_file *file, const char *path,
		   struct record_file *out);

#endif
