// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/genetlink.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/listener.h"

#define PATIENCE_MS (120 * 1000)

#define for_each_attribute(attribute, message)							\
	for (struct nlattr *attribute = (void *)((char *)NLMSG_DATA(message) + GENL_HDRLEN);	\
	     (char *)attribute < (char *)(message) + (message)->nlmsg_len;			\
	     attribute = (void *)((char *)attribute + NLA_ALIGN(attribute->nla_len)))

#define take(to, attribute) take_bytes(&(to), sizeof(to), attribute)

void need_netlink(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);

	if (fd < 0)
		skip("this kernel has no networking");
	close(fd);
}

static void take_bytes(void *to, size_t size, const struct nlattr *attribute)
{
	if (attribute->nla_len != NLA_HDRLEN + size)
		fail("attribute %d has %d bytes", attribute->nla_type, attribute->nla_len);
	memcpy(to, attribute + 1, size);
}

static void add_tally(struct pagetrail_tally *sum, struct pagetrail_tally more)
{
	sum->events += more.events;
	sum->added_bytes += more.added_bytes;
	sum->deleted_bytes += more.deleted_bytes;
	sum->faulted_bytes += more.faulted_bytes;
}

static void keep_event(struct listener *listener, const struct heard_event *heard)
{
	const struct pagetrail_live_event *event = &heard->event;
	long long count = listener->nr_events++;

	if (!listener->target_pid || !heard->path)
		fail("an event came before BEGIN, or before its path");
	if (count && event->time_ns < listener->events[count - 1].event.time_ns)
		fail("time falls at event %lld", count);
	if (!(count & (count - 1)))
		listener->events = realloc(listener->events, (2 * count + 1) * sizeof(*heard));
	must(listener->events);
	listener->events[count] = *heard;
	add_tally(&listener->received, (struct pagetrail_tally){
		.events = 1,
		.added_bytes = event->type == PAGETRAIL_RECORD_ADD ? event->bytes : 0,
		.deleted_bytes = event->type == PAGETRAIL_RECORD_DELETE ? event->bytes : 0,
		.faulted_bytes = event->type == PAGETRAIL_RECORD_FAULT ? event->bytes : 0,
	});
}

static void take_tally(struct listener *listener, int command, const struct nlattr *attribute)
{
	struct pagetrail_tally tally;

	take(tally, attribute);
	if (command == PAGETRAIL_CMD_LOST)
		add_tally(&listener->missed, tally);
	else if (command == PAGETRAIL_CMD_END)
		listener->emitted = tally;
	else
		listener->total = tally;
}

static void take_message(struct listener *listener, const struct nlmsghdr *message)
{
	int command = ((struct genlmsghdr *)NLMSG_DATA(message))->cmd;
	struct heard_event heard = {};

	if (listener->reason && command != PAGETRAIL_CMD_GET)
		fail("command %d came after END", command);
	for_each_attribute(attribute, message) {
		switch (attribute->nla_type) {
		case PAGETRAIL_ATTR_FILE:
			take(heard.file, attribute);
			break;
		case PAGETRAIL_ATTR_PATH:
			heard.path = text("%s", (char *)(attribute + 1));
			break;
		case PAGETRAIL_ATTR_EVENT:
			take(heard.event, attribute);
			keep_event(listener, &heard);
			break;
		case PAGETRAIL_ATTR_TALLY:
			take_tally(listener, command, attribute);
			break;
		case PAGETRAIL_ATTR_TARGET_PID:
			take(listener->target_pid, attribute);
			break;
		case PAGETRAIL_ATTR_REASON:
			take(listener->reason, attribute);
			break;
		case PAGETRAIL_ATTR_SUBSCRIBED:
			listener->subscribed = true;
			break;
		default:
			fail("attribute %d is not in the manual", attribute->nla_type);
		}
	}
}

