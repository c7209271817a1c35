// SPDX-License-Identifier: GPL-2.0
#include "android/device_tool.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "system/helper.h"
#include "version.h"

#define ELF_MAGIC		"\177ELF"
#define ELF_MACHINE_OFFSET	18

/* The first whose prefix fits. */
static const struct architecture {
	const char *machine_prefix;
	const char *name;	/* as the build spells it */
	u8 elf_machine;
} architectures[] = {
	{ "aarch64", "arm64", 183 },
	{ "arm", "arm", 40 },
	{ "x86_64", "x86_64", 62 },
};

static bool is_program_for(const char *path, const struct architecture *architecture)
{
	u8 header[ELF_MACHINE_OFFSET + 2] = {};
	FILE *file = fopen(path, "rb");
	bool whole = file && fread(header, sizeof(header), 1, file) == 1;

	if (file) {
		fclose(file);
		errno = 0;
	}
	return whole && !memcmp(header, ELF_MAGIC, strlen(ELF_MAGIC)) &&
	       header[ELF_MACHINE_OFFSET] == architecture->elf_machine && !header[ELF_MACHINE_OFFSET + 1];
}

static char *search(const struct architecture *architecture)
{
	AUTO_FREE char *program = helper_own_program();
	AUTO_FREE char *copy = xstrdup(program);
	const char *folder = dirname(copy), *name = architecture->name;
	/* Put there by the user; in the build's folder; in a tarball unpacked beside ours. */
	char *places[] = {
		xasprintf("%s/pagetrail-%s", folder, name),
		xasprintf("%s/../%s/pagetrail", folder, name),
		xasprintf("%s/../../pagetrail-" PAGETRAIL_VERSION "-%s/bin/pagetrail", folder, name),
		xstrdup(program),
	};
	char *found = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (!found && is_program_for(places[i], architecture))
			found = xstrdup(places[i]);
	if (!found)
		print_failure("the device needs pagetrail for %s: put that at %s, or name it with --tool",
			      name, places[0]);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		free(places[i]);
	return found;
}

char *device_tool_find(const char *machine, const char *given)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++) {
		const struct architecture *architecture = &architectures[i];
		const char *prefix = architecture->machine_prefix;

		if (strncmp(machine, prefix, strlen(prefix)) != 0)
			continue;
		if (!given)
			return search(architecture);
		if (is_program_for(given, architecture))
			return xstrdup(given);
		print_failure("--tool: %s: %s: the device needs pagetrail for %s", given,
			      errno ? strerror(errno) : "it is another kind of file", architecture->name);
		return NULL;
	}
	print_failure("the device is %s: pagetrail records only on arm64, arm and x86_64", machine);
	return NULL;
}
