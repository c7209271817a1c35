// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/message.h"
#include "commands/commands.h"

static int run(int argc, char **argv)
{
	(void)argc;
	notice("%s: not built yet", argv[0]);
	return EXIT_FAILURE;
}

const struct command top_command = {
	.name = "top",
	.summary = "not built yet",
	.help = "usage: pagetrail top\n",
	.run = run,
};
