// SPDX-License-Identifier: GPL-2.0
/* generic_perform_write() takes a kiocb since 5.18. */
#include <linux/fs.h>

ssize_t probe(struct kiocb *request, struct iov_iter *data);
ssize_t probe(struct kiocb *request, struct iov_iter *data)
{
	return generic_perform_write(request, data);
}
