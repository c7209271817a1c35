// SPDX-License-Identifier: GPL-2.0
#include "source/module/anon.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "model/growth.h"

#define PAGEMAP_PRESENT_OR_SWAPPED (3ULL << 62)

#define LOOK_INTERVAL_NS	(40 * NSEC_PER_MSEC)
#define SECOND_LOOKS		256
#define REGIONS_INTERVAL_NS	(100 * NSEC_PER_MSEC)
/* Mappings are looked at less often as the recording ages: at its age over this. */
#define REGIONS_SPACING		64

enum presence { ABSENT, PRESENT, PROCESS_GONE };

static int put_state(struct anon *anon, const struct anon_process *process, u64 index, bool present)
{
	return anon->sink->put(anon->sink, &(struct record){
		.type = RECORD_ANON_STATE,
		.time_ns = anon->time_ns,
		.anon_state = { process->pid, present, index },
	});
}

static void free_process(struct anon_process *process)
{
	if (process->pagemap >= 0)
		close(process->pagemap);
	vector_free(&process->fresh);
	vector_free(&process->seen_once);
	vector_free(&process->present);
	regions_deinit(&process->regions);
}

/* Puts the last process in its place. */
static int drop_process(struct anon *anon, struct anon_process *process)
{
	vector_for_each(index, &process->seen_once)
		*vector_push(&process->present) = *index;
	vector_for_each(index, &process->present)
		if (put_state(anon, process, *index, false))
			return -1;
	free_process(process);
	*process = anon->processes.items[--anon->processes.count];
	return 0;
}

static void add_fresh(const struct anon *anon, struct anon_process *process, u64 index)
{
	if (!anon->sees_unmaps)
		*vector_push(&process->fresh) = index;
}

int anon_note(struct anon *anon, const struct record *sample)
{
	AUTO_FREE char *path = NULL;
	struct anon_process *process;

	anon->time_ns = sample->time_ns;
	anon->first_ns = anon->first_ns ?: sample->time_ns;
	vector_for_each(known, &anon->processes) {
		if (known->pid != sample->event.pid)
			continue;
		if (known->pagemap >= 0 || sample->time_ns < known->gone_ns) {
			add_fresh(anon, known, sample->event.index);
			return 0;
		}
		/* The pid has a new program, or a new process. */
		if (drop_process(anon, known))
			return -1;
		break;
	}

	path = xasprintf("/proc/%u/pagemap", sample->event.pid);
	process = vector_push(&anon->processes);
	process->pid = sample->event.pid;
	process->pagemap = open(path, O_RDONLY | O_CLOEXEC);
	process->gone_ns = monotonic_ns();
	add_fresh(anon, process, sample->event.index);
	return 0;
}

void anon_keep_only(struct anon *anon, u32 pid)
{
	for (size_t i = anon->processes.count; i--;)
		if (anon->processes.items[i].pid != pid)
			drop_process(anon, &anon->processes.items[i]);
}

static enum presence look_at(struct anon_process *process, u64 index)
{
	u64 entry;

	if (process->pagemap < 0)
		return PROCESS_GONE;
	if (pread(process->pagemap, &entry, sizeof(entry), (off_t)(index * sizeof(entry))) ==
	    sizeof(entry))
		return entry & PAGEMAP_PRESENT_OR_SWAPPED ? PRESENT : ABSENT;
	close(process->pagemap);
	process->pagemap = -1;
	process->gone_ns = monotonic_ns();
	return PROCESS_GONE;
}

static int ascending(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

static size_t remove_repeats(u64 *pages, size_t count)
{
	size_t kept = 0;

	if (count)
		qsort(pages, count, sizeof(*pages), ascending);
	for (size_t i = 0; i < count; i++)
		if (!kept || pages[i] != pages[kept - 1])
			pages[kept++] = pages[i];
	return kept;
}

static int look_again(struct anon *anon, struct anon_process *process)
{
	size_t looks = anon->last_look ? process->present.count :
					 min(process->present.count, SECOND_LOOKS);

	/* Downwards, so that removing a page moves one that has had its turn. */
	if (anon->last_look)
		process->next = 0;
	while (looks--) {
		enum presence presence;
		u64 *index;

		if (!process->next || process->next > process->present.count)
			process->next = process->present.count;
		index = &process->present.items[--process->next];
		presence = look_at(process, *index);
		if (presence == PROCESS_GONE)
			break;
		if (presence == PRESENT)
			continue;
		if (put_state(anon, process, *index, false))
			return -1;
		*index = process->present.items[--process->present.count];
	}
	return 0;
}

/* Most memory that is given back goes soon, so these do not wait for their turn. */
static int look_at_seen_once(struct anon *anon, struct anon_process *process)
{
	vector_for_each(index, &process->seen_once) {
		if (look_at(process, *index) != ABSENT)
			*vector_push(&process->present) = *index;
		else if (put_state(anon, process, *index, false))
			return -1;
	}
	process->seen_once.count = 0;
	return 0;
}

static int look_at_fresh(struct anon *anon, struct anon_process *process)
{
	process->fresh.count = remove_repeats(process->fresh.items, process->fresh.count);
	vector_for_each(index, &process->fresh) {
		if (look_at(process, *index) != PRESENT)
			continue;
		if (put_state(anon, process, *index, true))
			return -1;
		*vector_push(&process->seen_once) = *index;
	}
	process->fresh.count = 0;

	if (process->present.count > 2 * process->sorted_count) {
		process->present.count = remove_repeats(process->present.items, process->present.count);
		process->sorted_count = process->present.count;
	}
	return 0;
}

int anon_look(struct anon *anon, u64 time_ns)
{
	bool regions_due = anon->last_look || time_ns >= anon->next_regions_ns;

	if (!anon->processes.count || (!anon->last_look && time_ns < anon->next_look_ns))
		return 0;
	anon->time_ns = time_ns;
	anon->next_look_ns = time_ns + LOOK_INTERVAL_NS;
	if (regions_due)
		anon->next_regions_ns = time_ns + max(REGIONS_INTERVAL_NS,
						      (time_ns - anon->first_ns) / REGIONS_SPACING);

	for (size_t i = anon->processes.count; i--;) {
		struct anon_process *process = &anon->processes.items[i];

		/* Page 0 is only asked to learn whether the process is still there. */
		if (look_at(process, 0) == PROCESS_GONE) {
			if (!anon->last_look && time_ns > process->gone_ns + ANON_KEPT_AFTER_EXIT_NS &&
			    drop_process(anon, process))
				return -1;
			continue;
		}
		if (look_again(anon, process) || look_at_seen_once(anon, process) ||
		    look_at_fresh(anon, process) ||
		    (regions_due && regions_look(&process->regions, process->pid, anon->sink, time_ns)))
			return -1;
	}
	return 0;
}

void anon_deinit(struct anon *anon)
{
	vector_for_each(process, &anon->processes)
		free_process(process);
	vector_free(&anon->processes);
}
