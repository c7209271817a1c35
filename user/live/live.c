// SPDX-License-Identifier: GPL-2.0
#include "live/live.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/units.h"
#include "system/signals.h"

#define NR_STANDARD_FDS		3
#define READER_PATIENCE_NS	NSEC_PER_SEC

enum { POLL_SIGNALS, POLL_OUTPUT, NR_OWN_POLLED };

/* The child inherits what the descriptors are at the fork. */
static int prepare_command(struct target *target, bool full_screen)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC), saved[NR_STANDARD_FDS], error;

	for (int fd = 0; fd < NR_STANDARD_FDS; fd++)
		saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, NR_STANDARD_FDS);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	for (int fd = 0; fd < NR_STANDARD_FDS; fd++)
		if (full_screen && isatty(fd))
			dup2(null, fd);
	error = target_prepare(target);
	for (int fd = 0; fd < NR_STANDARD_FDS; fd++) {
		dup2(saved[fd], fd);
		close(saved[fd]);
	}
	close(null);
	/* The first message went to /dev/null. */
	if (error && full_screen && isatty(STDERR_FILENO))
		return fail("cannot start %s: free some memory or processes", *target->command);
	return error;
}

int live_open(struct live *live, bool full_screen)
{
	live->device.fd = -1;
	live->signals = -1;
	if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
		return fail("standard output is closed: send it to a terminal, a pipe or a file");
	if (live->target.command && prepare_command(&live->target, full_screen))
		return -1;
	if (device_open(&live->device))
		return -1;
	live->signals = signals_open();
	return live->signals < 0 ? -1 : 0;
}

static int look_for_target(struct waiter *waiter, u64 most_ns)
{
	struct live *live = container_of(waiter, struct live, waiter);
	struct pollfd polled[] = { { live->signals, POLLIN, 0 }, { live->device.fd, POLLPRI, 0 } };

	poll(polled, ARRAY_SIZE(polled), (int)DIV_ROUND_UP(most_ns, NSEC_PER_MSEC));
	return device_refresh(&live->device) ?: device_has_target(&live->device);
}

int live_start(struct live *live)
{
	struct pagetrail_start start = { .flags = PAGETRAIL_START_NO_STACKS };
	struct target *target = &live->target;

	live->waiter.look = look_for_target;
	if (target_is_given(target) &&
	    (device_start(&live->device, target, start) || target_release(target) ||
	     target_wait(target, &live->waiter, live->signals)))
		return -1;
	live->deadline_ns = live->limit_ns ? monotonic_ns() + live->limit_ns : 0;
	return 0;
}

const char *live_ending(const struct live *live)
{
	if (live->interrupted)
		return "interrupted";
	return live->command_exited ? "the command has exited" : "time is up";
}

int live_close(struct live *live, bool failed)
{
	device_close(&live->device);
	if (live->signals >= 0)
		close(live->signals);
	return target_exit_status(&live->target, failed);
}

/* At once, however long the output still takes. */
static void end(struct live *live)
{
	if (!live->over && target_is_given(&live->target)) {
		device_stop(&live->device);
		child_terminate(&live->target.child);
	}
	live->over = true;
	live->deadline_ns = 0;
}

void live_poll(struct live *live, struct pollfd *polled, size_t count, u64 until_ns)
{
	struct pollfd all[NR_OWN_POLLED + LIVE_MAX_POLLED] = {
		[POLL_SIGNALS] = { .fd = live->signals, .events = POLLIN },
		[POLL_OUTPUT] = { .fd = STDOUT_FILENO },
	};
	u64 now_ns = monotonic_ns(), wait_ns;

	if (live->deadline_ns)
		until_ns = min(until_ns, live->deadline_ns);
	wait_ns = min(until_ns - min(until_ns, now_ns), INT_MAX * NSEC_PER_MSEC);
	memcpy(all + NR_OWN_POLLED, polled, count * sizeof(*polled));
	poll(all, NR_OWN_POLLED + count, (int)DIV_ROUND_UP(wait_ns, NSEC_PER_MSEC));
	memcpy(polled, all + NR_OWN_POLLED, count * sizeof(*polled));

	if (all[POLL_OUTPUT].revents)
		live->unread = true;
	if (all[POLL_SIGNALS].revents && signals_interrupted(live->signals))
		live->interrupted = true;
	/* A wide session goes on by itself, so its command decides. */
	if (target_is_wide(&live->target) && live->target.command && child_wait(&live->target.child, 0))
		live->command_exited = true;
	if (live->interrupted || live->command_exited || (live->deadline_ns && monotonic_ns() >= live->deadline_ns))
		end(live);
}

/* Signals are blocked, so a write that had to wait could not be interrupted. */
static int await_room(struct live *live)
{
	struct pollfd output = { .fd = STDOUT_FILENO, .events = POLLOUT };
	u64 until_ns = UINT64_MAX;

	do {
		if (live->interrupted && until_ns == UINT64_MAX)
			until_ns = monotonic_ns() + READER_PATIENCE_NS;
		else if (monotonic_ns() >= until_ns)
			return fail("interrupted while standard output was full: the last lines are left out");
		live_poll(live, &output, 1, until_ns);
	} while (!output.revents);
	return 0;
}

/* As many lines as a pipe takes in one piece, so that no other writer can split one. */
static size_t next_piece(const char *text)
{
	size_t size = strnlen(text, PIPE_BUF);
	const char *line_end = memrchr(text, '\n', size);

	return text[size] && line_end ? (size_t)(line_end + 1 - text) : size;
}

int live_write(struct live *live, const char *text)
{
	while (*text && !live->unread) {
		ssize_t written;

		if (await_room(live))
			return -1;
		written = live->unread ? 0 : write(STDOUT_FILENO, text, next_piece(text));
		if (written >= 0)
			text += written;
		else if (errno == EPIPE)
			live->unread = true;
		else if (errno != EAGAIN && errno != EINTR)
			return fail("cannot write to standard output: %s: send it elsewhere",
				    strerror(errno));
	}
	return 0;
}
