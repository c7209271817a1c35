// SPDX-License-Identifier: GPL-2.0
#include "system/usage.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "system/setting.h"

#define NAME_LABEL "Name:\t"

u64 labelled_number(const char *text, const char *label)
{
	for (const char *found = text; found && (found = strstr(found, label)); found++)
		if (found == text || found[-1] == '\n')
			return strtoull(found + strlen(label), NULL, 10);
	return 0;
}

u64 meminfo_bytes(const char *label)
{
	AUTO_FREE char *text = setting_read("/proc/meminfo");

	return labelled_number(text, label) << 10;
}

static bool read_usage(struct usage *usage)
{
	CLEANUP(buffer_free) struct buffer status = {}, io = {};
	const char *text;

	if (!process_read_file(usage->pid, "status", &status) || status.size < strlen(NAME_LABEL))
		return false;
	text = (char *)status.data + strlen(NAME_LABEL);
	snprintf(usage->name, sizeof(usage->name), "%.*s", (int)strcspn(text, "\n"), text);
	usage->held = (labelled_number(text, "RssAnon:") + labelled_number(text, "RssShmem:")) << 10;
	usage->mapped = labelled_number(text, "RssFile:") << 10;
	if (!usage->held && !usage->mapped)
		return false;
	process_read_file(usage->pid, "io", &io);
	usage->transferred = labelled_number((char *)io.data, "read_bytes:") +
			     labelled_number((char *)io.data, "write_bytes:");
	return true;
}

void usages_read(struct usages *usages)
{
	CLEANUP(processes_close) struct processes all = {};

	for (struct usage usage; (usage.pid = processes_next_pid(&all));)
		if (read_usage(&usage))
			*vector_push(&usages->list) = usage;
}

void usages_free(struct usages *usages)
{
	vector_free(&usages->list);
}
