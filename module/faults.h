/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FAULTS_H
#define TRAIL_FAULTS_H

#include <linux/cpumask.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

struct trail_faults {
	struct trail_fault_counters *counters;	/* for each CPU */
	struct mutex mutex;			/* guards those */
	int hotplug_state;
	struct work_struct rearm;
	struct cpumask came_online;
	atomic_t nr_late_cpus;
};

int trail_faults_attach(struct trail_faults *faults);
void trail_faults_rearm(struct trail_faults *faults);
void trail_faults_detach(struct trail_faults *faults);

#endif
