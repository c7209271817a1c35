// SPDX-License-Identifier: GPL-2.0
/*
 * The family that uapi/pagetrail_netlink.h describes.  It uses unicast, as some
 * kernels let anyone join a multicast group.  trail_feed_mutex guards all of it.
 */
#include <linux/module.h>
#include <linux/sizes.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "core/tally.h"
#include "export/feed.h"
#include "export/netlink.h"

#define BATCH_SIZE	SKB_WITH_OVERHEAD(PAGETRAIL_MAX_MESSAGE_SIZE)
#define NOTICE_SIZE	128
#define RETRY_MS	50

/* Where memory is short, a listener should miss events rather than make it worse. */
#define GFP_MESSAGE	(GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)

struct listener {
	struct list_head link;
	struct sock *socket;	/* held, to tell when the port id may have been reused */
	u32 port;
	pid_t target_pid;	/* 0 until it is known */
	bool begun;		/* it has been sent BEGIN */
	enum pagetrail_end_reason reason;	/* it takes no more events, and is to be sent END */
	struct pagetrail_tally emitted;
	struct pagetrail_tally missed;		/* and not told yet */
};

static struct genl_family family;
static LIST_HEAD(listeners);
static struct pagetrail_tally emitted;

/* The EVENTS message that is being filled, once for all listeners. */
static struct {
	struct sk_buff *message;
	u32 file;
	struct pagetrail_tally tally;
} batch;

static void retry(struct work_struct *work);
static DECLARE_DELAYED_WORK(retry_work, retry);

static struct sk_buff *new_message(enum pagetrail_command command, size_t size, u32 port, u32 sequence)
{
	struct sk_buff *message = alloc_skb(size, GFP_MESSAGE);

	if (message)
		genlmsg_put(message, port, sequence, &family, 0, command);
	return message;
}

static bool is_closed(const struct listener *listener)
{
	return sock_flag(listener->socket, SOCK_DEAD);
}

/* Consumes @message, which may be NULL, and never waits. */
static bool send(const struct listener *listener, struct sk_buff *message)
{
	if (!message || is_closed(listener)) {
		nlmsg_free(message);
		return false;
	}
	return !genlmsg_unicast(&init_net, message, listener->port);
}

static bool send_notice(const struct listener *listener, enum pagetrail_command command)
{
	struct sk_buff *message = new_message(command, NOTICE_SIZE, 0, 0);

	if (!message)
		return false;
	if (command == PAGETRAIL_CMD_BEGIN) {
		nla_put_s32(message, PAGETRAIL_ATTR_TARGET_PID, listener->target_pid);
	} else if (command == PAGETRAIL_CMD_LOST) {
		nla_put(message, PAGETRAIL_ATTR_TALLY, sizeof(listener->missed), &listener->missed);
	} else {
		nla_put_u32(message, PAGETRAIL_ATTR_REASON, listener->reason);
		nla_put(message, PAGETRAIL_ATTR_TALLY, sizeof(listener->emitted), &listener->emitted);
	}
	nlmsg_end(message, nlmsg_hdr(message));
	return send(listener, message);
}

/* Sends what must precede anything further.  Returns false if some of it could not be sent. */
static bool catch_up(struct listener *listener)
{
	if (listener->target_pid && !listener->begun) {
		if (!send_notice(listener, PAGETRAIL_CMD_BEGIN))
			return false;
		listener->begun = true;
	}
	if (listener->missed.events) {
		if (!send_notice(listener, PAGETRAIL_CMD_LOST))
			return false;
		listener->missed = (struct pagetrail_tally){};
	}
	return true;
}

static void forget(struct listener *listener)
{
	list_del(&listener->link);
	sock_put(listener->socket);
	kfree(listener);
}

/* Sends each listener its pending notices, and forgets those that have ended. */
static void send_pending(void)
{
	struct listener *listener, *next;

	list_for_each_entry_safe(listener, next, &listeners, link) {
		if (is_closed(listener) || (catch_up(listener) && listener->reason &&
					    send_notice(listener, PAGETRAIL_CMD_END)))
			forget(listener);
		else if (listener->reason)
			/* The feed may stop before this one reads on. */
			queue_delayed_work(trail_workqueue, &retry_work, msecs_to_jiffies(RETRY_MS));
	}
}

