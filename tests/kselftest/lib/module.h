/* SPDX-License-Identifier: GPL-2.0 */
/* The module, through its own interface. */
#ifndef LIB_MODULE_H
#define LIB_MODULE_H

#include <sys/ioctl.h>

#include "lib/process.h"
#include "uapi/pagetrail.h"

#define DEVICE "/dev/pagetrail"

/* The errno of a call that returns -1 on failure, else 0. */
#define error_of(call) ((call) == -1 ? errno : 0)

int module_try_load(const char *parameters);	/* returns an errno, or 0 */
int module_try_unload(void);			/* likewise */
void module_unload(void);
void module_reload(const char *format, ...) PRINTF(1);
void module_reset(void);			/* to loaded and idle */
void module_end_session(void);			/* if the parameters began one */

int device_open(void);
struct pagetrail_info device_info(void);

/* Starts "pagetrail record OPTIONS -p TARGET", and returns once it counts. */
struct process *attach(const struct process *target, const char *options);

/* Starts "pagetrail record OPTIONS" with any source, and returns once it has noted what is cached. */
struct process *start_recording(const char *format, ...) PRINTF(1);

/* Returns the descriptor that owns the session. */
int session_start(struct pagetrail_start start);
struct pagetrail_status session_status(int fd);
struct pagetrail_file session_file(int fd, unsigned int id);
/* Returns the id of the file with this last component, or -1. */
int session_find(int fd, const char *name);
struct pagetrail_file session_counters(int fd, const char *name);

struct pagetrail_ring *ring_map(int fd, unsigned int cpu);
void ring_unmap(struct pagetrail_ring *ring, const struct pagetrail_info *info);

/* Stops the session, checks the rings' framing, and returns their records by time, then NULL. */
const struct pagetrail_record **session_records(int fd);

#endif
