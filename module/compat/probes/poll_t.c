// SPDX-License-Identifier: GPL-2.0
/* __poll_t and the kernel's use of EPOLLIN came in 4.16. */
#include <linux/poll.h>

__poll_t probe(void);
__poll_t probe(void)
{
	return EPOLLIN;
}
