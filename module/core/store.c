// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/store.h"

static int init_cpu(struct trail_store *store, struct trail_cpu *cpu)
{
	BUILD_BUG_ON(TRAIL_SCRATCH_SIZE < PAGETRAIL_PATH_SIZE || TRAIL_SCRATCH_SIZE > PAGE_SIZE);

	cpu->latest_file = trail_files_row(&store->files, PAGETRAIL_FILE_OTHER, 0);
	/* Not vmalloc(), for which hardened usercopy takes a lock on some kernels. */
	cpu->scratch = kmalloc(TRAIL_SCRATCH_SIZE, GFP_KERNEL);
	if (!cpu->scratch)
		return -ENOMEM;
	return trail_events_init(&cpu->events, store->ring_size, &store->files, &store->wakeup);
}

int trail_store_init(struct trail_store *store, u32 ring_size, unsigned int max_files)
{
	unsigned int cpu;
	int error;

	store->ring_size = ring_size;
	store->epoch = 1;
	error = trail_files_init(&store->files, max_files, !ring_size, &store->owners, &store->reserve);
	if (error)
		return error;
	if (store->files.has_histories && IS_ENABLED(CONFIG_TRACEPOINTS))
		store->features |= PAGETRAIL_FEATURE_LOADERS;

	store->cpus = vzalloc(nr_cpu_ids * sizeof(*store->cpus));
	if (!store->cpus)
		return -ENOMEM;
	for (cpu = 0; cpu < nr_cpu_ids && !error; cpu++)
		error = init_cpu(store, &store->cpus[cpu]);
	return error;
}

void trail_store_destroy(struct trail_store *store)
{
	unsigned int cpu;

	irq_work_sync(&store->wakeup.work);
	for (cpu = 0; store->cpus && cpu < nr_cpu_ids; cpu++) {
		trail_events_destroy(&store->cpus[cpu].events);
		kfree(store->cpus[cpu].scratch);
	}
	vfree(store->cpus);
	trail_files_destroy(&store->files);
	trail_reserve_destroy(&store->reserve);
}

void trail_store_flush(struct trail_store *store, struct pagetrail_status *status)
{
	u32 owner = trail_owners_chosen(&store->owners);
	unsigned int cpu;

	status->horizon_ns = ktime_get_ns();
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		trail_events_flush(&store->cpus[cpu].events, owner, status);
	status->nr_files = trail_files_count(&store->files);
	status->late_cpus = atomic_read(&store->nr_late_cpus);
	status->missed_accesses += atomic_long_read(&store->nr_missed_accesses);
}

void trail_store_begin_epoch(struct trail_store *store)
{
	WRITE_ONCE(store->epoch, store->epoch + 1 ?: 1);
}

void trail_store_discard_records(struct trail_store *store)
{
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		trail_events_discard(&store->cpus[cpu].events);
	trail_store_begin_epoch(store);
}

/* Before the first event: the owner is to be chosen later. */
void trail_store_defer_owner(struct trail_store *store)
{
	store->owners.chosen = TRAIL_NO_OWNER;
	trail_files_set_limits(&store->files);
}

/* Its number is free, and no probe counts under an earlier owner of it any more. */
void trail_store_add_owner(struct trail_store *store, u32 owner)
{
	unsigned int number = trail_owner_number(owner), cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		trail_events_reset(&store->cpus[cpu].events, number);
	WRITE_ONCE(store->owners.since_ns[number], ktime_get_ns());
	/* Pairs with trail_owners_dropped(). */
	smp_store_release(&store->owners.ids[number], owner);
}

void trail_store_drop_owner(struct trail_store *store, u32 owner)
{
	WRITE_ONCE(store->owners.ids[trail_owner_number(owner)], 0);
	/* Pairs with trail_owners_dropped(): before the next owner's time is written. */
	smp_wmb();
}

/* All the others have been dropped. */
void trail_store_choose_owner(struct trail_store *store, u32 owner)
{
	/* Pairs with trail_owners_chosen(): all that describes the target is in place. */
	smp_store_release(&store->owners.chosen, owner);
	trail_files_set_limits(&store->files);
	irq_work_queue(&store->wakeup.work);
}
