/* SPDX-License-Identifier: GPL-2.0 */
/* The options that report and diff share. */
#ifndef COMMANDS_REQUEST_H
#define COMMANDS_REQUEST_H

#include "commands/commands.h"
#include "commands/input.h"
#include "report/report.h"

enum {
	REQUEST_FORMAT = 256,
	REQUEST_METRIC,
	REQUEST_BY,
	REQUEST_FILE,
	REQUEST_DEV_INODE,
	REQUEST_DSOS,
	REQUEST_PROCESS,
	REQUEST_INODE_FILE,
	REQUEST_EVENT,
	REQUEST_LINES,
	REQUEST_SHOW_ART_FRAMES,
	REQUEST_SYSROOT,
	REQUEST_VMLINUX,
	REQUEST_END		/* a command numbers its own from here */
};

#define REQUEST_OPTIONS								\
	{ "output", required_argument, NULL, 'o' },				\
	{ "format", required_argument, NULL, REQUEST_FORMAT },			\
	{ "metric", required_argument, NULL, REQUEST_METRIC },			\
	{ "by", required_argument, NULL, REQUEST_BY },				\
	{ "file", required_argument, NULL, REQUEST_FILE },			\
	{ "dev-inode", required_argument, NULL, REQUEST_DEV_INODE },		\
	{ "dev_inode", required_argument, NULL, REQUEST_DEV_INODE },		\
	{ "dsos", required_argument, NULL, REQUEST_DSOS },			\
	{ "process", required_argument, NULL, REQUEST_PROCESS },		\
	{ "inode-file", required_argument, NULL, REQUEST_INODE_FILE },		\
	{ "inode_file", required_argument, NULL, REQUEST_INODE_FILE },		\
	{ "event", required_argument, NULL, REQUEST_EVENT },			\
	{ "lines", no_argument, NULL, REQUEST_LINES },				\
	{ "show-art-frames", no_argument, NULL, REQUEST_SHOW_ART_FRAMES },	\
	{ "sysroot", required_argument, NULL, REQUEST_SYSROOT },		\
	{ "vmlinux", required_argument, NULL, REQUEST_VMLINUX }

#define REQUEST_HELP \
	"  --metric METRIC       loaded (default), evicted, resident, reloaded, used,\n" \
	"                        maybe-used, unused, already-cached, cached-at-start,\n" \
	"                        start-evicted, faults, wait, read-wait, anon,\n" \
	"                        anon-resident; or cpu (default) and samples, for a CPU\n" \
	"                        recording\n" \
	"  --by ROWS             list every file, entry, function, library, process, thread\n" \
	"                        or stack\n" \
	"  --file GLOB           only files whose path or base name matches\n" \
	"  --dev-inode DEV_INODE only that file: 254:12_1234 or 266338316_1234\n" \
	"  --dsos GLOB           only stacks through, and functions of, those libraries\n" \
	"  --process PID|GLOB    only the process with that pid, or those of that name\n" \
	"  --lines               name frames with their file and line, where those are known\n" \
	"  --show-art-frames     keep ART's own frames between Java methods\n" \
	"  --inode-file FILE     the paths of a perf capture's devices and inodes\n" \
	"  --event NAME          only this one of a perf capture's events\n" \
	"  --sysroot DIR         where the binaries of a raw recording or capture are\n" \
	"  --vmlinux FILE        a vmlinux or System.map, to name kernel frames\n"

struct request {
	const char *output;
	bool format_given;
	struct report_options report;
	struct input_options input;
};

/* Takes one of REQUEST_OPTIONS.  A failure of these two is wrong usage. */
int request_take(struct request *request, int option, const char *value);
/* After the last one: chooses the format, and checks that they agree. */
int request_complete(struct request *request);

#endif
