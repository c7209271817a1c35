/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_NETLINK_H
#define TRAIL_NETLINK_H

#ifdef CONFIG_NET

int trail_netlink_register(void);
/* After the session has ended. */
void trail_netlink_unregister(void);

#else

static inline int trail_netlink_register(void) { return 0; }
static inline void trail_netlink_unregister(void) {}

#endif
#endif
