// SPDX-License-Identifier: GPL-2.0
/* Until 6.5, splicing from a file was a read into an iterator over the pipe. */
#include <linux/uio.h>

void *probe(const struct iov_iter *iterator);
void *probe(const struct iov_iter *iterator)
{
	return iterator->pipe;
}
