/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_DEVICE_H
#define TRAIL_DEVICE_H

struct pagetrail_info;
struct trail_session;

int trail_device_register(void);
void trail_device_unregister(void);

/* What INFO answers, into a zeroed @info.  @session may be NULL. */
void trail_device_describe(struct trail_session *session, struct pagetrail_info *info);

#endif
