// SPDX-License-Identifier: GPL-2.0
/* access_ok() lost its first argument in 5.0. */
#include <linux/uaccess.h>

bool probe(void __user *address);
bool probe(void __user *address)
{
	return access_ok(address, 1);
}
