// SPDX-License-Identifier: GPL-2.0
/*
 * Page faults, from perf's software counters, which every architecture feeds.
 * They are per CPU and filtered here: per-task counters would need one for each
 * existing thread, and are dropped at a setuid exec.
 *
 * A fault is counted when it ends, as getrusage() counts it.  Its mapping is
 * looked up when it starts, or failing that when it ends.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/slab.h>

#include "anon.h"
#include "mappings.h"

/* An instruction that straddles two pages faults this far past pc at most. */
#define MAX_INSTRUCTION_SIZE 16

/* As do_fault_around(): a window that is aligned by address, or starts with the mapping. */
static void note_fault_around(struct trail_fault *fault, const struct vm_area_struct *vma,
			      unsigned long window)
{
	unsigned long page = fault->address >> PAGE_SHIFT;
	unsigned long first = max(round_down(page, window), vma->vm_start >> PAGE_SHIFT);
	unsigned long end = min(first + window, vma->vm_end >> PAGE_SHIFT);

	fault->around_before = page - first;
	fault->around_after = end - page - 1;
}

static void resolve_in(struct trail_entry *entry, struct vm_area_struct *vma)
{
	struct address_space *mapping = vma->vm_file ? vma->vm_file->f_mapping : NULL;
	struct trail_fault *fault = &entry->thread->fault;
	bool is_code = vma->vm_flags & VM_EXEC;

	if (is_code && entry->has_user_stack && !trail_ring_is_jammed(&entry->cpu->events.ring))
		trail_mappings_record_one(entry, vma);
	else if (is_code)
		trail_mappings_doubt(entry);

	if (!mapping && entry->session->anon_interval)
		trail_anon_note(fault, vma);
	if (!mapping || !mapping->host || vma->vm_flags & (VM_IO | VM_PFNMAP) ||
	    !trail_inode_is_cached(mapping->host))
		return;
	fault->kind = TRAIL_FAULT_FILE;
	fault->file = trail_entry_file(entry, mapping->host,
				       is_code ? TRAIL_FOR_CODE : TRAIL_FOR_DATA);
	fault->index = vma->vm_pgoff + ((fault->address - vma->vm_start) >> PAGE_SHIFT);
	fault->cached_pages = READ_ONCE(mapping->nrpages);
	note_fault_around(fault, vma, entry->session->fault_around_pages);
}

static void resolve(struct trail_entry *entry)
{
	struct trail_fault *fault = &entry->thread->fault;
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;

	if (!mm || !trail_mmap_trylock(mm))
		return;
	/* A new thread soon faults, and the lock may be busy when its stack is wanted. */
	if (!entry->thread->stack_vma_end && entry->has_user_stack)
		trail_user_stack_locate(entry);
	vma = find_vma(mm, fault->address);
	if (vma && vma->vm_start <= fault->address) {
		fault->kind = TRAIL_FAULT_OTHER;
		resolve_in(entry, vma);
	} else if (vma && vma->vm_flags & VM_GROWSDOWN) {
		fault->kind = TRAIL_FAULT_OTHER;
	}
	trail_mmap_unlock(mm);
}

static void begin_fault(struct trail_entry *entry, unsigned long address, struct pt_regs *regs)
{
	entry->thread->fault = (struct trail_fault){
		.key = entry->key,
		.address = address,
		.kind = TRAIL_FAULT_UNRESOLVED,
		.pending = true,
		.from_user = user_mode(regs),
	};
	/* The last fault may have failed, and so not have bumped the key. */
	if (user_mode(regs))
		entry->thread->stack_key_valid = false;
}

static bool enter_probe(struct trail_entry *entry, struct perf_event *counter)
{
	return !pagefault_disabled() && trail_entry_begin(entry, counter->overflow_handler_context);
}

/* Context: The faulting task, with preemption off, and on newer kernels interrupts too. */
static void probe_start(struct perf_event *counter, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct trail_entry entry;

	if (!enter_probe(&entry, counter))
		return;
	begin_fault(&entry, trail_untagged(trail_sample_address(data)), regs);
	resolve(&entry);
	if (TRAIL_FAULTS_REPORTED_FIRST && entry.thread->fault.kind != TRAIL_FAULT_OTHER)
		entry.thread->fault.start_ns = ktime_get_ns();
}

static void record_file_fault(struct trail_entry *entry, bool major)
{
	const struct trail_fault *fault = &entry->thread->fault;
	struct trail_events *events = &entry->cpu->events;
	struct trail_file *file = fault->file;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_FAULT,
		.header.flags = major ? PAGETRAIL_EVENT_MAJOR : 0,
		.index = fault->index,
		.file = file->id,
		.pages = 1,
		.cause = entry->call == TRAIL_CALL_EXEC ? PAGETRAIL_CAUSE_EXEC : PAGETRAIL_CAUSE_FAULT,
		.around_before = fault->around_before,
		.around_after = fault->around_after,
		.wait_ns = fault->start_ns ? ktime_get_ns() - fault->start_ns : 0,
	};
	/* A fault from user mode always has the same kernel stack. */
	bool described = trail_entry_describe(entry, &event, !fault->from_user);
	unsigned long flags;

	raw_spin_lock_irqsave(&file->lock, flags);
	if (major)
		file->major_faults++;
	else
		file->minor_faults++;
	file->fault_wait_ns += event.wait_ns;
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) || !file->loaded_pages)
		file->cached_pages = fault->cached_pages;
	if (described)
		trail_events_put(events, &event, 0);
	else
		trail_events_lose(events, &event);
	raw_spin_unlock_irqrestore(&file->lock, flags);
}

