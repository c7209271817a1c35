// SPDX-License-Identifier: GPL-2.0
/*
 * Replays the fuzzers' inputs under the sanitizers.  A seed must be understood,
 * or the fuzzer would start from nothing; what they found must only do no harm.
 */
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "../fuzz/targets.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli.h"

static bool replay(const struct fuzz_target *target, const char *path)
{
	CLEANUP(buffer_free) struct buffer input = {};
	struct stat status;
	int fd = open_regular(path, &status);

	assert_true(fd >= 0);
	assert_int_equal(read_rest(fd, &input), 0);
	close(fd);
	return target->parse((struct bytes){ input.data, input.size });
}

TEST(seeds_are_understood_and_finds_are_harmless)
{
	for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
		AUTO_FREE char *pattern = xasprintf("tests/fuzz/inputs/%s/*", target->name);
		glob_t inputs;

		assert_int_equal(glob(pattern, 0, NULL, &inputs), 0);
		for (char **path = inputs.gl_pathv; *path; path++)
			if (!replay(target, *path) && strstr(*path, "/seed-"))
				fail_msg("%s is not understood", *path);
		globfree(&inputs);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(seeds_are_understood_and_finds_are_harmless),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
