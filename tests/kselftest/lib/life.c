// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/life.h"
#include "lib/system.h"

bool has_kprobes(void)
{
	return exists("/sys/kernel/debug/kprobes") || exists("/proc/sys/debug/kprobes-optimization");
}

void need_kprobes(void)
{
	need_tracepoints();
	if (!has_kprobes())
		skip("this kernel has no kprobes");
}

/* Only arm64 logs this.  A CPU that sets dirty bits also sets access flags. */
bool has_access_flags(void)
{
	static int known = -1;

	if (known < 0)
		known = has_kprobes() && kernel_is_at_least(5, 12) &&
			strstr(run("dmesg")->output, "Hardware dirty bit management");
	return known;
}

void create_cgroup(long long limit)
{
	need_tracepoints();
	if (!exists(CGROUPS "/cgroup.subtree_control") ||
	    !strstr(read_text(CGROUPS "/cgroup.subtree_control"), "memory"))
		skip("%s is no cgroup2 with the memory controller", CGROUPS);
	rmdir(CGROUP);
	must(!mkdir(CGROUP, 0755));
	write_text(CGROUP "/memory.max", text("%lld", limit));
}

void confine(pid_t pid)
{
	write_text(CGROUP "/cgroup.procs", text("%d", pid));
}

void need_controller(const char *name)
{
	if (!exists(CGROUPS "/cgroup.controllers") || !strstr(run("cat " CGROUPS "/cgroup.controllers")->output, name))
		skip("%s is no cgroup2 with the %s controller", CGROUPS, name);
	write_text(CGROUPS "/cgroup.subtree_control", text("+%s", name));
}

long long proc_bytes(const char *content, const char *label)
{
	const char *line = strstr(text("\n%s", content), text("\n%s:", label));

	if (!line)
		fail("no %s in:\n%.1000s", label, content);
	return KiB(strtoll(strchr(line, ':') + 1, NULL, 10));
}

json_t *list(const json_t *report, const char *name)
{
	json_t *array = json_object_get(report, name);

	if (!json_is_array(array))
		fail("%s is no array in %.2000s", name, json_dumps(report, 0));
	return array;
}

json_t *finding(const json_t *report, const char *kind)
{
	return row_with(list(report, "findings"), "kind", kind);
}

const char *stack_of(const json_t *object)
{
	const json_t *frames = list(object, "stack"), *frame;
	const char *line = "";
	size_t i;

	json_array_foreach(frames, i, frame)
		line = text("%s%s%s", line, i ? ";" : "", json_string_value(frame));
	return text("%s 1\n", line);
}
