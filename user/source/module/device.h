/* SPDX-License-Identifier: GPL-2.0 */
/* The tool's only way to the module. */
#ifndef SOURCE_MODULE_DEVICE_H
#define SOURCE_MODULE_DEVICE_H

#include "source/target.h"
#include "uapi/pagetrail.h"

#define DEVICE_PATH "/dev/pagetrail"

struct device {
	int fd;
	struct pagetrail_info info;	/* as of the latest open, start, claim or refresh */
};

bool device_is_loaded(void);
/* Fails unless the module is there and speaks our version. */
int device_open(struct device *device);
void device_close(struct device *device);
int device_refresh(struct device *device);

/* False until a process takes the name that the session waits for. */
bool device_has_target(const struct device *device);
static inline bool device_is_wide(const struct device *device)
{
	return device->info.target_pid == PAGETRAIL_WIDE_PID;
}

/* "pid 7", "ls (pid 7)" or "a process named ls", which the caller frees. */
char *device_describe_target(const struct device *device);

/* Fails, saying who has it, if there is a session. */
int device_check_idle(const struct device *device);
/* Begins a session for @target, with the sizes and flags in @start. */
int device_start(struct device *device, const struct target *target, struct pagetrail_start start);
int device_claim(struct device *device);
/* Has the module follow what the target has in the cache now, where it can. */
int device_note_cached(struct device *device);
int device_release(struct device *device);
/* Whether counters that were read since @earlier may not add up.  Refresh it first. */
bool device_has_released(const struct device *device, const struct pagetrail_info *earlier);
int device_stop(struct device *device);
int device_end(struct device *device);

int device_status(struct device *device, struct pagetrail_status *status);
/* Reads exactly @count files. */
int device_files(struct device *device, u32 first, u32 count, struct pagetrail_file_details *files);
int device_path(struct device *device, u32 file, char path[PAGETRAIL_PATH_SIZE]);
/* Returns false if the address has no name. */
bool device_symbol(struct device *device, struct pagetrail_symbol *symbol);

#endif
