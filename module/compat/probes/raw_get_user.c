// SPDX-License-Identifier: GPL-2.0
/* arm64's read of a user address that has been checked.  It later gave way to unsafe_get_user(). */
#include <linux/uaccess.h>

int probe(const unsigned long __user *address, unsigned long *word);
int probe(const unsigned long __user *address, unsigned long *word)
{
	int error = 0;

	__raw_get_user(*word, address, error);
	return error;
}
