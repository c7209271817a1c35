// SPDX-License-Identifier: GPL-2.0
/*
 * perf's software counters for page faults, which every architecture feeds.  They are
 * per CPU and filtered here: per-task counters would need one for each existing thread,
 * and are dropped at a setuid exec.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/slab.h>

#include "probes/fault_counters.h"
#include "probes/faults.h"

static bool enter(struct trail_context *context, struct perf_event *counter)
{
	return !pagefault_disabled() && trail_context_begin(context, counter->overflow_handler_context);
}

static bool is_ignored(const struct perf_event *counter)
{
	const struct trail_probes *probes = counter->overflow_handler_context;

	return trail_target_ignores_current(probes->target);
}

/* Context: The faulting task, with preemption off, and on newer kernels interrupts too. */
static void probe_start(struct perf_event *counter, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct trail_context context __uninitialized;

	if (!is_ignored(counter) && enter(&context, counter))
		trail_fault_start(&context, trail_sample_address(data), user_mode(regs));
}

/* Apart, so that other processes do not pay for its frame. */
static noinline void end_fault(struct perf_event *counter, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
	struct trail_context context __uninitialized;

	if (enter(&context, counter))
		trail_fault_end(&context, trail_sample_address(data), user_mode(regs),
				counter->attr.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/* Context: As probe_start(). */
static void probe_end(struct perf_event *counter, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	if (!is_ignored(counter))
		end_fault(counter, data, regs);
}

/* The start comes last, as it is not always wanted. */
static const struct {
	u64 config;
	perf_overflow_handler_t probe;
} hooks[] = {
	{ PERF_COUNT_SW_PAGE_FAULTS_MIN, probe_end },
	{ PERF_COUNT_SW_PAGE_FAULTS_MAJ, probe_end },
	{ PERF_COUNT_SW_PAGE_FAULTS, probe_start },
};

static void renew(struct work_struct *work);
static DECLARE_WORK(renew_work, renew);
static DEFINE_MUTEX(counters_mutex);	/* guards @counters */
static struct perf_event *(*counters)[ARRAY_SIZE(hooks)];	/* for each CPU; NULL if detached */
static struct trail_probes *attached;
static unsigned int nr_hooks;
static int hotplug_state;
static struct cpumask came_online;

static void release_counters(unsigned int cpu)
{
	unsigned int i = nr_hooks;

	while (i--) {
		if (counters[cpu][i])
			perf_event_release_kernel(counters[cpu][i]);
		counters[cpu][i] = NULL;
	}
}

static int create_counters(unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < nr_hooks; i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = hooks[i].config,
			.sample_period = 1,
			.pinned = 1,
		};
		struct perf_event *event;

		event = perf_event_create_kernel_counter(&attr, cpu, NULL, hooks[i].probe, attached);
		if (IS_ERR(event))
			/* A CPU that has just gone offline gets its counters when it returns. */
			return PTR_ERR(event) == -ENODEV ? 0 : PTR_ERR(event);
		counters[cpu][i] = event;
	}
	return 0;
}

/*
 * perf drops a CPU's counters when it goes offline.  A security policy may refuse
 * new ones to a kernel thread, so the reader's calls try too.
 */
void trail_fault_counters_renew(void)
{
	unsigned int cpu;

	mutex_lock(&counters_mutex);
	for (cpu = 0; counters && cpu < nr_cpu_ids; cpu++) {
		if (!cpumask_test_and_clear_cpu(cpu, &came_online))
			continue;
		release_counters(cpu);
		if (create_counters(cpu))
			cpumask_set_cpu(cpu, &came_online);
	}
	mutex_unlock(&counters_mutex);
}

static void renew(struct work_struct *work)
{
	trail_fault_counters_renew();
}

/* Making a counter takes the hotplug lock, which is held here.  So there is a gap. */
static int cpu_came_online(unsigned int cpu)
{
	atomic_inc(&attached->store->nr_late_cpus);
	cpumask_set_cpu(cpu, &came_online);
	queue_work(trail_workqueue, &renew_work);
	return 0;
}

static int create_all_counters(void)
{
	unsigned int cpu;
	int error = 0;

	mutex_lock(&counters_mutex);
	counters = kcalloc(nr_cpu_ids, sizeof(*counters), GFP_KERNEL);
	if (!counters)
		error = -ENOMEM;
	for (cpu = 0; cpu < nr_cpu_ids && !error; cpu++)
		if (cpu_online(cpu))
			error = create_counters(cpu);
	mutex_unlock(&counters_mutex);
	return error;
}

int trail_fault_counters_attach(struct trail_probes *probes, bool with_start)
{
	int error;

	attached = probes;
	nr_hooks = ARRAY_SIZE(hooks) - !with_start;
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pagetrail:online",
						  cpu_came_online, NULL);
	if (hotplug_state < 0)
		return hotplug_state;
	error = create_all_counters();
	if (error)
		trail_fault_counters_detach();
	return error;
}

void trail_fault_counters_detach(void)
{
	unsigned int cpu;

	cpuhp_remove_state_nocalls(hotplug_state);
	cancel_work_sync(&renew_work);
	mutex_lock(&counters_mutex);
	for (cpu = 0; counters && cpu < nr_cpu_ids; cpu++)
		release_counters(cpu);
	kfree(counters);
	counters = NULL;
	cpumask_clear(&came_online);
	mutex_unlock(&counters_mutex);
	/* Releasing a counter can interrupt its probe, which runs under RCU. */
	synchronize_rcu();
}
