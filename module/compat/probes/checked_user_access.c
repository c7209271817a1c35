// SPDX-License-Identifier: GPL-2.0
/* user_access_begin() has taken the range, and checked it, since 5.0. */
#include <linux/uaccess.h>

bool probe(const void __user *address);
bool probe(const void __user *address)
{
	return user_access_begin(address, 1);
}
