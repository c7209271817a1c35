// SPDX-License-Identifier: GPL-2.0
/* d_alias has left the union d_u in 7.2. */
#include <linux/fs.h>

void *probe(struct dentry *dentry);
void *probe(struct dentry *dentry)
{
	return &dentry->d_alias;
}
