// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: time-start [--warm] ROOT COMMAND... [--then COMMAND...]
 *
 * Drops the caches, and runs the commands in turn with ROOT as their root.  Prints
 * the nanoseconds until the last one exited, those that their threads waited for
 * block I/O, and the bytes and requests that /dev/slow served until it fell idle.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/taskstats.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECTOR_SIZE	512
#define QUIET_US	100000

/* The first columns of a disk's statistics. */
enum { READS, READS_MERGED, SECTORS_READ, IN_FLIGHT = 8, NR_COLUMNS };

static struct nl_sock *taskstats;
static int taskstats_family;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void read_statistics(long long *columns)
{
	FILE *file = fopen("/sys/block/slow/stat", "re");
	char line[512], *next = line;

	if (!file || !fgets(line, sizeof(line), file))
		err(EXIT_FAILURE, "/sys/block/slow/stat");
	fclose(file);
	for (int i = 0; i < NR_COLUMNS; i++)
		columns[i] = strtoll(next, &next, 10);
}

/* The count of requests in flight leaves out those that the scheduler still holds. */
static void await_idle_disk(long long *columns)
{
	long long reads;

	read_statistics(columns);
	do {
		reads = columns[READS];
		usleep(QUIET_US);
		read_statistics(columns);
	} while (columns[IN_FLIGHT] || columns[READS] != reads);
}

static void drop_caches(void)
{
	int fd = open("/proc/sys/vm/drop_caches", O_WRONLY | O_CLOEXEC);

	/* The second time takes what the first has let go of. */
	if (fd < 0 || write(fd, "3", 1) != 1 || pwrite(fd, "3", 1, 0) != 1)
		err(EXIT_FAILURE, "cannot drop the caches");
	close(fd);
}

static int take_delay(struct nl_msg *message, void *delay)
{
	struct nlattr *task = genlmsg_attrdata(nlmsg_data(nlmsg_hdr(message)), 0);
	struct nlattr *figures = nla_find(nla_data(task), nla_len(task), TASKSTATS_TYPE_STATS);
	struct taskstats stats = {};

	if (!figures)
		errx(EXIT_FAILURE, "taskstats gave no figures");
	nla_memcpy(&stats, figures, sizeof(stats));
	*(long long *)delay = (long long)stats.blkio_delay_total;
	return NL_OK;
}

static long long ask_delay(int kind, pid_t pid)
{
	struct nl_msg *message = nlmsg_alloc();
	long long delay = -1;

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, taskstats_family, 0, 0, TASKSTATS_CMD_GET,
		    TASKSTATS_GENL_VERSION);
	nla_put_u32(message, kind, pid);
	nl_socket_modify_cb(taskstats, NL_CB_VALID, NL_CB_CUSTOM, take_delay, &delay);
	if (nl_send_auto(taskstats, message) < 0 || nl_recvmsgs_default(taskstats) < 0 || delay < 0)
		errx(EXIT_FAILURE, "taskstats does not know process %d", pid);
	nlmsg_free(message);
	return delay;
}

/* The kernel keeps a sum for an exited process only if it had several threads. */
static long long io_wait(pid_t zombie)
{
	return ask_delay(TASKSTATS_CMD_ATTR_TGID, zombie) ?: ask_delay(TASKSTATS_CMD_ATTR_PID, zombie);
}

/* Leaves it as a zombie. */
static pid_t run(const char *root, char **command)
{
	siginfo_t end;
	pid_t pid = fork();

	if (!pid) {
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
		if (!chroot(root) && !chdir("/"))
			execvp(command[0], command);
		err(EXIT_FAILURE, "%s", command[0]);
	}
	if (pid < 0 || waitid(P_PID, pid, &end, WEXITED | WNOWAIT) || end.si_status)
		errx(EXIT_FAILURE, "%s failed", command[0]);
	return pid;
}

/* Ends the command at @words, and returns the next one. */
static char **cut_command(char **words)
{
	do
		words++;
	while (*words && strcmp(*words, "--then") != 0);
	if (*words)
		*words++ = NULL;
	return words;
}

int main(int argc, char **argv)
{
	long long before[NR_COLUMNS], after[NR_COLUMNS], elapsed = 0, waited = 0;
	bool warm = argc > 1 && !strcmp(argv[1], "--warm");

	if (argc < 3 + warm)
		errx(2, "usage: time-start [--warm] ROOT COMMAND... [--then COMMAND...]");
	taskstats = nl_socket_alloc();
	if (genl_connect(taskstats))
		errx(EXIT_FAILURE, "the kernel has no generic netlink");
	nl_socket_disable_auto_ack(taskstats);
	taskstats_family = genl_ctrl_resolve(taskstats, TASKSTATS_GENL_NAME);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	if (!warm)
		drop_caches();
	read_statistics(before);
	for (char **command = &argv[2 + warm], **next; *command; command = next) {
		long long start = now();
		pid_t pid;

		next = cut_command(command);
		pid = run(argv[1 + warm], command);
		elapsed += now() - start;
		waited += io_wait(pid);
	}
	/* What a prefetcher reads too late counts too. */
	while (wait(NULL) > 0)
		;
	await_idle_disk(after);
	printf("%lld %lld %lld %lld\n", elapsed, waited,
	       (after[SECTORS_READ] - before[SECTORS_READ]) * SECTOR_SIZE, after[READS] - before[READS]);
	return EXIT_SUCCESS;
}
