/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_NETLINK_H
#define TRAIL_NETLINK_H

#include "uapi/pagetrail_netlink.h"

struct trail_files;

#ifdef CONFIG_NET

int trail_netlink_register(void);
/* After the session has ended. */
void trail_netlink_unregister(void);

/* The rest is for the feed, under trail_feed_mutex. */

bool trail_netlink_wants_events(void);

/* One drain: who the target is, if that is known; its events, oldest first; and those that overflowed. */
void trail_netlink_begin(pid_t target_pid);
void trail_netlink_put(struct trail_files *files, const struct pagetrail_event *event);
void trail_netlink_flush(const struct pagetrail_tally *overflow);

/* Ends every subscription. */
void trail_netlink_end(enum pagetrail_end_reason reason);

#else

static inline int trail_netlink_register(void) { return 0; }
static inline void trail_netlink_unregister(void) {}
static inline bool trail_netlink_wants_events(void) { return false; }
static inline void trail_netlink_begin(pid_t target_pid) {}
static inline void trail_netlink_put(struct trail_files *files, const struct pagetrail_event *event) {}
static inline void trail_netlink_flush(const struct pagetrail_tally *overflow) {}
static inline void trail_netlink_end(enum pagetrail_end_reason reason) {}

#endif
#endif
