// SPDX-License-Identifier: GPL-2.0
/* Processes with more mappings than a probe may list.  Python's C library lies above them all. */
#include "lib/report.h"
#include "suite.h"

#define NR_MAPPINGS	5000
#define NR_CHILDREN	20

static const char *write_script(const char *last_lines)
{
	need_tracepoints();
	need_fadvise();
	create_sparse_file("code", pages(2 * NR_MAPPINGS));
	create_sparse_file("data", pages(NR_CHILDREN));
	write_text("script.py", text(
		"import mmap, os, signal\n"
		"size = mmap.PAGESIZE\n"
		"code = os.open('code', os.O_RDONLY)\n"
		"kept = []\n"
		"for i in range(%d):\n"
		"    kept.append(mmap.mmap(code, size, prot=mmap.PROT_READ | mmap.PROT_EXEC, offset=2 * i * size))\n"
		"    os.closerange(code + 1, code + 2)\n"
		"data = os.open('data', os.O_RDONLY)\n"
		"os.posix_fadvise(data, 0, 0, os.POSIX_FADV_RANDOM)\n"
		"%s", NR_MAPPINGS, last_lines));
	return text("%s script.py", need_program("python3"));
}

static void check_whole_stacks(long long bytes)
{
	const char *stacks = folded("data", "");

	EXPECT_EQ(bytes, cached_bytes("data"));
	EXPECT_EQ(bytes, weight(stacks, "*;__libc_start_main*;Py_BytesMain;*")) TH_LOG("%s", stacks);
}

CASE(children_that_read_and_exit_at_once)
{
	run("pagetrail record -- %s", write_script(text(
		"for i in range(%d):\n"
		"    if not os.fork():\n"
		"        os.pread(data, 1, i * size)\n"
		"        os._exit(0)\n"
		"    os.wait()\n", NR_CHILDREN)));
	check_whole_stacks(pages(NR_CHILDREN));
}

CASE(running_process_with_a_single_read)
{
	struct process *target, *recorder;

	target = start("%s", write_script("signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])\n"
					  "os.mkdir('ready')\n"
					  "signal.sigwait([signal.SIGUSR1])\n"
					  "os.pread(data, 1, 0)\n"
					  "signal.pause()\n"));
	await(exists("ready"));
	recorder = start_recording("-p %d", target->pid);
	must(!kill(target->pid, SIGUSR1));
	await(cached_bytes("data"));
	succeed(kill_and_finish(recorder, SIGINT));
	check_whole_stacks(pages(1));
}

TEST_HARNESS_MAIN
