// SPDX-License-Identifier: GPL-2.0
#include "system/caches.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/strbuf.h"
#include "base/units.h"
#include "system/setting.h"
#include "system/usage.h"

#define SETTING		"/proc/sys/vm/drop_caches"
#define SHOWN_HOLDERS	3
#define LEAST_DIRTY	(1U << 20)

/*
 * Each CPU holds its latest pages in a batch, which on older kernels keeps them
 * from being dropped.  munmap() empties the batch of the CPU that it runs on.
 */
static void empty_page_batches(void)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	/* Also those that we are pinned away from. */
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (!sched_setaffinity(0, sizeof(one), &one))
			munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

int caches_drop(const char *way_out)
{
	empty_page_batches();
	if (setting_write(SETTING, "3\n"))
		return fail("cannot drop the caches: %s: %s: %s", SETTING, strerror(errno), way_out);
	return 0;
}

u64 caches_size(void)
{
	return meminfo_bytes("Active(file):") + meminfo_bytes("Inactive(file):");
}

static int most_mapped_first(const void *first, const void *second)
{
	const struct usage *a = first, *b = second;

	return compare(b->mapped, a->mapped) ?: compare(a->pid, b->pid);
}

char *caches_describe_holders(void)
{
	CLEANUP(usages_free) struct usages usages = {};
	u64 dirty = meminfo_bytes("Dirty:") + meminfo_bytes("Writeback:");
	struct strbuf text = {};

	usages_read(&usages);
	vector_sort(&usages.list, most_mapped_first);
	for (size_t i = 0; i < min(usages.list.count, SHOWN_HOLDERS) && usages.list.items[i].mapped; i++) {
		const struct usage *holder = &usages.list.items[i];

		strbuf_printf(&text, "%s %s (pid %d) %s", i ? "," : "; the most is mapped by", holder->name,
			      holder->pid, format_size(holder->mapped).text);
	}
	if (dirty >= LEAST_DIRTY)
		strbuf_printf(&text, "; %s is yet to be written", format_size(dirty).text);
	return strbuf_take(&text);
}

/* Returns NULL on failure.  The caller frees it. */
static u8 *list_cached(int fd, size_t size)
{
	void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	u8 *cached;

	if (mapping == MAP_FAILED)
		return NULL;
	cached = xcalloc(DIV_ROUND_UP(size, getpagesize()), 1);
	mincore(mapping, size, cached);
	munmap(mapping, size);
	return cached;
}

struct peek peek_begin(int fd, size_t size)
{
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	return (struct peek){ fd, size, list_cached(fd, size) };
}

void peek_end(struct peek *peek)
{
	AUTO_FREE u8 *now = peek->cached ? list_cached(peek->fd, peek->size) : NULL;
	const off_t page_size = getpagesize();

	for (size_t i = 0; now && i < DIV_ROUND_UP(peek->size, (size_t)page_size); i++)
		if (now[i] & ~peek->cached[i] & 1)
			posix_fadvise(peek->fd, (off_t)i * page_size, page_size, POSIX_FADV_DONTNEED);
	free(peek->cached);
}
