/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything is counted under a ticket, so that the candidates for a name keep
 * separate books.  Its low bits are the candidate's number, which is reused, and
 * the rest tell the holders of a number apart.  A target that was known before
 * its first event has ticket 0.
 */
#ifndef TRAIL_TICKET_H
#define TRAIL_TICKET_H

#include <linux/types.h>

#define TRAIL_NR_NUMBERS	128U
#define TRAIL_NO_TICKET		(0U - TRAIL_NR_NUMBERS)	/* with number 0, so nobody's */

static inline unsigned int trail_ticket_number(u32 ticket)
{
	return ticket % TRAIL_NR_NUMBERS;
}

#endif