static void retry(struct work_struct *work)
{
	mutex_lock(&trail_feed_mutex);
	send_pending();
	mutex_unlock(&trail_feed_mutex);
}

/* Each listener gets @message, or else misses the events of @tally. */
static void emit(const struct pagetrail_tally *tally, struct sk_buff *message)
{
	struct listener *listener;

	list_for_each_entry(listener, &listeners, link) {
		if (listener->reason)
			continue;
		trail_tally_add(&listener->emitted, tally);
		if (!message || !catch_up(listener) || !send(listener, skb_clone(message, GFP_MESSAGE)))
			trail_tally_add(&listener->missed, tally);
	}
}

static void emit_batch(void)
{
	if (batch.message)
		nlmsg_end(batch.message, nlmsg_hdr(batch.message));
	emit(&batch.tally, batch.message);
	consume_skb(batch.message);
	memset(&batch, 0, sizeof(batch));
}

static void describe_file(struct trail_files *files, u32 id, struct pagetrail_live_file *out)
{
	struct pagetrail_file_details details;

	trail_files_describe(files, id, &details);
	*out = (struct pagetrail_live_file){
		.id = id,
		.kind = details.file.kind,
		.flags = details.file.flags & ~PAGETRAIL_FILE_RETIRED,
		.major = details.file.major,
		.minor = details.file.minor,
		.generation = details.file.generation,
		.inode = details.file.inode,
	};
}

/* Leaves a batch that has room for one more event in the file, unless memory is short. */
static void switch_file(struct trail_files *files, u32 id)
{
	size_t needed = nla_total_size(sizeof(struct pagetrail_live_event));
	static char path[PAGETRAIL_PATH_SIZE];
	struct pagetrail_live_file file;

	if (batch.message && batch.file == id && batch.message->len + needed <= BATCH_SIZE)
		return;
	needed += nla_total_size(sizeof(file)) + nla_total_size(trail_files_path(files, id, path) + 1);
	if (!batch.message || batch.message->len + needed > BATCH_SIZE) {
		emit_batch();
		batch.message = new_message(PAGETRAIL_CMD_EVENTS, BATCH_SIZE, 0, 0);
	}
	if (!batch.message)
		return;
	describe_file(files, id, &file);
	nla_put(batch.message, PAGETRAIL_ATTR_FILE, sizeof(file), &file);
	nla_put_string(batch.message, PAGETRAIL_ATTR_PATH, path);
	batch.file = id;
}

static void put_event(struct trail_files *files, const struct pagetrail_event *event)
{
	const struct pagetrail_live_event live = {
		.time_ns = event->header.time_ns,
		.offset = event->index << PAGE_SHIFT,
		.bytes = (u64)event->pages << PAGE_SHIFT,
		.wait_ns = event->wait_ns,
		.pid = event->header.pid,
		.tid = event->header.tid,
		.type = event->header.type,
		.flags = event->header.flags & PAGETRAIL_EVENT_MAJOR,
		.cause = event->cause,
	};

	BUILD_BUG_ON(SZ_1K + PAGETRAIL_PATH_SIZE > BATCH_SIZE);
	trail_tally_count(&emitted, event);
	if (list_empty(&listeners))
		return;
	switch_file(files, event->file);
	if (batch.message)
		nla_put(batch.message, PAGETRAIL_ATTR_EVENT, sizeof(live), &live);
	trail_tally_count(&batch.tally, event);
}

static void begin_batch(pid_t target_pid)
{
	struct listener *listener;

	list_for_each_entry(listener, &listeners, link)
		if (!listener->reason)
			listener->target_pid = target_pid;
}

static void end_batch(const struct pagetrail_tally *lost)
{
	emit_batch();
	trail_tally_add(&emitted, lost);
	emit(lost, NULL);
	send_pending();
}

static void end_subscriptions(enum pagetrail_end_reason reason)
{
	struct listener *listener;

	list_for_each_entry(listener, &listeners, link)
		listener->reason = listener->reason ?: reason;
	send_pending();
}

static bool wants_events(void)
{
	struct listener *listener;

	list_for_each_entry(listener, &listeners, link)
		if (!listener->reason && !is_closed(listener))
			return true;
	return false;
}

static struct trail_feed_reader feed_reader = {
	.wants_events = wants_events,
	.put = put_event,
	.begin_batch = begin_batch,
	.end_batch = end_batch,
	.end = end_subscriptions,
};

