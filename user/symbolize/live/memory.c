// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/memory.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "symbolize/symbols/perf_map.h"
#include "system/maps.h"

#define PAGEMAP_PRESENT	(1ULL << 63)
#define PAGEMAP_SWAPPED	(1ULL << 62)

void process_memory_init(struct process_memory *memory, int process, u32 pid)
{
	*memory = (struct process_memory){
		.pid = pid,
		.contents = openat(process, "mem", O_RDONLY | O_CLOEXEC),
		.pagemap = openat(process, "pagemap", O_RDONLY | O_CLOEXEC),
	};
}

void process_memory_deinit(struct process_memory *memory)
{
	close(memory->contents);
	close(memory->pagemap);
	vector_free(&memory->shared);
}

bool process_memory_exists(const struct process_memory *memory)
{
	u64 state;

	return pread(memory->pagemap, &state, sizeof(state), 0) > 0;
}

static bool was_shared(const struct process_memory *memory, u64 address)
{
	vector_for_each(range, &memory->shared)
		if (address >= range->start && address < range->end)
			return true;
	return false;
}

/* A child of the zygote has no page table entries for what they share, until it uses it. */
static bool is_shared(struct process_memory *memory, u64 address)
{
	CLEANUP(maps_close) struct maps maps = {};
	struct maps_entry mapping;

	if (!memory->shared_is_fresh) {
		memory->shared_is_fresh = true;
		memory->shared.count = 0;
		for (maps_open(&maps, memory->pid, false); maps_next(&maps, &mapping);)
			if (is_shared_memory(mapping.name))
				*vector_push(&memory->shared) =
					(struct memory_range){ mapping.start, mapping.start + mapping.size };
	}
	return was_shared(memory, address);
}

bool process_memory_read(struct process_memory *memory, u64 address, void *to, size_t size)
{
	u64 page_size = getpagesize(), state;

	if (address > (u64)INT64_MAX - size)
		return false;
	for (u64 page = address / page_size; page * page_size < address + size; page++) {
		if (pread(memory->pagemap, &state, sizeof(state), (off_t)(page * sizeof(state))) <= 0)
			return false;
		if (!(state & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED)) && !is_shared(memory, page * page_size))
			return false;
	}
	return pread(memory->contents, to, size, (off_t)address) == (ssize_t)size;
}
