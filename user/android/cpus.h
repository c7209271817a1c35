/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the recorder on CPUs of its own, at their highest clock. */
#ifndef ANDROID_CPUS_H
#define ANDROID_CPUS_H

#include <sched.h>

#include "system/restorer.h"

struct cpus {
	cpu_set_t main;
	cpu_set_t workers;
};

/* "4,5_6,7" is the main thread's and then the workers'; one list serves both. */
int cpus_parse(const char *option, const char *text, struct cpus *cpus);
/* Moves the calling thread there, and so the threads that it starts from now on. */
int cpus_pin(const cpu_set_t *set);
/* Until restorer_run().  A CPU whose clock cannot be set gets a warning. */
void cpus_raise_clocks(const struct cpus *cpus, struct restorer *restorer);

#endif
