// SPDX-License-Identifier: GPL-2.0
/* A threaded program and a running server, against the kernel's own counts. */
#include <netinet/in.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/programs.h"
#include "lib/report.h"
#include "suite.h"

#define NR_DATA_FILES	8
#define DATA_SIZE	KiB(512)
#define NR_WORKERS	2
#define PORT		8080

/* The processes to record, and the files to check. */
static pid_t pids[1 + NR_WORKERS];
static const char *paths[NR_DATA_FILES + MAX_PROGRAM_FILES];
static int nr_pids, nr_paths;

struct kernel_counts {
	long long cached[NR_DATA_FILES + MAX_PROGRAM_FILES];
	long long minor_faults, major_faults;
};

static void prepare_files(const char *program)
{
	need_tracepoints();
	need_memory(MiB(400));
	nr_paths = NR_DATA_FILES + list_program_files(program, paths + NR_DATA_FILES);
	for (int i = 0; i < NR_DATA_FILES; i++) {
		paths[i] = text("data%d", i);
		create_file(paths[i], DATA_SIZE);
	}
}

/* Fields are numbered as in proc(5).  The faults are getrusage()'s, for all threads. */
static long long stat_field(pid_t pid, int number)
{
	char *fields = strrchr(read_text(text("/proc/%d/stat", pid)), ')');

	for (int i = 2; i < number; i++)
		strsep(&fields, " ");
	must(fields);
	return strtoll(fields, NULL, 10);
}

static struct kernel_counts ask_kernel(void)
{
	struct kernel_counts counts = {};

	for (int i = 0; i < nr_paths; i++)
		counts.cached[i] = cached_bytes(paths[i]);
	for (int i = 0; i < nr_pids; i++) {
		counts.minor_faults += stat_field(pids[i], 10);
		counts.major_faults += stat_field(pids[i], 12);
	}
	return counts;
}

/* Ends the recording of processes that are at rest, and compares it with the kernel's counts. */
static json_t *compare(struct process *recorder, const struct kernel_counts *before,
		       int faults_with_no_event)
{
	const struct kernel_counts after = ask_kernel();
	const long long major = after.major_faults - before->major_faults;
	const long long all = major + after.minor_faults - before->minor_faults;
	long long counted;
	json_t *result;

	succeed(kill_and_finish(recorder, SIGINT));
	result = report("");
	for (int i = 0; i < nr_paths; i++) {
		long long added = after.cached[i] - before->cached[i];

		printf("# %9lld bytes of %s\n", added, paths[i]);
		if (!added && !has_row(result, paths[i]))
			continue;
		EXPECT_EQ(added, loaded(result, paths[i]));
		EXPECT_EQ(added, figure(file_row(result, paths[i]), "resident_bytes"));
	}

	/* report() has checked that the files' faults sum to these totals. */
	counted = total(result, "major_faults") + total(result, "minor_faults") +
		  total(result, "other_faults");
	printf("# %lld faults, %lld of them major; %lld counted\n", all, major, counted);
	EXPECT_EQ(0, total(result, "unresolved_faults"));
	EXPECT_EQ(major, total(result, "major_faults"));
	EXPECT_LE(counted, all);
	EXPECT_GE(counted, all - faults_with_no_event);
	return result;
}

/* The bytes of a file's cache that are in the process's page tables. */
static long long mapped_bytes(pid_t pid, const char *path)
{
	const char *mapping = read_text(text("/proc/%d/smaps", pid));
	long long kib = 0;

	while ((mapping = strstr(mapping + 1, text(" %s\n", path)))) {
		kib += strtoll(strstr(mapping, "\nRss:") + strlen("\nRss:"), NULL, 10);
		kib -= strtoll(strstr(mapping, "\nAnonymous:") + strlen("\nAnonymous:"), NULL, 10);
	}
	return KiB(kib);
}

static void check_used(const json_t *result, const char *path, long long bytes)
{
	const json_t *row = file_row(result, path);

	EXPECT_EQ(bytes, figure(row, "used_bytes"));
	EXPECT_EQ(cached_bytes(path) - bytes, figure(row, "unused_bytes"));
}

