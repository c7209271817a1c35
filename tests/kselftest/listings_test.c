// SPDX-License-Identifier: GPL-2.0
/* Processes with more mappings than a probe may list.  Python's C library lies above them all. */
#include "lib/life.h"
#include "lib/report.h"
#include "suite.h"

#define NR_MAPPINGS	5000
#define NR_CHILDREN	20
#define FROM_PYTHON	"*;__libc_start_main*;Py_BytesMain;*"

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
	EXPECT_EQ(bytes, weight(stacks, FROM_PYTHON)) TH_LOG("%s", stacks);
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

/* It is real-time, so it exits before the worker could list its code again. */
CASE(abort_after_a_mapping_was_lost)
{
	struct process *target, *recorder;

	need_kprobes();
	create_sparse_file("mark", pages(1));
	target = start("%s", write_script("signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])\n"
					  "def pause(name):\n"
					  "    signal.raise_signal(signal.SIGCONT)\n"
					  "    os.mkdir(name)\n"
					  "    signal.sigwait([signal.SIGUSR1])\n"
					  "os.sched_setaffinity(0, [0])\n"
					  "pause('ready')\n"
					  "mmap.mmap(os.open('mark', os.O_RDWR), size)[0]\n"
					  "pause('listed')\n"
					  "for i in range(len(kept)):\n"
					  "    mmap.mmap(code, size, prot=mmap.PROT_READ | mmap.PROT_EXEC, offset=i * size)\n"
					  "os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(2))\n"
					  "pause('lost')\n"
					  "signal.raise_signal(signal.SIGABRT)\n"));
	await(exists("ready"));
	recorder = start_recording("--stack-size 32K --buffer-size 64K -p %d", target->pid);
	must(!kill(target->pid, SIGUSR1));
	await(exists("listed"));
	await_spooled("pagetrail.data.spool", "mark");
	suspend(recorder);
	must(!kill(target->pid, SIGUSR1));
	await(exists("lost"));
	must(!kill(recorder->pid, SIGCONT));
	await(process_state(recorder->pid) == 'S');
	EXPECT_EQ(128 + SIGABRT, kill_and_finish(target, SIGUSR1)->status);
	succeed(recorder);
	check_stacks(stack_of(json_array_get(list(report(""), "crashes"), 0)), FROM_PYTHON);
}

TEST_HARNESS_MAIN