static struct listener *listener_of(const struct sk_buff *request)
{
	struct listener *listener;

	list_for_each_entry(listener, &listeners, link)
		if (listener->socket == NETLINK_CB(request).sk)
			return listener;
	return NULL;
}

static bool has_room(void)
{
	struct listener *listener;
	unsigned int count = 0;

	list_for_each_entry(listener, &listeners, link)
		count++;
	return count < PAGETRAIL_MAX_LISTENERS;
}

static int subscribe(struct sk_buff *request, struct genl_info *info)
{
	struct listener *listener;
	int error;

	send_pending();
	if (listener_of(request))
		return -EALREADY;
	if (!has_room())
		return -EUSERS;
	listener = kzalloc(sizeof(*listener), GFP_KERNEL);
	if (!listener)
		return -ENOMEM;
	listener->socket = NETLINK_CB(request).sk;
	listener->port = info->snd_portid;
	sock_hold(listener->socket);
	list_add_tail(&listener->link, &listeners);

	error = trail_feed_start();
	if (error)
		forget(listener);
	return error;
}

static int unsubscribe(struct sk_buff *request, struct genl_info *info)
{
	struct listener *listener;

	if (!listener_of(request))
		return -ENOTCONN;
	trail_feed_drain();
	/* That may have found room for a pending END. */
	listener = listener_of(request);
	if (listener && !listener->reason)
		listener->reason = PAGETRAIL_END_UNSUBSCRIBED;
	send_pending();
	return 0;
}

static int get(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply;

	reply = new_message(PAGETRAIL_CMD_GET, NOTICE_SIZE, info->snd_portid, info->snd_seq);
	if (!reply)
		return -ENOMEM;
	trail_feed_drain();
	nla_put(reply, PAGETRAIL_ATTR_TALLY, sizeof(emitted), &emitted);
	if (listener_of(request))
		nla_put_flag(reply, PAGETRAIL_ATTR_SUBSCRIBED);
	nlmsg_end(reply, nlmsg_hdr(reply));
	return genlmsg_reply(reply, info);
}

/*
 * Whoever opened the socket counts too, as they may have had root write to it.
 * GENL_ADMIN_PERM sees to their namespace; netlink_capable() is not in every GKI.
 */
static bool is_permitted(const struct sk_buff *request)
{
	const struct socket *socket = NETLINK_CB(request).sk->sk_socket;

	return socket && socket->file && cap_raised(socket->file->f_cred->cap_effective, CAP_SYS_ADMIN) &&
	       capable(CAP_SYS_ADMIN);
}

static int handle(struct sk_buff *request, struct genl_info *info)
{
	int error;

	if (!is_permitted(request))
		return -EPERM;
	if (genlmsg_len(info->genlhdr))
		return -EINVAL;

	mutex_lock(&trail_feed_mutex);
	if (info->genlhdr->cmd == PAGETRAIL_CMD_SUBSCRIBE)
		error = subscribe(request, info);
	else if (info->genlhdr->cmd == PAGETRAIL_CMD_UNSUBSCRIBE)
		error = unsubscribe(request, info);
	else
		error = get(request, info);
	mutex_unlock(&trail_feed_mutex);
	return error;
}

static const struct genl_ops operations[] = {
	{ .cmd = PAGETRAIL_CMD_SUBSCRIBE,	.flags = GENL_ADMIN_PERM, .doit = handle },
	{ .cmd = PAGETRAIL_CMD_UNSUBSCRIBE,	.flags = GENL_ADMIN_PERM, .doit = handle },
	{ .cmd = PAGETRAIL_CMD_GET,		.flags = GENL_ADMIN_PERM, .doit = handle },
};

static struct genl_family family = {
	.name = PAGETRAIL_GENL_NAME,
	.version = PAGETRAIL_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

int trail_netlink_register(void)
{
	trail_feed_add_reader(&feed_reader);
	return genl_register_family(&family);
}

void trail_netlink_unregister(void)
{
	struct listener *listener, *next;

	/* It waits for the requests under way. */
	genl_unregister_family(&family);

	mutex_lock(&trail_feed_mutex);
	end_subscriptions(PAGETRAIL_END_UNLOADED);
	list_for_each_entry_safe(listener, next, &listeners, link)
		forget(listener);
	mutex_unlock(&trail_feed_mutex);
	cancel_delayed_work_sync(&retry_work);
}
