// SPDX-License-Identifier: GPL-2.0
#include "live/listener.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/memory.h"
#include "base/message.h"

/* The kernel doubles it, and uses only what is queued. */
#define SOCKET_BUFFER_SIZE	(1 << 20)
/* Above any id that the module gives. */
#define MAX_FILE_ID		(2 * PAGETRAIL_MAX_FILES)

/* The module's structure may be older and shorter, or newer and longer. */
static void copy_out(void *to, size_t size, const struct nlattr *attribute)
{
	memset(to, 0, size);
	if (attribute)
		nla_memcpy(to, attribute, (int)size);
}

static void copy_attribute(void *to, size_t size, struct nlmsghdr *message, int type)
{
	copy_out(to, size, nlmsg_find_attr(message, GENL_HDRLEN, type));
}

static int malformed(void)
{
	return fail("the module sent a malformed message: load the pagetrail.ko that came with the tool");
}

static int unloaded(void)
{
	return fail("the module was unloaded before it could say what was missed: keep it loaded until the stream has ended");
}

static int parse_events(struct listener *listener, struct nlmsghdr *message)
{
	struct pagetrail_live_file file = {};
	struct pagetrail_live_event event;
	struct nlattr *attribute;
	bool named = false;
	int left;

	nlmsg_for_each_attr(attribute, message, GENL_HDRLEN, left) {
		switch (nla_type(attribute)) {
		case PAGETRAIL_ATTR_FILE:
			copy_out(&file, sizeof(file), attribute);
			named = false;
			break;
		case PAGETRAIL_ATTR_PATH:
			if (file.id >= MAX_FILE_ID || !memchr(nla_data(attribute), 0, nla_len(attribute)))
				return malformed();
			listener->file(listener, &file, nla_data(attribute));
			named = true;
			break;
		case PAGETRAIL_ATTR_EVENT:
			if (!named)
				return malformed();
			copy_out(&event, sizeof(event), attribute);
			listener->event(listener, &event);
			break;
		}
	}
	return 0;
}

static int parse_error(struct nlmsghdr *message)
{
	int error;

	if (nlmsg_datalen(message) < (int)sizeof(error))
		return malformed();
	memcpy(&error, nlmsg_data(message), sizeof(error));
	switch (error) {
	case 0:
	case -ENOBUFS:
	case -EAGAIN:
		return 0;
	case -EPERM:
		return fail("the live stream is only for root (CAP_SYS_ADMIN and CAP_NET_ADMIN): run pagetrail with sudo or su");
	case -EUSERS:
		return fail("the module has %d listeners already: end one of them", PAGETRAIL_MAX_LISTENERS);
	case -ENOENT:
	case -ENOTCONN:
		return unloaded();
	default:
		return fail("the module refuses a listener: %s: see dmesg and 'pagetrail doctor'",
			    strerror((int)-(unsigned int)error));
	}
}

static int parse_message(struct listener *listener, struct nlmsghdr *message)
{
	struct pagetrail_tally missed;
	s32 pid;

	if (message->nlmsg_type == NLMSG_ERROR)
		return parse_error(message);
	if (message->nlmsg_type != listener->family)
		return 0;
	if (!genlmsg_valid_hdr(message, 0))
		return malformed();

	switch (genlmsg_hdr(message)->cmd) {
	case PAGETRAIL_CMD_BEGIN:
		copy_attribute(&pid, sizeof(pid), message, PAGETRAIL_ATTR_TARGET_PID);
		listener->begin(listener, pid);
		break;
	case PAGETRAIL_CMD_EVENTS:
		return parse_events(listener, message);
	case PAGETRAIL_CMD_LOST:
		copy_attribute(&missed, sizeof(missed), message, PAGETRAIL_ATTR_TALLY);
		listener->lost(listener, &missed);
		break;
	case PAGETRAIL_CMD_END:
		copy_attribute(&listener->reason, sizeof(u32), message, PAGETRAIL_ATTR_REASON);
		copy_attribute(&listener->emitted, sizeof(listener->emitted), message,
			       PAGETRAIL_ATTR_TALLY);
		listener->ended = true;
		break;
	case PAGETRAIL_CMD_GET:
		return nlmsg_find_attr(message, GENL_HDRLEN, PAGETRAIL_ATTR_SUBSCRIBED) ? 0 : unloaded();
	}
	return 0;
}

int listener_parse(struct listener *listener, void *datagram, int size)
{
	for (struct nlmsghdr *message = datagram; nlmsg_ok(message, size);
	     message = nlmsg_next(message, &size))
		if (parse_message(listener, message))
			return -1;
	return 0;
}

int listener_receive(struct listener *listener)
{
	AUTO_FREE unsigned char *datagram = NULL;
	struct sockaddr_nl sender;
	int size = nl_recv(listener->socket, &sender, &datagram, NULL);

	/* The second is ENOBUFS, of which LOST tells more. */
	if (size == -NLE_AGAIN || size == -NLE_NOMEM)
		return 0;
	if (size < 0)
		return fail("cannot read from netlink: %s: see dmesg", nl_geterror(size));
	return size && !sender.nl_pid ? listener_parse(listener, datagram, size) : 0;
}

static int request(struct listener *listener, enum pagetrail_command command)
{
	int error = genl_send_simple(listener->socket, listener->family, command,
				     PAGETRAIL_GENL_VERSION, 0);

	return error < 0 ? fail("cannot write to netlink: %s: see dmesg", nl_geterror(error)) : 0;
}

int listener_unsubscribe(struct listener *listener)
{
	return request(listener, PAGETRAIL_CMD_UNSUBSCRIBE);
}

int listener_check(struct listener *listener)
{
	return request(listener, PAGETRAIL_CMD_GET);
}

int listener_open(struct listener *listener)
{
	int size = SOCKET_BUFFER_SIZE, error;

	listener->socket = nl_socket_alloc();
	error = listener->socket ? genl_connect(listener->socket) : -NLE_NOMEM;
	if (error)
		return fail("cannot open a netlink socket: %s: the kernel needs CONFIG_NET, but 'pagetrail top' does not",
			    nl_geterror(error));
	listener->family = genl_ctrl_resolve(listener->socket, PAGETRAIL_GENL_NAME);
	if (listener->family < 0)
		return fail("netlink has no family '%s' here: run pagetrail in the initial network namespace (nsenter -t 1 -n)",
			    PAGETRAIL_GENL_NAME);

	listener->fd = nl_socket_get_fd(listener->socket);
	setsockopt(listener->fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size));
	nl_socket_set_nonblocking(listener->socket);
	nl_socket_set_msg_buf_size(listener->socket, PAGETRAIL_MAX_MESSAGE_SIZE);
	/* A request is served within the call, so a refusal is there by now. */
	return request(listener, PAGETRAIL_CMD_SUBSCRIBE) ?: listener_receive(listener);
}

void listener_close(struct listener *listener)
{
	nl_socket_free(listener->socket);
	listener->socket = NULL;
}
