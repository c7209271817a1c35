// SPDX-License-Identifier: GPL-2.0
#include "android/cpus.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/vector.h"

#define CPUFREQ "/sys/devices/system/cpu/cpu%d/cpufreq/%s"

/* The least that the governor may choose, and what to make it. */
struct floor {
	int cpu;
	char *path;
	char *old;
	char *raised;
};

struct floors {
	VECTOR(struct floor) list;
};

/* Returns where the list ends, or NULL. */
static const char *parse_list(const char *text, cpu_set_t *set)
{
	CPU_ZERO(set);
	while (isdigit((u8)*text)) {
		char *end;
		unsigned long cpu = strtoul(text, &end, 10);

		if (cpu >= CPU_SETSIZE)
			break;
		CPU_SET(cpu, set);
		if (*end != ',')
			return end;
		text = end + 1;
	}
	return NULL;
}

int cpus_parse(const char *option, const char *text, struct cpus *cpus)
{
	const char *end = parse_list(text, &cpus->main);

	cpus->workers = cpus->main;
	if (end && *end == '_')
		end = parse_list(end + 1, &cpus->workers);
	if (!end || *end)
		return fail("%s: '%s' is not a list of CPUs: write it like 4,5_6,7", option, text);
	return 0;
}

int cpus_pin(const cpu_set_t *set)
{
	cpu_set_t given;

	/* The kernel is content if one of them is there. */
	if (sched_setaffinity(0, sizeof(*set), set) || sched_getaffinity(0, sizeof(given), &given))
		CPU_ZERO(&given);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, set) && !CPU_ISSET(cpu, &given))
			return fail("cannot run on CPU %d: it is absent, offline or outside our cpuset: see /sys/devices/system/cpu/online",
				    cpu);
	return 0;
}

static void warn(int cpu)
{
	notice("warning: cannot raise the clock of CPU %d: %s: it is left as it is", cpu,
	       errno == ENOENT ? "it has no cpufreq" : strerror(errno));
}

static void read_floor(struct floors *floors, int cpu)
{
	AUTO_FREE char *ceiling = xasprintf(CPUFREQ, cpu, "scaling_max_freq");
	struct floor floor = { .cpu = cpu, .path = xasprintf(CPUFREQ, cpu, "scaling_min_freq") };

	floor.old = setting_read(floor.path);
	floor.raised = floor.old ? setting_read(ceiling) : NULL;
	if (!floor.raised)
		warn(cpu);
	*vector_push(&floors->list) = floor;
}

static void lower_floors(const void *context)
{
	const struct floors *floors = context;

	vector_for_each(floor, &floors->list)
		if (floor->raised)
			setting_write(floor->path, floor->old);
}

void cpus_raise_clocks(const struct cpus *cpus, struct restorer *restorer)
{
	struct floors floors = {};
	bool can_restore;

	/* All are read first, because the CPUs of a cluster share one setting. */
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus->main) || CPU_ISSET(cpu, &cpus->workers))
			read_floor(&floors, cpu);
	can_restore = !restorer_start(restorer, lower_floors, &floors);
	vector_for_each(floor, &floors.list) {
		if (floor->raised && (!can_restore || setting_write(floor->path, floor->raised)))
			warn(floor->cpu);
		free(floor->path);
		free(floor->old);
		free(floor->raised);
	}
	vector_free(&floors.list);
}
