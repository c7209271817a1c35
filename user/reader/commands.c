// SPDX-License-Identifier: GPL-2.0
/* The commands that the reader lacks, and the one that only it has. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "commands/commands.h"

#define WAY_OUT "run it on the device, or record from here with 'pagetrail adb'"

static int refuse(int argc __attribute__((unused)), char **argv)
{
	notice("%s needs Linux: " WAY_OUT, path_name(argv[0]));
	return EXIT_FAILURE;
}

#define NEEDS_LINUX(word) \
	const struct command word##_command = { #word, "(needs Linux)", #word " needs Linux: " WAY_OUT "\n", refuse }

NEEDS_LINUX(record);
NEEDS_LINUX(prefetch);
NEEDS_LINUX(dump);
NEEDS_LINUX(stream);
NEEDS_LINUX(top);
NEEDS_LINUX(recover);
NEEDS_LINUX(doctor);
NEEDS_LINUX(filemap_catch);

/* The page's name has all of the recording's, so that it is unlikely to be another file's. */
static int write_page(char *recording)
{
	AUTO_FREE char *page = xasprintf("%s.html", recording);
	char *argv[] = { "report", "-i", recording, "-o", page, NULL };
	int status;

	optind = 0;
	status = report_command.run(ARRAY_SIZE(argv) - 1, argv);
	if (!status)
		notice("wrote %s", page);
	return status;
}

int write_dropped_pages(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	for (int i = 1; i < argc; i++) {
		if (*argv[i] != '-')
			continue;
		notice("%s: options need a command: write 'pagetrail report FILE OPTIONS'", argv[i]);
		return EXIT_USAGE;
	}
	for (int i = 0; i < argc; i++)
		status = write_page(argv[i]) ?: status;
	return status;
}