CASE(node_with_busy_threads_agrees_with_the_kernel)
{
	/* exec copies the arguments with get_user_pages(). */
	const int faults_with_no_event = 8;
	struct process *node, *recorder;
	struct kernel_counts before;
	long long unused = 0;
	siginfo_t stop;
	json_t *result;

	prepare_files("node");
	node = start_paused("exec node %s data0 data1 data2 data3 data4 data5 data6 data7",
			    need_program("threads.mjs"));
	pids[nr_pids++] = node->pid;
	drop_caches();
	recorder = attach(node, "");
	before = ask_kernel();
	resume(node);
	must(!waitid(P_PID, node->pid, &stop, WSTOPPED | WEXITED | WNOWAIT));
	ASSERT_EQ(CLD_STOPPED, stop.si_code) TH_LOG("%s", finish(node)->errors);

	result = compare(recorder, &before, faults_with_no_event);
	EXPECT_GT(total(result, "major_faults"), 0);
	for (int i = 0; i < NR_DATA_FILES; i++)
		check_used(result, paths[i], DATA_SIZE);
	for (int i = NR_DATA_FILES; i < nr_paths; i++) {
		const json_t *row = file_row(result, paths[i]);

		/* No page that is mapped may be called unused. */
		EXPECT_LE(figure(row, "unused_bytes"),
			  before.cached[i] + figure(row, "loaded_bytes") - mapped_bytes(node->pid, paths[i]))
			TH_LOG("%s", paths[i]);
		unused += figure(row, "unused_bytes");
	}
	/* Read-around loads far more of the libraries than node runs. */
	EXPECT_GT(unused, MiB(1));
}

static bool nginx_is_idle(void)
{
	char *children = read_text(text("/proc/%d/task/%d/children", pids[0], pids[0]));

	for (nr_pids = 1; nr_pids <= NR_WORKERS; nr_pids++) {
		pids[nr_pids] = strtol(children, &children, 10);
		if (!pids[nr_pids] || process_state(pids[nr_pids]) != 'S')
			return false;
	}
	return process_state(pids[0]) == 'S';
}

static struct process *start_nginx(void)
{
	struct process *master;

	/* A network of its own, with nothing but a loopback device. */
	must(!unshare(CLONE_NEWNET));
	run("ip link set lo up");
	write_text("nginx.conf", text(
		"daemon off; pid nginx.pid; worker_processes %d; events {}\n"
		"http {\n"
		"	access_log off; client_body_temp_path tmp; fastcgi_temp_path tmp;\n"
		"	proxy_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;\n"
		"	server {\n"
		"		listen 127.0.0.1:%d reuseport; root .;\n"
		"		location ~ [0246]$ { sendfile on; }\n"
		"	}\n"
		"}\n", NR_WORKERS, PORT));
	master = start("nginx -e stderr -p %s -c nginx.conf", get_current_dir_name());
	pids[0] = master->pid;
	await(nginx_is_idle() || process_state(master->pid) == 'Z');
	if (process_state(master->pid) == 'Z')
		fail("nginx ended at once: %s", finish(master)->errors);
	return master;
}

/* Fetches the first @size bytes of a file. */
static void fetch(const char *path, long long size)
{
	const struct sockaddr_in address = {
		.sin_family = AF_INET, .sin_port = htons(PORT), .sin_addr = { htonl(INADDR_LOOPBACK) },
	};
	static char reply[DATA_SIZE + KiB(4)];
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	must(fd >= 0 && !connect(fd, (const struct sockaddr *)&address, sizeof(address)));
	must(dprintf(fd, "GET /%s HTTP/1.0\r\nRange: bytes=0-%lld\r\n\r\n", path, size - 1) > 0);
	ASSERT_GT(recv(fd, reply, sizeof(reply) - 1, MSG_WAITALL), size) TH_LOG("%.500s", reply);
	close(fd);
}

CASE(workers_of_a_running_nginx_agree_with_the_kernel)
{
	struct process *master, *recorder;
	struct kernel_counts before;
	json_t *result;

	prepare_files("nginx");
	master = start_nginx();
	drop_caches();
	recorder = attach(master, "");
	before = ask_kernel();
	for (int i = 0; i < NR_DATA_FILES; i++)
		fetch(paths[i], DATA_SIZE >> i / 2);
	await(nginx_is_idle());

	result = compare(recorder, &before, 0);
	succeed(kill_and_finish(master, SIGTERM));
	for (int i = 0; i < NR_DATA_FILES; i++)
		check_used(result, paths[i], DATA_SIZE >> i / 2);
	/* The workers run nginx's code for the first time. */
	EXPECT_GT(faults(result, paths[NR_DATA_FILES]), 0);
}

TEST_HARNESS_MAIN
