// SPDX-License-Identifier: GPL-2.0
/* The cold start of real programs, as their distribution built them. */
#include <link.h>
#include <stddef.h>

#include "lib/programs.h"
#include "lib/report.h"
#include "suite.h"

static const char *demo_file(const char *name)
{
	if (!getenv("PAGETRAIL_DEMO"))
		skip("PAGETRAIL_DEMO does not name the demo's folder");
	return text("%s/%s", getenv("PAGETRAIL_DEMO"), name);
}

static const char *demo_command(void)
{
	return text("%s %s '.read %s'", need_program("sqlite3"), demo_file("demo.db"),
		    demo_file("query.sql"));
}

CASE(resident_equals_mincore)
{
	const char *command = demo_command(), *paths[1 + MAX_PROGRAM_FILES];
	long long cached[1 + MAX_PROGRAM_FILES];
	struct process *recorder;
	json_t *result;
	pid_t target;
	int count;

	need_tracepoints();
	need_memory(MiB(150));
	paths[0] = realpath(demo_file("demo.db"), NULL);
	count = 1 + list_program_files("sqlite3", paths + 1);
	ASSERT_GE(count, 4);
	drop_caches();
	for (int i = 0; i < count; i++)
		if (cached_bytes(paths[i]))
			skip("another process maps %s", paths[i]);

	recorder = start("pagetrail record -- workload pause exec %s", command);
	target = await_pause(recorder).pid;
	for (int i = 0; i < count; i++)
		ASSERT_EQ(0, cached_bytes(paths[i]));

	/* Finishing reads the binaries, so it has to wait. */
	suspend(recorder);
	resume(recorder);
	await(process_state(target) == 'Z');
	for (int i = 0; i < count; i++)
		cached[i] = cached_bytes(paths[i]);
	kill(recorder->pid, SIGCONT);
	succeed(recorder);

	result = report("");
	for (int i = 0; i < count; i++) {
		printf("# %9lld bytes of %s\n", cached[i], paths[i]);
		EXPECT_GT(cached[i], 0);
		EXPECT_EQ(cached[i], figure(file_row(result, paths[i]), "resident_bytes"));
	}
}

/*
 * The entry points are the program's, below the C library's start-up code, and
 * the loader's.  Stripped, either is just an offset, so check it against the
 * ELF header's.
 */
static bool is_entry_point(const char *frame, const char *binary)
{
	const char *prefix = text("%s+0x", basename(binary));
	unsigned long entry = 0, offset;
	int fd = open(binary, O_RDONLY);

	must(pread(fd, &entry, sizeof(entry), offsetof(ElfW(Ehdr), e_entry)) == sizeof(entry));
	close(fd);
	if (strncmp(frame, prefix, strlen(prefix)) != 0)
		return false;
	offset = strtoul(frame + strlen(prefix), NULL, 16);
	return offset + 1 >= entry && offset < entry + 128;
}

static void check_share_of_whole_stacks(const char *name, const char *command)
{
	const char *program = realpath(need_program(name), NULL), *loader = loader_of(name);
	long long all = 0, whole = 0;
	char *lines;

	need_tracepoints();
	run("pagetrail record --cold -- %s", command);
	lines = run("pagetrail report --format folded")->output;
	for (char *line; (line = strsep(&lines, "\n")) && *line;) {
		long long bytes = weight(line, "*");
		const char *root = strsep(&line, "; ");

		if (!strcmp(root, "[exec]"))
			continue;
		all += bytes;
		if (!strcmp(root, "_start") || is_entry_point(root, program) ||
		    is_entry_point(root, loader))
			whole += bytes;
		else
			printf("# %lld bytes from %s;%.200s\n", bytes, root, line);
	}
	ASSERT_GT(all, MiB(1));
	printf("# %s: %.2f%% of %lld bytes have a stack that reaches the entry point\n", name,
	       100.0 * whole / all, all);
	EXPECT_GE(whole * 100, all * 99);
}

CASE(sqlite_stacks_reach_the_entry_point)
{
	check_share_of_whole_stacks("sqlite3", demo_command());
}

CASE(python_stacks_reach_the_entry_point)
{
	const char *command = text("%s -c pass", need_program("python3"));

	need_tracepoints();
	/* Its very first start compiles its modules. */
	run("%s", command);
	check_share_of_whole_stacks("python3", command);
}

TEST_HARNESS_MAIN
