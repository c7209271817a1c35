// SPDX-License-Identifier: GPL-2.0
/* Prints the adds of pagetrail's session, or of its next one.  See live.md. */
#include <stdio.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "pagetrail_netlink.h"

static int print_message(struct nl_msg *message, void *ended)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	int command = genlmsg_hdr(header)->cmd, left;
	struct pagetrail_live_event event;
	struct pagetrail_tally tally;
	struct nlattr *attribute;
	const char *path = "";

	nlmsg_for_each_attr(attribute, header, GENL_HDRLEN, left) {
		if (nla_type(attribute) == PAGETRAIL_ATTR_PATH) {
			path = nla_get_string(attribute);
		} else if (nla_type(attribute) == PAGETRAIL_ATTR_EVENT) {
			nla_memcpy(&event, attribute, sizeof(event));
			if (event.type == PAGETRAIL_RECORD_ADD)
				printf("%llu bytes at %llu of %s\n", event.bytes, event.offset, path);
		} else if (nla_type(attribute) == PAGETRAIL_ATTR_TALLY && command == PAGETRAIL_CMD_LOST) {
			nla_memcpy(&tally, attribute, sizeof(tally));
			printf("%llu bytes missed\n", tally.added_bytes);
		}
	}
	*(int *)ended = command == PAGETRAIL_CMD_END;
	return fflush(stdout) ? -NLE_FAILURE : NL_OK;
}

int main(void)
{
	struct nl_sock *socket = nl_socket_alloc();
	int ended = 0, result = socket ? genl_connect(socket) : -NLE_NOMEM;

	if (result >= 0)
		result = genl_ctrl_resolve(socket, PAGETRAIL_GENL_NAME);
	if (result >= 0) {
		nl_socket_disable_seq_check(socket);
		nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, print_message, &ended);
		result = genl_send_simple(socket, result, PAGETRAIL_CMD_SUBSCRIBE,
					  PAGETRAIL_GENL_VERSION, 0);
	}
	while (result >= 0 && !ended) {
		result = nl_recvmsgs_default(socket);
		if (result == -NLE_NOMEM)	/* ENOBUFS: a LOST message will follow */
			result = 0;
	}
	if (result < 0)
		nl_perror(result, "pagetrail's netlink family");
	return result < 0;
}
