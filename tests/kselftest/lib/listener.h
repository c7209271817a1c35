/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink family, through a plain socket.  All that is heard is checked against its manual. */
#ifndef LIB_LISTENER_H
#define LIB_LISTENER_H

#include "lib/check.h"
#include "uapi/pagetrail_netlink.h"

struct heard_event {
	struct pagetrail_live_event event;
	struct pagetrail_live_file file;
	const char *path;
};

struct listener {
	int fd;
	int family;
	int target_pid;
	struct heard_event *events;
	long long nr_events;
	struct pagetrail_tally received, missed;
	/* From its END. */
	unsigned int reason;
	struct pagetrail_tally emitted;
	/* From the latest reply. */
	bool answered;
	int error;
	bool subscribed;
	struct pagetrail_tally total;
};

void need_netlink(void);

struct listener *listener_open(void);
/* With room for this many bytes in its socket. */
struct listener *subscribe(int room);
/* Returns an errno, or 0.  @extra is the size of an attribute to send, or 0. */
int request(struct listener *listener, int command, int extra);

/* Takes one datagram.  Returns false if none comes in time. */
bool hear(struct listener *listener, int timeout_ms);
/* Also checks that its events and its losses add up to the tally of its END. */
void hear_all(struct listener *listener);

/* Of one type of event, in the files with this last component. */
long long heard_bytes(const struct listener *listener, int type, const char *name);
/* What the module says that it has emitted, to another socket. */
struct pagetrail_tally emitted_so_far(void);

#endif
