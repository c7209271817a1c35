/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_PATH_H
#define TRAIL_PATH_H

#include <linux/fs.h>

const char *trail_path_of(struct inode *inode, char *buffer, u32 *flags);

#endif
