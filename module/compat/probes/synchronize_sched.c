// SPDX-License-Identifier: GPL-2.0
/* Until 4.20, synchronize_rcu() did not wait for code that has preemption off. */
#include <linux/rcupdate.h>

void probe(void);
void probe(void)
{
	synchronize_sched();
}
