// SPDX-License-Identifier: GPL-2.0
#include "suite.h"

CASE(client_of_the_first_release_still_works)
{
	const int loaded = has_tracepoints() ? 16 : 0;
	struct process *target, *client;
	char *output, *line;

	create_sparse_file("data", pages(16));
	target = start_paused("touch data");
	client = start("version1-client %d", target->pid);
	await(strstr(read_descriptor(client->output_fd), "ready") ||
	      process_state(client->pid) == 'Z');
	complete(target);

	output = succeed(client)->output;
	line = strstr(output, "/data\n");
	ASSERT_TRUE(line) TH_LOG("%s", output);
	*line = '\0';
	EXPECT_CONTAINS(strrchr(output, '\n'), text("\n%d 16 %d 16 /", loaded, loaded));
}

TEST_HARNESS_MAIN
