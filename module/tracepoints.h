/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_TRACEPOINTS_H
#define TRAIL_TRACEPOINTS_H

struct trail_session;

#ifdef CONFIG_TRACEPOINTS

int trail_tracepoints_attach(struct trail_session *session);
void trail_tracepoints_detach(struct trail_session *session);

#else

static inline int trail_tracepoints_attach(struct trail_session *session)
{
	return 0;
}

static inline void trail_tracepoints_detach(struct trail_session *session)
{
}

#endif

#endif