/* Context: As probe_start(), but perhaps on another CPU, and with the mmap lock held. */
static void probe_end(struct perf_event *counter, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	unsigned long address = trail_untagged(trail_sample_address(data));
	struct trail_fault *fault;
	struct trail_entry entry;

	if (!enter_probe(&entry, counter))
		return;
	fault = &entry.thread->fault;
	/* The kernel has counted the fault already, but this is still its entry. */
	entry.key.count--;
	/* arm64 gives only the page here. */
	if (!fault->pending || (fault->address ^ address) & PAGE_MASK)
		begin_fault(&entry, address, regs);
	/* Without tracepoints, this is the only chance to see what the fault read. */
	if (fault->kind == TRAIL_FAULT_UNRESOLVED ||
	    (fault->kind == TRAIL_FAULT_FILE && !IS_ENABLED(CONFIG_TRACEPOINTS)))
		resolve(&entry);

	switch (fault->kind) {
	case TRAIL_FAULT_FILE:
		record_file_fault(&entry, counter->attr.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
		break;
	case TRAIL_FAULT_ANON:
		trail_anon_record(&entry);
		trail_entry_count(&entry, TRAIL_OTHER_FAULTS, 1);
		break;
	case TRAIL_FAULT_OTHER:
		trail_entry_count(&entry, TRAIL_OTHER_FAULTS, 1);
		break;
	case TRAIL_FAULT_UNRESOLVED:
		trail_entry_count(&entry, TRAIL_UNRESOLVED_FAULTS, 1);
		trail_entry_put_unresolved(&entry);
		if (fault->address - entry.key.pc < MAX_INSTRUCTION_SIZE)
			trail_mappings_doubt(&entry);
		break;
	}
	fault->pending = false;
}

static const struct {
	u64 config;
	perf_overflow_handler_t probe;
} hooks[] = {
	{ PERF_COUNT_SW_PAGE_FAULTS_MIN, probe_end },
	{ PERF_COUNT_SW_PAGE_FAULTS_MAJ, probe_end },
	{ PERF_COUNT_SW_PAGE_FAULTS, probe_start },
};

struct trail_fault_counters {
	struct perf_event *events[ARRAY_SIZE(hooks)];
};

/* The hotplug callback has no argument to find it by. */
static struct trail_faults *attached;

static void disarm_cpu(struct trail_faults *faults, unsigned int cpu)
{
	struct perf_event **events = faults->counters[cpu].events;
	unsigned int i = ARRAY_SIZE(hooks);

	while (i--) {
		if (events[i])
			perf_event_release_kernel(events[i]);
		events[i] = NULL;
	}
}

static int arm_cpu(struct trail_faults *faults, unsigned int cpu)
{
	struct trail_session *session = container_of(faults, struct trail_session, faults);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = hooks[i].config,
			.sample_period = 1,
			.pinned = 1,
		};
		struct perf_event *event;

		event = perf_event_create_kernel_counter(&attr, cpu, NULL, hooks[i].probe, session);
		if (IS_ERR(event))
			/* A CPU that has just gone offline is armed when it returns. */
			return PTR_ERR(event) == -ENODEV ? 0 : PTR_ERR(event);
		faults->counters[cpu].events[i] = event;
	}
	return 0;
}

/*
 * perf drops a CPU's counters when it goes offline.  A security policy may refuse
 * new ones to a kernel thread, so the reader's calls try too.
 */
void trail_faults_rearm(struct trail_faults *faults)
{
	unsigned int cpu;

	mutex_lock(&faults->mutex);
	for (cpu = 0; faults->counters && cpu < nr_cpu_ids; cpu++) {
		if (!cpumask_test_and_clear_cpu(cpu, &faults->came_online))
			continue;
		disarm_cpu(faults, cpu);
		if (arm_cpu(faults, cpu))
			cpumask_set_cpu(cpu, &faults->came_online);
	}
	mutex_unlock(&faults->mutex);
}

static void rearm(struct work_struct *work)
{
	trail_faults_rearm(container_of(work, struct trail_faults, rearm));
}

/* Making a counter takes the hotplug lock, which is held here.  So there is a gap. */
static int cpu_came_online(unsigned int cpu)
{
	atomic_inc(&attached->nr_late_cpus);
	cpumask_set_cpu(cpu, &attached->came_online);
	queue_work(trail_workqueue, &attached->rearm);
	return 0;
}

int trail_faults_attach(struct trail_faults *faults)
{
	unsigned int cpu;
	int error = 0;

	faults->counters = kcalloc(nr_cpu_ids, sizeof(*faults->counters), GFP_KERNEL);
	if (!faults->counters)
		return -ENOMEM;
	mutex_init(&faults->mutex);
	INIT_WORK(&faults->rearm, rearm);
	attached = faults;

	faults->hotplug_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pagetrail:online",
							  cpu_came_online, NULL);
	if (faults->hotplug_state < 0) {
		kfree(faults->counters);
		return faults->hotplug_state;
	}

	mutex_lock(&faults->mutex);
	for (cpu = 0; cpu < nr_cpu_ids && !error; cpu++)
		if (cpu_online(cpu) && !faults->counters[cpu].events[0])
			error = arm_cpu(faults, cpu);
	mutex_unlock(&faults->mutex);
	if (error)
		trail_faults_detach(faults);
	return error;
}

void trail_faults_detach(struct trail_faults *faults)
{
	unsigned int cpu;

	cpuhp_remove_state_nocalls(faults->hotplug_state);
	cancel_work_sync(&faults->rearm);
	mutex_lock(&faults->mutex);
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		disarm_cpu(faults, cpu);
	kfree(faults->counters);
	faults->counters = NULL;
	mutex_unlock(&faults->mutex);
	/* Releasing a counter can interrupt its probe, which runs under RCU. */
	synchronize_rcu();
}
