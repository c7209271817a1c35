/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_ACCESSES_H
#define TRAIL_ACCESSES_H

#include <linux/atomic.h>

#define TRAIL_HAS_ACCESSES (IS_ENABLED(CONFIG_TRACEPOINTS) && IS_ENABLED(CONFIG_KPROBES))

struct trail_accesses {
	struct trail_kprobe *kprobes;
	bool complete;		/* every kind of access has its hook */
	atomic_long_t nr_missed;
};

#if TRAIL_HAS_ACCESSES

int trail_accesses_attach(struct trail_accesses *accesses);
void trail_accesses_detach(struct trail_accesses *accesses);

#else

static inline int trail_accesses_attach(struct trail_accesses *accesses)
{
	return 0;
}

static inline void trail_accesses_detach(struct trail_accesses *accesses)
{
}

#endif

#endif
