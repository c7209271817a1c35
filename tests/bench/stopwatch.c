// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the instructions of a whole machine of one CPU.  Under QEMU's -icount a
 * nanosecond is an instruction, but an idle CPU skips ahead to its next timer, so
 * idle time is left out.
 *
 *	stopwatch --now		prints the count so far
 *	stopwatch --calibrate	prints what it counts of a million instructions
 *	stopwatch COMMAND...	is the process that a tool attaches to
 *
 * The last waits for a line on standard input, which may name perf's control pipe.
 * It prints the instructions until COMMAND had exited, those until a second later,
 * and COMMAND's peak memory in KiB.  It then lives until its input ends, so that no
 * tool begins to finish early.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Longer than any tool waits before it looks at its buffers. */
#define PAUSE_SECONDS		1
#define CALIBRATION_MILLIONS	200

static long long number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	if (!found)
		errx(EXIT_FAILURE, "/proc/timer_list has no '%s'", label);
	return strtoll(found + strcspn(found, "0123456789"), NULL, 10);
}

static long long instructions(void)
{
	static char text[16 << 10];
	FILE *timers = fopen("/proc/timer_list", "re");

	if (!timers)
		err(EXIT_FAILURE, "/proc/timer_list");
	text[fread(text, 1, sizeof(text) - 1, timers)] = '\0';
	fclose(timers);
	return number_after(text, "now at") - number_after(text, ".idle_sleeptime");
}

static long long calibrate(void)
{
	long turns = CALIBRATION_MILLIONS * 1000000L / 2;
	long long start = instructions();

	/* Two instructions a turn; and the sleep must count for nothing. */
	for (; turns; turns--)
		asm volatile("");
	sleep(PAUSE_SECONDS);
	return (instructions() - start) / CALIBRATION_MILLIONS;
}

static long run(char **command)
{
	struct rusage usage;
	pid_t pid = fork();
	int status;

	if (!pid) {
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
		execvp(command[0], command);
		err(EXIT_FAILURE, "%s", command[0]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status)
		errx(EXIT_FAILURE, "%s failed", command[0]);
	return usage.ru_maxrss;
}

/* perf sleeps until its buffer is half full, but empties it whenever it wakes. */
static void wake_perf(const char *control)
{
	int fd = open(control, O_WRONLY);

	if (fd < 0 || dprintf(fd, "ping\n") < 0)
		err(EXIT_FAILURE, "%s", control);
	close(fd);
}

static void time_command(char **command)
{
	long long start, exited, drained;
	char control[PATH_MAX];
	long peak;

	if (!fgets(control, sizeof(control), stdin))
		exit(EXIT_FAILURE);
	control[strcspn(control, "\n")] = '\0';
	sleep(PAUSE_SECONDS);

	start = instructions();
	peak = run(command);
	exited = instructions();
	if (*control)
		wake_perf(control);
	sleep(PAUSE_SECONDS);
	drained = instructions();

	printf("%lld %lld %ld\n", exited - start, drained - start, peak);
	fflush(stdout);
	while (getchar() != EOF)
		;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: stopwatch --now | --calibrate | COMMAND...");
	if (!strcmp(argv[1], "--now"))
		printf("%lld\n", instructions());
	else if (!strcmp(argv[1], "--calibrate"))
		printf("%lld\n", calibrate());
	else
		time_command(argv + 1);
	return EXIT_SUCCESS;
}
