/* SPDX-License-Identifier: GPL-2.0 */
/* A subscription to the module's netlink family. */
#ifndef LIVE_LISTENER_H
#define LIVE_LISTENER_H

#include "base/types.h"
#include "uapi/pagetrail_netlink.h"

struct nl_sock;

struct listener {
	/* The caller's.  An event is in the latest file. */
	void (*begin)(struct listener *listener, int target_pid);
	void (*file)(struct listener *listener, const struct pagetrail_live_file *file,
		     const char *path);
	void (*event)(struct listener *listener, const struct pagetrail_live_event *event);
	void (*lost)(struct listener *listener, const struct pagetrail_tally *missed);

	struct nl_sock *socket;
	int family;
	int fd;
	bool ended;
	/* Once it has ended. */
	enum pagetrail_end_reason reason;
	struct pagetrail_tally emitted;
};

int listener_open(struct listener *listener);
void listener_close(struct listener *listener);

/* Reads one datagram, if there is one. */
int listener_receive(struct listener *listener);
/* The same, from a buffer. */
int listener_parse(struct listener *listener, void *datagram, int size);

/* These two are answered through listener_receive(). */
int listener_unsubscribe(struct listener *listener);
/* A module that is unloaded while the socket is full cannot say so. */
int listener_check(struct listener *listener);

#endif
