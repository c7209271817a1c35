// SPDX-License-Identifier: GPL-2.0
/* Since 4.20 an iterator's type is behind accessors. */
#include <linux/uio.h>

bool probe(const struct iov_iter *iterator);
bool probe(const struct iov_iter *iterator)
{
	return iov_iter_is_kvec(iterator);
}