static void take_family(struct listener *listener, const struct nlmsghdr *message)
{
	__u16 id;

	for_each_attribute(attribute, message) {
		if ((attribute->nla_type & NLA_TYPE_MASK) == CTRL_ATTR_MCAST_GROUPS)
			fail("the family has a multicast group, which anyone might join");
		if (attribute->nla_type == CTRL_ATTR_FAMILY_ID) {
			take(id, attribute);
			listener->family = id;
		}
	}
}

bool hear(struct listener *listener, int timeout_ms)
{
	static union {
		struct nlmsghdr header;
		char bytes[PAGETRAIL_MAX_MESSAGE_SIZE];
	} message;
	ssize_t size;

	if (!poll(&(struct pollfd){ .fd = listener->fd, .events = POLLIN }, 1, timeout_ms))
		return false;
	size = recv(listener->fd, &message, sizeof(message), MSG_TRUNC);
	if (size < 0 && errno == ENOBUFS)
		return true;
	must(size > 0 && (size_t)size <= sizeof(message) && message.header.nlmsg_len == (size_t)size);

	if (message.header.nlmsg_type == NLMSG_ERROR) {
		listener->answered = true;
		listener->error = -((struct nlmsgerr *)NLMSG_DATA(&message.header))->error;
	} else if (message.header.nlmsg_type == GENL_ID_CTRL) {
		take_family(listener, &message.header);
	} else {
		take_message(listener, &message.header);
	}
	return true;
}

static int call(struct listener *listener, int family, int command, int type, const char *payload,
		int size)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		struct nlattr attribute;
		char payload[32];
	} message = {
		.header.nlmsg_len = NLMSG_HDRLEN + GENL_HDRLEN + (size ? NLA_HDRLEN + NLA_ALIGN(size) : 0),
		.header.nlmsg_type = family,
		.header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK,
		.header.nlmsg_seq = 1,
		.generic = { .cmd = command, .version = PAGETRAIL_GENL_VERSION },
		.attribute = { .nla_len = NLA_HDRLEN + size, .nla_type = type },
	};

	memcpy(message.payload, payload, strlen(payload) + 1);
	listener->answered = false;
	listener->subscribed = false;
	must(send(listener->fd, &message, message.header.nlmsg_len, 0) > 0);
	while (!listener->answered)
		must(hear(listener, PATIENCE_MS));
	return listener->error;
}

int request(struct listener *listener, int command, int extra)
{
	return call(listener, listener->family, command, PAGETRAIL_ATTR_TARGET_PID, "", extra);
}

struct listener *listener_open(void)
{
	struct listener *listener = calloc(1, sizeof(*listener));

	need_netlink();
	must(listener);
	listener->fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	must(listener->fd >= 0);
	errno = call(listener, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME,
		     PAGETRAIL_GENL_NAME, sizeof(PAGETRAIL_GENL_NAME));
	must(listener->family);
	return listener;
}

struct listener *subscribe(int room)
{
	struct listener *listener = listener_open();

	errno = request(listener, PAGETRAIL_CMD_SUBSCRIBE, 0);
	must(!errno && !setsockopt(listener->fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)));
	return listener;
}

void hear_all(struct listener *listener)
{
	struct pagetrail_tally sum;

	while (!listener->reason)
		must(hear(listener, PATIENCE_MS));
	sum = listener->received;
	add_tally(&sum, listener->missed);
	if (memcmp(&sum, &listener->emitted, sizeof(sum)) != 0)
		fail("%llu events came and %llu were missed, but END has %llu, or other bytes",
		     listener->received.events, listener->missed.events, listener->emitted.events);
}

long long heard_bytes(const struct listener *listener, int type, const char *name)
{
	long long bytes = 0;

	for (long long i = 0; i < listener->nr_events; i++)
		if (listener->events[i].event.type == type &&
		    !strcmp(basename(listener->events[i].path), name))
			bytes += listener->events[i].event.bytes;
	return bytes;
}

struct pagetrail_tally emitted_so_far(void)
{
	struct listener *asker = listener_open();

	errno = request(asker, PAGETRAIL_CMD_GET, 0);
	must(!errno && !close(asker->fd));
	return asker->total;
}
