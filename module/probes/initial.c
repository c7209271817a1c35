// SPDX-License-Identifier: GPL-2.0
/*
 * Notes which pages are cached of the files that a running target maps or has open, so
 * that the delete probe can follow them.  It loads nothing, and opens no file.
 */
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/pagemap.h>

#include "probes/initial.h"
#include "target/processes.h"

#ifdef TRAIL_HAS_XARRAY

/* How many entries are read with interrupts off. */
#define BATCH 32

/* One file's turn. */
struct survey {
	struct trail_store *store;
	struct address_space *mapping;
	struct trail_file *file;
	pgoff_t index;
	pgoff_t last;		/* older kernels cache a page past the end when a read gets there */
	bool missed;
};

/* Returns false if it had one already, or there is no room. */
static bool give_initial(struct survey *survey, struct trail_file *file)
{
	bool given = false;
	unsigned long flags;

	raw_spin_lock_irqsave(&file->lock, flags);
	if (!file->initial) {
		file->initial = trail_node_take(&survey->store->files.nodes, TRAIL_NODE_PAGES);
		given = file->initial;
		survey->missed |= !given;
	}
	raw_spin_unlock_irqrestore(&file->lock, flags);
	return given;
}

/* Returns false if there is nothing to do for the file. */
static bool begin(struct survey *survey)
{
	struct trail_store *store = survey->store;
	struct trail_files *table = &store->files;
	u32 limit = READ_ONCE(table->nodes.limits[TRAIL_NODE_PAGES]);
	bool wanted = false;

	preempt_disable();
	survey->file = trail_files_get(table, survey->mapping->host, trail_owners_chosen(&store->owners),
				       TRAIL_FOR_INITIAL, store->cpus[smp_processor_id()].scratch);
	if (survey->file->id == PAGETRAIL_FILE_OTHER ||
	    trail_nodes_left(&table->nodes, TRAIL_NODE_PAGES) < limit / 2)
		survey->missed = !READ_ONCE(survey->file->initial) || !survey->file->id;
	else
		wanted = give_initial(survey, survey->file);
	/* Where the figures go if the row is released. */
	if (wanted && table->reuses_rows)
		give_initial(survey, trail_files_row(table, PAGETRAIL_FILE_OTHER, 0));
	preempt_enable();
	return wanted;
}

/* Context: Under the xarray lock and the file's, so that no delete comes between. */
static void note_pages(struct survey *survey, pgoff_t end)
{
	struct trail_files *table = &survey->store->files;
	struct trail_initial *initial = trail_file_initial(table, survey->file);
	struct trail_added added;

	if (trail_pageset_has_all(&table->nodes, &survey->file->loaded, survey->index, end))
		return;
	added = trail_pageset_add(&table->nodes, &initial->resident, survey->index, end);
	initial->pages += end - survey->index - added.present - added.missed;
	survey->missed |= added.missed;
}

/* Returns false after the last. */
static bool note_batch(struct survey *survey)
{
	struct xarray *pages = &survey->mapping->i_pages;
	unsigned int left = BATCH;
	void *entry = NULL;

	xa_lock_irq(pages);
	raw_spin_lock(&survey->file->lock);
	trail_file_set_cached(survey->file, survey->mapping->nrpages);
	for (; left && (entry = xa_find(pages, &survey->index, survey->last, XA_PRESENT)); left--) {
		pgoff_t end = survey->index + 1;

		/* One that is still being read may yet have its add probe. */
		if (!xa_is_value(entry) && trail_cached_entry(entry, &end))
			note_pages(survey, end);
		survey->index = end;
		if (!end)
			break;
	}
	raw_spin_unlock(&survey->file->lock);
	xa_unlock_irq(pages);
	return !left;
}

static void note_inode(struct trail_store *store, struct inode *inode)
{
	struct survey survey = { .store = store, .mapping = inode->i_mapping };
	loff_t size = i_size_read(inode);

	if (!S_ISREG(inode->i_mode) || size <= 0 || survey.mapping->host != inode || !trail_inode_is_cached(inode) ||
	    !READ_ONCE(survey.mapping->nrpages))
		return;
	survey.last = (size - 1) >> PAGE_SHIFT;
	trail_reserve_refill(&store->reserve);
	if (begin(&survey))
		while (note_batch(&survey))
			cond_resched();
	WRITE_ONCE(store->nr_initial_missed, store->nr_initial_missed + survey.missed);
}

/* Returns a reference to the first file that is mapped from *@address on, which it moves past. */
static struct file *next_mapped(struct trail_store *store, struct mm_struct *mm, unsigned long *address)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;

	if (!trail_process_lock_mm(mm)) {
		WRITE_ONCE(store->nr_initial_missed, store->nr_initial_missed + 1);
		return NULL;
	}
	while (!file && (vma = find_vma(mm, *address))) {
		file = vma->vm_file ? get_file(vma->vm_file) : NULL;
		*address = vma->vm_end;
	}
	trail_mmap_unlock(mm);
	return file;
}

static void note_mapped(struct trail_store *store, struct task_struct *leader)
{
	struct mm_struct *mm = trail_process_mm(leader);
	unsigned long address = 0;
	struct file *file;

	if (!mm)
		return;
	while (!fatal_signal_pending(current) && (file = next_mapped(store, mm, &address))) {
		if (file->f_mapping->host)
			note_inode(store, file->f_mapping->host);
		fput(file);
		cond_resched();
	}
	mmput(mm);
}

static int take_regular(const void *found, struct file *file, unsigned int fd)
{
	if (!S_ISREG(file_inode(file)->i_mode))
		return 0;
	*(struct file **)found = get_file(file);
	return fd + 1;
}

static void note_open(struct trail_store *store, struct task_struct *leader)
{
	struct file *file = NULL;
	int fd = 0;

	while (!fatal_signal_pending(current)) {
		task_lock(leader);
		fd = iterate_fd(leader->files, fd, take_regular, &file);
		task_unlock(leader);
		if (!fd)
			break;
		/* On overlayfs, the pages are those of the file in a layer. */
		note_inode(store, d_real_inode(file->f_path.dentry));
		fput(file);
		cond_resched();
	}
}

static bool note_process(struct task_struct *leader, void *data)
{
	struct trail_probes *probes = data;

	if (trail_target_has(probes->target, leader)) {
		note_mapped(probes->store, leader);
		note_open(probes->store, leader);
	}
	return !fatal_signal_pending(current);
}

int trail_initial_note(struct trail_probes *probes)
{
	int error;

	if (!trail_target_is_known(probes->target))
		return 0;
	error = trail_processes_visit(note_process, probes);
	if (!error)
		WRITE_ONCE(probes->store->initial_noted, true);
	return error;
}

#endif
