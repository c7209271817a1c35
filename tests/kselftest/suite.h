/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every test program includes, once.  Each CASE() runs in a process of its
 * own, in an empty folder on a disk, with the module loaded and idle.
 */
#ifndef SUITE_H
#define SUITE_H

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "lib/files.h"
#include "lib/module.h"
#include "lib/process.h"
#include "lib/sandbox.h"
#include "lib/system.h"

#ifdef __clang_analyzer__
/*
 * A failed EXPECT ends the analyzer's path, as assert() does.  Otherwise each one
 * doubles the paths, and the analyzer gives up before it has seen the whole case.
 */
#undef OPTIONAL_HANDLER
#define OPTIONAL_HANDLER(is_assert) for (; _metadata->trigger; __builtin_trap())
/* That is the kernel's code, and the same in every program. */
#undef TEST_HARNESS_MAIN
#define TEST_HARNESS_MAIN
#endif

/* Enough for a debug kernel under emulation on a busy host. */
#define CASE_TIMEOUT 900

/* The harness's macros use this name, so they work in any function. */
static struct __test_metadata *_metadata;
static pid_t case_pid;

void end_case(bool skipped, const char *reason)
{
	/* SKIP() would forgive an earlier failure. */
	if (skipped && _metadata->passed)
		SKIP(longjmp(_metadata->env, 1), "%s", reason);
	fprintf(stderr, "# %s\n", reason);
	if (getpid() != case_pid)
		_exit(1);
	_metadata->passed = 0;
	longjmp(_metadata->env, 1);
}

static void begin_case(struct __test_metadata *metadata)
{
	_metadata = metadata;
	case_pid = getpid();
	setvbuf(stdout, NULL, _IOLBF, 0);
	sandbox_enter();
}

FIXTURE(pagetrail) {};

FIXTURE_SETUP(pagetrail)
{
	begin_case(_metadata);
}

FIXTURE_TEARDOWN(pagetrail)
{
	sandbox_leave();
}

#define CASE(name) TEST_F_TIMEOUT(pagetrail, name, CASE_TIMEOUT)
/* One that 'make stress' makes hundreds of times as long. */
#define LONG_CASE(name) TEST_F_TIMEOUT(pagetrail, name, 10 * CASE_TIMEOUT)

#define EXPECT_CONTAINS(text, part) \
	EXPECT_TRUE(strstr(text, part)) TH_LOG("no '%s' in:\n%.2000s", part, text)

#endif
